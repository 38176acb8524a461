//! The state of one evaluation. The other files of this module each add one kind of step.

use std::cell::Cell;
use std::ops::ControlFlow;

use super::index::FieldIndexes;
use super::scope::{KeptScopes, WithScope};
use crate::eval::file::SourceSpan;
use crate::rego::ir::{Definition, Local, Tree};
use crate::rego::near_misses::Misses;
use crate::rego::value::{Certainty, Doubt, EvalContext, Fault, Value};

/// Whether to look for more solutions.
pub(in crate::rego) type Flow = Result<ControlFlow<()>, Fault>;

pub(in crate::rego) const MORE: Flow = Ok(ControlFlow::Continue(()));
pub(in crate::rego) const ENOUGH: Flow = Ok(ControlFlow::Break(()));

/// Is called with each solution of a body, while its locals have their values.
pub(super) type OnSolution<'f, 'a> = &'f mut dyn FnMut(&mut Evaluator<'a>) -> Flow;

pub(in crate::rego) struct Evaluator<'a> {
    pub tree: &'a Tree,
    pub context: EvalContext<'a>,
    /// Whether a built-in's error ends the evaluation.
    pub(super) is_strict: bool,
    pub(super) scope: Box<WithScope<'a>>,
    pub(super) kept_scopes: KeptScopes<'a>,
    /// The frames of the definitions being evaluated, and where the innermost starts.
    stack: Vec<Value<'a>>,
    frame: usize,
    /// The path of each walk under way.
    pub(super) walks: Vec<Vec<Value<'a>>>,
    pub(super) constants: Vec<Option<Value<'a>>>,
    pub(super) indexes: FieldIndexes<'a>,
    pub misses: Misses,
    /// If set, solving a body fails with a fault past this count of steps, or once most of the memory
    /// is used. Unlike running out of budget, that leaves the evaluator fit for the next rule.
    pub step_limit: Cell<Option<u64>>,
    /// While a test's own body is being solved, the furthest statement that has failed.
    pub(super) trace: Option<Trace>,
}

impl<'a> Evaluator<'a> {
    /// `data` is what the data files hold.
    pub fn new(
        tree: &'a Tree,
        context: EvalContext<'a>,
        input: Option<Value<'a>>,
        data: Value<'a>,
        is_strict: bool,
    ) -> Self {
        Self {
            tree,
            context,
            is_strict,
            scope: Box::new(WithScope::new(input, data)),
            kept_scopes: KeptScopes::default(),
            stack: Vec::new(),
            frame: 0,
            walks: Vec::new(),
            constants: vec![None; tree.constants],
            indexes: FieldIndexes::default(),
            misses: Misses::default(),
            step_limit: Cell::new(None),
            trace: None,
        }
    }

    #[inline]
    pub fn local(&self, local: Local) -> &Value<'a> {
        &self.stack[self.frame + local]
    }

    #[inline]
    pub(super) fn set_local(&mut self, local: Local, value: Value<'a>) {
        self.stack[self.frame + local] = value;
    }

    /// Does `work` in a new frame for `definition`, whose first locals are `arguments`.
    pub fn in_frame<T>(
        &mut self,
        definition: &Definition,
        arguments: &[Value<'a>],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.frame, self.stack.len());
        self.stack.extend_from_slice(arguments);
        self.stack.resize(self.frame + definition.locals, Value::Null);
        let result = work(self);
        self.stack.truncate(std::mem::replace(&mut self.frame, outer));
        result
    }

    /// Does `work` as a question of its own, as for the body of a `not`. It starts without doubts,
    /// its own doubts are dropped afterwards, and what fails in it does not show in a test's trace.
    #[inline]
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (certainty, trace) = (std::mem::take(&mut self.context.certainty), self.trace.take());
        let result = work(self);
        (self.context.certainty, self.trace) = (certainty, trace);
        result
    }

    /// Does `work` apart, and also gives the reason why its result may be undefined after all.
    #[inline]
    pub fn value_and_doubt<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<Doubt<'a>>) {
        self.apart(|this| (work(this), this.context.certainty.doubt.take()))
    }

    pub fn certainty(&self) -> &Certainty<'a> {
        &self.context.certainty
    }
}

/// Why the body of a test does not hold.
#[derive(Default)]
pub(in crate::rego) struct Trace {
    /// The furthest line that failed, if any did.
    pub line: Option<SourceSpan>,
    /// Each expression that it read, with its value unless that is undefined.
    pub readings: Vec<(SourceSpan, Option<String>)>,
}
