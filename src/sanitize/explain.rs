//! Says which places were replaced and why, without their values.

use std::fmt::{self, Write};

use super::edit::{Edit, Replacement, within};
use super::marks::Step;
use crate::json::{Kind, Node};

/// The rule that replaced a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// Its own mask marks it.
    Marked,
    /// The mask of the other side marks it.
    EitherSide,
    /// A provider derives it from a marked attribute, or it was named as a [`Place`](super::Place).
    Derived,
    /// It is part of a mask or path, and would show the keys of a hidden value.
    MapKeys,
    /// It quotes a secret.
    Copy,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Marked => "marked",
            Self::EitherSide => "marked on the other side (step 1)",
            Self::Derived => "derived attribute (step 2)",
            Self::MapKeys => "keys of a sensitive map (step 3)",
            Self::Copy => "copy of a secret (step 4)",
        })
    }
}

/// One replaced place. It shows nothing that the policy input does not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replaced {
    /// The address of the resource, or `custom` for a report.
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

/// Lists the places in `value`, which is at `path`, that `edits` replace.
pub(super) fn list(
    address: &str,
    path: &mut String,
    value: Node<'_>,
    edits: &[Edit],
    places: &mut Vec<Replaced>,
) {
    let edits = within(edits, value.span());
    let Some(first) = edits.first() else { return };
    let is_cut_here =
        matches!(first.with, Replacement::Nothing) && first.span.end() + 1 == value.span().end();
    if first.span == value.span() || value.kind() == Kind::String || is_cut_here {
        return places.push(Replaced {
            address: address.to_owned(),
            path: path.clone(),
            reason: first.reason(),
        });
    }
    let len = path.len();
    for (step, item) in Step::each(value) {
        let is_name =
            |key: &str| key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-');
        // Writing to a string cannot fail.
        let _ = match step {
            Step::Index(index) => write!(path, "[{index}]"),
            Step::Key(key) if !key.is_empty() && is_name(&key) => write!(path, ".{key}"),
            Step::Key(key) => write!(path, "[{key:?}]"),
        };
        list(address, path, item, edits, places);
        path.truncate(len);
    }
}
