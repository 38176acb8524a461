//! Takes escapes out of text and puts them in.
//!
//! Whatever is read here has passed the scanner, so its escapes are well formed.

use fearless_simd::{Level, dispatch, prelude::*, u8x16};

use super::Sink;

/// How many bytes are looked at in one step. Strings are mostly short, so the steps are inlined,
/// with the instructions that every processor has.
const BLOCK: usize = 16;

/// The position of the first of the `wanted` bytes in `text` from `at` on, or else its length.
/// With `controls`, control characters are wanted too.
#[inline(always)]
pub(super) fn find<const N: usize>(
    text: &[u8],
    mut at: usize,
    wanted: &[u8; N],
    controls: bool,
) -> usize {
    let below = if controls { b' ' } else { 0 };
    while let Some(block) = text[at..].first_chunk::<BLOCK>() {
        let found = dispatch!(Level::baseline(), simd => {
            let block = u8x16::load_array_ref(simd, block);
            wanted.iter().fold(block.simd_lt(below), |found, &byte| found | block.simd_eq(byte)).to_bitmask()
        });
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += BLOCK;
    }
    at + text[at..]
        .iter()
        .take_while(|&&byte| byte >= below && wanted.iter().all(|&it| it != byte))
        .count()
}

/// The position of the first quote or backslash from `at` on, within or at the end of a string.
#[inline(always)]
pub(super) fn plain_end(text: &[u8], at: usize) -> usize {
    find(text, at, br#""\"#, false)
}

/// A stretch of a string's content.
pub(crate) enum Segment<'t> {
    /// Text that stands for itself.
    Plain(&'t str),
    /// The character of an escape. Half of a surrogate pair has none.
    Escape(Option<char>),
}

/// Splits JSON text at its escapes. As only strings hold any, it may span several values.
#[inline]
pub(crate) fn segments(mut spelled: &str) -> impl Iterator<Item = Segment<'_>> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            if *spelled.as_bytes().first()? == b'\\' {
                let (character, len) = escape_at(spelled.as_bytes());
                spelled = &spelled[len..];
                return Some(Segment::Escape(character));
            }
            let len = find(spelled.as_bytes(), 0, br"\", false);
            let plain;
            (plain, spelled) = spelled.split_at(len);
            Some(Segment::Plain(plain))
        },
    )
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
    let (spelled, mut at) = (spelled.as_bytes(), 0);
    let mut text = Vec::with_capacity(spelled.len() + BLOCK);
    loop {
        let end = find(spelled, at, br"\", false);
        // Copying a fixed number of bytes takes no call, and escapes tend to come close together.
        match spelled[at..].first_chunk::<BLOCK>().filter(|_| end - at <= BLOCK) {
            Some(block) => {
                text.extend_from_slice(block);
                text.truncate(text.len() - BLOCK + end - at);
            }
            None => text.extend_from_slice(&spelled[at..end]),
        }
        if end == spelled.len() {
            return String::from_utf8(text).expect("characters have been copied whole");
        }
        let (character, len) = escape_at(&spelled[end..]);
        match character.unwrap_or(char::REPLACEMENT_CHARACTER) {
            ascii @ ..'\u{80}' => text.push(ascii as u8),
            other => text.extend_from_slice(other.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        at = end + len;
    }
}

/// Which characters get an escape.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Escaping {
    /// Only those that must, as in canonical JSON.
    Least,
    /// Also `<`, `>`, `&`, U+2028 and U+2029, as in Terraform's `jsonencode`.
    Html,
}

impl Escaping {
    /// Whether a character that starts with `byte` may get an escape.
    pub(crate) const fn may_change(self, byte: u8) -> bool {
        matches!((self, byte), (_, ..b' ' | b'"' | b'\\') | (Self::Html, b'<' | b'>' | b'&' | 0xe2))
    }
}

/// Writes `text` as the content of a string, without the quotes.
pub(crate) fn escape(text: &str, escaping: Escaping, out: &mut impl Sink) {
    let (bytes, mut written) = (text.as_bytes(), 0);
    loop {
        let at = match escaping {
            Escaping::Least => find(bytes, written, br#""\"#, true),
            // The last is how U+2028 and U+2029 start, along with other characters.
            Escaping::Html => find(bytes, written, b"\"\\<>&\xe2", true),
        };
        out.put(&bytes[written..at]);
        let Some(character) = text[at..].chars().next() else { return };
        written = at + character.len_utf8();
        match character {
            '"' => out.put(br#"\""#),
            '\\' => out.put(br"\\"),
            '\u{8}' => out.put(br"\b"),
            '\u{c}' => out.put(br"\f"),
            '\n' => out.put(br"\n"),
            '\r' => out.put(br"\r"),
            '\t' => out.put(br"\t"),
            '\u{80}'..'\u{2028}' | '\u{202a}'.. => out.put(&bytes[at..written]),
            _ => {
                let digit = |shift: u32| b"0123456789abcdef"[(character as usize >> shift) & 15];
                out.put(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
            }
        }
    }
}

/// Turns offsets into the text that `spelled` stands for, given in order, into offsets into `spelled`.
pub(crate) fn locator(spelled: &str) -> impl FnMut(usize) -> usize {
    // What has been passed: up to the end of an escape, in both.
    let (spelled, mut in_text, mut in_spelled) = (spelled.as_bytes(), 0, 0);
    let mut escape = find(spelled, 0, br"\", false);
    move |offset| {
        while escape < spelled.len() {
            let (character, len) = escape_at(&spelled[escape..]);
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            let end = in_text + (escape - in_spelled) + character.len_utf8();
            if end > offset {
                break;
            }
            (in_text, in_spelled) = (end, escape + len);
            escape = find(spelled, in_spelled, br"\", false);
        }
        in_spelled + offset - in_text
    }
}
