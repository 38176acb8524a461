//! Runs a generated module in regorus's interpreter.

use std::num::{NonZeroU32, NonZeroUsize};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use regorus::utils::limits::ExecutionTimerConfig;
use regorus::value::Object;
use regorus::{Engine, PolicyLengthConfig, Value};

use super::builtins::{Context, Fault};
use super::emit::{MAX_ARITY, Module};
use super::operation::{Notes, Worker};
use super::plain::Place;
use super::syntax::Refusal;
use crate::eval::clock::Clock;

/// How many of regorus's steps pass between two looks at the clock.
const STEPS_PER_CHECK: NonZeroU32 = NonZeroU32::new(256).unwrap();

/// A module that regorus has parsed and prepared.
pub(super) struct Machine {
    engine: Engine,
    module: Arc<Module>,
    strict: bool,
}

/// Why a module could not be prepared or a rule evaluated. It quotes no value.
pub(super) struct Failure {
    pub(super) place: Option<Place>,
    pub(super) message: String,
}

impl Machine {
    /// With `strict`, a built-in's error stops the evaluation.
    pub(super) fn new(mut module: Module, data: Value, strict: bool) -> Result<Self, Failure> {
        let mut engine = Engine::new();
        engine.set_policy_length_config(PolicyLengthConfig {
            max_col: NonZeroU32::MAX,
            max_file_bytes: NonZeroUsize::MAX,
            max_lines: NonZeroUsize::MAX,
        });
        // Otherwise regorus drops any error within a function, conflicts included.
        engine.set_strict_builtin_errors(true);
        module.text += "ready := true\n";
        let prepared = (|| {
            engine.add_data(Object::from_iter([("base".into(), data)]).into())?;
            engine.add_policy(String::new(), module.text.clone())?;
            // The first evaluation prepares what all clones then share.
            engine.eval_rule("data.p.ready".to_owned())
        })();
        match prepared {
            Ok(_) => Ok(Self { engine, module: Arc::new(module), strict }),
            Err(error) => {
                let Refusal { line, message, .. } = Refusal::of(&error);
                Err(Failure { place: module.origin(line), message })
            }
        }
    }

    /// Readies one thread's evaluation. The threads that share `claims` share out the entries.
    pub(super) fn start(&self, input: Value, clock: Clock, claims: Arc<[AtomicBool]>) -> Run<'_> {
        let worker = Arc::new(Mutex::new(Worker::new(Context::new(clock, self.strict), claims)));
        let mut engine = self.engine.clone();
        engine.set_input(input);
        let direct = (0..=MAX_ARITY).map(|arity| (format!("x{arity}"), arity, false));
        for (name, arity, is_packed) in direct.chain([("xs".to_owned(), 1, true)]) {
            let (module, worker) = (self.module.clone(), worker.clone());
            let perform = move |args: Vec<Value>| {
                let operation = &module.operations[args[0].as_u64()? as usize];
                let passed = if is_packed { args[1].as_array()?.as_slice() } else { &args[1..] };
                let mut worker = lock(&worker);
                worker.perform(operation, passed).map_err(|fault| {
                    worker.notes.fault.get_or_insert(fault);
                    anyhow::anyhow!("stopped")
                })
            };
            // Only a name that is taken can fail, and then calling it is an error.
            let _ = engine.add_extension(name, arity as u8 + 1, Box::new(perform));
        }
        Run { engine, worker, clock, module: &self.module }
    }
}

/// One thread's evaluation.
pub(super) struct Run<'m> {
    engine: Engine,
    worker: Arc<Mutex<Worker>>,
    clock: Clock,
    module: &'m Module,
}

impl Run<'_> {
    /// The value of a rule of the module.
    pub(super) fn evaluate(&mut self, rule: &str) -> Result<Value, Failure> {
        let (limit, check_interval) = (self.clock.remaining(), STEPS_PER_CHECK);
        self.engine.set_execution_timer_config(ExecutionTimerConfig { limit, check_interval });
        let result = self.engine.eval_rule(format!("data.p.{rule}"));
        let fault = lock(&self.worker).notes.fault.take();
        let (place, message) = match (result, fault) {
            (Ok(value), None) => return Ok(value),
            _ if self.clock.expired() => (None, "the time budget ran out".to_owned()),
            (_, Some((place, fault))) => (Some(place), Fault::to_string(&fault)),
            (Err(error), None) => {
                let Refusal { line, message, .. } = Refusal::of(&error);
                (self.module.origin(line), reword(&message).to_owned())
            }
        };
        Err(Failure { place, message })
    }

    /// The entry that ran last, if one was claimed since this was last asked.
    pub(super) fn take_entry(&mut self) -> Option<usize> {
        lock(&self.worker).notes.entry.take()
    }

    pub(super) fn into_notes(self) -> Notes {
        std::mem::take(&mut lock(&self.worker).notes)
    }
}

fn lock(worker: &Mutex<Worker>) -> MutexGuard<'_, Worker> {
    worker.lock().unwrap_or_else(PoisonError::into_inner)
}

/// regorus's messages quote values and name generated rules, so none is passed on.
fn reword(message: &str) -> &'static str {
    let says = |words| message.contains(words);
    if says("generated multiple times") || says("value for key") {
        "an object comprehension gives one key two different values"
    } else if says("function") && says("multiple outputs") {
        "a function gives two different results for the same arguments"
    } else if says("multiple outputs") || says("conflicts with") {
        "a rule has two different values"
    } else if says("nesting") || says("depth") {
        "rules, functions and comprehensions nest too deeply"
    } else {
        "the Rego interpreter failed"
    }
}
