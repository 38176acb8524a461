//! Runs a program over every resource change of a policy input.
//!
//! Each entry is read and judged in one go, while its text is in the processor's cache. Nothing is
//! kept of it unless a policy looks up other resources.

use std::sync::Arc;

use rayon::prelude::*;

use super::configuration::Configuration;
use super::eval::Environment;
use super::findings::Findings;
use super::inventory::Inventory;
use super::ir::{Program, Rule};
use super::judge::judge;
use super::misspelling::misspellings;
use super::resource::Resource;
use super::subject::Subject;
use super::value::{RecentValues, Text, Value};
use crate::eval::budget::{Budget, Exhausted, Pool};
use crate::eval::clock::Clock;
use crate::eval::engine::at;
use crate::json::{Items, Node};
use crate::plan::PlanError;
use crate::tuning::Tuning;
use crate::verdict::{Finding, Status};

/// What reading an entry costs the time budget.
const STEPS_PER_ENTRY: usize = 16;

/// The findings of every policy, in the order of the plan.
pub(crate) fn check(
    program: &Program,
    inputs: &[Option<Value>],
    input: Node,
    clock: Clock,
) -> Vec<Finding> {
    let attempt =
        |threads| Attempt { clock, pool: Pool::new(), threads }.run(program, inputs, input);
    // Several threads need more memory than one, and the verdict must not depend on how many there
    // are. So if memory runs out, one thread tries again, and only its failure counts.
    let outcome = match attempt(Threads::Many) {
        Err(Halt::Exhausted(Exhausted::Memory, _)) => attempt(Threads::One),
        outcome => outcome,
    };
    outcome.unwrap_or_else(|halt| match halt {
        Halt::Exhausted(_, finding) | Halt::Unreadable(finding) => vec![*finding],
    })
}

/// What ends an evaluation early, with the finding that says so.
enum Halt {
    Exhausted(Exhausted, Box<Finding>),
    Unreadable(Box<Finding>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Threads {
    One,
    Many,
}

/// One try at an evaluation, within one pool of memory.
struct Attempt {
    clock: Clock,
    pool: Arc<Pool>,
    threads: Threads,
}

/// What a batch is judged with, and no longer needs once it is.
struct Tools<'a> {
    budget: Budget,
    recent: RecentValues<'a, 'a>,
}

/// What came of judging some entries.
#[derive(Default)]
struct Batch<'a> {
    findings: Findings<'a>,
    /// The entries in which to look for misspelt attributes, each with its type.
    to_spell_check: Vec<(&'a str, Node<'a>)>,
}

impl Attempt {
    fn run(
        &self,
        program: &Program,
        inputs: &[Option<Value>],
        input: Node,
    ) -> Result<Vec<Finding>, Halt> {
        let Some(entries) = at(input, ["terraform", "resource_changes"]) else {
            return Ok(Vec::new());
        };
        let budget = self.budget();
        let workspace_tags = workspace_tags(input, &budget).map_err(|what| self.ran_out(what))?;
        let resources =
            if program.looks_up_resources { self.all_resources(entries)? } else { Vec::new() };
        let inventory = Inventory::new(&resources, &[], Configuration::of(input));
        let environment = Environment::new(program, inputs, &inventory);

        let batches = self.in_batches(entries, |batch: &mut Batch, entry, resource, tools| {
            let resource_type = resource.resource_type.text();
            let rules = program.rules_for(&resource_type);
            if let Some(rule) = rules.clone().find(|rule| rule.needs_spell_check()) {
                batch.to_spell_check.push((&rule.target, entry));
            }
            self.judge_resource(&environment, rules, &resource, &workspace_tags, tools, batch)
        })?;
        let warnings = misspellings(program, batches.iter().flat_map(|it| &it.to_spell_check));
        Ok(concat(batches.into_iter().map(|batch| batch.findings.list).chain([warnings]).collect()))
    }

    /// Every resource at once, for the policies that look up others.
    fn all_resources<'d>(&self, entries: Node<'d>) -> Result<Vec<Resource<'d>>, Halt> {
        let batches = self.in_batches(entries, |batch: &mut Vec<_>, _, resource, tools| {
            let Tools { budget, .. } = tools;
            // A batch doubles as it grows, and is then copied into the whole list.
            let pay = || budget.allocate(3 * size_of::<Resource>());
            budget.permanently(pay).map_err(|what| self.ran_out(what))?;
            batch.push(resource);
            Ok(())
        })?;
        Ok(concat(batches))
    }

    fn judge_resource<'a>(
        &self,
        environment: &Environment<'a>,
        rules: impl Iterator<Item = &'a Rule> + Clone,
        resource: &Resource<'a>,
        workspace_tags: &Value<'a>,
        Tools { budget, recent }: &Tools<'a>,
        Batch { findings, .. }: &mut Batch<'a>,
    ) -> Result<(), Halt> {
        for operation in resource.operations() {
            let subject = Subject::new(resource, operation, workspace_tags, recent);
            for rule in rules.clone() {
                judge(environment, rule, &subject, budget, findings).map_err(|what| {
                    let finding = what.to_finding(&self.clock).about(resource.address.text());
                    Halt::Exhausted(
                        what,
                        Box::new(finding.at(environment.program.position(rule.span))),
                    )
                })?;
            }
        }
        Ok(())
    }

    /// Divides `entries` into batches, which may run side by side, and lets `visit` add each managed
    /// resource to the result of its batch. The results are in the order of the plan.
    fn in_batches<'d, B: Default + Send>(
        &self,
        entries: Node<'d>,
        visit: impl Fn(&mut B, Node<'d>, Resource<'d>, &Tools<'d>) -> Result<(), Halt> + Send + Sync,
    ) -> Result<Vec<B>, Halt> {
        let batch = |entries: Items<'d>| {
            let tools = Tools { budget: self.budget(), recent: RecentValues::default() };
            let (budget, mut result) = (&tools.budget, B::default());
            budget.check().map_err(|what| self.ran_out(what))?;
            for entry in entries {
                entry.document().prefetch_after(entry.span());
                budget.spend(STEPS_PER_ENTRY).map_err(|what| self.ran_out(what))?;
                if let Some(resource) = Resource::planned(entry).map_err(unreadable)? {
                    visit(&mut result, entry, resource, &tools)?;
                }
            }
            Ok(result)
        };
        if self.threads == Threads::One || entries.raw().len() < Tuning::default().parallel_from {
            return Ok(vec![batch(entries.elements())?]);
        }
        entries.elements().runs().into_par_iter().with_max_len(1).map(batch).collect()
    }

    fn budget(&self) -> Budget {
        Budget::drawing_on(self.clock, &self.pool)
    }

    fn ran_out(&self, what: Exhausted) -> Halt {
        Halt::Exhausted(what, Box::new(what.to_finding(&self.clock)))
    }
}

fn unreadable(error: PlanError) -> Halt {
    Halt::Unreadable(Box::new(Finding::new(error.code(), Status::Error, error.to_string())))
}

/// Joins `lists` without cloning their items.
fn concat<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    // The caller of an engine adds a few findings, which should not make it copy all the others.
    const SPARE: usize = 8;
    let mut all = Vec::with_capacity(lists.iter().map(Vec::len).sum::<usize>() + SPARE);
    lists.into_iter().for_each(|list| all.extend(list));
    all
}

/// The stack's labels as tags: `env:prod` and `env=prod` have a value, and others an empty one.
fn workspace_tags(input: Node, budget: &Budget) -> Result<Value<'static>, Exhausted> {
    let labels = at(input, ["zenfra", "stack", "labels"]).into_iter().flat_map(Node::elements);
    let tags = labels.filter_map(Node::as_str).map(|label| {
        budget.allocate(label.len() + 4 * size_of::<(Text, Value)>())?;
        let (key, value) = label.split_once([':', '=']).unwrap_or((&label, ""));
        Ok((Text::copy(key), Value::string(value)))
    });
    Ok(Value::object(tags.collect::<Result<Vec<_>, Exhausted>>()?))
}
