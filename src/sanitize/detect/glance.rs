//! A first look at the clues in a value's JSON, which spares most of them a second.
//!
//! A clue in a string is also one in the JSON that spells it, unless a rare escape hides it. So
//! those escapes count as clues too, and a clue that touches any escape is never dismissed.

use std::ops::Range;

use fearless_simd::Level;

use super::clues::{self, Clue};
use super::encodings::SHORTEST_LINE;
use super::names::{self, Telling};
use super::text;
use crate::json::{Node, string};

/// Where in the document `value` has a clue that may lead to something, in order.
pub(super) fn clues_in(level: Level, value: Node<'_>) -> Vec<usize> {
    let (json, range, mut found) = (value.document().text(), value.span().range(), Vec::new());
    clues::each(level, json.as_bytes(), range.clone(), &mut |clue| match clue {
        Clue::NameEnd(end) if is_dull_name(json, end) => {}
        Clue::Word(word) if is_dull_word(level, json, word.clone()) => {}
        Clue::NameEnd(end) | Clue::LandmarkEnd(end) | Clue::Word(Range { end, .. }) => {
            found.push(end - 1)
        }
    });
    string::each_rare_escape(json, range, false, |at| found.push(at));
    found.sort_unstable();
    found
}

fn is_dull_word(level: Level, json: &str, word: Range<usize>) -> bool {
    word.len() < SHORTEST_LINE
        && !json[..word.start].ends_with('\\')
        && text::is_dull(level, json, word)
}

/// Whether what may be a telling name, and ends at `end`, plainly names no secret.
fn is_dull_name(json: &str, end: usize) -> bool {
    let (before, after) = json.as_bytes().split_at(end);
    let lead = || before.iter().rev().take(10).find(|byte| !byte.is_ascii_alphanumeric());
    let Some(telling) = Telling::of_bytes(before) else {
        // The letter of an escape, as in `\npass`, may have been taken for part of a short name.
        let has_escape =
            |near: &[u8; 10]| near.iter().fold(false, |any, &byte| any | (byte == b'\\'));
        return before.last_chunk().is_some_and(|near| !has_escape(near) || lead() != Some(&b'\\'));
    };
    match after {
        // A key, with a value that is no string or one too short for what its name says.
        [b'"', b':', b'n' | b't' | b'f' | b'0'..=b'9', ..] | [b'"', b':', b'[', b']', ..] => true,
        [b'"', b':', b'"', value @ ..] => {
            let mut start = value.iter().take(telling.shortest());
            start.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'"')
        }
        // The end of a string, which names something only as a flag or in a pair.
        [b'"', b',' | b'}' | b']', ..] => !may_name_another(json, end),
        // A part of an ARN or of a path.
        [b':', next, ..] => next.is_ascii_alphanumeric() && lead() == Some(&b':'),
        [b'/' | b'.' | b'*', ..] => true,
        _ => false,
    }
}

/// Whether the string that ends at `end` may be a flag, or the name in a pair.
fn may_name_another(json: &str, end: usize) -> bool {
    let open = memchr::memrchr(b'"', &json.as_bytes()[..end]).unwrap_or(0);
    match json[..open].strip_suffix("\":") {
        Some(to_key) => {
            let is_escaped =
                to_key.bytes().rev().take("\\u0000".len() + 4).any(|byte| byte == b'\\');
            is_escaped || names::is_name_of_pair(to_key)
        }
        None => true,
    }
}
