//! Evaluates Rego policies with regorus, and gives OPA's answers.
//!
//! A file goes through [`syntax`] to a tree, through [`lower`] to the [`plain`] form on which both
//! engines agree, and through [`emit`] to a module that [`machine`] runs. That module calls back for
//! each [`operation`] on a value, which is where [`builtins`] are mended and bounded, and where a
//! look into a token is noticed. Of the input, [`load`] builds only what [`reach`] finds a use for.

mod builtins;
mod dependencies;
mod emit;
mod entry;
mod filter;
mod findings;
mod formula;
mod load;
mod lower;
mod machine;
mod notation;
mod operation;
mod plain;
mod prescan;
mod program;
mod reach;
mod syntax;
mod testing;
mod value;
mod yaml;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;
use regorus::Value;

use self::dependencies::Uses;
use self::emit::Emitter;
use self::entry::Entry;
use self::findings::Findings;
use self::machine::{Failure, Machine};
use self::operation::Notes;
use self::program::Program;
use self::reach::Reach;
use crate::eval::clock::Clock;
use crate::eval::engine::{Engine, Files};
use crate::eval::file::PolicyFile;
use crate::eval::{Options, Problem, TestRun};
use crate::json::Node;
use crate::tuning::PARALLEL_BYTES;
use crate::verdict::{Enforcement, Finding, Policy, Status};

/// Compiled Rego policies.
pub(crate) struct Rego {
    files: Vec<PolicyFile>,
    entries: Vec<Entry>,
    machine: Machine,
    reach: Reach,
}

/// The generated rule that runs the entries of a level. The levels run apart, so that a token which
/// only warnings look into does not block, and one which denials look into as well does.
fn driver(enforcement: Enforcement) -> &'static str {
    if enforcement == Enforcement::Advisory { "warn" } else { "deny" }
}

impl Engine for Rego {
    fn compile(files: &Files, options: &Options, problems: &mut Vec<Problem>) -> Option<Self> {
        let program = Program::compile(files.policies.clone(), &files.data, options, problems)?;
        let (entries, clauses) = entry::find(&program, options, problems);
        let used = program.dependencies.closure(&Uses::of(clauses.iter().copied()));
        problems.extend(program.missing_data(&used, files.unread.values().min()));
        let mut emitter = Emitter::new(&program.rules, &used, options.strict_builtin_errors);
        for (index, (entry, clause)) in entries.iter().zip(&clauses).enumerate() {
            emitter.entry(driver(entry.enforcement), index, entry.place, clause);
        }
        let machine =
            program.machine(emitter.finish(), options).map_err(|e| problems.push(e)).ok()?;
        let reach = reach::of(&program.rules, clauses.into_iter());
        Some(Self { files: program.files, entries, machine, reach })
    }

    fn test(files: &Files, options: &Options) -> TestRun {
        testing::run(files, options)
    }

    fn policies(&self) -> Vec<Policy> {
        let policy = |entry: &Entry| Policy {
            metadata: None,
            name: entry.name.clone(),
            position: self.files[entry.place.file].position(entry.place.start),
        };
        self.entries.iter().map(policy).collect()
    }

    fn evaluate(&self, root: Node<'_>, clock: &Clock, _: &mut Vec<String>) -> Vec<Finding> {
        let Ok(input) = load::input(root, &self.reach) else {
            let message = "a number in the input has an exponent of over three digits";
            return vec![Finding::new("input_invalid", Status::Error, message)];
        };
        let claims: Arc<[AtomicBool]> = self.entries.iter().map(|_| false.into()).collect();
        let work = |_| self.work(&input, *clock, &claims);
        let is_large = root.raw().len() >= PARALLEL_BYTES;
        let shares: Vec<_> = if is_large {
            (0..rayon::current_num_threads().min(self.entries.len()))
                .into_par_iter()
                .map(work)
                .collect()
        } else {
            vec![work(0)]
        };

        let findings = Findings { files: &self.files, entries: &self.entries, input: &input };
        let (mut reports, mut looks, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for (notes, failed) in shares {
            reports.extend(notes.reports);
            looks.extend(notes.looks);
            failures.extend(failed);
        }
        failures.sort_by_key(|&(entry, _)| entry);
        let mut all: Vec<_> =
            failures.into_iter().map(|(entry, failure)| findings.failed(entry, failure)).collect();
        all.extend(findings.reported(reports));
        all.extend(findings.undecided(looks));
        if is_large {
            // Freeing it takes a while that the caller need not wait.
            rayon::spawn(move || drop(input));
        }
        all
    }
}

impl Rego {
    /// Runs the entries that no other thread has claimed. One that fails does not stop the next.
    fn work(
        &self,
        input: &Value,
        clock: Clock,
        claims: &Arc<[AtomicBool]>,
    ) -> (Notes, Vec<(usize, Failure)>) {
        let mut run = self.machine.start(input.clone(), clock, claims.clone());
        let mut failures = Vec::new();
        for level in [Enforcement::Mandatory, Enforcement::Advisory] {
            let Some(first) = self.entries.iter().position(|e| e.enforcement == level) else {
                continue;
            };
            loop {
                let (result, entry) = (run.evaluate(driver(level)), run.take_entry());
                let Err(failure) = result else { break };
                failures.push((entry.unwrap_or(first), failure));
                if entry.is_none() || clock.expired() {
                    break;
                }
            }
        }
        // The caller reports an exhausted budget, once.
        failures.retain(|(_, failure)| failure.place.is_some() || !clock.expired());
        (run.into_notes(), failures)
    }
}
