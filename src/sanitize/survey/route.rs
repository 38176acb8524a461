//! Remembers which attributes of which resources are marked, so that the configuration, which has
//! no masks, can hide the constants that they are set to.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::RandomState;

use super::batch::Batch;
use super::reader::Survey;
use crate::json::Node;
use crate::sanitize::marks::{Mark, may_hold_true};

/// The way to an attribute from the root module, without instance keys and list indexes, which the
/// configuration does not have. Only a hash is kept, so a mix-up hides too much and never too little.
#[derive(Clone, Copy, Default)]
pub(super) struct Route(u64);

impl Route {
    pub(super) fn to(self, name: &str, hasher: &RandomState) -> Self {
        Self(hasher.hash_one((self.0, name)))
    }

    /// Goes on through the names of an address, like `module.a["x.y"].aws_instance.b[0]`.
    pub(super) fn along(mut self, address: &str, hasher: &RandomState) -> Self {
        let mut rest = address;
        while !rest.is_empty() {
            let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            self = self.to(name, hasher);
            rest = after_instance_key(after).split_once('.').map_or("", |(_, next)| next);
        }
        self
    }

    /// Stands for "something under here is marked".
    pub(super) fn inside(self) -> Self {
        Self(!self.0)
    }
}

/// `text` without the quoted instance key that it may start with.
fn after_instance_key(text: &str) -> &str {
    let Some(key) = text.strip_prefix("[\"") else { return text };
    let mut is_escaped = false;
    let closes = |c: char| {
        let closes = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    };
    key.split_once(closes).map_or("", |(_, rest)| rest)
}

/// The routes to all marks.
pub(super) struct MarkedAttributes(HashSet<u64>);

impl MarkedAttributes {
    pub(super) fn new<'a>(batches: impl Iterator<Item = &'a Batch<'a>>) -> Self {
        Self(batches.flat_map(|batch| batch.marked.iter().copied()).collect())
    }

    pub(super) fn has(&self, route: Route) -> bool {
        self.0.contains(&route.0)
    }
}

impl<'d> Survey<'_, 'd> {
    /// Notes where the `masks` of the instance at `address` have marks, for the configuration.
    pub(super) fn note_marked_attributes(
        &mut self,
        address: Option<Node<'d>>,
        masks: [Option<Node<'d>>; 2],
    ) {
        fn note(mark: Mark<'_>, route: Route, hasher: &RandomState, marked: &mut Vec<u64>) {
            if mark.is_whole() && marked.last() != Some(&route.0) {
                marked.push(route.0);
            }
            mark.members()
                .for_each(|(name, inner)| note(inner, route.to(name, hasher), hasher, marked));
            mark.elements().flatten().for_each(|inner| note(inner, route, hasher, marked));
        }

        if !self.job.selection.writes_whole("configuration") {
            return;
        }
        let [before, after] = masks.map(|mask| mask.filter(|&mask| may_hold_true(mask)));
        let before = before.filter(|before| Some(before.raw()) != after.map(Node::raw));
        for mask in before.into_iter().chain(after) {
            let route = Route::default()
                .along(&address.and_then(Node::as_str).unwrap_or_default(), &self.job.hasher);
            self.batch.marked.push(route.inside().0);
            if let Some(mark) = self.job.workspace().marks_of(mask).root() {
                note(mark, route, &self.job.hasher, &mut self.batch.marked);
            }
        }
    }
}
