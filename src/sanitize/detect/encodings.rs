//! Reads the text inside base64, gzip and hexadecimal.

use std::borrow::Cow;
use std::io::Read;
use std::sync::LazyLock;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use flate2::bufread::MultiGzDecoder;
use memchr::memmem::Finder;

use super::clues::{SHORTEST_WORD, is_in_word};
use crate::sanitize::budget::{ByteBudget, Unsearchable};

/// Base64 that is broken into lines has lines of at least this length.
pub(super) const SHORTEST_LINE: usize = 60;

/// Less readable text than this, among other bytes, is there by chance.
const SHORTEST_TEXT: usize = 8;

const GZIP: [u8; 3] = [0x1f, 0x8b, 8];
/// How gzip starts in base64, and how long it is at least with a few bytes in it.
static GZIP_START: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("H4sI"));
const SHORTEST_GZIP: usize = 32;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// What each digit of either alphabet of base64 stands for, and 64 for any other byte.
const VALUES: [u8; 256] = {
    let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_";
    let (mut values, mut index) = ([64; 256], 0);
    while index < alphabet.len() {
        values[alphabet[index] as usize] = if index < 64 { index } else { index - 2 } as u8;
        index += 1;
    }
    values
};

/// Where the word of `len` bytes that ends at `end` really ends, if it is the first line of base64
/// that goes on in the next lines.
#[inline]
pub(super) fn end_of_lines(text: &str, mut end: usize, mut len: usize) -> usize {
    while len >= SHORTEST_LINE && len.is_multiple_of(4) && text[end..].starts_with(['\r', '\n']) {
        let next = text[end..].trim_ascii_start();
        len = next.bytes().take_while(|&byte| is_in_word(byte)).count();
        let is_whole_line = next[len..].bytes().next().is_none_or(|b| b"=\r\n\"'".contains(&b));
        if len == 0 || !is_whole_line || next.starts_with("--") {
            break;
        }
        end = text.len() - next.len() + len;
    }
    end
}

/// The text that all of `word` encodes, if it does. `padding` equals signs follow it.
#[inline]
pub(in crate::sanitize) fn decode_whole(
    word: &str,
    padding: usize,
    budget: &ByteBudget,
) -> Result<Option<String>, Unsearchable> {
    // Padding, or a start that decodes to text, spares most ordinary words the attempt.
    let is_likely = padding > 0
        || word.len() >= SHORTEST_GZIP && word.len().is_multiple_of(4)
        || word.as_bytes().first_chunk().is_some_and(starts_as_text);
    let is_possible = is_likely && may_start_a_text(word.as_bytes());
    match is_possible.then(|| from_base64(word.as_bytes())).flatten() {
        Some(bytes) => Ok(as_text(inflate(bytes, budget)?).ok()),
        None => Ok(None),
    }
}

/// Whether the first six bytes that base64 `digits` stand for could begin gzip or a text.
fn may_start_a_text(digits: &[u8]) -> bool {
    let Some(first) = digits.first_chunk::<8>() else { return true };
    let bits =
        first.iter().fold(0, |bits, &digit| bits << 6 | u64::from(VALUES[usize::from(digit)] % 64));
    let start = &bits.to_be_bytes()[2..];
    start.starts_with(&GZIP)
        || is_utf16(start)
        || str::from_utf8(start).err().is_none_or(|error| error.error_len().is_none())
}

/// All the text that can be read in a word.
pub(super) struct Decoded {
    pub(super) text: String,
    /// If not, it is pieced together from parts of the word.
    pub(super) is_whole: bool,
}

/// Reads the whole of `word`, or else any part of it that can be read.
#[inline]
pub(super) fn decode(
    word: &str,
    padding: usize,
    budget: &ByteBudget,
) -> Result<Option<Decoded>, Unsearchable> {
    if word.len() < SHORTEST_WORD {
        return Ok(None);
    }
    let word = match word.len() > SHORTEST_LINE
        && memchr::memchr2(b'\n', b'\r', word.as_bytes()).is_some()
    {
        true => Cow::Owned(word.split_ascii_whitespace().collect()),
        false => Cow::Borrowed(word),
    };
    if let Some(text) = decode_whole(&word, padding, budget)? {
        return Ok(Some(Decoded { text, is_whole: true }));
    }
    // Base64 may be joined to other text, as in a URL, so that its groups of four start anywhere.
    let mut text = String::new();
    let mut read =
        |bytes: Vec<u8>| text += &as_text(bytes).unwrap_or_else(|bytes| readable(&bytes));
    let mut rest = word.as_bytes();
    while rest.len() >= SHORTEST_WORD {
        let part = &rest[..memchr::memchr(b'.', rest).unwrap_or(rest.len())];
        rest = rest.get(part.len() + 1..).unwrap_or_default();
        if part.len() < SHORTEST_WORD {
            continue;
        }
        let offsets = text_offsets(part);
        let starts = (0..4).filter(|offset| offsets >> offset & 1 == 1);
        let gzip = (part.len() >= SHORTEST_GZIP).then(|| GZIP_START.find(part)).flatten();
        for bytes in starts.chain(gzip).filter_map(|start| from_base64(&part[start..])) {
            read(inflate(bytes, budget)?);
        }
        if is_text_in_hex(part) {
            read(from_hex(part).collect());
        }
    }
    Ok((!text.is_empty()).then_some(Decoded { text, is_whole: false }))
}

/// Decodes either alphabet of base64.
fn from_base64(text: &[u8]) -> Option<Vec<u8>> {
    // One character alone holds no byte.
    let text = &text[..text.len() - usize::from(text.len() % 4 == 1)];
    let standard = |&byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    };
    match memchr::memchr2(b'-', b'_', text) {
        Some(_) => BASE64.decode(text.iter().map(standard).collect::<Vec<_>>()).ok(),
        None => BASE64.decode(text).ok(),
    }
}

/// The bytes that hexadecimal `digits` stand for.
pub(super) fn from_hex(digits: &[u8]) -> impl Iterator<Item = u8> {
    // A letter of either case has bit 6, and counts from one in its low bits.
    let value = |digit: u8| (digit & 15) + 9 * (digit >> 6);
    digits.as_chunks().0.iter().map(move |&[high, low]| value(high) << 4 | value(low))
}

fn is_text_in_hex(digits: &[u8]) -> bool {
    let (pairs, odd) = digits.as_chunks();
    odd.is_empty()
        && pairs.iter().all(|[high, low]| matches!(high, b'0'..=b'7') && low.is_ascii_hexdigit())
}

/// Unpacks `bytes` if they are gzip, as far as they are intact, and charges for the result.
fn inflate(bytes: Vec<u8>, budget: &ByteBudget) -> Result<Vec<u8>, Unsearchable> {
    budget.spend(bytes.len())?;
    if !bytes.starts_with(&GZIP) {
        return Ok(bytes);
    }
    let mut inflated = Vec::new();
    // After an error, what was unpacked before it is still there to be searched.
    let _ =
        MultiGzDecoder::new(&bytes[..]).take(budget.left() as u64 + 1).read_to_end(&mut inflated);
    budget.spend(inflated.len()).map(|()| inflated)
}

/// `bytes` as UTF-8 or, as PowerShell takes its commands, UTF-16.
fn as_text(bytes: Vec<u8>) -> Result<String, Vec<u8>> {
    if is_utf16(&bytes) {
        return Ok(encoding_rs::UTF_16LE.decode(&bytes).0.into_owned());
    }
    String::from_utf8(bytes).map_err(|error| error.into_bytes())
}

fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [_, 0, _, 0, ..] | [0xff, 0xfe, _, 0, ..])
}

/// The stretches of ASCII text among `bytes`, each on a line.
fn readable(bytes: &[u8]) -> String {
    let (mut text, mut len) = (String::new(), 0);
    for (end, byte) in bytes.iter().chain(&[0]).enumerate() {
        let is_text = (byte.wrapping_sub(b' ') < 95) | (byte.wrapping_sub(b'\t') < 5);
        if len >= SHORTEST_TEXT && !is_text {
            text.extend(bytes[end - len..end].iter().chain(b"\n").copied().map(char::from));
        }
        len = (len + 1) * usize::from(is_text);
    }
    text
}

/// For each digit of base64, a bit for each of the first places of an ASCII text's base64 where it
/// cannot stand. The top bit of each byte is clear there, which leaves most places only some digits.
static MISFITS: [u64; 256] = {
    let (mut misfits, mut cell) = ([0; 256], 0);
    while cell < 256 * SHORTEST_WORD {
        let (value, place) = (VALUES[cell % 256], cell / 256);
        let fits = match place % 4 {
            0 => matches!(value, 2 | 3 | 8..32),
            1 => value & 8 == 0,
            2 => value & 2 == 0,
            _ => true,
        };
        misfits[cell % 256] |= (!(fits && value < 64) as u64) << place;
        cell += 1;
    }
    misfits
};

/// Whether these `digits` of base64 decode to ASCII text.
#[inline]
fn starts_as_text(digits: &[u8; SHORTEST_WORD]) -> bool {
    (0..SHORTEST_WORD).all(|at| MISFITS[usize::from(digits[at])] >> at & 1 == 0)
}

/// A bit for each of the four offsets from which base64 `digits` decode to some ASCII text.
#[inline]
fn text_offsets(digits: &[u8]) -> u8 {
    const EVERY_FOURTH: u64 = 0x1111_1111_1111_1111;
    // This is the shift-or search: bit `n` is clear if the last `n + 1` digits can start a text.
    // Past the shortest text the bits only move on, and so tell where earlier ones ended.
    let (mut state, mut offsets) = (u64::MAX, 0);
    for chunk in digits.chunks(48) {
        state = chunk.iter().fold(state, |state, &digit| state << 1 | MISFITS[usize::from(digit)]);
        let ended = !state >> (SHORTEST_WORD - 1);
        if ended == 0 {
            continue;
        }
        for back in (0..4).filter(|back| ended & EVERY_FOURTH << back != 0) {
            offsets |= 1 << (chunk.len().wrapping_sub(SHORTEST_WORD + back) % 4);
        }
    }
    offsets
}
