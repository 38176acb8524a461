//! Runs a program over every resource change of a policy input.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::configuration::Configuration;
use super::eval::Run;
use super::inventory::Inventory;
use super::judge::judge;
use super::misspelling::misspellings;
use super::program::{Program, Rule};
use super::resource::{Resource, Subject};
use super::value::{Text, Value};
use crate::eval::budget::{Budget, Exhausted, Pool};
use crate::eval::clock::Clock;
use crate::eval::engine::at;
use crate::json::Node;
use crate::verdict::{Finding, Status};

/// Resources that one task takes.
const BATCH: usize = 64;
/// Up to so many resources are done sooner than threads start.
const PARALLEL_RESOURCES: usize = 512;

/// The findings of every policy, in the order of the plan.
pub(crate) fn check(
    program: &Program,
    inputs: &[Option<Value>],
    input: Node,
    clock: Clock,
) -> Vec<Finding> {
    let attempt =
        |threads| Attempt { clock, pool: Pool::new(), threads }.run(program, inputs, input);
    // Threads hold their values at the same time. So that the verdict does not depend on how many
    // there are, only what one thread cannot do within the memory counts as too much.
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

impl Attempt {
    fn run(
        &self,
        program: &Program,
        inputs: &[Option<Value>],
        input: Node,
    ) -> Result<Vec<Finding>, Halt> {
        let budget = self.budget();
        let resources = self.resources(input, &budget)?;
        let workspace_tags = workspace_tags(input, &budget).map_err(|what| self.ran_out(what))?;

        let mut by_type = HashMap::<&str, (Vec<&Rule>, Vec<&Resource>)>::default();
        for resource in &resources {
            let (_, of_type) = by_type.entry(&resource.resource_type).or_insert_with(|| {
                let rules = program.rules.iter();
                (rules.filter(|rule| rule.targets(&resource.resource_type)).collect(), Vec::new())
            });
            of_type.push(resource);
        }
        let inventory = Inventory::new(&resources, &[], Configuration::of(input));
        let run = Run::new(program, inputs, &inventory);
        let mut findings = self.in_batches(&resources, |resource, budget, findings| {
            let (rules, _) = &by_type[&*resource.resource_type];
            self.judge_resource(&run, rules, resource, &workspace_tags, budget, findings)
        })?;
        for rule in &program.rules {
            let of_type = by_type.get(&*rule.target).map_or(&[][..], |(_, resources)| resources);
            findings.extend(misspellings(program, rule, of_type));
        }
        Ok(findings)
    }

    /// The resources that policies judge.
    fn resources<'d>(&self, input: Node<'d>, budget: &Budget) -> Result<Vec<Resource<'d>>, Halt> {
        let mut entries = Vec::new();
        for entry in
            at(input, ["terraform", "resource_changes"]).iter().flat_map(|all| all.elements())
        {
            // Each resource is held twice while the batches are joined.
            budget.allocate(3 * size_of::<Resource>()).map_err(|what| self.ran_out(what))?;
            entries.push(entry);
        }
        self.in_batches(&entries, |&entry, budget, resources| {
            budget.spend(16).map_err(|what| self.ran_out(what))?;
            let resource = Resource::planned(entry).map_err(|error| {
                let finding = Finding::new(error.code(), Status::Error, error.to_string());
                Halt::Unreadable(Box::new(finding))
            })?;
            resources.extend(resource);
            Ok(())
        })
    }

    fn judge_resource<'a>(
        &self,
        run: &Run<'a>,
        rules: &[&'a Rule],
        resource: &Resource<'a>,
        workspace_tags: &Value<'a>,
        budget: &Budget,
        findings: &mut Vec<Finding>,
    ) -> Result<(), Halt> {
        for operation in resource.operations() {
            let subject = Subject::new(resource, operation, workspace_tags);
            for rule in rules {
                judge(run, rule, &subject, budget, findings).map_err(|what| {
                    let finding = what.to_finding(&self.clock).about(&*resource.address);
                    Halt::Exhausted(what, Box::new(finding.at(run.program.position(rule.span))))
                })?;
            }
        }
        Ok(())
    }

    /// What `work` makes of each of `items`, in order.
    fn in_batches<T: Sync, U: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T, &Budget, &mut Vec<U>) -> Result<(), Halt> + Send + Sync,
    ) -> Result<Vec<U>, Halt> {
        let batch = |batch: &[T]| {
            let (budget, mut made) = (self.budget(), Vec::new());
            budget.check().map_err(|what| self.ran_out(what))?;
            batch.iter().try_for_each(|item| work(item, &budget, &mut made)).map(|()| made)
        };
        if self.threads == Threads::One || items.len() <= PARALLEL_RESOURCES {
            return batch(items);
        }
        let batches = items.par_chunks(BATCH).map(batch).collect::<Result<Vec<_>, _>>()?;
        let mut all = Vec::with_capacity(batches.iter().map(Vec::len).sum());
        batches.into_iter().for_each(|batch| all.extend(batch));
        Ok(all)
    }

    fn budget(&self) -> Budget {
        Budget::drawing_on(self.clock, &self.pool)
    }

    fn ran_out(&self, what: Exhausted) -> Halt {
        Halt::Exhausted(what, Box::new(what.to_finding(&self.clock)))
    }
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
