//! What every operation on values works within: the budget, and how sure the evaluation is so far.

use std::cell::Cell;
use std::rc::Rc;

use super::collection::Built;
use super::{Array, Collector, Doubt, OnRepeat, Outcome, Stop, Text, Value};
use crate::eval::budget::Budget;
use crate::eval::file::Span;
use crate::eval::hidden::{Form, Hidden, Truth};
use crate::eval::regex::Patterns;
use crate::rego::syntax::ast::Collection;

/// What hidden values leave open about a loop, or about the collection that it makes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::rego) enum Blur {
    /// The order of the members, as in a set of tokens.
    Order,
    /// Their number too, as within a token.
    Count,
}

/// How sure it is that the statements so far hold.
#[derive(Clone, Default)]
pub(in crate::rego) struct Certainty<'a> {
    /// The first hidden value that made a condition "maybe".
    pub doubt: Option<Doubt<'a>>,
    pub blur: Option<(Blur, Doubt<'a>)>,
}

impl<'a> Certainty<'a> {
    /// Goes back to an earlier state, as when a loop turns to its next member.
    #[inline]
    pub fn restore(&mut self, earlier: &Self) {
        if self.doubt.is_some()
            || self.blur.is_some()
            || earlier.doubt.is_some()
            || earlier.blur.is_some()
        {
            self.clone_from(earlier);
        }
    }

    #[inline]
    pub fn blur(&mut self, other: Option<&(Blur, Doubt<'a>)>) {
        if other.map(|(blur, _)| blur) > self.blur.as_ref().map(|(blur, _)| blur) {
            self.blur = other.cloned();
        }
    }
}

pub(in crate::rego) struct Context<'a> {
    pub budget: &'a Budget,
    pub certainty: Certainty<'a>,
    /// How often a pending value has been taken for absent.
    pub pending_reads: &'a Cell<u64>,
    /// The tokens that stand for booleans, if the input tells.
    pub boolean_tokens: Option<Vec<&'a str>>,
    /// The tokens that could pass for one of the plan's own records, if the input tells.
    pub lookalike_tokens: Option<Vec<&'a str>>,
    pub patterns: &'a Patterns,
    /// The lines that `print` has written.
    pub printed: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(budget: &'a Budget, pending_reads: &'a Cell<u64>, patterns: &'a Patterns) -> Self {
        let (certainty, boolean_tokens, lookalike_tokens, printed) = Default::default();
        Self {
            budget,
            certainty,
            pending_reads,
            boolean_tokens,
            lookalike_tokens,
            patterns,
            printed,
        }
    }

    /// Notes that what follows holds only maybe.
    #[cold]
    pub fn suspect(&mut self, cause: Doubt<'a>) {
        self.certainty.doubt.get_or_insert(cause);
    }

    /// Does `work` as if all were sure so far, and gives the doubt that it raises instead of noting it.
    #[inline]
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Option<Doubt<'a>>) {
        let outer = self.certainty.doubt.take();
        let result = work(self);
        (result, std::mem::replace(&mut self.certainty.doubt, outer))
    }

    /// Notes that a doubt which has no line yet arose in this one.
    #[inline]
    pub fn place_doubt(&mut self, line: Span) {
        if let Some(doubt) =
            self.certainty.doubt.as_mut().filter(|doubt| doubt.origin.line.is_none())
        {
            let origin = super::Origin { line: Some(line), ..doubt.origin };
            *doubt = Rc::new(Hidden::unknown(doubt.reason, origin));
        }
    }

    /// A result that depends on `cause`, and that may even be undefined.
    #[cold]
    pub fn unknown(&mut self, cause: Doubt<'a>) -> Value<'a> {
        let value = Value::unknown(&cause);
        self.suspect(cause);
        value
    }

    /// Why a question about these values has no answer.
    #[cold]
    pub fn cause_among(&self, values: &[&Value<'a>]) -> Outcome<'a, Doubt<'a>> {
        let own = values.iter().find_map(|value| value.cause());
        let cause = own.or_else(|| values.iter().find_map(|value| value.hidden_part(self)));
        // Only a search that ran out of time finds none.
        cause.ok_or_else(|| self.budget.check().map_or_else(Stop::from, |()| Stop::Undefined))
    }

    /// The answer to a question about `values`, as a value.
    #[inline]
    pub fn boolean(&self, answer: Truth, values: &[&Value<'a>]) -> Outcome<'a> {
        match answer {
            Truth::Maybe => self.choice(vec![false.into(), true.into()], self.cause_among(values)?),
            _ => Ok((answer == Truth::Yes).into()),
        }
    }

    /// Whether a value holds as a condition, which all but `false` do.
    #[inline]
    pub fn truth(&self, value: &Value<'a>) -> Truth {
        match value {
            Value::Bool(value) => (*value).into(),
            Value::Hidden(_) | Value::Vague(_) => self.hidden_truth(value),
            _ => Truth::Yes,
        }
    }

    fn hidden_truth(&self, value: &Value<'a>) -> Truth {
        if let Some(values) = value.as_choice() {
            return super::vague::agreed(values.iter().map(|value| self.truth(value)));
        }
        let may_be_boolean = match (value, &self.boolean_tokens) {
            (Value::Hidden(hidden), Some(booleans)) if matches!(hidden.form, Form::Token(_)) => {
                booleans.contains(&hidden.shown())
            }
            _ => value.types().meets(super::Types::BOOLEAN),
        };
        !Truth::maybe_if(may_be_boolean)
    }

    pub fn string(&self, text: impl Into<String>) -> Outcome<'a> {
        Ok(Value::String(Text::new(text.into(), self.budget)?))
    }

    /// The string `part`, which is a slice of `whole`.
    pub fn part(&self, whole: &Text<'a>, part: &str) -> Outcome<'a> {
        Ok(Value::String(whole.part(part, self.budget)?))
    }

    pub fn array(&self, items: Vec<Value<'a>>) -> Outcome<'a> {
        Ok(Value::Array(Array::Built(Built::new(items, self.budget)?)))
    }

    /// An array of items that may be many more than the values that they are made from.
    pub fn try_array(&self, items: impl IntoIterator<Item = Outcome<'a>>) -> Outcome<'a> {
        let (mut all, mut charge) = (Vec::new(), self.budget.charge(0)?);
        for item in items {
            let item = item?;
            charge.grow(2 * size_of::<Value<'_>>() + item.unpaid_bytes())?;
            all.push(item);
        }
        drop(charge);
        all.shrink_to_fit();
        self.array(all)
    }

    pub fn set(&self, members: impl IntoIterator<Item = Outcome<'a>>) -> Outcome<'a> {
        let mut set = Collector::new(Collection::Set, OnRepeat::KeepLast, self.budget)?;
        for member in members {
            set.push(Value::Null, member?, None)?;
        }
        Ok(set.finish()?)
    }

    /// Of two entries with one key, the later counts.
    pub fn object(&self, entries: impl IntoIterator<Item = (Value<'a>, Value<'a>)>) -> Outcome<'a> {
        let mut object = Collector::new(Collection::Object, OnRepeat::KeepLast, self.budget)?;
        for (key, value) in entries {
            object.push(key, value, None)?;
        }
        Ok(object.finish()?)
    }
}
