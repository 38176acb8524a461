//! Values that depend on a hidden one, yet of which something is known.
//!
//! They keep rules decided where that is possible. A set with one sure member and one doubtful
//! member is not empty, so `count(set) > 0` holds.

use std::rc::Rc;

use super::collection::measure;
use super::model::Partial;
use super::{Doubt, Fault, Imprecision, Member, Refined, Refinement, Value};
use crate::eval::budget::Budget;
use crate::eval::hidden::Truth;
use crate::rego::syntax::ast::CollectionKind;

/// With more alternatives than this, a value counts as unknown.
const MAX_CHOICES: usize = 16;

impl<'a> Refinement<'a> {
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
        let charge = budget
            .charge(2 * size_of::<Refined<'_>>() + items * size_of::<Member<'_>>() + unpaid)?;
        Ok(Value::Refined(Rc::new(Refined { refinement: self, cause, depth, _charge: charge })))
    }
}

impl<'a> Partial<'a> {
    pub(super) fn new(
        collection: CollectionKind,
        members: Vec<Member<'a>>,
        imprecision: Option<Imprecision>,
    ) -> Self {
        let inexact = (0..members.len()).filter(|&at| !members[at].key.is_scalar()).collect();
        let sure = || members.iter().filter(|member| member.doubt.is_none());
        let size = if imprecision == Some(Imprecision::Count) {
            // Members with plain keys or indexes are distinct. A hidden key may equal one of those.
            let distinct = sure().filter(|member| member.key.is_scalar());
            (distinct.count().max(sure().take(1).count()), usize::MAX)
        } else {
            (sure().count(), members.len())
        };
        Self { collection, members, imprecision, inexact, size }
    }
}

/// One of `values`, where `cause` hides which. It stops reading them once the result is unknown.
pub(super) fn choice<'a>(
    values: impl IntoIterator<Item = Value<'a>>,
    cause: Doubt<'a>,
    budget: &'a Budget,
) -> Result<Value<'a>, Fault> {
    let mut distinct = Vec::<Value<'a>>::new();
    for value in values {
        for value in value.as_choice().unwrap_or(std::slice::from_ref(&value)) {
            // What may be anything takes in all other alternatives.
            if value.may_be_anything() && !distinct.is_empty()
                || distinct.first().is_some_and(Value::may_be_anything)
            {
                return Ok(Value::unknown(&cause));
            }
            if !distinct.iter().any(|known| known.equals(value, budget) == Truth::Yes) {
                distinct.push(value.clone());
            }
            if distinct.len() > MAX_CHOICES {
                return Ok(Value::unknown(&cause));
            }
        }
    }
    match &distinct[..] {
        [only] => Ok(only.clone()),
        _ => Refinement::Choice(distinct).into_value(cause, budget),
    }
}

impl<'a> Value<'a> {
    #[inline]
    pub fn as_refinement(&self) -> Option<&Refinement<'a>> {
        match self {
            Self::Refined(refined) => Some(&refined.refinement),
            _ => None,
        }
    }

    #[inline]
    pub fn as_choice(&self) -> Option<&[Self]> {
        match self.as_refinement()? {
            Refinement::Choice(values) => Some(values),
            _ => None,
        }
    }

    /// The bounds of a number that counts something, vaguely or not.
    pub fn as_count(&self) -> Option<(usize, usize)> {
        match (self, self.as_refinement()) {
            (Self::Integer(count), _) => usize::try_from(*count).ok().map(|count| (count, count)),
            (_, Some(Refinement::Count { least, most })) => Some((*least, *most)),
            _ => None,
        }
    }

    /// The fewest and the most members that it can have, if it is sure to be a collection.
    pub fn size(&self) -> Option<(usize, usize)> {
        let exactly = match (self, self.as_refinement()) {
            (Self::Array(array), _) => array.len(),
            (Self::Object(object), _) => object.len(),
            (Self::Set(set), _) => set.members().len(),
            (_, Some(Refinement::Partial(partial))) => return Some(partial.size),
            _ => return None,
        };
        Some((exactly, exactly))
    }
}
