//! Arrays, objects and sets whose size and order are known.

use std::cell::Cell;
use std::rc::Rc;

use super::model::Built;
use super::{Array, Doubt, Fault, Object, Set, Value};
use crate::eval::budget::Budget;
use crate::rego::strings;

/// How deeply computed collections may nest: a plan's levels, and room for a policy to wrap them.
const MAX_DEPTH: u16 = 600;

/// Up to so many entries are quicker to go through than to bisect.
const FEW_ENTRIES: usize = 32;

impl<'a> Built<'a> {
    pub fn items(&self) -> &[Value<'a>] {
        &self.items
    }

    pub(super) fn new(items: Vec<Value<'a>>, budget: &'a Budget) -> Result<Rc<Self>, Fault> {
        let (depth, unpaid) = measure(&items)?;
        let bytes = 2 * size_of::<Self>() + items.capacity() * size_of::<Value<'_>>() + unpaid;
        Ok(Rc::new(Self {
            items,
            depth,
            is_plain: Cell::new(false),
            _charge: budget.charge(bytes)?,
        }))
    }
}

/// The depth of a collection of these values, and the bytes that it must pay for them.
pub(super) fn measure<'v, 'a: 'v>(
    values: impl IntoIterator<Item = &'v Value<'a>>,
) -> Result<(u16, usize), Fault> {
    let add = |(depth, bytes), value: &Value<'_>| {
        (value.depth().max(depth), bytes + value.unpaid_bytes())
    };
    match values.into_iter().fold((0, 0), add) {
        (MAX_DEPTH.., _) => Err(Fault::new(format!("a value nests over {MAX_DEPTH} levels deep"))),
        (depth, bytes) => Ok((depth + 1, bytes)),
    }
}

impl<'a> Array<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Built(built) => built.items.len(),
            Self::Read(container) => container.slots().len(),
        }
    }

    /// The element at an index below the length.
    #[inline]
    pub fn at(&self, index: usize) -> Value<'a> {
        match self {
            Self::Built(built) => built.items[index].clone(),
            Self::Read(container) => container.value(index),
        }
    }

    pub fn get(&self, index: usize) -> Option<Value<'a>> {
        (index < self.len()).then(|| self.at(index))
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator + use<'a> {
        let array = self.clone();
        (0..self.len()).map(move |index| array.at(index))
    }

    pub(super) fn identity(&self) -> usize {
        match self {
            Self::Built(built) => Rc::as_ptr(built).addr(),
            Self::Read(container) => std::ptr::from_ref(*container).addr(),
        }
    }
}

impl<'a> Object<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Built(built) => built.items.len() / 2,
            Self::Read(container) => container.order().len(),
        }
    }

    #[inline]
    pub fn key_at(&self, index: usize) -> Value<'a> {
        match self {
            Self::Built(built) => built.items[2 * index].clone(),
            Self::Read(container) => container.key(container.order()[index] as usize),
        }
    }

    #[inline]
    pub fn value_at(&self, index: usize) -> Value<'a> {
        match self {
            Self::Built(built) => built.items[2 * index + 1].clone(),
            Self::Read(container) => container.value(container.order()[index] as usize),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> + use<'a> {
        let object = self.clone();
        (0..self.len()).map(move |index| (object.key_at(index), object.value_at(index)))
    }

    /// The value under exactly this key. [`Value::get`] also allows for keys that are hidden.
    #[inline]
    pub fn field(&self, name: &str) -> Option<Value<'a>> {
        match self {
            Self::Read(container) => container.field(name),
            Self::Built(built) => {
                let entries = built.items.as_chunks::<2>().0;
                let index = if entries.len() <= FEW_ENTRIES {
                    let is_name = |key: &str| strings::equal(key, name);
                    entries.iter().position(|[key, _]| key.spelling().is_some_and(is_name))?
                } else {
                    entries.binary_search_by(|[key, _]| key.order_to_str(name)).ok()?
                };
                Some(entries[index][1].clone())
            }
        }
    }

    /// A key that is itself hidden, if there is one.
    #[inline]
    pub fn hidden_key(&self) -> Option<Doubt<'a>> {
        match self {
            Self::Read(container) => container.hidden_key(),
            // With one, a computed object is a refined one.
            Self::Built(_) => None,
        }
    }

    pub(super) fn identity(&self) -> usize {
        match self {
            Self::Built(built) => Rc::as_ptr(built).addr(),
            Self::Read(container) => std::ptr::from_ref(*container).addr(),
        }
    }
}

impl<'a> Set<'a> {
    pub fn members(&self) -> &[Value<'a>] {
        &self.0.items
    }

    pub fn to_array(&self) -> Array<'a> {
        Array::Built(Rc::clone(&self.0))
    }
}

impl Value<'_> {
    /// A number that is the same for two values only if they are one and the same on the heap
    /// or in the input. It holds for as long as the value lives.
    pub fn identity(&self) -> Option<usize> {
        Some(match self {
            Self::Decimal(decimal) => Rc::as_ptr(decimal).addr(),
            Self::Array(array) => array.identity(),
            Self::Object(object) => object.identity(),
            // An array may share a set's members.
            Self::Set(set) => Rc::as_ptr(&set.0).addr() + 1,
            Self::Hidden(hidden) => Rc::as_ptr(hidden).addr(),
            Self::Refined(refined) => Rc::as_ptr(refined).addr(),
            _ => return None,
        })
    }

    /// The bytes that it holds and does not itself pay the budget for.
    #[inline]
    pub fn unpaid_bytes(&self) -> usize {
        match self {
            Self::Decimal(decimal) => 128 + decimal.number.weight() * 2,
            Self::Hidden(hidden) => 128 + hidden.shown().len(),
            _ => 0,
        }
    }

    /// How many computed collections lie within one another in it.
    #[inline]
    pub(super) fn depth(&self) -> u16 {
        match self {
            Self::Array(Array::Built(built)) | Self::Set(Set(built)) => built.depth,
            Self::Object(Object::Built(built)) => built.depth,
            Self::Refined(refined) => refined.depth,
            _ => 0,
        }
    }
}
