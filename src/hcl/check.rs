//! Runs a program over every resource change of a policy input.

use foldhash::HashMap;
use rayon::prelude::*;

use super::eval::Run;
use super::inventory::Inventory;
use super::judge::judge;
use super::program::{Program, Rule};
use super::resource::{Resource, Subject};
use super::value::{Text, Value};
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
    let changes = at(input, ["terraform", "resource_changes"]);
    let entries: Vec<_> = changes.into_iter().flat_map(Node::elements).collect();
    let resources = in_batches(&entries, |batch| {
        batch.iter().filter_map(|&entry| Resource::planned(entry).transpose()).collect()
    });
    let resources: Vec<_> = match resources.into_iter().collect::<Result<_, _>>() {
        Ok(resources) => resources,
        Err(error) => return vec![Finding::new(error.code(), Status::Error, error.to_string())],
    };
    let workspace_tags = workspace_tags(at(input, ["zenfra", "stack", "labels"]));

    let mut rules_by_type = HashMap::<&str, Vec<&Rule>>::default();
    for Resource { resource_type, .. } in &resources {
        rules_by_type.entry(resource_type).or_insert_with(|| {
            program.rules.iter().filter(|rule| rule.targets(resource_type)).collect()
        });
    }
    let inventory = Inventory::new(&resources, &[]);
    let run = Run::new(program, inputs, &inventory, clock);
    in_batches(&resources, |batch| {
        let mut findings = Vec::new();
        if clock.expired() {
            return findings;
        }
        for resource in batch {
            let rules = &rules_by_type[&*resource.resource_type];
            if resource.has_strange_action && !rules.is_empty() {
                let message = "the plan has an action for this resource that no policy's `operations` can name";
                findings.push(
                    Finding::new("unknown_action", Status::Undecided, message)
                        .about(&*resource.address),
                );
            }
            for operation in resource.operations() {
                let subject = Subject::new(resource, operation, &workspace_tags);
                rules.iter().for_each(|rule| judge(&run, rule, &subject, &mut findings));
            }
        }
        findings
    })
}

/// What `work` makes of each batch of `items`, in order.
fn in_batches<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&[T]) -> Vec<U> + Send + Sync,
) -> Vec<U> {
    let batches: Vec<_> = if items.len() > PARALLEL_RESOURCES {
        items.par_chunks(BATCH).map(work).collect()
    } else {
        items.chunks(BATCH).map(work).collect()
    };
    let mut all = Vec::with_capacity(batches.iter().map(Vec::len).sum());
    batches.into_iter().for_each(|batch| all.extend(batch));
    all
}

/// The stack's labels as tags: `env:prod` and `env=prod` have a value, and others an empty one.
fn workspace_tags(labels: Option<Node>) -> Value<'static> {
    let labels =
        labels.iter().flat_map(|labels| labels.elements()).filter_map(|label| label.as_str());
    Value::object(labels.map(|label| {
        let (key, value) = label.split_once([':', '=']).unwrap_or((&label, ""));
        (Text::copy(key), Value::string(value))
    }))
}
