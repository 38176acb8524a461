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
mod tasks;
mod testing;
mod value;
mod wording;

use self::analysis::{Analysis, Root};
use self::builtins::Builtin;
use self::entry::Entry;
use self::findings::Findings;
use self::program::Program;
use crate::eval::budget::{Budget, Pool};
use crate::eval::clock::Clock;
use crate::eval::engine::{Documents, Engine, Files, Needs};
use crate::eval::{Options, Problem, TestRun};
use crate::tuning::Tuning;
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
        let document_of = |root| if root == Root::Input { documents.input } else { documents.plan };
        let size_of = |root| document_of(root).map_or(0, |document| document.raw().len());
        let tasks = Root::ALL.into_iter().flat_map(|root| {
            let readers =
                (0..self.entries.len()).filter(|&index| self.analysis.roots[index] == root);
            tasks::divide(&self.program, &self.entries, readers.collect(), root, size_of(root))
        });
        let (size, memory) = (size_of(Root::Input).max(size_of(Root::Plan)), Pool::new());
        let results = Tuning::default().run(size, tasks, |task| {
            let (input, budget) =
                (document_of(task.root)?.document(), Budget::drawing_on(*clock, &memory));
            Some(stack::with_room(|| {
                check::check(&self.program, &self.entries, &task, input, &budget)
            }))
        });
        let mut all = Findings::new(&self.program, &self.entries);
        for result in results.into_iter().flatten() {
            match result {
                Ok(findings) => all.append(findings),
                Err(exhausted) => return vec![exhausted.to_finding(clock)],
            }
        }
        output.append(&mut all.printed);
        all.finish()
    }
}
