//! Finds the end of a string, and takes escapes out of text and puts them in.
//!
//! Whatever is read here has passed the scanner, so its escapes are well formed.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::Sink;

const BLOCK: usize = 32;

/// A bit for each of the one or two `wanted` bytes among the [`BLOCK`] bytes from `at` on.
///
/// Strings are mostly short, so this is inlined with the instructions that every processor has.
#[inline(always)]
fn bits<const N: usize>(text: &[u8], at: usize, wanted: &[u8; N]) -> u64 {
    match text[at..].first_chunk() {
        Some(block) => dispatch!(Level::baseline(), simd => {
            let block = u8x32::load_array_ref(simd, block);
            (block.simd_eq(wanted[0]) | block.simd_eq(wanted[N - 1])).to_bitmask()
        }),
        None => {
            text[at..].iter().rfold(0, |bits, byte| bits << 1 | u64::from(wanted.contains(byte)))
        }
    }
}

/// The position of the first quote or backslash from `at` on, within or at the end of a string.
#[inline(always)]
pub(super) fn plain_end(text: &[u8], mut at: usize) -> usize {
    loop {
        let found = bits(text, at, br#""\"#);
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += BLOCK;
    }
}

/// The position after the string that opens at `open`.
#[inline(always)]
pub(super) fn end(text: &[u8], open: usize) -> usize {
    let at = plain_end(text, open + 1);
    if text[at] == b'"' { at + 1 } else { end_after_escapes(text, at) }
}

fn end_after_escapes(text: &[u8], backslash: usize) -> usize {
    let mut at = backslash + 1;
    loop {
        // A quote after just one backslash is escaped. After more, they must be counted.
        let after_one = bits(text, at - 1, br"\") & !bits(text, at - 2, br"\");
        let mut quotes = bits(text, at, b"\"") & !after_one;
        while quotes != 0 {
            let quote = at + quotes.trailing_zeros() as usize;
            if text[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                return quote + 1;
            }
            quotes &= quotes - 1;
        }
        at += BLOCK;
    }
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
#[inline]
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
#[inline(always)]
fn escape_at(text: &[u8]) -> (Option<char>, usize) {
    let character = match text[1] {
        itself @ (b'"' | b'\\' | b'/') => char::from(itself),
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        _ => return unicode_escape_at(text),
    };
    (Some(character), 2)
}

fn unicode_escape_at(text: &[u8]) -> (Option<char>, usize) {
    let unit = |text: &[u8]| {
        let digits = &text.strip_prefix(br"\u")?[..4];
        digits
            .iter()
            .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    let alone = unit(text).and_then(|unit| char::from_u32(unit.into()));
    let as_pair = || char::decode_utf16([unit(text)?, unit(&text[6..])?]).next()?.ok();
    let character = alone.or_else(as_pair);
    (character, 6 * character.map_or(1, char::len_utf16))
}

/// The text that `spelled` stands for.
pub(crate) fn unescape(spelled: &str) -> String {
    let mut text = String::with_capacity(spelled.len());
    parts(spelled).for_each(|part| text.push_str(part.text(&mut [0; 4])));
    text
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
    for (at, byte) in text.bytes().enumerate() {
        let for_html = || {
            matches!(byte, b'<' | b'>' | b'&')
                || byte == 0xe2 && text[at..].starts_with(['\u{2028}', '\u{2029}'])
        };
        if !(matches!(byte, ..b' ' | b'"' | b'\\') || escaping == Escaping::Html && for_html()) {
            continue;
        }
        let character = text[at..].chars().next().unwrap_or_default();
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

/// Visits the start of each escape in a `range` of `json` that a writer need not have used: `\/`
/// and `\u`. Terraform's own for `<`, `>` and `&` count only `with_html`. Other text may be visited too.
#[inline]
pub(crate) fn each_rare_escape(
    json: &str,
    range: Range<usize>,
    with_html: bool,
    mut visit: impl FnMut(usize),
) {
    let (json, mut block) = (json.as_bytes(), range.start);
    while block < range.end {
        let mut found = bits(json, block, br"\");
        if found != 0 {
            found &= bits(json, block + 1, b"u/");
        }
        while found != 0 {
            let at = block + found.trailing_zeros() as usize;
            found &= found - 1;
            let is_html = matches!(json.get(at + 1..at + 6), Some(b"u003c" | b"u003e" | b"u0026"));
            if at < range.end && (with_html || !is_html) {
                visit(at);
            }
        }
        block += BLOCK;
    }
}

/// Turns offsets into the text that `spelled` stands for, given in order, into offsets into `spelled`.
pub(crate) fn locator(spelled: &str) -> impl FnMut(usize) -> usize {
    let mut parts = parts(spelled).peekable();
    let (mut in_text, mut in_spelled) = (0, 0);
    move |offset| {
        let len = |part: &Part<'_>| part.text(&mut [0; 4]).len();
        while let Some(part) = parts.next_if(|part| in_text + len(part) <= offset) {
            in_text += len(&part);
            in_spelled += match part {
                Part::Plain(text) => text.len(),
                Part::Escape { spelled, .. } => spelled,
            };
        }
        in_spelled + offset - in_text
    }
}
