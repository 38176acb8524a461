//! How a token is spelled, and how to know one.

pub(crate) const TOKEN_PREFIX: &str = "sanitized:v1:";
pub(crate) const TOKEN_LEN: usize = TOKEN_PREFIX.len() + 32;

/// The first half of a MAC, which is all that a token shows of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Token([u8; 16]);

impl Token {
    pub(super) fn of_mac(mac: &[u8]) -> Self {
        Self(*mac.first_chunk().expect("a MAC has 32 bytes"))
    }

    #[inline]
    pub(crate) fn spell(self) -> [u8; TOKEN_LEN] {
        let mut text = [0; TOKEN_LEN];
        let (prefix, digits) = text.split_at_mut(TOKEN_PREFIX.len());
        prefix.copy_from_slice(TOKEN_PREFIX.as_bytes());
        for (pair, byte) in digits.as_chunks_mut().0.iter_mut().zip(self.0) {
            *pair = hex_digits(byte);
        }
        text
    }
}

#[inline]
pub(super) fn hex_digits(byte: u8) -> [u8; 2] {
    // Arithmetic rather than a table, which lets a whole token be spelled with vector instructions.
    let digit = |value: u8| value + if value < 10 { b'0' } else { b'a' - 10 };
    [digit(byte >> 4), digit(byte & 15)]
}

/// Whether `text` is one token and nothing else.
#[inline]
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
