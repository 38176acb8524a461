//! Values, and the collections that hold them. A collection knows its own size, and whether
//! anything in it is hidden.

use std::ops::Deref;
use std::sync::Arc;

use super::text::Text;
use crate::eval::hidden::Knowledge;
use crate::eval::number::Number;
use crate::hcl::hidden::Hidden;
use crate::sanitize::contains_token;

/// A value, which may borrow its text from the policy input or from the program. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    Number(Number),
    String(Text<'a>),
    List(List<'a>),
    Object(Object<'a>),
    /// A token, a string that holds one, or an unknown, which could be anything.
    Hidden(Arc<Hidden>),
}

impl<'a> Value<'a> {
    /// A string computed from text that holds no token.
    pub fn string(text: impl AsRef<str>) -> Self {
        Self::String(Text::copy(text.as_ref()))
    }

    /// Text from outside, which is hidden if it holds a token. `origin` says where it stands.
    #[inline]
    pub fn classify(text: Text<'a>, origin: impl FnOnce() -> String) -> Self {
        if contains_token(&text) {
            Hidden::sanitized(&text, origin().into()).into()
        } else {
            Self::String(text)
        }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(List::new(items.into_iter().collect(), false))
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

    /// A copy that borrows nothing.
    pub fn detach(&self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Number(number) => Value::Number(number.clone()),
            Self::String(text) => Value::string(&**text),
            Self::List(list) => Value::list(list.iter().map(Self::detach)),
            Self::Object(object) => {
                Value::object(object.iter().map(|(key, item)| (Text::copy(key), item.detach())))
            }
            Self::Hidden(hidden) => Value::Hidden(Arc::clone(hidden)),
        }
    }

    #[inline]
    pub fn measure(&self) -> Measure {
        let leaf = |size| Measure { size, ..Measure::default() };
        match self {
            Self::Null | Self::Bool(_) => leaf(4),
            Self::Number(number) => leaf(number.weight()),
            Self::String(text) => leaf(text.len() + 2),
            Self::List(list) => list.measure(),
            Self::Object(object) => object.measure(),
            Self::Hidden(hidden) => match &hidden.form {
                Knowledge::Unknown { .. } => Measure { has_unknown: true, ..leaf(4) },
                Knowledge::Token(text) | Knowledge::Text(text) => {
                    Measure { has_token: true, ..leaf(text.len() + 2) }
                }
            },
        }
    }

    /// About the bytes of memory that the outermost level takes.
    #[inline]
    pub fn footprint(&self) -> usize {
        const ALLOCATION: usize = 64;
        match self {
            Self::Null | Self::Bool(_) | Self::Number(Number::Small(_)) => 0,
            Self::List(list) => ALLOCATION + size_of_val(&**list),
            Self::Object(object) => ALLOCATION + size_of_val(&**object),
            Self::String(Text::Borrowed(_)) => 0,
            Self::Hidden(hidden) => 2 * ALLOCATION + hidden.origin.len() + hidden.shown().len(),
            Self::String(_) | Self::Number(_) => ALLOCATION + self.measure().size,
        }
    }
}

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i64> for Value<'_> {
    fn from(value: i64) -> Self {
        Self::Number(value.into())
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Self::from(count as i64)
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<Hidden> for Value<'_> {
    fn from(hidden: Hidden) -> Self {
        Self::Hidden(Arc::new(hidden))
    }
}

/// Facts about a whole value, kept so that asking for them costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measure {
    /// About its length as JSON.
    pub size: usize,
    pub depth: u32,
    /// Whether any part of it is unknown.
    pub has_unknown: bool,
    /// Whether any part of it is a token, or text that holds one.
    pub has_token: bool,
}

impl Measure {
    const EMPTY_COLLECTION: Self = Self { size: 2, depth: 1, has_unknown: false, has_token: false };

    pub fn is_hidden(&self) -> bool {
        self.has_unknown || self.has_token
    }

    /// The measure of a collection after `item` is added under `key`.
    #[inline]
    fn holding(self, key: &str, item: &Value) -> Self {
        let item = item.measure();
        Self {
            size: self.size.saturating_add(item.size).saturating_add(key.len() + 1),
            depth: self.depth.max(item.depth + 1),
            has_unknown: self.has_unknown || item.has_unknown,
            has_token: self.has_token || item.has_token,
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
    pub(super) fn new(items: Vec<Value<'a>>, is_set: bool) -> Self {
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
