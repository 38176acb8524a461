//! Evaluates the [`ir`](super::ir) form.
//!
//! A body is solved depth first: each loop calls the rest of its body once for each member, and each
//! solution goes to a callback. A condition that a hidden value leaves open does not end a
//! solution. It puts a doubt on it, and a later condition that plainly fails still settles the matter.

mod body;
mod data;
mod index;
mod leaves;
mod memo;
mod object_rule;
mod rule;
mod scope;
mod term;
mod trace;
mod walk;

use std::ops::ControlFlow;

use self::index::Indexes;
use self::scope::Scope;
pub(super) use self::trace::Failure;
use super::ir::{Definition, Local, Tree};
use super::near_misses::Misses;
use super::value::{Certainty, Context, Doubt, Fault, Value};

/// Whether to look for more solutions.
pub(super) type Flow = Result<ControlFlow<()>, Fault>;

pub(super) const MORE: Flow = Ok(ControlFlow::Continue(()));
pub(super) const ENOUGH: Flow = Ok(ControlFlow::Break(()));

/// Is called with each solution of a body, while its locals have their values.
type Found<'f, 'a> = &'f mut dyn FnMut(&mut Evaluator<'a>) -> Flow;

pub(super) struct Evaluator<'a> {
    tree: &'a Tree,
    pub context: Context<'a>,
    /// Whether a built-in's error ends the evaluation.
    is_strict: bool,
    scope: Box<Scope<'a>>,
    /// The frames of the definitions being evaluated, and where the innermost starts.
    stack: Vec<Value<'a>>,
    frame: usize,
    /// The path of each walk under way.
    walks: Vec<Vec<Value<'a>>>,
    constants: Vec<Option<Value<'a>>>,
    indexes: Indexes<'a>,
    pub misses: Misses<'a>,
    /// While a test's own body is being solved, the furthest statement that has failed.
    trace: Option<Failure>,
}

impl<'a> Evaluator<'a> {
    /// `data` is what the data files hold.
    pub fn new(
        tree: &'a Tree,
        context: Context<'a>,
        input: Option<Value<'a>>,
        data: Value<'a>,
        is_strict: bool,
    ) -> Self {
        Self {
            tree,
            context,
            is_strict,
            scope: Box::new(Scope::new(input, data)),
            stack: Vec::new(),
            frame: 0,
            walks: Vec::new(),
            constants: vec![None; tree.constants],
            indexes: Indexes::default(),
            misses: Misses::default(),
            trace: None,
        }
    }

    #[inline]
    pub fn local(&self, local: Local) -> &Value<'a> {
        &self.stack[self.frame + local]
    }

    #[inline]
    fn set_local(&mut self, local: Local, value: Value<'a>) {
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

    /// Does `work` as a question of its own: what is doubtful so far does not carry into it, what it
    /// doubts does not carry out, and what fails in it is no failure of a test.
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
