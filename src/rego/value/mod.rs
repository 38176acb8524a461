//! Rego's values, those that a policy cannot fully see included.
//!
//! A value of the input is read from its JSON text when a rule first asks for it, and is shared
//! from then on. A computed value is counted against the budget for as long as it lives.
//!
//! What is hidden stays in the values: a token is a [`Value::Hidden`], and a collection or a count
//! that depends on one is a [`Value::Vague`]. Operations on them answer with a
//! [`Truth`](crate::eval::hidden::Truth), or note a [`Doubt`] in the [`Context`].

mod access;
mod collection;
mod collector;
mod compare;
mod context;
mod document;
mod folded;
mod origin;
mod pending;
mod render;
mod stop;
mod text;
mod types;
mod vague;

use std::rc::Rc;

pub(super) use self::access::Entries;
pub(super) use self::collection::{Array, Object, Set};
pub(super) use self::collector::{Collector, OnRepeat};
pub(super) use self::compare::Comparer;
pub(super) use self::context::{Blur, Certainty, Context};
pub(super) use self::document::{Container, Pending, Reader};
pub(super) use self::origin::{Doubt, Origin};
pub(super) use self::render::{Notation, Writer, quote};
pub(super) use self::stop::{Fault, Outcome, Stop, defined};
pub(super) use self::text::Text;
pub(super) use self::types::Types;
pub(super) use self::vague::{Member, Shape, Vague, open_ended};
use crate::eval::number::Number;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Null,
    Bool(bool),
    Integer(i64),
    Decimal(Rc<Decimal>),
    String(Text<'a>),
    Array(Array<'a>),
    Object(Object<'a>),
    Set(Set<'a>),
    Hidden(Doubt<'a>),
    Vague(Rc<Vague<'a>>),
}

/// A number that is not written as a 64-bit integer.
pub(super) struct Decimal {
    pub number: Number,
    /// As it was written, which is how OPA prints it: `1.50` stays `1.50`.
    pub spelling: Option<Box<str>>,
}

impl<'a> Value<'a> {
    /// A number as JSON writes it, unless it has too many digits.
    pub fn parse_number(spelling: &str) -> Option<Self> {
        match spelling.parse() {
            Ok(integer) => Some(Self::Integer(integer)),
            Err(_) => Some(Self::spelled_number(Number::parse(spelling)?, spelling)),
        }
    }

    pub fn spelled_number(number: Number, spelling: &str) -> Self {
        Self::Decimal(Rc::new(Decimal { number, spelling: Some(spelling.into()) }))
    }

    pub fn as_number(&self) -> Option<Number> {
        match self {
            Self::Integer(integer) => Some((*integer).into()),
            Self::Decimal(decimal) => Some(decimal.number.clone()),
            _ => None,
        }
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        use Value::{Bool, Decimal, Integer, Null, String};
        matches!(self, Null | Bool(_) | Integer(_) | Decimal(_) | String(_))
    }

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
            Self::Vague(vague) => Rc::as_ptr(vague).addr(),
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
    fn depth(&self) -> u16 {
        match self {
            Self::Array(Array::Built(built)) | Self::Set(Set(built)) => built.depth,
            Self::Object(Object::Built(built)) => built.depth,
            Self::Vague(vague) => vague.depth,
            _ => 0,
        }
    }

    // A built-in function asks for its arguments through these. They refuse a hidden value in a
    // way that makes the function's result unknown.

    pub fn string(&self) -> Outcome<'a, &str> {
        self.text().map(|text| &**text)
    }

    pub fn text(&self) -> Outcome<'a, &Text<'a>> {
        match self {
            Self::String(text) => Ok(text),
            _ => Err(self.misfit(Types::STRING, "an argument is not a string")),
        }
    }

    pub fn number(&self) -> Outcome<'a, Number> {
        self.as_number().ok_or_else(|| self.misfit(Types::NUMBER, "an argument is not a number"))
    }

    pub fn integer(&self) -> Outcome<'a, i64> {
        self.number()?.as_integer().ok_or(Stop::Invalid("an argument is not an integer"))
    }

    pub fn array(&self) -> Outcome<'a, &Array<'a>> {
        match self {
            Self::Array(array) => Ok(array),
            _ => Err(self.misfit(Types::ARRAY, "an argument is not an array")),
        }
    }

    /// An object whose keys can all be seen.
    pub fn object(&self) -> Outcome<'a, &Object<'a>> {
        match self {
            Self::Object(object) => {
                object.hidden_key().map_or(Ok(object), |key| Err(Stop::Hidden(key)))
            }
            _ => Err(self.misfit(Types::OBJECT, "an argument is not an object")),
        }
    }

    /// The members of an array or a set.
    pub fn sequence(&self) -> Outcome<'a, impl Iterator<Item = Self> + use<'a>> {
        match self {
            Self::Array(array) => Ok(array.iter()),
            Self::Set(set) => Ok(set.to_array().iter()),
            _ => Err(self.misfit(Types::SEQUENCE, "an argument is not an array or a set")),
        }
    }

    /// Why this cannot serve as a value of the `wanted` types.
    pub fn misfit(&self, wanted: Types, complaint: &'static str) -> Stop<'a> {
        match self.cause().filter(|_| self.types().meets(wanted)) {
            Some(cause) => Stop::Hidden(cause),
            None => Stop::Invalid(complaint),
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
        Self::Integer(value)
    }
}

impl From<usize> for Value<'_> {
    fn from(value: usize) -> Self {
        Self::Integer(value as i64)
    }
}

impl From<Number> for Value<'_> {
    fn from(number: Number) -> Self {
        match number.as_integer() {
            Some(integer) => Self::Integer(integer),
            None => Self::Decimal(Rc::new(Decimal { number, spelling: None })),
        }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(Text::Borrowed(text))
    }
}
