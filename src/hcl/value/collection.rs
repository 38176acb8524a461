//! Lists, sets and objects, which know their own size and whether they hold anything hidden.

use std::ops::Deref;
use std::sync::Arc;

use super::{Text, Value};
use crate::hcl::stop::Outcome;

/// Facts about a whole value, kept so that asking for them costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measure {
    /// About its length as JSON.
    pub weight: usize,
    pub depth: u32,
    pub unknown: bool,
    pub opaque: bool,
}

impl Measure {
    const EMPTY_COLLECTION: Self = Self { weight: 2, depth: 1, unknown: false, opaque: false };

    pub fn is_hidden(&self) -> bool {
        self.unknown || self.opaque
    }

    fn holding(self, key: &str, item: &Value) -> Self {
        let item = item.measure();
        Self {
            weight: self.weight.saturating_add(item.weight).saturating_add(key.len() + 1),
            depth: self.depth.max(item.depth + 1),
            unknown: self.unknown || item.unknown,
            opaque: self.opaque || item.opaque,
        }
    }
}

#[derive(Debug)]
struct Contents<T> {
    items: Vec<T>,
    measure: Measure,
    is_set: bool,
}

/// A list, a tuple or a set: plan JSON does not tell them apart.
#[derive(Clone, Debug)]
pub(crate) struct List<'a>(Arc<Contents<Value<'a>>>);

impl<'a> List<'a> {
    fn new(items: Vec<Value<'a>>, is_set: bool) -> Self {
        let measure =
            items.iter().fold(Measure::EMPTY_COLLECTION, |measure, item| measure.holding("", item));
        Self(Arc::new(Contents { items, measure, is_set }))
    }

    /// Whether a function made it as a set, whose elements are their own keys.
    pub fn is_set(&self) -> bool {
        self.0.is_set
    }

    pub fn measure(&self) -> Measure {
        self.0.measure
    }
}

impl<'a> Deref for List<'a> {
    type Target = [Value<'a>];

    fn deref(&self) -> &Self::Target {
        &self.0.items
    }
}

/// An object or a map, in the order of its keys.
#[derive(Clone, Debug)]
pub(crate) struct Object<'a>(Arc<Contents<(Text<'a>, Value<'a>)>>);

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        let position = self.binary_search_by(|(other, _)| (**other).cmp(key)).ok()?;
        Some(&self[position].1)
    }

    pub fn measure(&self) -> Measure {
        self.0.measure
    }
}

impl<'a> Deref for Object<'a> {
    type Target = [(Text<'a>, Value<'a>)];

    fn deref(&self) -> &Self::Target {
        &self.0.items
    }
}

impl<'a> Value<'a> {
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(List::new(items.into_iter().collect(), false))
    }

    /// The distinct items in order, or an unknown if it cannot be told which are equal.
    pub fn set(mut items: Vec<Self>) -> Outcome<'a> {
        Self::require_comparable(&items)?;
        items.sort_by(Self::order);
        items.dedup_by(|a, b| a.order(b).is_eq());
        Ok(Self::List(List::new(items, true)))
    }

    /// An object. The last of a repeated key stands.
    pub fn object(members: impl IntoIterator<Item = (Text<'a>, Self)>) -> Self {
        let mut items: Vec<_> = members.into_iter().collect();
        if !items.is_sorted_by(|(a, _), (b, _)| **a < **b) {
            items.reverse();
            items.sort_by(|(a, _), (b, _)| (**a).cmp(b));
            items.dedup_by(|(a, _), (b, _)| **a == **b);
        }
        let measure = items
            .iter()
            .fold(Measure::EMPTY_COLLECTION, |measure, (key, item)| measure.holding(key, item));
        Self::Object(Object(Arc::new(Contents { items, measure, is_set: false })))
    }
}
