//! Equality, which hidden values may leave open, and OPA's order of all values.

use std::cmp::Ordering;

use super::{Array, Doubt, Object, Refinement, Types, Value};
use crate::eval::budget::Budget;
use crate::eval::hidden::Truth;
use crate::rego::strings;

impl<'a> Value<'a> {
    /// Once the budget has run out, the answer means nothing.
    #[inline]
    pub fn equals(&self, other: &Self, budget: &Budget) -> Truth {
        match (self, other) {
            (Self::String(a), Self::String(b)) if a.len() < 256 => strings::equal(a, b).into(),
            (Self::Integer(a), Self::Integer(b)) => (a == b).into(),
            (Self::Bool(a), Self::Bool(b)) => (a == b).into(),
            _ if !self.types().meets(other.types()) => Truth::No,
            _ => self.equals_its_like(other, budget),
        }
    }

    fn equals_its_like(&self, other: &Self, budget: &Budget) -> Truth {
        if budget.spend(1 + self.as_str().map_or(0, str::len) / 64).is_err() {
            return Truth::No;
        }
        match (self, other) {
            (Self::Refined(_), _) => self.refined_equals(other, budget),
            (_, Self::Refined(_)) => other.refined_equals(self, budget),
            (Self::Hidden(a), Self::Hidden(b)) => a.equals(b),
            (Self::Hidden(hidden), plain) | (plain, Self::Hidden(hidden)) => {
                plain.as_str().map_or(Truth::Maybe, |text| hidden.equals_str(text))
            }
            _ if self.is_same_input(other) => Truth::Yes,
            (Self::Array(a), Self::Array(b)) if a.len() == b.len() => {
                all_equal(a.iter().zip(b.iter()), budget)
            }
            (Self::Set(a), Self::Set(b)) if a.members().len() == b.members().len() => {
                all_equal(a.to_array().iter().zip(b.to_array().iter()), budget)
            }
            (Self::Object(a), Self::Object(b)) if a.len() == b.len() => {
                let pairs = a.iter().zip(b.iter()).flat_map(|(a, b)| [(a.0, b.0), (a.1, b.1)]);
                // The order of hidden keys says nothing about that of the real ones.
                all_equal(pairs, budget)
                    .max(Truth::maybe_if(a.hidden_key().or(b.hidden_key()).is_some()))
            }
            _ if self.is_scalar() => Comparer::new(budget).compare(self, other).is_eq().into(),
            _ => Truth::No,
        }
    }

    fn is_same_input(&self, other: &Self) -> bool {
        matches!(self, Self::Array(Array::Read(_)) | Self::Object(Object::Read(_)))
            && self.identity() == other.identity()
    }

    fn refined_equals(&self, other: &Self, budget: &Budget) -> Truth {
        let overlap = |a: Option<(usize, usize)>, b: Option<(usize, usize)>| {
            Truth::maybe_if(a.zip(b).is_none_or(|(a, b)| a.0 <= b.1 && b.0 <= a.1))
        };
        match self.as_refinement() {
            Some(Refinement::Choice(values)) => {
                Truth::agreed(values.iter().map(|value| value.equals(other, budget)))
            }
            Some(Refinement::Count { .. }) => overlap(self.as_count(), other.as_count()),
            Some(Refinement::Partial(partial))
                if self.types() == Types::ARRAY && other.array().is_ok() =>
            {
                // The members whose indexes are known can already differ.
                let placed = partial.members.iter().take_while(|member| member.key.is_scalar());
                let pairs = placed
                    .map(|member| member.value.clone())
                    .zip(other.sequence().into_iter().flatten());
                overlap(self.size(), other.size()).min(all_equal(pairs, budget))
            }
            _ => overlap(self.size(), other.size()),
        }
    }

    /// Null, booleans, numbers, strings, arrays, objects and sets, in that order. Tokens stand among
    /// the strings, and whatever else is hidden comes last.
    #[inline]
    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Integer(_) | Self::Decimal(_) => 2,
            Self::String(_) => 3,
            Self::Hidden(hidden) if hidden.spelling().is_some() => 3,
            Self::Array(_) => 4,
            Self::Object(_) => 5,
            Self::Set(_) => 6,
            Self::Hidden(_) | Self::Refined(_) => 7,
        }
    }

    /// A string, or a token or the text around one.
    #[inline]
    pub fn spelling(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            Self::Hidden(hidden) => hidden.spelling(),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn order_to_str(&self, text: &str) -> Ordering {
        self.spelling().map_or_else(|| self.rank().cmp(&3), |own| strings::compare(own, text))
    }
}

fn all_equal<'a>(pairs: impl Iterator<Item = (Value<'a>, Value<'a>)>, budget: &Budget) -> Truth {
    let mut all = Truth::Yes;
    for (a, b) in pairs {
        all = all.min(if budget.spend(1).is_ok() { a.equals(&b, budget) } else { Truth::No });
        if all == Truth::No {
            break;
        }
    }
    all
}

/// Orders values, and notes whether the real ones could be in another order.
pub(in crate::rego) struct Comparer<'c, 'a> {
    pub(super) budget: &'c Budget,
    /// The first hidden value on which an answer rested.
    pub doubt: Option<Doubt<'a>>,
}

impl<'c, 'a> Comparer<'c, 'a> {
    pub fn new(budget: &'c Budget) -> Self {
        Self { budget, doubt: None }
    }

    /// Once the budget has run out, the answer means nothing.
    pub fn compare(&mut self, a: &Value<'a>, b: &Value<'a>) -> Ordering {
        if self.budget.spend(1 + a.as_str().map_or(0, str::len) / 64).is_err() {
            return Ordering::Equal;
        }
        match (a, b) {
            (Value::String(a), Value::String(b)) => strings::compare(a, b),
            (Value::Integer(a), Value::Integer(b)) => a.cmp(b),
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Hidden(_) | Value::Refined(_), _)
            | (_, Value::Hidden(_) | Value::Refined(_)) => self.compare_hidden(a, b),
            _ if a.is_same_input(b) => Ordering::Equal,
            (Value::Array(Array::Built(a)), Value::Array(Array::Built(b)))
            | (Value::Object(Object::Built(a)), Value::Object(Object::Built(b))) => {
                self.compare_all(a.items.iter(), b.items.iter())
            }
            (Value::Set(a), Value::Set(b)) => {
                self.compare_all(a.members().iter(), b.members().iter())
            }
            (Value::Array(a), Value::Array(b)) => self.compare_all(a.iter(), b.iter()),
            (Value::Object(a), Value::Object(b)) => {
                let items =
                    |object: &Object<'a>| object.iter().flat_map(|(key, value)| [key, value]);
                self.compare_all(items(a), items(b))
            }
            _ => match a.as_number().zip(b.as_number()) {
                Some((a, b)) => {
                    _ = self.budget.spend(a.weight() + b.weight());
                    a.cmp(&b)
                }
                None => a.rank().cmp(&b.rank()),
            },
        }
    }

    #[cold]
    fn compare_hidden(&mut self, a: &Value<'a>, b: &Value<'a>) -> Ordering {
        let spellings = a.spelling().zip(b.spelling());
        _ = self.budget.scan(spellings.map_or(0, |(a, _)| a.len()));
        let order = spellings.map_or_else(|| a.rank().cmp(&b.rank()), |(a, b)| a.cmp(b));
        let is_sure = match spellings {
            Some(_) => order.is_eq() && a.equals(b, self.budget) == Truth::Yes,
            None => {
                let is_null = |value: &Value<'_>| value.types() == Types::NULL;
                (is_null(a) || is_null(b)) && !a.types().meets(b.types())
            }
        };
        if !is_sure && self.doubt.is_none() {
            self.doubt = a.cause().or(b.cause());
        }
        order
    }

    fn compare_all<V: std::borrow::Borrow<Value<'a>>>(
        &mut self,
        mut a: impl Iterator<Item = V>,
        mut b: impl Iterator<Item = V>,
    ) -> Ordering {
        loop {
            match (a.next(), b.next()) {
                (Some(a), Some(b)) => match self.compare(a.borrow(), b.borrow()) {
                    Ordering::Equal if self.budget.spend(0).is_ok() => {}
                    order => return order,
                },
                (a, b) => return a.is_some().cmp(&b.is_some()),
            }
        }
    }
}
