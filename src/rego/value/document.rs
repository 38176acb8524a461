//! Reads values from a checked JSON text, each array and object when it is first looked into.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use bumpalo::Bump;
use foldhash::HashMap;

use super::pending::Unknowns;
use super::{Array, Doubt, Object, Origin, Text, Value};
use crate::eval::budget::{Budget, Exhausted};
use crate::eval::hidden::{Hidden, Reason};
use crate::json::{Document, Kind, Node, Span};
use crate::sanitize::contains_token;

/// Up to so many keys are quicker to go through than to sort.
const FEW_KEYS: usize = 96;

/// Room for the members of most containers. What is not needed goes back to the arena.
const FEW_SLOTS: usize = 64;

/// How a value is read that the configuration sets, but that is known only after apply.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::rego) enum Pending {
    /// As OPA reads it. Each such read is counted.
    Absent,
    Unknown,
}

/// What the containers of one text share.
pub(in crate::rego) struct Reader<'a> {
    document: &'a Document<'a>,
    pub(super) arena: &'a Bump,
    pub(super) budget: &'a Budget,
    /// For a sanitized text, how pending values are read and where that is counted. In any other,
    /// nothing is hidden.
    pub(super) sanitized: Option<(Pending, &'a Cell<u64>)>,
    root: OnceCell<&'a Container<'a>>,
    /// The entries of `resource_changes` by their address.
    pub(super) changes: OnceCell<HashMap<&'a str, &'a Container<'a>>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        document: &'a Document<'a>,
        arena: &'a Bump,
        budget: &'a Budget,
        sanitized: Option<(Pending, &'a Cell<u64>)>,
    ) -> Self {
        Self { document, arena, budget, sanitized, root: OnceCell::new(), changes: OnceCell::new() }
    }

    /// The text's outermost value, which is an object.
    pub fn root(&'a self) -> &'a Container<'a> {
        self.root.get_or_init(|| self.container(self.document.root().span(), None))
    }

    /// One of the lists of tokens in the record of what is hidden, sorted, if the text has it.
    pub fn listed_tokens(&'a self, list: &str) -> Option<Vec<&'a str>> {
        let tokens = self.root().hidden_record()?.inner(list)?.node().elements();
        let mut tokens: Vec<_> = tokens.map(|token| self.text_of(token)).collect::<Option<_>>()?;
        tokens.sort_unstable();
        Some(tokens)
    }

    fn container(
        &'a self,
        span: Span,
        parent: Option<(&'a Container<'a>, u32)>,
    ) -> &'a Container<'a> {
        _ = self.budget.allocate(size_of::<Container<'_>>());
        self.arena.alloc(Container {
            reader: self,
            span,
            parent: parent.map(|(parent, _)| parent),
            position: parent.map_or(0, |(_, position)| position),
            role: parent
                .map_or(Role::Other, |(parent, position)| parent.role_of(position as usize)),
            is_plain: Cell::new(false),
            has_hidden_key: Cell::new(false),
            slots: OnceCell::new(),
            order: OnceCell::new(),
            unknowns: OnceCell::new(),
        })
    }

    /// Room for the items, or for none if the budget has run out.
    pub(super) fn keep<T>(&self, items: impl ExactSizeIterator<Item = T>) -> &'a mut [T] {
        let fits = self.budget.allocate(items.len() * size_of::<T>()).is_ok();
        self.arena.alloc_slice_fill_iter(items.take(if fits { usize::MAX } else { 0 }))
    }

    #[inline]
    pub(super) fn text_of(&self, node: Node<'a>) -> Option<&'a str> {
        Some(match node.as_str()? {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.arena.alloc_str(&text),
        })
    }
}

/// An array or an object of the text.
pub(in crate::rego) struct Container<'a> {
    pub(super) reader: &'a Reader<'a>,
    span: Span,
    pub parent: Option<&'a Self>,
    /// Among its parent's slots.
    pub position: u32,
    role: Role,
    /// Set once it has been searched for hidden values, and holds none.
    pub(super) is_plain: Cell<bool>,
    has_hidden_key: Cell<bool>,
    slots: OnceCell<&'a [Slot<'a>]>,
    order: OnceCell<&'a [u32]>,
    pub(super) unknowns: OnceCell<Option<&'a Unknowns<'a>>>,
}

/// What a container is, as far as that changes how its members are read.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Change,
    /// `after_unknown`, or a part of it.
    UnknownMask,
    ReplacePaths,
    Other,
}

/// One member, in the order of the text. An array's have empty keys.
pub(in crate::rego) struct Slot<'a> {
    pub key: &'a str,
    value: Span,
    inner: OnceCell<&'a Container<'a>>,
}

impl<'a> Container<'a> {
    pub fn node(&self) -> Node<'a> {
        self.reader.document.node(self.span)
    }

    pub fn to_value(&'a self) -> Value<'a> {
        match self.node().kind() {
            Kind::Array => Value::Array(Array::Read(self)),
            _ => Value::Object(Object::Read(self)),
        }
    }

    #[inline]
    pub fn slots(&self) -> &'a [Slot<'a>] {
        self.slots.get_or_init(|| self.read_slots())
    }

    fn read_slots(&self) -> &'a [Slot<'a>] {
        let (reader, node) = (self.reader, self.node());
        let mut slots = bumpalo::collections::Vec::with_capacity_in(FEW_SLOTS, reader.arena);
        let mut add = |key, value: Node<'_>| {
            // Growing doubles the list, and may leave the smaller one behind in the arena.
            if slots.len() == slots.capacity() {
                reader.budget.allocate(2 * size_of_val(&slots[..]))?;
            }
            slots.push(Slot { key, value: value.span(), inner: OnceCell::new() });
            Ok::<_, Exhausted>(())
        };
        _ = node.elements().try_for_each(|value| add("", value));
        _ = node.members().try_for_each(|(key, value)| {
            let key = reader.text_of(key).unwrap_or_default();
            if contains_token(key) && reader.sanitized.is_some() {
                self.has_hidden_key.set(true);
            }
            add(key, value)
        });
        slots.shrink_to_fit();
        _ = reader.budget.allocate(slots.len().min(FEW_SLOTS) * size_of::<Slot<'_>>());
        slots.into_bump_slice()
    }

    fn role_of(&self, position: usize) -> Role {
        match (self.role, self.slots()[position].key) {
            _ if self.reader.sanitized.is_none() => Role::Other,
            (Role::UnknownMask, _) | (Role::Change, "after_unknown") => Role::UnknownMask,
            (Role::Change, "replace_paths") => Role::ReplacePaths,
            (Role::Other, key) if key == "change" || self.name() == "output_changes" => {
                Role::Change
            }
            _ => Role::Other,
        }
    }

    /// The key under which it stands in its parent.
    pub fn name(&self) -> &'a str {
        self.parent.map_or("", |parent| parent.slots()[self.position as usize].key)
    }

    /// The position of the slot with this key. As in OPA, the last of several counts.
    #[inline]
    pub(super) fn position_of(&self, name: &str) -> Option<usize> {
        let slots = self.slots();
        if slots.len() <= FEW_KEYS {
            return slots.iter().rposition(|slot| slot.key == name);
        }
        let sorted = self.sorted();
        let found = sorted.binary_search_by(|&at| slots[at as usize].key.cmp(name));
        found.ok().map(|at| sorted[at] as usize)
    }

    pub(super) fn node_at(&self, position: usize) -> Node<'a> {
        self.reader.document.node(self.slots()[position].value)
    }

    /// The array or object in a slot.
    pub(super) fn inner_at(&'a self, position: usize) -> Option<&'a Self> {
        let slot = self.slots().get(position)?;
        let is_container = matches!(self.node_at(position).kind(), Kind::Array | Kind::Object);
        let make = || self.reader.container(slot.value, Some((self, position as u32)));
        is_container.then(|| *slot.inner.get_or_init(make))
    }

    /// The array or object under a key.
    pub fn inner(&'a self, name: &str) -> Option<&'a Self> {
        self.inner_at(self.position_of(name)?)
    }

    /// The string under a key, tokens and all.
    pub fn string(&self, name: &str) -> Option<&'a str> {
        self.reader.text_of(self.node_at(self.position_of(name)?))
    }

    /// The positions of the slots that count, in the order of their keys.
    fn sorted(&self) -> &'a [u32] {
        self.order.get_or_init(|| {
            let slots = self.slots();
            let key = |at: &u32| slots[*at as usize].key;
            let mut order: Vec<_> = (0..slots.len() as u32).rev().collect();
            order.sort_by_key(key);
            order.dedup_by_key(|at| key(at));
            self.reader.keep(order.into_iter())
        })
    }

    /// The positions of an object's entries, in the order of their keys. A position past the slots
    /// is that of a pending key.
    #[inline]
    pub(super) fn order(&'a self) -> &'a [u32] {
        self.order_with_pending(self.sorted())
    }

    /// The key at a position.
    pub fn key_text(&'a self, position: usize) -> &'a str {
        let slots = self.slots();
        slots
            .get(position)
            .map_or_else(|| self.pending_keys()[position - slots.len()], |slot| slot.key)
    }

    #[inline]
    pub(super) fn key(&'a self, position: usize) -> Value<'a> {
        let key = self.key_text(position);
        match self.has_hidden_key.get() && contains_token(key) {
            true => Value::Hidden(Rc::new(Hidden::sanitized(key, self.origin(position)))),
            false => key.into(),
        }
    }

    #[inline]
    pub(super) fn hidden_key(&'a self) -> Option<Doubt<'a>> {
        let positions = 0..self.slots().len();
        self.has_hidden_key.get().then(|| { positions }.find_map(|at| self.key(at).cause()))?
    }

    #[inline]
    pub(super) fn field(&'a self, name: &str) -> Option<Value<'a>> {
        match self.position_of(name) {
            Some(position) => Some(self.value(position)),
            None => self.pending_field(name),
        }
    }

    /// The value at a position.
    #[inline]
    pub(super) fn value(&'a self, position: usize) -> Value<'a> {
        let Some(slot) = self.slots().get(position) else { return self.pending_value(position) };
        let node = self.reader.document.node(slot.value);
        let inner = || {
            *slot
                .inner
                .get_or_init(|| self.reader.container(slot.value, Some((self, position as u32))))
        };
        match node.kind() {
            Kind::Object => Value::Object(Object::Read(inner())),
            Kind::Array => {
                let cut = (self.role == Role::ReplacePaths).then(|| inner().cut_path());
                cut.flatten().unwrap_or_else(|| Value::Array(Array::Read(inner())))
            }
            Kind::String => self.string_value(node, position),
            Kind::Bool => {
                let flag = node.as_bool() == Some(true);
                let folded = (self.role != Role::Other).then(|| self.folded_mask(position, flag));
                folded.flatten().unwrap_or(Value::Bool(flag))
            }
            Kind::Null => self.pending_in_place(position).unwrap_or(Value::Null),
            Kind::Number => Value::parse_number(node.raw()).unwrap_or_else(|| {
                Value::Hidden(Rc::new(Hidden::unknown(Reason::HugeNumber, self.origin(position))))
            }),
        }
    }

    #[inline]
    fn string_value(&'a self, node: Node<'a>, position: usize) -> Value<'a> {
        let (text, budget) = (node.as_str().unwrap_or_default(), self.reader.budget);
        _ = budget.scan(text.len());
        if self.reader.sanitized.is_some() && contains_token(&text) {
            // A part of what a token stands for may be pending.
            let token = || Value::Hidden(Rc::new(Hidden::sanitized(&text, self.origin(position))));
            return self.pending_in_place(position).unwrap_or_else(token);
        }
        match text {
            Cow::Borrowed(text) => text.into(),
            // With the budget gone, no result counts.
            Cow::Owned(text) => Text::new(text, budget).map_or(Value::Null, Value::String),
        }
    }

    pub(super) fn origin(&'a self, position: usize) -> Origin<'a> {
        Origin { attribute: Some((self, position)), line: None, holds_no_record: false }
    }

    /// This container and those around it, innermost first.
    pub fn lineage(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |container| container.parent)
    }
}
