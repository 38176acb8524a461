//! Tells which values are pending: known only after apply, although the configuration sets them.
//!
//! A plan leaves each unknown value out of `after`, and marks it in `after_unknown`. Most are
//! attributes that nobody set and the provider fills in. Those are merely absent. What tells the two
//! apart is the `configured` record that the sanitizer adds to its output.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Container, Pending, Value};
use crate::eval::address::without_keys;
use crate::eval::hidden::{Hidden, Reason};
use crate::json::Kind;

/// What the plan says is unknown within one container.
pub(super) struct Unknowns<'a> {
    source: Source<'a>,
    setting: OnceCell<Setting<'a>>,
    keys: OnceCell<&'a [&'a str]>,
    order: OnceCell<&'a [u32]>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    /// The part of `after_unknown` that mirrors the container, and the entry that both belong to
    /// if the container is all of a resource's values.
    Mask(&'a Container<'a>, Option<&'a Container<'a>>),
    /// The one key under which a whole output is missing.
    Output(&'static str),
}

/// What the configuration sets within a container.
#[derive(Clone, Copy)]
enum Setting<'a> {
    /// An expression gives all of it, or the configuration does not show it.
    Everything,
    /// It is one of these blocks, or a list of them. Blocks may change places, so all count.
    Blocks(&'a [&'a Container<'a>]),
}

impl<'a> Container<'a> {
    #[inline]
    fn unknowns(&'a self) -> Option<&'a Unknowns<'a>> {
        *self.unknowns.get_or_init(|| {
            let source = self.reader.sanitized.and_then(|_| self.find_unknowns())?;
            _ = self.reader.budget.allocate(size_of::<Unknowns<'_>>());
            let (setting, keys, order) = Default::default();
            Some(&*self.reader.arena.alloc(Unknowns { source, setting, keys, order }))
        })
    }

    fn find_unknowns(&'a self) -> Option<Source<'a>> {
        let parent = self.parent?;
        if let Some(Source::Mask(mask, _)) = parent.unknowns().map(|unknowns| unknowns.source) {
            let position = parent.position_in(mask, self.position as usize)?;
            return Some(Source::Mask(mask.inner_at(position)?, None));
        }
        let is_planned = || self.lineage().any(|outer| outer.is_section("planned_values"));
        match (parent.name(), self.name()) {
            (_, "after") => Some(Source::Mask(parent.inner("after_unknown")?, parent.parent)),
            (_, "values") if is_planned() => {
                let entry = self.change_of(parent.string("address")?)?;
                Some(Source::Mask(entry.inner("change")?.inner("after_unknown")?, Some(entry)))
            }
            ("outputs", _) if is_planned() && self.position_of("value").is_none() => {
                Some(Source::Output("value"))
            }
            (_, "change") | ("output_changes", _)
                if self.is_true(self.position_of("after_unknown")) =>
            {
                Some(Source::Output("after"))
            }
            _ => None,
        }
    }

    fn is_section(&self, name: &str) -> bool {
        self.name() == name && self.parent.is_some_and(|root| root.parent.is_none())
    }

    fn is_true(&self, position: Option<usize>) -> bool {
        let position = position.filter(|&position| position < self.slots().len());
        position.is_some_and(|position| self.node_at(position).as_bool() == Some(true))
    }

    /// The position in `mask` that mirrors one of this container's.
    pub(super) fn position_in(&self, mask: &Self, position: usize) -> Option<usize> {
        match self.node().kind() {
            kind if kind != mask.node().kind() => None,
            Kind::Array => Some(position),
            _ => mask.position_of(self.slots()[position].key),
        }
    }

    fn change_of(&'a self, address: &str) -> Option<&'a Self> {
        let by_address = self.reader.changes.get_or_init(|| {
            let changes = self.reader.root().inner("resource_changes");
            let entries = changes.into_iter().flat_map(Self::inners);
            let current = entries.filter(|entry| entry.string("deposed").is_none());
            current.filter_map(|entry| Some((entry.string("address")?, entry))).collect()
        });
        by_address.get(address).copied()
    }

    pub fn inners(&'a self) -> impl Iterator<Item = &'a Self> {
        (0..self.slots().len()).filter_map(|position| self.inner_at(position))
    }

    fn setting(&'a self) -> Setting<'a> {
        let Some(unknowns) = self.unknowns() else { return Setting::Everything };
        *unknowns.setting.get_or_init(|| {
            let blocks = match unknowns.source {
                Source::Mask(_, Some(entry)) => self.configured(entry).map(|block| vec![block]),
                _ => self.parent.and_then(|parent| self.blocks_within(parent)),
            };
            blocks.map_or(Setting::Everything, |b| Setting::Blocks(self.reader.keep(b.into_iter())))
        })
    }

    /// What the configuration sets of the resource that `entry` is about.
    fn configured(&self, entry: &Self) -> Option<&'a Self> {
        let configured = self.reader.root().hidden_record()?.inner("configured")?;
        configured.inner(&without_keys(entry.string("address")?))
    }

    /// The record of what policies cannot see, if this is the root of a sanitized text that has one.
    pub(super) fn hidden_record(&'a self) -> Option<&'a Self> {
        self.inner("sanitizer").unwrap_or(self).inner("hidden")
    }

    /// The blocks of the configuration that this container stands for. There are none for an
    /// expression, and too few where `dynamic` made some, since the configuration omits those.
    fn blocks_within(&'a self, parent: &'a Self) -> Option<Vec<&'a Self>> {
        let Setting::Blocks(outer) = parent.setting() else { return None };
        _ = self.reader.budget.spend(outer.len());
        if parent.node().kind() == Kind::Array {
            return Some(outer.to_vec());
        }
        let mut blocks = Vec::new();
        for outer in outer {
            let Some(position) = outer.position_of(self.name()) else { continue };
            match outer.inner_at(position)? {
                list if list.node().kind() == Kind::Array => blocks.extend(list.inners()),
                block => blocks.push(block),
            }
        }
        let needed = if self.node().kind() == Kind::Array { self.slots().len() } else { 1 };
        (blocks.len() >= needed).then_some(blocks)
    }

    fn is_set(&'a self, name: &str) -> bool {
        match self.setting() {
            Setting::Blocks(blocks) if self.node().kind() == Kind::Object => {
                _ = self.reader.budget.spend(blocks.len());
                blocks.iter().any(|block| block.position_of(name).is_some())
            }
            _ => true,
        }
    }

    /// The keys that the object lacks because their values are pending, in order.
    pub(super) fn pending_keys(&'a self) -> &'a [&'a str] {
        let Some(unknowns) = self.unknowns() else { return &[] };
        unknowns.keys.get_or_init(|| {
            let mut keys = match unknowns.source {
                Source::Output(key) => vec![key],
                Source::Mask(mask, _) if mask.node().kind() == Kind::Object => {
                    let marked = (0..mask.slots().len()).filter(|&at| mask.is_true(Some(at)));
                    marked.map(|at| mask.slots()[at].key).filter(|key| self.is_set(key)).collect()
                }
                Source::Mask(..) => Vec::new(),
            };
            keys.retain(|key| self.position_of(key).is_none());
            keys.sort_unstable();
            keys.dedup();
            self.reader.keep(keys.into_iter())
        })
    }

    /// Whether to show a pending value that a rule has come upon. One that is not shown is counted.
    fn shows_pending(&self) -> bool {
        match self.reader.sanitized {
            Some((Pending::Absent, reads)) => reads.set(reads.get() + 1),
            Some((Pending::Unknown, _)) => return true,
            None => {}
        }
        false
    }

    pub(super) fn pending_value(&'a self, position: usize) -> Value<'a> {
        Value::Hidden(Rc::new(Hidden::unknown(Reason::AfterApply, self.origin(position))))
    }

    /// The value under a key that the object lacks.
    #[inline]
    pub(super) fn pending_field(&'a self, name: &str) -> Option<Value<'a>> {
        if let Source::Mask(mask, _) = self.unknowns()?.source {
            // Most keys are simply missing, and those need no look at the configuration.
            mask.is_true(mask.position_of(name)).then_some(())?;
        }
        let index = self.pending_keys().binary_search(&name).ok()?;
        self.shows_pending().then(|| self.pending_value(self.slots().len() + index))
    }

    /// The pending value for which something else holds the place, as a `null` does in an array.
    #[inline]
    pub(super) fn pending_in_place(&'a self, position: usize) -> Option<Value<'a>> {
        let is_pending = match self.unknowns()?.source {
            Source::Output(key) => self.slots()[position].key == key,
            Source::Mask(mask, _) => {
                mask.is_true(self.position_in(mask, position))
                    && self.is_set(self.slots()[position].key)
            }
        };
        (is_pending && self.shows_pending()).then(|| self.pending_value(position))
    }

    /// The `sorted` positions of an object's slots, with those of its pending keys where they are shown.
    #[inline]
    pub(super) fn order_with_pending(&'a self, sorted: &'a [u32]) -> &'a [u32] {
        let Some(unknowns) = self.unknowns() else { return sorted };
        let pending = self.pending_keys().len();
        if pending == 0 || !self.shows_pending() {
            return sorted;
        }
        unknowns.order.get_or_init(|| {
            let first = self.slots().len() as u32;
            let mut order: Vec<_> =
                sorted.iter().copied().chain(first..first + pending as u32).collect();
            order.sort_by_key(|&position| self.key_text(position as usize));
            self.reader.keep(order.into_iter())
        })
    }
}
