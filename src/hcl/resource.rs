//! A resource as policies see it, whether from a plan or from a test's mock.
//!
//! An attribute of a planned resource stays JSON text until a policy reads it.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use super::budget::ValueBudget;
use super::program::Side;
use super::stop::{Outcome, Stop, keep_unknown};
use super::value::{Path, Reader, Text, Value};
use crate::eval::budget::Budget;
use crate::json::{Kind, Node};
use crate::plan::{Delta, Field, PlanError, ResourceChange};

/// What a plan does to a resource. A replacement is a create and a delete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Create,
    Update,
    Delete,
    NoOp,
}

impl Operation {
    pub const ALL: [Self; 4] = [Self::Create, Self::Update, Self::Delete, Self::NoOp];

    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::NoOp => "no-op",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operation| operation.name() == name)
    }
}

/// The attributes of a resource before or after its change.
#[derive(Clone)]
pub(crate) enum State<'a> {
    Planned { known: Option<Node<'a>>, unknown: Option<Node<'a>> },
    Given(Value<'a>),
}

impl<'a> State<'a> {
    /// All of it, with `name` as the start of the origin of whatever is hidden.
    pub fn whole(&self, name: &str, budget: &Budget) -> Outcome<'a> {
        match self {
            Self::Planned { known, unknown } => {
                let value = Reader::borrowing(budget).read(*known, *unknown, Path::Root(name))?;
                Ok(value.unwrap_or(Value::Null))
            }
            Self::Given(value) => Ok(value.clone()),
        }
    }

    /// One attribute, if it has that. Of a state that is hidden whole, any attribute is hidden.
    pub fn attribute(&self, name: &str, key: &str, budget: &Budget) -> Attribute<'a> {
        match self {
            Self::Planned { known: Some(known), unknown }
                if known.kind() == Kind::Object
                    && unknown.and_then(|mask| mask.as_bool()) != Some(true) =>
            {
                budget.scan(known.raw().len() + unknown.map_or(0, |mask| mask.raw().len()))?;
                let (node, mask) = (known.get(key), unknown.and_then(|mask| mask.get(key)));
                Ok(Reader::borrowing(budget).read(node, mask, Path::Key(&Path::Root(name), key))?)
            }
            _ => Ok(match self.whole(name, budget)?.as_object() {
                Ok(object) => object.get(key).cloned(),
                Err(stop) => keep_unknown(Err(stop)).ok(),
            }),
        }
    }
}

/// The value of an attribute, if there is one of that name.
type Attribute<'a> = Result<Option<Value<'a>>, Stop>;

/// A managed resource.
pub(crate) struct Resource<'a> {
    pub address: Text<'a>,
    pub resource_type: Text<'a>,
    pub module: Text<'a>,
    pub provider: Text<'a>,
    /// Whether the plan has each of [`Operation::ALL`] for it.
    operations: [bool; 4],
    pub before: State<'a>,
    pub after: State<'a>,
    /// The fields of `meta` that a mock sets.
    pub meta: Option<Value<'a>>,
}

impl<'a> Resource<'a> {
    /// Reads an entry of `resource_changes`. Data sources, ephemeral resources and deposed objects
    /// give `None`.
    pub fn planned(entry: Node<'a>) -> Result<Option<Self>, PlanError> {
        let change = ResourceChange::read(entry, &mut Delta::default())?;
        let get = |field| change.get(field, entry.document());
        let text = |field| Text::from(get(field).and_then(Node::as_str).unwrap_or_default());
        if matches!(&*text(Field::Mode), "data" | "ephemeral") || !text(Field::Deposed).is_empty() {
            return Ok(None);
        }
        let actions = || get(Field::Actions).into_iter().flat_map(Node::elements);
        let operations =
            Operation::ALL.map(|operation| actions().any(|action| action.is_str(operation.name())));
        Ok(Some(Self {
            address: text(Field::Address),
            resource_type: text(Field::Type),
            module: text(Field::ModuleAddress),
            provider: text(Field::ProviderName),
            operations,
            before: State::Planned { known: get(Field::Before), unknown: None },
            after: State::Planned { known: get(Field::After), unknown: get(Field::AfterUnknown) },
            meta: None,
        }))
    }

    pub fn mock(
        address: &'a str,
        resource_type: &'a str,
        operation: Operation,
        [after, before, meta]: [Value<'a>; 3],
    ) -> Self {
        Self {
            address: Text::Borrowed(address),
            resource_type: Text::Borrowed(resource_type),
            module: Text::Borrowed(""),
            provider: Text::Borrowed(resource_type.split('_').next().unwrap_or_default()),
            operations: Operation::ALL.map(|other| other == operation),
            before: State::Given(before),
            after: State::Given(after),
            meta: Some(meta),
        }
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation> {
        Operation::ALL.into_iter().filter(|&operation| self.operations[operation as usize])
    }

    /// The names of a planned resource's attributes, before and after, some of them repeated.
    pub fn attribute_names(&self) -> impl Iterator<Item = Cow<'a, str>> {
        let objects = [&self.after, &self.before].into_iter().flat_map(|state| match state {
            State::Planned { known, unknown } => [*known, *unknown],
            State::Given(_) => [None, None],
        });
        objects.flatten().flat_map(Node::members).filter_map(|(name, _)| name.as_str())
    }

    /// Whether it exists once the plan is applied.
    pub fn remains(&self) -> bool {
        self.operations().any(|operation| operation != Operation::Delete)
    }
}

/// One operation on one resource: what `attrs`, `prior_attrs` and `meta` refer to.
pub(crate) struct Subject<'a, 'r> {
    pub resource: &'r Resource<'a>,
    pub operation: Operation,
    workspace_tags: &'r Value<'a>,
    /// What policies have read so far: an attribute, or without a key a whole side.
    seen: RefCell<Vec<(Side, Option<&'a str>, Value<'a>)>>,
    memory: Cell<usize>,
}

impl<'a, 'r> Subject<'a, 'r> {
    pub fn new(
        resource: &'r Resource<'a>,
        operation: Operation,
        workspace_tags: &'r Value<'a>,
    ) -> Self {
        Self { resource, operation, workspace_tags, seen: RefCell::default(), memory: Cell::new(0) }
    }

    /// The bytes that it holds of what policies have read.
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

    /// An attribute that a policy names, which is read only once.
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
        state.attribute(side.name(), key, budget)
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
            ("address", Value::classify(address.clone(), || "meta.address".to_owned())),
            ("module_path", Value::classify(module.clone(), || "meta.module_path".to_owned())),
            ("operation", Value::String(Text::Borrowed(self.operation.name()))),
            ("provider_type", Value::string(provider.rsplit('/').next().unwrap_or_default())),
            ("tfe_stack", Value::object(stack)),
            ("tfe_workspace", Value::object([field(("tags", self.workspace_tags.clone()))])),
            ("type", Value::String(resource_type.clone())),
        ];
        let given = meta
            .iter()
            .filter_map(|meta| meta.as_object().ok())
            .flat_map(|meta| meta.iter().cloned());
        Value::object(derived.into_iter().map(field).chain(given))
    }
}
