//! What `attrs`, `prior_attrs` and `meta` refer to while policies judge one resource.

use std::cell::{Cell, RefCell};

use super::budget::ValueBudget;
use super::resource::{Attribute, Operation, Resource, State};
use super::value::{Outcome, RecentValues, Text, Value};
use crate::eval::budget::Budget;

/// What a policy can read of the resource at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Attrs,
    PriorAttrs,
    Meta,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Attrs, Self::PriorAttrs, Self::Meta];

    pub fn name(self) -> &'static str {
        match self {
            Self::Attrs => "attrs",
            Self::PriorAttrs => "prior_attrs",
            Self::Meta => "meta",
        }
    }
}

/// One operation on one resource, with the values that policies have read of it.
pub(crate) struct Subject<'a, 'r> {
    pub resource: &'r Resource<'a>,
    pub operation: Operation,
    workspace_tags: &'r Value<'a>,
    recent: &'r RecentValues<'a, 'a>,
    /// Each value that has been read, with its attribute's name, or with `None` for a whole side.
    seen: RefCell<Vec<(Side, Option<&'a str>, Value<'a>)>>,
    /// The bytes that the values in `seen` take.
    memory: Cell<usize>,
}

impl<'a, 'r> Subject<'a, 'r> {
    pub fn new(
        resource: &'r Resource<'a>,
        operation: Operation,
        workspace_tags: &'r Value<'a>,
        recent: &'r RecentValues<'a, 'a>,
    ) -> Self {
        Self {
            resource,
            operation,
            workspace_tags,
            recent,
            seen: RefCell::default(),
            memory: Cell::new(0),
        }
    }

    pub fn memory(&self) -> usize {
        self.memory.get()
    }

    pub fn whole(&self, side: Side, budget: &Budget) -> Outcome<'a> {
        let read = || match (side, self.operation) {
            (Side::Meta, _) => Ok(self.meta()),
            (Side::PriorAttrs, _) => self.resource.before.whole(side.name(), budget),
            (Side::Attrs, Operation::Delete) => match self.whole(Side::PriorAttrs, budget)? {
                Value::Object(prior) => budget
                    .admit(Value::object(prior.iter().map(|(key, _)| (key.clone(), Value::Null)))),
                other => Ok(other),
            },
            (Side::Attrs, _) => self.resource.after.whole(side.name(), budget),
        };
        Ok(self.remember(side, None, budget, || read().map(Some))?.unwrap_or(Value::Null))
    }

    /// An attribute that a policy spells out. However many policies ask, it is read only once.
    pub fn attribute(&self, side: Side, key: &'a str, budget: &Budget) -> Attribute<'a> {
        self.remember(side, Some(key), budget, || self.read_attribute(side, key, budget))
    }

    pub fn read_attribute(&self, side: Side, key: &str, budget: &Budget) -> Attribute<'a> {
        let state = match (side, self.operation) {
            (Side::Meta, _) | (Side::Attrs, Operation::Delete) => {
                &State::Given(self.whole(side, budget)?)
            }
            (Side::PriorAttrs, _) => &self.resource.before,
            (Side::Attrs, _) => &self.resource.after,
        };
        state.attribute(side.name(), key, self.recent, budget)
    }

    fn remember(
        &self,
        side: Side,
        key: Option<&'a str>,
        budget: &Budget,
        read: impl FnOnce() -> Attribute<'a>,
    ) -> Attribute<'a> {
        if let Some((.., value)) =
            self.seen.borrow().iter().find(|seen| (seen.0, seen.1) == (side, key))
        {
            return Ok(Some(value.clone()));
        }
        let before = budget.memory();
        let value = read()?;
        self.memory.set(self.memory.get() + budget.memory() - before);
        Ok(value.inspect(|value| self.seen.borrow_mut().push((side, key, value.clone()))))
    }

    fn meta(&self) -> Value<'a> {
        let Resource { address, module, provider, resource_type, meta, .. } = self.resource;
        let field = |(name, value)| (Text::Borrowed(name), value);
        let stack = ["deployment_group", "deployment_name", "stack_name"]
            .map(|name| field((name, Value::Null)));
        let derived = [
            ("address", Value::classify(address.text().into(), || "meta.address".to_owned())),
            (
                "module_path",
                Value::classify(module.text().into(), || "meta.module_path".to_owned()),
            ),
            ("operation", Value::String(Text::Borrowed(self.operation.name()))),
            (
                "provider_type",
                Value::string(provider.text().rsplit('/').next().unwrap_or_default()),
            ),
            ("tfe_stack", Value::object(stack)),
            ("tfe_workspace", Value::object([field(("tags", self.workspace_tags.clone()))])),
            ("type", Value::String(resource_type.text().into())),
        ];
        let given = meta
            .iter()
            .filter_map(|meta| meta.as_object().ok())
            .flat_map(|meta| meta.iter().cloned());
        Value::object(derived.into_iter().map(field).chain(given))
    }
}
