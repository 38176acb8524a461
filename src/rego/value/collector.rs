//! Gathers the members of a collection, of which some may be in doubt.

use std::cmp::Ordering;

use super::collection::Built;
use super::vague::{Partial, choice};
use super::{Array, Blur, Certainty, Comparer, Doubt, Fault, Member, Object, Set, Shape, Value};
use crate::eval::budget::{Budget, Charge};
use crate::eval::hidden::Truth;
use crate::rego::syntax::ast::Collection;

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
    collection: Collection,
    on_repeat: OnRepeat,
    members: Vec<Member<'a>>,
    /// The first doubt about a member, and the worst blur of the loops that gave them.
    certainty: Certainty<'a>,
    /// How many members came before the first doubt or blur. In an array, those keep their indexes.
    settled: usize,
    next_tidying: usize,
    charge: Charge<'a>,
}

impl<'a> Collector<'a> {
    pub fn new(
        collection: Collection,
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
            usize::from(self.certainty.doubt.is_none() && self.certainty.blur.is_none());
        let key = if self.collection == Collection::Set { value.clone() } else { key };
        let member = Member { key, value, doubt };
        self.charge.grow(bytes_of(&member))?;
        self.members.push(member);
        if self.members.len() == self.next_tidying && self.collection != Collection::Array {
            self.tidy()?;
            self.next_tidying = FIRST_TIDYING.max(2 * self.members.len());
            self.charge = self.charge.budget().charge(0)?;
            self.charge.grow(self.members.iter().map(bytes_of).sum())?;
        }
        Ok(())
    }

    /// Notes that members came from a loop whose order or length is hidden.
    #[inline]
    pub fn blur(&mut self, blur: Option<&(Blur, Doubt<'a>)>) {
        self.certainty.blur(blur);
    }

    pub fn finish(mut self) -> Result<Value<'a>, Fault> {
        let budget = self.charge.budget();
        if self.collection != Collection::Array {
            // Sure members are all there is, in whatever order and however often they came.
            let is_doubted = self.certainty.doubt.is_some();
            self.certainty.blur.take_if(|(blur, _)| !is_doubted || *blur == Blur::Order);
            let is_object = self.collection == Collection::Object;
            let hidden_key = self.tidy()?;
            let hidden_key = hidden_key
                .or_else(|| self.members.iter().filter(|_| is_object).find_map(|m| m.key.cause()));
            let are_tokens = || self.members.iter().all(|member| member.key.as_token().is_some());
            let blur = hidden_key
                .map(|cause| (if are_tokens() { Blur::Order } else { Blur::Count }, cause));
            self.certainty.blur(blur.as_ref());
        }
        let doubt = self.members.iter().find_map(|member| member.doubt.clone());
        let Self {
            collection,
            mut members,
            certainty: Certainty { blur, .. },
            settled,
            charge,
            ..
        } = self;
        drop(charge);
        let Some(cause) = doubt.or(blur.as_ref().map(|(_, cause)| cause.clone())) else {
            let mut items =
                Vec::with_capacity(members.len() << usize::from(collection == Collection::Object));
            for Member { key, value, .. } in members {
                items.extend((collection == Collection::Object).then_some(key));
                items.push(value);
            }
            let built = Built::new(items, budget)?;
            return Ok(match collection {
                Collection::Array => Value::Array(Array::Built(built)),
                Collection::Object => Value::Object(Object::Built(built)),
                Collection::Set => Value::Set(Set(built)),
            });
        };
        if collection == Collection::Array {
            let any = Shape::Count { least: settled, most: usize::MAX }
                .into_value(cause.clone(), budget)?;
            for (index, member) in members.iter_mut().enumerate() {
                member.key = if index < settled { index.into() } else { any.clone() };
            }
        }
        let obscure = (0..members.len()).filter(|&at| !members[at].key.is_scalar()).collect();
        let partial = Partial { collection, members, blur: blur.map(|(blur, _)| blur), obscure };
        Shape::Partial(partial).into_value(cause, budget)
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
                (Some(last), Some(Ordering::Equal), None) if self.collection == Collection::Set => {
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
            return Err(Fault::new("one key is given two different values"));
        }
        (None, _, OnRepeat::Conflict) => {}
        (_, None, _) => *first = second,
        (_, Some(cause), _) => {
            first.value = choice(&[first.value.clone(), second.value], cause, budget)?
        }
    }
    Ok(())
}

/// Allows for the list's spare room, and for the collection that is made of it.
fn bytes_of(member: &Member<'_>) -> usize {
    2 * size_of::<Member<'_>>() + member.key.unpaid_bytes() + member.value.unpaid_bytes()
}
