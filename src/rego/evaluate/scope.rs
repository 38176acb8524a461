//! What `with` replaces, and what has been worked out under those replacements.

use std::collections::VecDeque;
use std::slice;

use super::memo::{self, Memo};
use crate::eval::budget::Budget;
use crate::rego::ir::Callee;
use crate::rego::value::Value;

/// How many scopes are kept for another `with`.
const MAX_KEPT: usize = 4;

/// A scope whose rules took fewer steps is not kept. Those for single resources would otherwise
/// push out the one for the whole plan.
const MIN_KEPT_STEPS: u64 = 256;

pub(super) struct WithScope<'a> {
    pub input: Option<Value<'a>>,
    /// What the data files hold, with the replaced paths put in.
    pub data: Value<'a>,
    pub replaced_paths: Vec<&'a [String]>,
    pub functions: Vec<(Callee, Substitute<'a>)>,
    pub memo: Memo<'a>,
}

#[derive(Clone)]
pub(super) enum Substitute<'a> {
    Value(Value<'a>),
    Function(Callee),
}

impl<'a> WithScope<'a> {
    pub fn new(input: Option<Value<'a>>, data: Value<'a>) -> Self {
        Self {
            input,
            data,
            replaced_paths: Vec::new(),
            functions: Vec::new(),
            memo: Memo::default(),
        }
    }

    /// A scope with the same documents and the functions as they are defined.
    pub fn without_functions(&self) -> Box<Self> {
        let replaced_paths = self.replaced_paths.clone();
        Box::new(Self { replaced_paths, ..Self::new(self.input.clone(), self.data.clone()) })
    }

    /// Whether this path under `data`, or one around it, is replaced.
    #[inline]
    pub fn replaces(&self, path: &[String]) -> bool {
        self.replaced_paths.iter().any(|replaced| path.starts_with(replaced))
    }

    /// Whether each rule is sure to have the same value in both.
    fn is_same_as(&self, other: &Self) -> bool {
        self.functions.is_empty()
            && other.functions.is_empty()
            && self.replaced_paths == other.replaced_paths
            && memo::are_same(self.input.as_slice(), other.input.as_slice())
            && memo::are_same(slice::from_ref(&self.data), slice::from_ref(&other.data))
    }
}

/// The last few scopes in which much was worked out. A library often runs each of its rules `with`
/// the same view of the plan, and the helpers then need to go through that only once.
#[derive(Default)]
pub(super) struct KeptScopes<'a>(VecDeque<Box<WithScope<'a>>>);

impl<'a> KeptScopes<'a> {
    /// Takes out the scope that is the same as `fresh`, or else gives `fresh` back.
    pub fn take_or(&mut self, fresh: Box<WithScope<'a>>) -> Box<WithScope<'a>> {
        let position = self.0.iter().position(|kept| kept.is_same_as(&fresh));
        position.and_then(|position| self.0.remove(position)).unwrap_or(fresh)
    }

    pub fn keep(&mut self, scope: Box<WithScope<'a>>) {
        if scope.memo.steps >= MIN_KEPT_STEPS {
            self.0.truncate(MAX_KEPT - 1);
            self.0.push_front(scope);
        }
    }

    /// Forgets them all if memory is getting short, so that they take none from a rule that needs it.
    #[inline]
    pub fn make_room(&mut self, budget: &Budget) {
        if budget.memory() > memo::MAX_MEMORY {
            self.0.clear();
        }
    }
}
