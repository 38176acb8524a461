//! Remembers the values of rules and of calls, since libraries rebuild their list of resources in every rule.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::eval::budget::{self, Budget, Charge, Exhausted};
use crate::rego::ir::NodeId;
use crate::rego::value::{Array, Doubt, Object, Value};

/// Calls and scopes are forgotten when the evaluation's values take more than this.
pub(super) const MAX_MEMORY: usize = budget::MAX_MEMORY / 2;

/// A small collection that a rule has just built is compared by its members.
const MAX_COMPARED_MEMBERS: usize = 8;
/// A longer string is compared by its address.
const MAX_COMPARED_BYTES: usize = 1024;

/// What one scope has worked out.
#[derive(Default)]
pub(super) struct Memo<'a> {
    pub nodes: HashMap<NodeId, Answer<'a>>,
    /// The steps that `nodes` took. One that another needed counts twice.
    pub steps: u64,
    /// The costly calls of each function that has had one.
    calls: HashMap<NodeId, HashTable<Call<'a>>>,
    hasher: RandomState,
}

struct Call<'a> {
    hash: u64,
    arguments: Box<[Value<'a>]>,
    answer: Answer<'a>,
    _charge: Charge<'a>,
}

/// What came of evaluating a rule or a call.
#[derive(Clone)]
pub(super) struct Answer<'a> {
    pub value: Option<Value<'a>>,
    /// Why it may be undefined after all.
    pub doubt: Option<Doubt<'a>>,
    pub has_read_pending: bool,
}

impl<'a> Memo<'a> {
    #[inline]
    pub fn call(&self, function: NodeId, arguments: &[Value<'a>]) -> Option<Answer<'a>> {
        let calls = self.calls.get(&function)?;
        let call = calls.find(self.hash(arguments), |call| are_same(&call.arguments, arguments))?;
        Some(call.answer.clone())
    }

    pub fn add_call(
        &mut self,
        function: NodeId,
        arguments: &[Value<'a>],
        answer: &Answer<'a>,
        budget: &'a Budget,
    ) -> Result<(), Exhausted> {
        if budget.memory() > MAX_MEMORY {
            self.calls.clear();
            return Ok(());
        }
        let held = arguments.iter().chain(&answer.value).map(|value| 128 + value.unpaid_bytes());
        let (hash, _charge) = (self.hash(arguments), budget.charge(held.sum())?);
        let call = Call { hash, arguments: arguments.into(), answer: answer.clone(), _charge };
        self.calls.entry(function).or_default().insert_unique(hash, call, |call| call.hash);
        Ok(())
    }

    fn hash(&self, arguments: &[Value<'_>]) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        fingerprints(arguments).for_each(|fingerprint| fingerprint.hash(&mut hasher));
        hasher.finish()
    }
}

/// Whether the values are equal scalars or the very same collections, which is quick to tell
/// whatever their size.
pub(super) fn are_same(a: &[Value<'_>], b: &[Value<'_>]) -> bool {
    fingerprints(a).eq(fingerprints(b))
}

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

fn fingerprints<'v>(values: &'v [Value<'_>]) -> impl Iterator<Item = Fingerprint<'v>> {
    values.iter().flat_map(|value| {
        let (is_array, items) = match value {
            Value::Array(Array::Built(built)) => (true, built.items()),
            Value::Object(Object::Built(built)) => (false, built.items()),
            _ => (false, &[][..]),
        };
        let items = if items.len() <= MAX_COMPARED_MEMBERS { items } else { &[] };
        let own = match items.len() {
            0 => fingerprint(value),
            len => Fingerprint::Small(is_array, len),
        };
        std::iter::once(own).chain(items.iter().map(fingerprint))
    })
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
