//! The forms of secrets that start alike, written out and sorted for a binary search.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::forms::Forms;
use crate::json::common_len;
use crate::sanitize::budget::{ByteBudget, Unsearchable};
use crate::sanitize::scope::Scope;
use crate::sanitize::secret_set::Secret;

/// A secret with its text.
#[derive(Clone, Copy)]
pub(super) struct Sought<'s> {
    pub(super) text: &'s str,
    pub(super) secret: &'s Secret,
}

/// A text that counts as a copy of a secret.
struct Pattern<'s> {
    text: Cow<'s, [u8]>,
    of: Sought<'s>,
}

impl Pattern<'_> {
    /// One text can be a form of two secrets, and the choice between those must not depend on
    /// their order in the plan. The lowest rank wins.
    fn rank(&self) -> (bool, &str) {
        (*self.text != *self.of.text.as_bytes(), self.of.text)
    }
}

pub(super) struct Patterns<'s>(Vec<Pattern<'s>>);

impl<'s> Patterns<'s> {
    pub(super) fn of(secrets: impl Iterator<Item = (Sought<'s>, Forms)>) -> Self {
        let mut patterns = Vec::new();
        for (of, forms) in secrets {
            forms.each_text(of.text, |text| patterns.push(Pattern { text, of }));
        }
        patterns.sort_unstable_by(|a, b| a.text.cmp(&b.text).then_with(|| a.rank().cmp(&b.rank())));
        patterns.dedup_by(|a, b| std::ptr::eq(a.of.secret, b.of.secret) && a.text == b.text);
        Self(patterns)
    }

    /// The length and the secret of the longest pattern that `text`, in `scope`, starts with.
    ///
    /// Any such pattern sorts before the text, and so does no later than the last one that does.
    /// If that one is not it, the text can be cut to what the two have in common.
    pub(super) fn longest_start_of(
        &self,
        mut text: &[u8],
        scope: Scope,
        budget: &ByteBudget,
    ) -> Result<Option<(usize, Sought<'s>)>, Unsearchable> {
        let mut candidates = &self.0[..];
        loop {
            let count = candidates.partition_point(|it| compare(&it.text, text, budget).is_le());
            candidates = &candidates[..count];
            budget.spend(1)?;
            let Some(last) = candidates.last() else { return Ok(None) };
            let common = common_len(&last.text, text);
            if common < last.text.len() {
                text = &text[..common];
                continue;
            }
            let equals = candidates.iter().rev().take_while(|it| it.text == last.text);
            match equals.filter(|it| it.of.secret.is_sought_in(scope)).last() {
                Some(found) => return Ok(Some((common, found.of))),
                None => text = &text[..common - 1],
            }
        }
    }
}

fn compare(a: &[u8], b: &[u8], budget: &ByteBudget) -> Ordering {
    let common = common_len(a, b);
    // Running out is noticed when the binary search is over.
    let _ = budget.spend(common + 8);
    a.get(common).cmp(&b.get(common))
}
