//! Finds the end of a string, and takes escapes out of text and puts them in.
//!
//! Whatever is read here has passed the scanner, so its escapes are well formed.

use std::borrow::Cow;

use super::Sink;

/// The position after the string that opens at `open`.
#[inline]
pub(super) fn end(text: &[u8], open: usize) -> usize {
    let mut at = open + 1;
    while let Some(distance) = memchr::memchr(b'"', &text[at..]) {
        at += distance + 1;
        if text[..at - 1].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return at;
        }
    }
    text.len()
}

/// A stretch of a string's content.
pub(crate) enum Part<'t> {
    /// Text that stands for itself.
    Plain(&'t str),
    /// An escape of `spelled` bytes. Half of a surrogate pair has no character.
    Escape { character: Option<char>, spelled: usize },
}

impl<'t> Part<'t> {
    /// The text that this stands for, with U+FFFD for half of a surrogate pair.
    #[inline]
    pub(crate) fn text<'a>(&self, scratch: &'a mut [u8; 4]) -> &'a str
    where
        't: 'a,
    {
        match *self {
            Self::Plain(text) => text,
            Self::Escape { character, .. } => {
                character.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(scratch)
            }
        }
    }
}

/// Splits JSON text at its escapes. As only strings hold any, it may span several values.
pub(crate) fn parts(mut spelled: &str) -> impl Iterator<Item = Part<'_>> {
    std::iter::from_fn(move || {
        if *spelled.as_bytes().first()? == b'\\' {
            let (character, len) = escape_at(spelled.as_bytes());
            spelled = &spelled[len..];
            return Some(Part::Escape { character, spelled: len });
        }
        let len = memchr::memchr(b'\\', spelled.as_bytes()).unwrap_or(spelled.len());
        let plain;
        (plain, spelled) = spelled.split_at(len);
        Some(Part::Plain(plain))
    })
}

/// The character and length of the escape that `text` starts with.
#[inline]
fn escape_at(text: &[u8]) -> (Option<char>, usize) {
    let unit = |text: &[u8]| match text {
        [b'\\', b'u', digits @ ..] => digits[..4]
            .iter()
            .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16)),
        _ => None,
    };
    let character = match text[1] {
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'u' => {
            let units = [text, &text[6..]].into_iter().map_while(unit);
            let character = char::decode_utf16(units).next().and_then(Result::ok);
            return (character, 6 * character.map_or(1, char::len_utf16));
        }
        itself => char::from(itself),
    };
    (Some(character), 2)
}

/// The text that `spelled` stands for.
#[inline]
pub(crate) fn unescape(spelled: &str) -> Cow<'_, str> {
    if !spelled.as_bytes().contains(&b'\\') {
        return Cow::Borrowed(spelled);
    }
    let mut text = String::with_capacity(spelled.len());
    parts(spelled).for_each(|part| text.push_str(part.text(&mut [0; 4])));
    Cow::Owned(text)
}

/// Which characters get an escape.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Escaping {
    /// Only those that must, as in canonical JSON.
    Least,
    /// Also `<`, `>`, `&`, U+2028 and U+2029, as in Terraform's `jsonencode`.
    Html,
}

/// Writes `text` as the content of a string, without the quotes.
pub(crate) fn escape(text: &str, escaping: Escaping, out: &mut impl Sink) {
    let mut written = 0;
    for (at, character) in text.char_indices() {
        let for_html = matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
        if !(matches!(character, '\0'..' ' | '"' | '\\') || for_html && escaping == Escaping::Html)
        {
            continue;
        }
        out.put(&text.as_bytes()[written..at]);
        written = at + character.len_utf8();
        match character {
            '"' => out.put(br#"\""#),
            '\\' => out.put(br"\\"),
            '\u{8}' => out.put(br"\b"),
            '\u{c}' => out.put(br"\f"),
            '\n' => out.put(br"\n"),
            '\r' => out.put(br"\r"),
            '\t' => out.put(br"\t"),
            _ => {
                let digit = |shift: u32| b"0123456789abcdef"[(character as usize >> shift) & 15];
                out.put(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
            }
        }
    }
    out.put(&text.as_bytes()[written..]);
}

/// Visits the text that `spelled` stands for in windows of bounded size, each of which repeats the
/// last `overlap` bytes of the one before.
#[inline]
pub(crate) fn each_window(
    spelled: &str,
    overlap: usize,
    window: &mut Vec<u8>,
    mut visit: impl FnMut(&[u8]),
) {
    const WINDOW: usize = 16 << 10;
    if memchr::memchr(b'\\', spelled.as_bytes()).is_none() {
        return visit(spelled.as_bytes());
    }
    window.clear();
    for part in parts(spelled) {
        for chunk in part.text(&mut [0; 4]).as_bytes().chunks(WINDOW) {
            window.extend_from_slice(chunk);
            if window.len() >= WINDOW {
                visit(window);
                window.drain(..window.len() - overlap);
            }
        }
    }
    visit(window);
}
