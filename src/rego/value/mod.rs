//! Rego's values, those that a policy cannot fully see included.
//!
//! A value of the input is read from its JSON text when a rule first asks for it, and is shared
//! from then on. A computed value is counted against the budget for as long as it lives.
//!
//! What is hidden stays in the values: a token is a [`Value::Hidden`], and a collection or a count
//! that depends on one is a [`Value::Refined`]. Operations on them answer with a
//! [`Truth`](crate::eval::hidden::Truth), or note a [`Doubt`] in the [`EvalContext`].

mod access;
mod certainty;
mod collection;
mod collector;
mod compare;
mod context;
mod convert;
mod hidden;
mod masks;
mod model;
mod read;
mod refined;
mod render;
mod sort;
mod stop;
mod text;
mod types;

pub(super) use self::access::Entries;
pub(super) use self::certainty::Certainty;
pub(super) use self::collector::{Collector, OnRepeat, open_ended};
pub(super) use self::compare::Comparer;
pub(super) use self::context::EvalContext;
pub(super) use self::model::{
    Array, Doubt, Imprecision, Member, Object, Origin, Refined, Refinement, Set, Value,
};
pub(super) use self::render::{Renderer, Syntax, quote};
pub(super) use self::stop::{Fault, Outcome, Stop, defined};
pub(super) use self::text::Text;
pub(super) use self::types::Types;
