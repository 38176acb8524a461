//! Recognises a plan, finds the fields that the policy input keeps, and counts the delta.
//!
//! Deciding what in them is secret belongs to [`crate::sanitize`].

mod change;
mod configuration;
mod delta;
mod error;
mod fields;

use std::collections::HashSet;

use crate::json::{Items, Node};
pub(crate) use change::{Field, ResourceChange};
pub(crate) use configuration::{Module, Setting};
pub use delta::Delta;
pub use error::PlanError;
use fields::{Type, Wanted, pick};

/// The fields that are kept as they are, then those that are looked into.
static FIELDS: [Wanted; 13] = [
    Type::TEXT.named("format_version"),
    Type::TEXT.named("terraform_version"),
    Type::BOOL.named("complete"),
    Type::BOOL.named("errored"),
    Type::BOOL.named("applyable"),
    Type::LIST.named("resource_changes"),
    Type::LIST.named("checks"),
    Type::OBJECT.named("planned_values"),
    Type::OBJECT.named("output_changes"),
    Type::OBJECT.named("variables"),
    Type::OBJECT.named("configuration"),
    Type::LIST.named("resource_drift"),
    Type::LIST.named("action_invocations"),
];

/// A plan, or the `terraform` part of a policy input, which has the same shape.
pub(crate) struct Plan<'d> {
    pub(crate) root: Node<'d>,
    header: [Option<Node<'d>>; 5],
    resource_changes: Option<Node<'d>>,
    checks: Option<Node<'d>>,
    /// The values of the root variables that are declared sensitive.
    pub(crate) sensitive_variables: Vec<Node<'d>>,
    pub(crate) root_module: Option<Module<'d>>,
    action_invocations: Option<Node<'d>>,
    /// Whether applying it changes an output, invokes an action or saves a refresh.
    pub(crate) changes_more_than_resources: bool,
}

impl<'d> Plan<'d> {
    /// Checks all that is read of a plan, except the entries of `resource_changes`.
    pub(crate) fn read(root: Node<'d>) -> Result<Self, PlanError> {
        let [
            header @ ..,
            resource_changes,
            checks,
            planned_values,
            outputs,
            variables,
            configuration,
            drift,
            action_invocations,
        ] = pick(Some(root), &FIELDS)?;
        let version = (header[0].and_then(Node::as_str))
            .filter(|_| planned_values.or(resource_changes).is_some())
            .ok_or_else(|| PlanError::of_json(root))?;
        match version.split_once('.') {
            Some(("1", minor)) if minor.starts_with(|c: char| c.is_ascii_digit()) => {}
            Some(("0", _)) => return Err(PlanError::OldFormat),
            _ => return Err(PlanError::UnknownFormat),
        }
        let [root_module] = pick(configuration, const { &[Type::OBJECT.named("root_module")] })?;
        let has_items =
            |list: Option<Node<'_>>| list.is_some_and(|l| l.elements().next().is_some());
        // OpenTofu writes no `applyable`, but only its refresh-only plans list no resource at all.
        let [.., applyable] = header;
        let saves_drift = has_items(drift)
            && applyable.and_then(Node::as_bool).unwrap_or(!has_items(resource_changes));
        let plan = Self {
            root,
            header,
            resource_changes,
            checks,
            sensitive_variables: sensitive_variables(variables, root_module)?,
            root_module: root_module.map(Module),
            action_invocations,
            changes_more_than_resources: changes_outputs(outputs)?
                || has_items(action_invocations)
                || saves_drift,
        };
        plan.checks().try_for_each(|check| check.map(drop))?;
        Ok(plan)
    }

    /// The top-level fields that are kept as they are, with their names.
    pub(crate) fn header(&self) -> impl Iterator<Item = (&'static str, Option<Node<'d>>)> {
        FIELDS.iter().map(Wanted::name).zip(self.header)
    }

    /// The address and status of each check.
    pub(crate) fn checks(&self) -> impl Iterator<Item = Result<[Option<Node<'d>>; 2], PlanError>> {
        self.checks.into_iter().flat_map(Node::elements).map(|check| {
            Type::OBJECT.check("checks[]", check)?;
            pick(
                Some(check),
                const { &[Type::OBJECT.named("address"), Type::TEXT.named("status")] },
            )
        })
    }

    /// The addresses of the actions that applying the plan invokes.
    pub(crate) fn invoked_actions(&self) -> impl Iterator<Item = Node<'d>> {
        let invocations = self.action_invocations.into_iter().flat_map(Node::elements);
        invocations.filter_map(|invocation| invocation.get("address").filter(|a| a.is_string()))
    }

    /// The entries of `resource_changes`, not yet read, in runs that suit one task each.
    pub(crate) fn entries(&self) -> Vec<Items<'d>> {
        self.resource_changes.map(|entries| entries.elements().runs()).unwrap_or_default()
    }
}

fn sensitive_variables<'d>(
    variables: Option<Node<'d>>,
    root_module: Option<Node<'d>>,
) -> Result<Vec<Node<'d>>, PlanError> {
    let [declarations] = pick(root_module, const { &[Type::OBJECT.named("variables")] })?;
    let mut sensitive = HashSet::new();
    for (name, declaration) in named_objects("variables.*", declarations)? {
        let [flag] = pick(Some(declaration), const { &[Type::BOOL.named("sensitive")] })?;
        if flag.and_then(Node::as_bool) == Some(true) {
            sensitive.insert(name.as_str());
        }
    }
    let mut values = Vec::new();
    for (name, variable) in named_objects("variables.*", variables)? {
        let [value] = pick(Some(variable), const { &[Type::ANY.named("value")] })?;
        values.extend(value.filter(|_| sensitive.contains(&name.as_str())));
    }
    Ok(values)
}

fn changes_outputs(outputs: Option<Node<'_>>) -> Result<bool, PlanError> {
    let mut changes = false;
    for (_, output) in named_objects("output_changes.*", outputs)? {
        let [actions] = pick(Some(output), const { &[Type::LIST.named("actions")] })?;
        for action in actions.into_iter().flat_map(Node::elements) {
            Type::TEXT.check("actions[]", action)?;
            changes |= !action.is_str("no-op");
        }
    }
    Ok(changes)
}

/// The members of a map whose names are the author's and whose values must be objects.
fn named_objects<'d>(
    field: &'static str,
    map: Option<Node<'d>>,
) -> Result<impl Iterator<Item = (Node<'d>, Node<'d>)>, PlanError> {
    let members = map.into_iter().flat_map(Node::members);
    members.clone().try_for_each(|(_, value)| Type::OBJECT.check(field, value))?;
    Ok(members)
}
