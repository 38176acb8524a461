//! Finds exactly where a string quotes secrets.

use std::cmp::Reverse;
use std::ops::Range;

use super::automaton::Automaton;
use super::secrets::{Form, Sought};
use crate::json::string::{self, Part};
use crate::json::{Document, Node};
use crate::sanitize::edit::{Edit, Replacement};

/// A text that counts as a copy of `secret`.
#[derive(Clone, Copy)]
struct Pattern<'d> {
    len: usize,
    is_encoded: bool,
    secret: Node<'d>,
}

impl Pattern<'_> {
    /// Of two patterns that end at one byte the longer wins. One text can be a form of two
    /// secrets, and the choice between those must not depend on their order in the plan.
    fn beats(&self, other: &Self) -> bool {
        let rank = |pattern: &Self| (Reverse(pattern.len), pattern.is_encoded);
        let by_text = || self.secret.as_str().cmp(&other.secret.as_str());
        rank(self).cmp(&rank(other)).then_with(by_text).is_lt()
    }
}

/// The forms of some secrets.
pub(super) struct Matcher<'d> {
    automaton: Automaton,
    patterns: Vec<Pattern<'d>>,
}

impl<'d> Matcher<'d> {
    /// Leaves out the forms longer than `room`, which would take much memory and match nothing.
    pub(super) fn new<'s>(
        sought: impl Iterator<Item = &'s Sought>,
        room: usize,
        plan: &'d Document<'d>,
    ) -> Option<Self> {
        let mut sought = sought.peekable();
        sought.peek()?;
        let (mut automaton, mut patterns) = (Automaton::new(), Vec::<Pattern<'d>>::new());
        let mut written = Vec::new();
        for sought in sought {
            let secret = plan.node(sought.secret);
            let text = secret.as_str().unwrap_or_default();
            for form in sought.forms().filter(|_| text.len() <= room) {
                form.write(&text, &mut written);
                if written.len() > room {
                    continue;
                }
                let pattern =
                    Pattern { len: written.len(), is_encoded: form != Form::Itself, secret };
                let id = automaton.insert(&written, patterns.len());
                match patterns.get_mut(id) {
                    Some(earlier) if pattern.beats(earlier) => *earlier = pattern,
                    Some(_) => {}
                    None => patterns.push(pattern),
                }
            }
        }
        automaton.finish();
        Some(Self { automaton, patterns })
    }
}

/// Adds an edit for each copy in the string `value`, whose text is `text`. Copies that overlap
/// become one, with the token of the first, or of the longest of those that start together.
pub(super) fn replace_copies(
    matchers: [Option<&Matcher<'_>>; 2],
    value: Node<'_>,
    text: &str,
    edits: &mut Vec<Edit>,
) {
    let first = edits.len();
    let mut states = [0; 2];
    for (&byte, end) in text.as_bytes().iter().zip(1..) {
        let mut best: Option<&Pattern<'_>> = None;
        for (matcher, state) in matchers.iter().zip(&mut states) {
            let Some(Matcher { automaton, patterns }) = matcher else { continue };
            *state = automaton.step(*state, byte);
            let ending = automaton.longest(*state).map(|id| &patterns[id]);
            best = ending.filter(|ending| best.is_none_or(|best| ending.beats(best))).or(best);
        }
        let Some(pattern) = best else { continue };
        let mut start = end - pattern.len;
        let mut with = Replacement::Copy { secret: pattern.secret.span().start() as u32 };
        while edits.len() > first
            && let Some(earlier) = edits.pop_if(|earlier| earlier.span.end() > start)
        {
            if earlier.span.start() < start {
                (start, with) = (earlier.span.start(), earlier.with);
            }
        }
        edits.push(Edit { span: (start..end).into(), with });
    }

    let mut locate = locator(value);
    edits[first..].iter_mut().for_each(|edit| edit.span = locate(edit.span.range()).into());
}

/// Turns ranges of a string's text, given in order, into the ranges of the document that spell them.
fn locator(value: Node<'_>) -> impl FnMut(Range<usize>) -> Range<usize> {
    let mut parts = string::parts(value.as_spelled_str().unwrap_or_default()).peekable();
    let (mut in_text, mut in_document) = (0, value.span().start() + 1);
    let mut locate = move |offset: usize| {
        let len = |part: &Part<'_>| part.text(&mut [0; 4]).len();
        while let Some(part) = parts.next_if(|part| in_text + len(part) <= offset) {
            in_text += len(&part);
            in_document += match part {
                Part::Plain(text) => text.len(),
                Part::Escape { spelled, .. } => spelled,
            };
        }
        in_document + offset - in_text
    };
    move |range| locate(range.start)..locate(range.end)
}
