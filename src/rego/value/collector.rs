//! Gathers the members of a collection, of which some may be in doubt.

use std::cmp::Ordering;
use std::rc::Rc;

use super::model::{Built, Partial};
use super::refined::choice;
use super::{
    Array, Certainty, Comparer, Doubt, Fault, Imprecision, Member, Object, Refinement, Set, Value,
};
use crate::eval::budget::{Budget, Charge};
use crate::eval::hidden::Truth;
use crate::rego::syntax::ast::CollectionKind;

/// A set or an object is rid of repeats at this size, and whenever it has doubled since, so that a
/// loop that finds the same few members many times needs little memory.
const FIRST_TIDYING: usize = 1 << 16;

/// What becomes of two values under one key of an object.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::rego) enum OnRepeat {
    KeepLast,
    Conflict,
}

pub(in crate::rego) struct Collector<'a> {
    collection: CollectionKind,
    on_repeat: OnRepeat,
    members: Vec<Member<'a>>,
    /// The first doubt about a member, and the worst imprecision of the loops that gave them.
    certainty: Certainty<'a>,
    /// How many members came before the first doubt or imprecision. In an array, only those are
    /// sure of their indexes.
    settled: usize,
    next_tidying: usize,
    charge: Charge<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(
        collection: CollectionKind,
        on_repeat: OnRepeat,
        budget: &'a Budget,
    ) -> Result<Self, Fault> {
        let (members, certainty, charge) = (Vec::new(), Certainty::default(), budget.charge(0)?);
        Ok(Self {
            collection,
            on_repeat,
            members,
            certainty,
            settled: 0,
            next_tidying: FIRST_TIDYING,
            charge,
        })
    }

    /// Adds a member. Only an object heeds the key.
    #[inline]
    pub fn push(
        &mut self,
        key: Value<'a>,
        value: Value<'a>,
        doubt: Option<Doubt<'a>>,
    ) -> Result<(), Fault> {
        if self.certainty.doubt.is_none() {
            self.certainty.doubt.clone_from(&doubt);
        }
        self.settled +=
            usize::from(self.certainty.doubt.is_none() && self.certainty.imprecision.is_none());
        let key = if self.collection == CollectionKind::Set { value.clone() } else { key };
        let member = Member { key, value, doubt };
        self.charge.grow(bytes_of(&member))?;
        self.members.push(member);
        if self.members.len() == self.next_tidying && self.collection != CollectionKind::Array {
            self.tidy()?;
            self.next_tidying = FIRST_TIDYING.max(2 * self.members.len());
            self.charge = self.charge.budget().charge(0)?;
            self.charge.grow(self.members.iter().map(bytes_of).sum())?;
        }
        Ok(())
    }

    /// Notes that members came from a loop whose order or length is hidden.
    #[inline]
    pub fn widen(&mut self, imprecision: Option<&(Imprecision, Doubt<'a>)>) {
        self.certainty.widen(imprecision);
    }

    pub fn finish(mut self) -> Result<Value<'a>, Fault> {
        if self.collection != CollectionKind::Array {
            self.widen_by_keys()?;
        }
        let doubt = self.members.iter().find_map(|member| member.doubt.clone());
        // The collection pays for itself from here on.
        self.charge = self.charge.budget().charge(0)?;
        match doubt.or_else(|| self.certainty.imprecision.clone().map(|(_, cause)| cause)) {
            Some(cause) => self.into_partial(cause),
            None => self.into_plain(),
        }
    }

    /// Works out the imprecision of a set or an object. Those are sorted, so the order of the loop
    /// no longer matters, but hidden keys do.
    fn widen_by_keys(&mut self) -> Result<(), Fault> {
        // If every member is sure, a loop of unknown length can only have repeated them.
        let are_sure = self.certainty.doubt.is_none();
        self.certainty
            .imprecision
            .take_if(|(imprecision, _)| are_sure || *imprecision == Imprecision::Order);
        let mut hidden_key = self.tidy()?;
        if hidden_key.is_none() && self.collection == CollectionKind::Object {
            hidden_key = self.members.iter().find_map(|member| member.key.cause());
        }
        // Tokens that differ stand for values that differ, so their number is known.
        let are_tokens = || self.members.iter().all(|member| member.key.as_token().is_some());
        let imprecision = hidden_key.map(|cause| {
            (if are_tokens() { Imprecision::Order } else { Imprecision::Count }, cause)
        });
        self.certainty.widen(imprecision.as_ref());
        Ok(())
    }

    fn into_plain(self) -> Result<Value<'a>, Fault> {
        let has_keys = self.collection == CollectionKind::Object;
        let mut items = Vec::with_capacity(self.members.len() * if has_keys { 2 } else { 1 });
        for Member { key, value, .. } in self.members {
            items.extend(has_keys.then_some(key));
            items.push(value);
        }
        let built = Built::new(items, self.charge.budget())?;
        Ok(match self.collection {
            CollectionKind::Array => Value::Array(Array::Built(built)),
            CollectionKind::Object => Value::Object(Object::Built(built)),
            CollectionKind::Set => Value::Set(Set(built)),
        })
    }

    fn into_partial(self, cause: Doubt<'a>) -> Result<Value<'a>, Fault> {
        let Self { collection, mut members, settled, .. } = self;
        let (budget, imprecision) =
            (self.charge.budget(), self.certainty.imprecision.map(|(imprecision, _)| imprecision));
        if collection == CollectionKind::Array {
            let later = Refinement::Count { least: settled, most: usize::MAX }
                .into_value(cause.clone(), budget)?;
            for (index, member) in members.iter_mut().enumerate() {
                member.key = if index < settled { index.into() } else { later.clone() };
            }
        }
        Refinement::Partial(Partial::new(collection, members, imprecision))
            .into_value(cause, budget)
    }

    /// Sorts the members and drops repeats. Gives a hidden value on which their order depends, if any.
    fn tidy(&mut self) -> Result<Option<Doubt<'a>>, Fault> {
        let budget = self.charge.budget();
        let mut comparer = Comparer::new(budget);
        let ascends = |pair: &[Member<'a>]| comparer.compare(&pair[0].key, &pair[1].key).is_lt();
        if self.members.windows(2).all(ascends) {
            return Ok(comparer.doubt);
        }
        let sorted =
            Comparer::new(budget).sort(std::mem::take(&mut self.members), |member| &member.key)?;
        let mut hidden_key = None;
        for member in sorted {
            let mut comparer = Comparer::new(budget);
            let order = self.members.last().map(|last| comparer.compare(&last.key, &member.key));
            match (self.members.last_mut(), order, comparer.doubt) {
                (Some(last), Some(Ordering::Equal), None)
                    if self.collection == CollectionKind::Set =>
                {
                    last.doubt.take_if(|_| member.doubt.is_none());
                }
                (Some(last), Some(Ordering::Equal), None) => {
                    merge(last, member, self.on_repeat, budget)?
                }
                (.., doubt) => {
                    hidden_key = hidden_key.or(doubt);
                    self.members.push(member);
                }
            }
        }
        Ok(hidden_key)
    }
}

/// Joins two entries that have one key.
fn merge<'a>(
    first: &mut Member<'a>,
    second: Member<'a>,
    on_repeat: OnRepeat,
    budget: &'a Budget,
) -> Result<(), Fault> {
    match (&first.doubt, second.doubt.clone(), on_repeat) {
        (None, None, OnRepeat::Conflict)
            if first.value.equals(&second.value, budget) == Truth::No =>
        {
            return Err(Fault::key_conflict());
        }
        (None, _, OnRepeat::Conflict) => {}
        (_, None, _) => *first = second,
        (_, Some(cause), _) => {
            first.value = choice([first.value.clone(), second.value], cause, budget)?
        }
    }
    Ok(())
}

/// Allows for the list's spare room, and for the collection that is made of it.
fn bytes_of(member: &Member<'_>) -> usize {
    2 * size_of::<Member<'_>>() + member.key.unpaid_bytes() + member.value.unpaid_bytes()
}

/// A collection that starts with the `known` members, and may have any others after those.
pub(in crate::rego) fn open_ended<'a>(
    collection: CollectionKind,
    known: impl IntoIterator<Item = Value<'a>>,
    cause: &Doubt<'a>,
    budget: &'a Budget,
) -> Result<Value<'a>, Fault> {
    let mut members = Collector::new(collection, OnRepeat::KeepLast, budget)?;
    known.into_iter().try_for_each(|member| members.push(Value::Null, member, None))?;
    members.widen(Some(&(Imprecision::Count, Rc::clone(cause))));
    members.push(Value::unknown(cause), Value::unknown(cause), Some(Rc::clone(cause)))?;
    members.finish()
}
