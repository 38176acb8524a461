//! What one thread gathers and remembers while it works on a plan.

use std::sync::Arc;

use foldhash::quality::RandomState;

use super::cache::Cache;
use super::inspection::Inspection;
use super::key::Key;
use super::marks::Marks;
use super::secrets::Secrets;
use super::target::Hit;
use super::tokenizer::Tokenizer;
use crate::json::Node;

pub(super) struct Workspace {
    pub(super) tokenizer: Tokenizer,
    pub(super) secrets: Secrets,
    /// What was found in recent strings. That also depends on whether a string is an address, and
    /// on whether it is written.
    pub(super) inspections: Cache<(bool, bool), Inspection>,
    masks: Cache<(), Arc<Marks>>,
    /// Room for the hits of one site.
    pub(super) hits: Vec<Hit>,
    /// Where those of its marked strings start, in order, that a telling name could add nothing to.
    pub(super) known: Vec<usize>,
}

impl Workspace {
    /// For one of so many `threads`.
    pub(super) fn new(key: &Key, threads: usize, hasher: &RandomState) -> Self {
        Self {
            tokenizer: Tokenizer::new(key),
            secrets: Secrets::new(threads, hasher),
            inspections: Cache::default(),
            masks: Cache::default(),
            hits: Vec::new(),
            known: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn marks_of(&mut self, mask: Node<'_>) -> Arc<Marks> {
        Arc::clone(self.masks.get(mask.bytes(), (), || Arc::new(Marks::of(mask))))
    }
}
