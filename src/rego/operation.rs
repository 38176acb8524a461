//! What the generated module asks of us while regorus runs it, and the notes that one thread keeps.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regorus::Value;
use regorus::value::Object;

use super::builtins::{Context, Fault, Look};
use super::filter::{self, Filter};
use super::formula::{Formula, Given, Stop};
use super::plain::Place;
use super::value;

/// How many values one policy's nested loops may collect.
const MAX_COLLECTED: usize = 4_000_000;
const MAX_REPORTS: usize = 1_000_000;
/// How many members are filtered between two looks at the clock.
const MEMBERS_PER_CHECK: usize = 64;

pub(super) enum Operation {
    Compute(Formula),
    /// The members of a collection that pass the filters.
    Members {
        place: Place,
        collection: Formula,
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

/// What a thread learned while evaluating.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) reports: Vec<Report>,
    /// Each look into a token, with the entry that was running.
    pub(super) looks: Vec<(usize, Look)>,
    /// The entry that is running.
    pub(super) entry: Option<usize>,
    /// Why the evaluation was stopped, and where.
    pub(super) fault: Option<Stop>,
}

/// Carries out operations for one thread.
pub(super) struct Worker {
    pub(super) notes: Notes,
    context: Context,
    claims: Arc<[AtomicBool]>,
    collected: usize,
}

impl Worker {
    pub(super) fn new(context: Context, claims: Arc<[AtomicBool]>) -> Self {
        Self { notes: Notes::default(), context, claims, collected: 0 }
    }

    /// `passed` holds what [`Operation`] says, since the module and the table are made together.
    pub(super) fn perform(
        &mut self,
        operation: &Operation,
        passed: &[Value],
    ) -> Result<Value, Stop> {
        let result = self.result(operation, passed);
        let entry = self.notes.entry.unwrap_or_default();
        self.notes.looks.extend(self.context.take_looks().map(|look| (entry, look)));
        result
    }

    fn result(&mut self, operation: &Operation, passed: &[Value]) -> Result<Value, Stop> {
        let given = Given::passed(passed);
        Ok(match operation {
            Operation::Compute(formula) => {
                formula.compute(given, &mut self.context)?.map_or(Value::Undefined, Cow::into_owned)
            }
            Operation::Members { place, collection, keyed, filters } => {
                let Some(collection) = collection.compute(given, &mut self.context)? else {
                    return Ok(Value::Undefined);
                };
                self.open(*place, &collection);
                match &*collection {
                    scalar if !value::is_collection(scalar) => Value::Undefined,
                    _ if filters.is_empty() => collection.into_owned(),
                    collection => self.members(*place, collection, *keyed, filters, passed)?,
                }
            }
            Operation::Domain(place) => {
                self.open(*place, &passed[0]);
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

    fn open(&mut self, place: Place, collection: &Value) {
        self.context.place = place;
        self.context.open(collection);
    }

    /// An array of the members that pass, or if they are `keyed` a collection with their keys.
    fn members(
        &mut self,
        place: Place,
        collection: &Value,
        keyed: bool,
        filters: &[Filter],
        passed: &[Value],
    ) -> Result<Value, Stop> {
        let mut kept = Vec::new();
        for (index, (key, member)) in value::entries(collection).enumerate() {
            if index % MEMBERS_PER_CHECK == 0 {
                self.context.check_time().map_err(|fault| (place, fault))?;
            }
            let given = Given { member, key: &key, ..Given::passed(passed) };
            if filter::pass(filters, given, &mut self.context)? {
                kept.push((key, member.clone()));
            }
        }
        Ok(match kept.into_iter() {
            kept if kept.len() == 0 => Value::Undefined,
            kept if keyed => kept.collect::<Object>().into(),
            kept => kept.map(|(_, member)| member).collect::<Vec<_>>().into(),
        })
    }
}
