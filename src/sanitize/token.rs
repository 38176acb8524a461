//! How a token is spelled, and how to know one.

pub(crate) const TOKEN_PREFIX: &str = "sanitized:v1:";
pub(crate) const TOKEN_LEN: usize = TOKEN_PREFIX.len() + 32;

pub(crate) type Token = [u8; TOKEN_LEN];

/// The token for a MAC, of which it shows the first half.
pub(super) fn spell(mac: &[u8]) -> Token {
    let mut token = [0; TOKEN_LEN];
    let (prefix, digits) = token.split_at_mut(TOKEN_PREFIX.len());
    prefix.copy_from_slice(TOKEN_PREFIX.as_bytes());
    for (pair, &byte) in digits.as_chunks_mut().0.iter_mut().zip(mac) {
        *pair = hex_digits(byte);
    }
    token
}

pub(super) fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}

/// Whether `text` is one token and nothing else.
#[cfg(any(feature = "rego", feature = "hcl"))]
pub(crate) fn is_token(text: &str) -> bool {
    let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    text.len() == TOKEN_LEN
        && text.strip_prefix(TOKEN_PREFIX).is_some_and(|digits| digits.bytes().all(is_digit))
}

/// Whether a token stands anywhere in `text`.
#[cfg(any(feature = "rego", feature = "hcl"))]
pub(crate) fn contains_token(text: &str) -> bool {
    use memchr::memmem::Finder;
    use std::sync::LazyLock;

    static PREFIX: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(TOKEN_PREFIX));
    text.len() >= TOKEN_LEN
        && (PREFIX.find_iter(text.as_bytes()))
            .any(|start| text.get(start..start + TOKEN_LEN).is_some_and(is_token))
}
