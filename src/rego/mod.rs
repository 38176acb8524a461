//! Evaluates Rego policies, and gives OPA's answers wherever a hidden value leaves one.
//!
//! A file goes through [`syntax`] to a tree, and through [`lower`] to the [`ir`] form, which
//! [`evaluate`] runs over [`value`]s. [`check`] does that for each [`entry`], and [`testing`] for
//! each test. Before any of that, [`analysis`] finds what can be told without an input.

mod analysis;
mod builtins;
mod check;
mod data_files;
mod dependencies;
mod entry;
mod evaluate;
mod findings;
mod ir;
mod lower;
mod near_misses;
mod program;
mod stack;
mod subject;
mod syntax;
mod testing;
mod value;

use self::analysis::{Analysis, Root};
use self::builtins::Builtin;
use self::check::Check;
use self::entry::Entry;
use self::program::Program;
use crate::eval::budget::{Budget, MAX_MEMORY};
use crate::eval::clock::Clock;
use crate::eval::engine::{Documents, Engine, Files, Needs};
use crate::eval::{Options, Problem, TestRun};
use crate::verdict::{Finding, Policy};

/// See [`crate::testing::rego_builtins`].
pub(crate) fn builtin_signatures() -> impl Iterator<Item = (&'static str, Vec<Vec<&'static str>>)> {
    let callable = Builtin::all().filter_map(|builtin| Builtin::find(builtin.name, true));
    callable.map(|builtin| {
        (builtin.name, builtin.parameters.iter().map(|types| types.names().collect()).collect())
    })
}

/// Compiled Rego policies.
pub(crate) struct Rego {
    program: Program,
    entries: Vec<Entry>,
    analysis: Analysis,
}

impl Engine for Rego {
    fn compile(files: &Files, options: &Options, problems: &mut Vec<Problem>) -> Option<Self> {
        let program = Program::compile(files.policies.clone(), &files.data, options, problems)?;
        let entries = entry::find(&program, options, problems);
        let unread = files.unread.values().min();
        let analysis =
            stack::with_room(|| analysis::analyse(&program, &entries, unread, options, problems));
        Some(Self { program, entries, analysis })
    }

    fn test(files: &Files, options: &Options) -> TestRun {
        stack::with_room(|| testing::run(files, options))
    }

    fn policies(&self) -> Vec<Policy> {
        let policy = |entry: &Entry| Policy {
            name: entry.name.clone(),
            position: self.program.position(entry.span),
            metadata: entry.metadata.clone(),
        };
        self.entries.iter().map(policy).collect()
    }

    fn needs(&self) -> Needs {
        Needs {
            input: self.analysis.roots.contains(&Root::Input),
            plan: self.analysis.plan_needs.clone(),
        }
    }

    fn evaluate(
        &self,
        documents: Documents<'_>,
        clock: &Clock,
        output: &mut Vec<String>,
    ) -> Vec<Finding> {
        let budget = Budget::new(*clock, MAX_MEMORY);
        let mut check = Check::new(&self.program, &self.entries, &budget);
        let checked = Root::ALL.into_iter().try_for_each(|root| {
            let readers =
                (0..self.entries.len()).filter(|&index| self.analysis.roots[index] == root);
            let document = if root == Root::Input { documents.input } else { documents.plan };
            document.map_or(Ok(()), |document| {
                stack::with_room(|| check.run(readers.collect(), document.document(), root, output))
            })
        });
        checked.map_or_else(|exhausted| vec![exhausted.to_finding(clock)], |()| check.finish())
    }
}
