//! A first look at the clues in a value's JSON, which spares most of them a second.
//!
//! A clue in a string is also one in the JSON that spells it, unless an optional escape hides it. So
//! those escapes count as clues too, and a clue that touches any escape is never dismissed.

use std::ops::Range;

use fearless_simd::Level;

use super::clues::{self, Clue};
use super::encodings::SHORTEST_LINE;
use super::names::{self, Telling};
use super::text;
use crate::json::Node;
use crate::tuning::GOLDEN_RATIO;

/// How many dull words are remembered. An id or an ARN mostly stands several times in a resource.
const REMEMBERED: usize = 64;

/// Looks at one value after another.
pub(in crate::sanitize) struct Glance<'d> {
    level: Level,
    clues: Vec<usize>,
    dull_words: [&'d [u8]; REMEMBERED],
}

impl<'d> Glance<'d> {
    pub(in crate::sanitize) fn new(level: Level) -> Self {
        Self { level, clues: Vec::new(), dull_words: [&[]; REMEMBERED] }
    }

    /// Where in the document `value` has a clue that may lead to something, in order.
    /// A name that ends its string is placed at the closing quote. The name of a value that starts
    /// at one of the `known` positions, which are in order, is no clue.
    pub(in crate::sanitize) fn clues_in(&mut self, value: Node<'d>, known: &[usize]) -> &[usize] {
        let (json, range) = (value.document().text(), value.span().range());
        self.clues.clear();
        // The rest of the last string that is going to be read, where further clues add nothing.
        let mut suspect = 0..0;
        clues::each(self.level, json.as_bytes(), range.clone(), &mut |clue| match clue {
            _ if suspect.contains(&clue.end()) => {}
            Clue::NameEnd(end) if names_known(json, end, known) => {}
            Clue::NameEnd(end) if is_dull_name(json, end) => {}
            Clue::Word(ref word) if self.is_dull_word(json, word.clone()) => {}
            Clue::NameEnd(end) if json.as_bytes().get(end) == Some(&b'"') => self.clues.push(end),
            _ => {
                self.clues.push(clue.end() - 1);
                suspect = clue.end()..value.document().next_punctuation(clue.end() - 1);
            }
        });
        value.document().find_optional_escapes(range, false, &mut self.clues);
        self.clues.sort_unstable();
        &self.clues
    }

    fn is_dull_word(&mut self, json: &'d str, range: Range<usize>) -> bool {
        if range.len() >= SHORTEST_LINE || json[..range.start].ends_with('\\') {
            return false;
        }
        let word = &json.as_bytes()[range.clone()];
        // Equals signs after a word are its padding, and can make it more than it is without.
        if json[range.end..].starts_with('=') {
            return text::is_dull(self.level, json, range);
        }
        let ending = word.last_chunk().copied().map_or(0, u64::from_le_bytes);
        let hash = (ending ^ word.len() as u64).wrapping_mul(GOLDEN_RATIO);
        let known = &mut self.dull_words[(hash >> (64 - REMEMBERED.ilog2())) as usize];
        let is_dull = *known == word || text::is_dull(self.level, json, range);
        if is_dull {
            *known = word;
        }
        is_dull
    }
}

/// Whether a key ends at `end` whose value starts at one of the `known` positions.
fn names_known(json: &str, end: usize, known: &[usize]) -> bool {
    json.as_bytes()[end..].starts_with(b"\":") && known.binary_search(&(end + 2)).is_ok()
}

/// Whether what may be a telling name, and ends at `end`, plainly names no secret.
fn is_dull_name(json: &str, end: usize) -> bool {
    let (before, after) = json.as_bytes().split_at(end);
    let lead = || before.iter().rev().take(10).find(|byte| !byte.is_ascii_alphanumeric());
    match after {
        // A key, with a value that is no string or an empty one.
        [b'"', b':', b'n' | b't' | b'f' | b'0'..=b'9', ..]
        | [b'"', b':', b'[', b']', ..]
        | [b'"', b':', b'"', b'"', ..] => return true,
        // A part of a path, or of an ARN.
        [b'/' | b'.' | b'*', ..] => return true,
        [b':', next, ..] if next.is_ascii_alphanumeric() && lead() == Some(&b':') => return true,
        _ => {}
    }
    let Some(telling) = Telling::of_bytes(before) else {
        // The letter of an escape, as in `\npass`, may have been taken for part of a short name.
        return !may_end_in_escape(before) || lead().is_some_and(|&lead| lead != b'\\');
    };
    match after {
        // A key, with a value too short for what its name says.
        [b'"', b':', b'"', value @ ..] => {
            let mut start = value.iter().take(telling.shortest());
            start.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'"')
        }
        // The end of a string, which names something only as a flag or in a pair.
        [b'"', b',' | b'}' | b']', ..] => !may_name_another(json, end),
        _ => false,
    }
}

/// Whether the string that ends at `end` may be a flag, or the name in a pair.
fn may_name_another(json: &str, end: usize) -> bool {
    let open = memchr::memrchr(b'"', &json.as_bytes()[..end]).unwrap_or(0);
    match json[..open].strip_suffix("\":") {
        Some(to_key) => may_end_in_escape(to_key.as_bytes()) || names::is_name_of_pair(to_key),
        None => true,
    }
}

/// Whether an escape may spell one of the last five characters of `json`.
#[inline]
fn may_end_in_escape(json: &[u8]) -> bool {
    const NEAR: usize = r"\u0000".len() + 4;
    let has_escape = |near: &[u8; NEAR]| near.iter().fold(false, |any, &it| any | (it == b'\\'));
    json.last_chunk().is_none_or(has_escape)
}
