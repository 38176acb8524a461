//! What one task has read of a plan.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use crate::json::string::{self, Escaping};
use crate::json::{Node, Span};
use crate::plan::ResourceChange;
use crate::sanitize::notes::{Notes, Traits};

/// What one task has read.
pub(in crate::sanitize) struct Batch<'d> {
    pub(in crate::sanitize) notes: Notes<'d>,
    /// The entries of `resource_changes`, if that is what it read.
    pub(in crate::sanitize) changes: Vec<ResourceChange>,
    /// The fields that this release does not know.
    pub(in crate::sanitize) left_out: BTreeSet<String>,
    /// One for each of `changes`, if other sections are going to look those up.
    pub(super) summaries: Vec<Summary>,
    /// The routes to the marks, for the configuration.
    pub(super) marked: Vec<u64>,
}

impl Batch<'_> {
    /// Leaves the spare room of its lists to the next task, which then needs fewer new pages.
    pub(super) fn shrink_to_fit(&mut self) {
        self.changes.shrink_to_fit();
        self.summaries.shrink_to_fit();
        self.notes.edits.shrink_to_fit();
        self.notes.regions.shrink_to_fit();
        self.notes.revisits.shrink_to_fit();
        self.notes.echoes.shrink_to_fit();
    }

    /// Whether `span` lies among its `changes`.
    pub(in crate::sanitize) fn has_change_at(&self, span: Span) -> bool {
        let Some((first, last)) = self.changes.first().zip(self.changes.last()) else {
            return false;
        };
        (first.span.start()..last.span.end()).contains(&span.start())
    }
}

/// What a task works out about a change while it has it at hand.
pub(super) struct Summary {
    /// See [`identity_of`].
    pub(super) hash: u64,
    pub(super) traits: Traits,
}

/// A hash that is the same for one object in every section, however its address is spelled.
pub(super) fn identity_of(
    address: Option<Node<'_>>,
    deposed: Option<Node<'_>>,
    hasher: &RandomState,
) -> u64 {
    let of_address = hasher.hash_one(spelled_plainly(address));
    match deposed.filter(|key| key.span().len() > r#""""#.len()) {
        Some(_) => hasher.hash_one((of_address, spelled_plainly(deposed))),
        None => of_address,
    }
}

/// The content of a string with only the escapes that it needs, which mostly is how it stands.
#[inline]
fn spelled_plainly(string: Option<Node<'_>>) -> Cow<'_, [u8]> {
    let Some(string) = string else { return Cow::default() };
    let spelled = string.as_spelled_str().unwrap_or_default();
    if !string.has_optional_escape() {
        return Cow::Borrowed(spelled.as_bytes());
    }
    let mut plain = Vec::new();
    string::escape(&string::unescape(spelled), Escaping::Least, &mut plain);
    Cow::Owned(plain)
}
