//! Finds the end of a string, and takes escapes out of text and puts them in.
//!
//! Whatever is read here has passed the scanner, so its escapes are well formed.

use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::Sink;

/// The position of the first of the `wanted` bytes from `at` on, or the end of `text`.
///
/// The way is mostly short, so this is inlined with the instructions that every processor has.
#[inline(always)]
fn find<const N: usize>(text: &[u8], mut at: usize, wanted: [u8; N]) -> usize {
    while let Some(block) = text[at..].first_chunk() {
        let found = dispatch!(Level::baseline(), simd => {
            let block = u8x32::load_array_ref(simd, block);
            let (first, last) = (block.simd_eq(wanted[0]), block.simd_eq(wanted[N - 1]));
            (first | last).to_bitmask()
        });
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += block.len();
    }
    at + text[at..].iter().take_while(|byte| !wanted.contains(byte)).count()
}

/// The position of the first quote or backslash from `at` on.
#[inline(always)]
pub(super) fn plain_end(text: &[u8], at: usize) -> usize {
    find(text, at, [b'"', b'\\'])
}

/// The position after the string that opens at `open`.
#[inline(always)]
pub(super) fn end(text: &[u8], open: usize) -> usize {
    let mut at = plain_end(text, open + 1);
    while text[at] == b'\\' {
        at = plain_end(text, at + 2);
    }
    at + 1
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
        let len = find(spelled.as_bytes(), 0, [b'\\']);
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
    let units = [text, &text[6..]].into_iter().map_while(unit);
    let character = char::decode_utf16(units).next().and_then(Result::ok);
    (character, 6 * character.map_or(1, char::len_utf16))
}

/// The text that `spelled` stands for.
pub(super) fn unescape(spelled: &str) -> String {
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
    const BLOCK: usize = 32;
    let spelled = spelled.as_bytes();
    let Some(first_escape) = memchr::memchr(b'\\', spelled) else { return visit(spelled) };
    let mut at = first_escape.saturating_sub(overlap);
    visit(&spelled[..first_escape]);

    window.resize(WINDOW + 2 * BLOCK, 0);
    let mut filled = 0;
    while at < spelled.len() {
        // Copying a whole block and keeping part of it is quicker than copying the part.
        let block = &spelled[at..spelled.len().min(at + BLOCK)];
        match block.first_chunk::<BLOCK>() {
            Some(whole) => window[filled..][..BLOCK].copy_from_slice(whole),
            None => window[filled..][..block.len()].copy_from_slice(block),
        }
        let plain = find(block, 0, [b'\\']);
        (at, filled) = (at + plain, filled + plain);
        if plain < block.len() {
            let (character, len) = escape_at(&spelled[at..]);
            at += len;
            filled += character
                .unwrap_or(char::REPLACEMENT_CHARACTER)
                .encode_utf8(&mut window[filled..])
                .len();
        }
        if filled >= WINDOW {
            visit(&window[..filled]);
            window.copy_within(filled - overlap..filled, 0);
            filled = overlap;
        }
    }
    visit(&window[..filled]);
}
