//! What the generated module asks of us while regorus runs it, and the notes that one thread keeps.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regorus::Value;
use regorus::value::{Object, Set};

use super::builtins::{Builtin, Context, Fault};
use super::filter::Filter;
use super::plain::Place;
use super::value;

/// How many values one policy's nested loops may collect.
const MAX_COLLECTED: usize = 4_000_000;
const MAX_REPORTS: usize = 1_000_000;

/// In a list of keys or arguments, `None` stands for the next value passed.
pub(super) enum Operation {
    Constant(Value),
    /// Steps into the first value passed.
    Get {
        place: Place,
        path: Vec<Option<Value>>,
    },
    Builtin {
        place: Place,
        builtin: &'static Builtin,
        args: Vec<Option<Value>>,
    },
    /// The members of a collection that pass the filters, whose other arguments come in an array.
    Members {
        place: Place,
        keyed: bool,
        filters: Vec<Filter>,
    },
    /// The collection of an `every`, as it is.
    Domain(Place),
    /// A value on its way into a collection, as it is.
    Count(Place),
    /// Whether this thread is the one to run an entry.
    Claim(usize),
    /// A value of the running entry, and an array of the locals that led to it.
    Report(Place),
}

/// A value of a `deny` or `warn` rule.
pub(super) struct Report {
    pub(super) entry: usize,
    pub(super) value: Value,
    /// The objects among the locals, outermost first.
    pub(super) subjects: Vec<Value>,
}

/// A token that a rule tried to look into.
pub(super) struct Look {
    pub(super) entry: usize,
    pub(super) token: Arc<str>,
}

/// What a thread learned while evaluating.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) reports: Vec<Report>,
    /// By where it happened and the address of the token in memory, which tells copies apart.
    pub(super) looks: BTreeMap<(Place, usize), Look>,
    /// The entry that is running.
    pub(super) entry: Option<usize>,
    /// Why the evaluation was stopped, and where.
    pub(super) fault: Option<(Place, Fault)>,
}

/// Carries out operations for one thread.
pub(super) struct Worker {
    pub(super) notes: Notes,
    context: Context,
    claims: Arc<[AtomicBool]>,
    collected: usize,
}

type Done<T = Value> = Result<T, (Place, Fault)>;

impl Worker {
    pub(super) fn new(context: Context, claims: Arc<[AtomicBool]>) -> Self {
        Self { notes: Notes::default(), context, claims, collected: 0 }
    }

    /// `passed` holds what [`Operation`] says, since the module and the table are made together.
    pub(super) fn perform(&mut self, operation: &Operation, passed: &[Value]) -> Done {
        Ok(match operation {
            Operation::Constant(value) => value.clone(),
            Operation::Get { place, path } => {
                let found = self.context.follow(&passed[0], fill(path, &passed[1..]));
                self.note_looks(*place);
                found.cloned().unwrap_or(Value::Undefined)
            }
            Operation::Builtin { place, builtin, args } => {
                self.call(*place, builtin, fill(args, passed))?
            }
            Operation::Members { place, keyed, filters } => {
                self.context.open(&passed[0]);
                self.note_looks(*place);
                self.members(*place, &passed[0], *keyed, filters, passed.get(1))?
            }
            Operation::Domain(place) => {
                self.context.open(&passed[0]);
                self.note_looks(*place);
                passed[0].clone()
            }
            Operation::Count(place) => {
                self.collected += 1;
                if self.collected > MAX_COLLECTED {
                    return Err((
                        *place,
                        Fault::Limit("nested loops collected over 4,000,000 values"),
                    ));
                }
                passed[0].clone()
            }
            Operation::Claim(entry) => {
                let is_mine = !self.claims[*entry].swap(true, Ordering::Relaxed);
                if is_mine {
                    (self.notes.entry, self.collected) = (Some(*entry), 0);
                }
                is_mine.into()
            }
            Operation::Report(place) => {
                if self.notes.reports.len() >= MAX_REPORTS {
                    return Err((
                        *place,
                        Fault::Limit("the policies gave over 1,000,000 findings"),
                    ));
                }
                let subjects = value::members(&passed[1]).filter(|v| matches!(v, Value::Object(_)));
                self.notes.reports.push(Report {
                    entry: self.notes.entry.unwrap_or_default(),
                    value: passed[0].clone(),
                    subjects: subjects.cloned().collect(),
                });
                Value::Null
            }
        })
    }

    fn call<'v>(
        &mut self,
        place: Place,
        builtin: &'static Builtin,
        given: impl Iterator<Item = &'v Value>,
    ) -> Done {
        let mut args = [&Value::Null; Builtin::MAX_ARITY];
        args.iter_mut().zip(given).for_each(|(slot, arg)| *slot = arg);
        let result = builtin.call(&args[..builtin.arity], &mut self.context);
        self.note_looks(place);
        result.map_err(|fault| (place, fault))
    }

    fn members(
        &mut self,
        place: Place,
        collection: &Value,
        keyed: bool,
        filters: &[Filter],
        others: Option<&Value>,
    ) -> Done {
        let Some(others) = others else {
            return Ok(if value::is_collection(collection) {
                collection.clone()
            } else {
                Value::Undefined
            });
        };
        self.context.check_time().map_err(|fault| (place, fault))?;
        let others: Vec<_> = value::members(others).collect();
        let mut kept = Vec::new();
        for (index, member) in value::members(collection).enumerate() {
            if self.passes(member, filters, &others)? {
                kept.push((index, member.clone()));
            }
        }
        let kept = kept.into_iter();
        Ok(match collection {
            _ if !keyed => kept.map(|(_, member)| member).collect::<Vec<_>>().into(),
            Value::Set(_) => kept.map(|(_, member)| member).collect::<Set>().into(),
            Value::Object(object) => {
                let keys: Vec<_> = object.keys_sorted().collect();
                kept.map(|(index, member)| (keys[index].clone(), member)).collect::<Object>().into()
            }
            _ => kept.map(|(index, member)| (index.into(), member)).collect::<Object>().into(),
        })
    }

    fn passes(&mut self, member: &Value, filters: &[Filter], mut others: &[&Value]) -> Done<bool> {
        for filter in filters {
            let Some(found) = self.context.follow(member, &filter.path) else {
                self.note_looks(filter.place);
                return Ok(false);
            };
            let (own, later) = others.split_at(filter.builtin.arity - 1);
            let (before, after) = own.split_at(filter.position);
            let args = before.iter().chain([&found]).chain(after).copied();
            if let Value::Undefined | Value::Bool(false) =
                self.call(filter.place, filter.builtin, args)?
            {
                return Ok(false);
            }
            others = later;
        }
        Ok(true)
    }

    fn note_looks(&mut self, place: Place) {
        while let Some(token) = self.context.opened.pop() {
            let entry = self.notes.entry.unwrap_or_default();
            self.notes.looks.entry((place, token.as_ptr().addr())).or_insert(Look { entry, token });
        }
    }
}

fn fill<'v>(template: &'v [Option<Value>], passed: &'v [Value]) -> impl Iterator<Item = &'v Value> {
    let mut passed = passed.iter();
    template.iter().filter_map(move |constant| constant.as_ref().or_else(|| passed.next()))
}
