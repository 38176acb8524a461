//! Says which places were replaced and why, without their values.

use std::fmt::{self, Write};

use super::Reason;
use super::edit::{Edited, Replacement};
use crate::json::Node;

/// One replaced place. It shows nothing that the policy input does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replaced {
    /// The address of the resource change, the name of another section of the plan, or `custom`
    /// for a report.
    pub address: String,
    /// The way to the place from there, like `after.tags["Cost centre"]`.
    pub path: String,
    /// Why it was replaced.
    pub reason: Reason,
}

impl fmt::Display for Replaced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}: {}", self.address, self.path, self.reason)
    }
}

/// Lists the places that edits replace.
#[derive(Default)]
pub(crate) struct Explanation(pub(crate) Vec<Replaced>);

impl Explanation {
    /// Adds the places in `value`, which is at `path` under `address`.
    pub(crate) fn add(&mut self, edited: Edited<'_>, address: &str, path: &str, value: Node<'_>) {
        self.add_within(edited, address, &mut path.to_owned(), value);
    }

    fn add_within(
        &mut self,
        edited: Edited<'_>,
        address: &str,
        path: &mut String,
        value: Node<'_>,
    ) {
        let edited = edited.narrowed(value.span());
        let mut edits =
            edited.edits.iter().filter(|edit| edit.reason != Reason::Unknown).peekable();
        let Some(first) = edits.peek() else { return };
        let is_cut_here =
            first.with == Replacement::Nothing && first.span.end() + 1 == value.span().end();
        if first.span == value.span() || value.is_string() || is_cut_here {
            let mut reasons: Vec<_> = edits.map(|edit| edit.reason).collect();
            reasons.sort_unstable();
            reasons.dedup();
            let place =
                |reason| Replaced { address: address.to_owned(), path: path.clone(), reason };
            return self.0.extend(reasons.into_iter().map(place));
        }

        let len = path.len();
        // Writing to a string cannot fail.
        for (key, member) in value.members() {
            if edited
                .narrowed((key.span().start()..member.span().end()).into())
                .edits
                .iter()
                .all(|it| it.reason == Reason::Unknown)
            {
                continue;
            }
            let name = edited.text_of(key);
            let is_name = name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-');
            let _ = match (is_name && !name.is_empty(), len) {
                (true, 0) => write!(path, "{name}"),
                (true, _) => write!(path, ".{name}"),
                (false, _) => write!(path, "[{name:?}]"),
            };
            [key, member].into_iter().for_each(|it| self.add_within(edited, address, path, it));
            path.truncate(len);
        }
        for (index, element) in value.elements().enumerate() {
            let _ = write!(path, "[{index}]");
            self.add_within(edited, address, path, element);
            path.truncate(len);
        }
    }
}
