//! What built-ins share within one thread's evaluation: the time, the memory, and the tokens met.

use std::sync::Arc;

use regorus::Value;

use super::looks::{Look, Looks};
use super::patterns::Patterns;
use super::{Fault, Outcome};
use crate::eval::clock::Clock;
use crate::rego::plain::Place;
use crate::rego::value;

/// The most that the large results of built-ins may take up at one time.
const MAX_HELD_BYTES: usize = 512 << 20;
/// Smaller results are bounded by how many values loops may collect.
const MIN_HELD_BYTES: usize = 512;

pub(in crate::rego) struct Context {
    pub(super) clock: Clock,
    /// Whether a built-in's error stops the evaluation.
    pub(super) strict: bool,
    pub(super) patterns: Patterns,
    /// What is being computed.
    pub(in crate::rego) place: Place,
    pub(super) looks: Looks,
    /// Large results, with their sizes. One that only this list holds is no longer in use.
    held: Vec<(Value, usize)>,
    held_bytes: usize,
    sweep_at: usize,
}

impl Context {
    pub(in crate::rego) fn new(clock: Clock, strict: bool) -> Self {
        let (patterns, place, looks, held) = Default::default();
        Self { clock, strict, patterns, place, looks, held, held_bytes: 0, sweep_at: 0 }
    }

    /// regorus counts a call as one step, so whatever can take long asks this.
    pub(in crate::rego) fn check_time(&self) -> Outcome<()> {
        if self.clock.expired() { Err(Fault::Limit("the time budget ran out")) } else { Ok(()) }
    }

    /// Notes that a rule looks into `value`, if that is a token.
    pub(in crate::rego) fn open(&mut self, value: &Value) {
        self.looks.open(self.place, value);
    }

    /// The string `text`, which a rule made by writing out `source`.
    pub(super) fn written(&mut self, text: impl Into<Arc<str>>, source: &Value) -> Value {
        let text = text.into();
        self.looks.wrote(&text, source);
        Value::String(text)
    }

    /// The looks that were noted since this was last asked.
    pub(in crate::rego) fn take_looks(&mut self) -> impl Iterator<Item = Look> {
        self.looks.new.drain(..)
    }

    /// Steps into `from` by each key of `path`.
    pub(super) fn follow<'v, 'k>(
        &mut self,
        from: &'v Value,
        path: impl IntoIterator<Item = &'k Value>,
    ) -> Option<&'v Value> {
        path.into_iter().try_fold(from, |outer, key| {
            self.open(outer);
            value::get(outer, key)
        })
    }

    /// Counts a new result against the memory and the time of the evaluation.
    pub(super) fn admit(&mut self, result: &Value) -> Outcome<()> {
        let (bytes, owners) = measure(result);
        if bytes < MIN_HELD_BYTES || owners > 1 {
            return Ok(());
        }
        self.held.push((result.clone(), bytes));
        self.held_bytes += bytes;
        if self.held_bytes > self.sweep_at {
            self.held.retain(|(value, _)| measure(value).1 > 1);
            self.held_bytes = self.held.iter().map(|(_, bytes)| bytes).sum();
            self.sweep_at = (self.held_bytes * 2).clamp(1 << 20, MAX_HELD_BYTES);
            if self.held_bytes > MAX_HELD_BYTES / 2 {
                return Err(Fault::Limit("computed values take up over 256 MiB"));
            }
            self.check_time()?;
        }
        Ok(())
    }
}

/// Roughly the bytes of a value without those of its members, and how many owners it has.
fn measure(value: &Value) -> (usize, usize) {
    const SLOT: usize = size_of::<Value>();
    match value {
        Value::String(text) => (text.len(), Arc::strong_count(text)),
        Value::Array(items) => (items.len() * SLOT, Arc::strong_count(items)),
        Value::Set(items) => (items.len() * SLOT * 2, Arc::strong_count(items)),
        Value::Object(fields) => (fields.len() * SLOT * 2, Arc::strong_count(fields)),
        _ => (0, 0),
    }
}
