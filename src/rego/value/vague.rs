//! Values that depend on a hidden one, yet of which something is known.
//!
//! They keep rules decided where that is possible. A set with one sure member and one doubtful
//! member is not empty, so `count(set) > 0` holds.

use std::rc::Rc;

use super::collection::measure;
use super::{Blur, Collector, Context, Doubt, Fault, OnRepeat, Outcome, Stop, Value, defined};
use crate::eval::budget::{Budget, Charge};
use crate::eval::hidden::Truth;
use crate::rego::syntax::ast::Collection;

/// With more alternatives than this, a value counts as unknown.
const MAX_CHOICES: usize = 16;

pub(in crate::rego) struct Vague<'a> {
    pub shape: Shape<'a>,
    pub cause: Doubt<'a>,
    pub(super) depth: u16,
    _charge: Charge<'a>,
}

pub(in crate::rego) enum Shape<'a> {
    /// A whole number within these bounds. `usize::MAX` is no bound.
    Count {
        least: usize,
        most: usize,
    },
    /// One of several values, none of which is a choice itself.
    Choice(Vec<Value<'a>>),
    Partial(Partial<'a>),
}

/// A collection with doubtful members, or whose order is hidden.
pub(in crate::rego) struct Partial<'a> {
    pub collection: Collection,
    /// For a set or an object, in the order of the keys as they are spelled.
    pub members: Vec<Member<'a>>,
    pub blur: Option<Blur>,
    /// The positions of the members whose keys are no plain scalars. Only those can equal a key
    /// that is spelled otherwise.
    pub(super) obscure: Vec<usize>,
}

/// The key of an array's member is its index, and that of a set's is the member itself.
#[derive(Clone)]
pub(in crate::rego) struct Member<'a> {
    pub key: Value<'a>,
    pub value: Value<'a>,
    /// Why it may not be there.
    pub doubt: Option<Doubt<'a>>,
}

impl<'a> Shape<'a> {
    pub(super) fn into_value(
        self,
        cause: Doubt<'a>,
        budget: &'a Budget,
    ) -> Result<Value<'a>, Fault> {
        let ((depth, unpaid), items) = match &self {
            Self::Count { least, most } if least == most => return Ok((*least).into()),
            Self::Count { .. } => ((0, 0), 0),
            Self::Choice(values) => (measure(values)?, values.len()),
            Self::Partial(Partial { members, .. }) => {
                (measure(members.iter().flat_map(|m| [&m.key, &m.value]))?, 4 * members.len())
            }
        };
        let charge =
            budget.charge(2 * size_of::<Vague<'_>>() + items * size_of::<Member<'_>>() + unpaid)?;
        Ok(Value::Vague(Rc::new(Vague { shape: self, cause, depth, _charge: charge })))
    }
}

impl Partial<'_> {
    /// The fewest and the most members that it can have.
    pub fn size(&self) -> (usize, usize) {
        let sure = || self.members.iter().filter(|member| member.doubt.is_none());
        if self.blur != Some(Blur::Count) {
            return (sure().count(), self.members.len());
        }
        // Members whose keys or indexes can be seen are distinct. Any others may repeat them.
        let distinct = sure().filter(|member| member.key.is_scalar());
        (distinct.count().max(sure().take(1).count()), usize::MAX)
    }
}

/// One of `values`, where `cause` hides which.
pub(super) fn choice<'a>(
    values: &[Value<'a>],
    cause: Doubt<'a>,
    budget: &'a Budget,
) -> Result<Value<'a>, Fault> {
    let mut distinct = Vec::<Value<'a>>::new();
    for value in values.iter().flat_map(|v| v.as_choice().unwrap_or(std::slice::from_ref(v))) {
        if !distinct.iter().any(|known| known.equals(value, budget) == Truth::Yes) {
            distinct.push(value.clone());
        }
        if distinct.len() > MAX_CHOICES {
            return Ok(Value::unknown(&cause));
        }
    }
    match &distinct[..] {
        [only] => Ok(only.clone()),
        _ => Shape::Choice(distinct).into_value(cause, budget),
    }
}

/// A collection that starts with the `known` members, and may have any others after those.
pub(in crate::rego) fn open_ended<'a>(
    collection: Collection,
    known: impl IntoIterator<Item = Value<'a>>,
    cause: &Doubt<'a>,
    budget: &'a Budget,
) -> Result<Value<'a>, Fault> {
    let mut members = Collector::new(collection, OnRepeat::KeepLast, budget)?;
    known.into_iter().try_for_each(|member| members.push(Value::Null, member, None))?;
    members.blur(Some(&(Blur::Count, Rc::clone(cause))));
    members.push(Value::unknown(cause), Value::unknown(cause), Some(Rc::clone(cause)))?;
    members.finish()
}

/// The answer that all alternatives give, or else "maybe".
pub(super) fn agreed(answers: impl Iterator<Item = Truth>) -> Truth {
    answers.reduce(|a, b| if a == b { a } else { Truth::Maybe }).unwrap_or(Truth::Maybe)
}

impl<'a> Value<'a> {
    #[inline]
    pub fn as_shape(&self) -> Option<&Shape<'a>> {
        match self {
            Self::Vague(vague) => Some(&vague.shape),
            _ => None,
        }
    }

    #[inline]
    pub fn as_choice(&self) -> Option<&[Self]> {
        match self.as_shape()? {
            Shape::Choice(values) => Some(values),
            _ => None,
        }
    }

    /// The bounds of a number that counts something, vaguely or not.
    pub fn as_count(&self) -> Option<(usize, usize)> {
        match (self, self.as_shape()) {
            (Self::Integer(count), _) => usize::try_from(*count).ok().map(|count| (count, count)),
            (_, Some(Shape::Count { least, most })) => Some((*least, *most)),
            _ => None,
        }
    }

    /// The fewest and the most members that it can have, if it is sure to be a collection.
    pub fn size(&self) -> Option<(usize, usize)> {
        let exactly = match (self, self.as_shape()) {
            (Self::Array(array), _) => array.len(),
            (Self::Object(object), _) => object.len(),
            (Self::Set(set), _) => set.members().len(),
            (_, Some(Shape::Partial(partial))) => return Some(partial.size()),
            _ => return None,
        };
        Some((exactly, exactly))
    }
}

impl<'a> Context<'a> {
    pub fn count(&self, (least, most): (usize, usize), cause: Doubt<'a>) -> Outcome<'a> {
        Ok(Shape::Count { least, most }.into_value(cause, self.budget)?)
    }

    /// One of `values`, where `cause` hides which. With none, it is undefined.
    pub fn choice(&self, values: Vec<Value<'a>>, cause: Doubt<'a>) -> Outcome<'a> {
        if values.is_empty() {
            Err(Stop::Undefined)
        } else {
            Ok(choice(&values, cause, self.budget)?)
        }
    }

    /// What `operation` gives for whichever of `values` is the real one.
    pub fn for_each_choice(
        &mut self,
        values: &[Value<'a>],
        cause: Doubt<'a>,
        mut operation: impl FnMut(&mut Self, &Value<'a>) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let mut results = Vec::new();
        for value in values {
            self.budget.spend(1)?;
            results.extend(defined(operation(self, value))?);
        }
        if results.len() < values.len() {
            self.suspect(Rc::clone(&cause));
        }
        self.choice(results, cause)
    }
}
