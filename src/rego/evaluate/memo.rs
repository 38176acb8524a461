//! Remembers the values of rules and of calls, since libraries rebuild their list of resources in every rule.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::Evaluator;
use crate::eval::budget::{self, Charge};
use crate::rego::ir::NodeId;
use crate::rego::value::{Array, Doubt, Fault, Object, Outcome, Stop, Value, defined};

/// A call that takes fewer steps is as quick to repeat as to look up.
const MIN_STEPS: u64 = 64;

/// The calls remembered are forgotten when the evaluation's values take more than this.
const MAX_MEMORY: usize = budget::MAX_MEMORY / 2;

/// A small collection that a rule has just built is compared by its members.
const MAX_COMPARED_MEMBERS: usize = 8;
/// A longer string is compared by where it lies.
const MAX_COMPARED_BYTES: usize = 1024;

/// What one scope has worked out.
#[derive(Default)]
pub(super) struct Memo<'a> {
    nodes: HashMap<NodeId, Answer<'a>>,
    /// For each function that has had a costly call, the answers by their arguments.
    calls: HashMap<NodeId, HashMap<Arguments<'a>, (Answer<'a>, Charge<'a>)>>,
}

#[derive(Clone)]
struct Answer<'a> {
    value: Option<Value<'a>>,
    /// Why it may be undefined after all.
    doubt: Option<Doubt<'a>>,
    has_read_pending: bool,
}

impl<'a> Evaluator<'a> {
    /// The value of `node`, which `work` gives the first time.
    pub(super) fn remember_node(
        &mut self,
        node: NodeId,
        work: impl FnOnce(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let answer = match self.scope.memo.nodes.get(&node) {
            Some(answer) => answer.clone(),
            None => self
                .answer(work)
                .inspect(|answer| _ = self.scope.memo.nodes.insert(node, answer.clone()))?,
        };
        self.accept(answer)
    }

    /// The result of a call, which `work` gives the first time.
    #[inline]
    pub(super) fn remember_call(
        &mut self,
        function: NodeId,
        arguments: &[Value<'a>],
        work: impl FnOnce(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let calls = self.scope.memo.calls.get(&function);
        if let Some((answer, _)) = calls.and_then(|calls| calls.get(&Arguments(arguments.to_vec())))
        {
            return self.accept(answer.clone());
        }
        let (budget, steps) = (self.context.budget, self.context.budget.steps());
        let answer = self.answer(work)?;
        if budget.memory() > MAX_MEMORY {
            self.scope.memo.calls.clear();
        } else if budget.steps() - steps >= MIN_STEPS {
            let held =
                arguments.iter().chain(&answer.value).map(|value| 128 + value.unpaid_bytes());
            let entry = (answer.clone(), budget.charge(held.sum())?);
            self.scope
                .memo
                .calls
                .entry(function)
                .or_default()
                .insert(Arguments(arguments.to_vec()), entry);
        }
        self.accept(answer)
    }

    #[inline]
    fn answer(&mut self, work: impl FnOnce(&mut Self) -> Outcome<'a>) -> Result<Answer<'a>, Fault> {
        let pending_reads = self.context.pending_reads.get();
        let (value, doubt) = self.value_and_doubt(work);
        Ok(Answer {
            value: defined(value)?,
            doubt,
            has_read_pending: self.context.pending_reads.get() > pending_reads,
        })
    }

    #[inline]
    fn accept(&mut self, answer: Answer<'a>) -> Outcome<'a> {
        self.context.pending_reads.update(|reads| reads + u64::from(answer.has_read_pending));
        answer.doubt.into_iter().for_each(|doubt| self.context.suspect(doubt));
        answer.value.ok_or(Stop::Undefined)
    }
}

/// Arguments are the same if they are equal scalars or the very same collections, so that comparing
/// them is quick whatever their size.
struct Arguments<'a>(Vec<Value<'a>>);

#[derive(PartialEq, Hash)]
enum Fingerprint<'v> {
    Null,
    Bool(bool),
    Integer(i64),
    String(&'v str),
    LongString(usize, usize),
    /// The items of a small array or object follow.
    Small(bool, usize),
    Identity(usize),
}

impl Arguments<'_> {
    fn fingerprints(&self) -> impl Iterator<Item = Fingerprint<'_>> {
        self.0.iter().flat_map(|value| {
            let (is_array, items) = match value {
                Value::Array(Array::Built(built)) => (true, built.items()),
                Value::Object(Object::Built(built)) => (false, built.items()),
                _ => (false, &[][..]),
            };
            let items = if items.len() <= MAX_COMPARED_MEMBERS { items } else { &[] };
            let own = if items.is_empty() {
                fingerprint(value)
            } else {
                Fingerprint::Small(is_array, items.len())
            };
            std::iter::once(own).chain(items.iter().map(fingerprint))
        })
    }
}

fn fingerprint<'v>(value: &'v Value<'_>) -> Fingerprint<'v> {
    match value {
        Value::Bool(value) => Fingerprint::Bool(*value),
        Value::Integer(integer) => Fingerprint::Integer(*integer),
        Value::String(text) if text.len() <= MAX_COMPARED_BYTES => Fingerprint::String(text),
        Value::String(text) => Fingerprint::LongString(text.as_ptr().addr(), text.len()),
        _ => value.identity().map_or(Fingerprint::Null, Fingerprint::Identity),
    }
}

impl PartialEq for Arguments<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprints().eq(other.fingerprints())
    }
}

impl Eq for Arguments<'_> {}

impl Hash for Arguments<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.fingerprints().for_each(|fingerprint| fingerprint.hash(hasher));
    }
}
