//! A resource as policies see it, whether from a plan or from a test's mock.
//!
//! An attribute of a planned resource stays JSON text until a policy reads it.

use std::borrow::Cow;

use super::stop::Stop;
use super::value::{Outcome, Path, Reader, RecentValues, Text, Value, keep_unknown};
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
    /// All the attributes. A message about a hidden one calls it `{name}.{attribute}`.
    pub fn whole(&self, name: &str, budget: &Budget) -> Outcome<'a> {
        match self {
            Self::Planned { known, unknown } => {
                let value =
                    Reader::new(Text::from, budget).read(*known, *unknown, Path::Root(name))?;
                Ok(value.unwrap_or(Value::Null))
            }
            Self::Given(value) => Ok(value.clone()),
        }
    }

    /// One attribute, if it has that. Of a state that is hidden whole, any attribute is hidden.
    pub fn attribute(
        &self,
        name: &str,
        key: &str,
        recent: &RecentValues<'a, 'a>,
        budget: &Budget,
    ) -> Attribute<'a> {
        match self {
            Self::Planned { known: Some(known), unknown }
                if known.kind() == Kind::Object
                    && unknown.and_then(|mask| mask.as_bool()) != Some(true) =>
            {
                budget.scan(known.raw().len() + unknown.map_or(0, |mask| mask.raw().len()))?;
                let (node, mask) = (known.get(key), unknown.and_then(|mask| mask.get(key)));
                let reader = Reader::new(Text::from, budget).reusing(recent);
                Ok(reader.read(node, mask, Path::Key(&Path::Root(name), key))?)
            }
            _ => Ok(match self.whole(name, budget)?.as_object() {
                Ok(object) => object.get(key).cloned(),
                Err(stop) => keep_unknown(Err(stop)).ok(),
            }),
        }
    }
}

/// The value of an attribute, if there is one of that name.
pub(crate) type Attribute<'a> = Result<Option<Value<'a>>, Stop>;

/// One of the strings that identify a resource.
#[derive(Clone, Copy)]
pub(crate) enum Label<'a> {
    /// A JSON string of the plan. Its escapes are undone only if someone asks for it.
    Planned(Node<'a>),
    Given(&'a str),
}

impl<'a> Label<'a> {
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Planned(string) => string.as_str().unwrap_or_default(),
            Self::Given(text) => text.into(),
        }
    }
}

/// A managed resource.
pub(crate) struct Resource<'a> {
    pub address: Label<'a>,
    pub resource_type: Label<'a>,
    pub module: Label<'a>,
    pub provider: Label<'a>,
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
        let label = |field| get(field).map_or(Label::Given(""), Label::Planned);
        let is_deposed = !label(Field::Deposed).text().is_empty();
        if is_deposed || matches!(&*label(Field::Mode).text(), "data" | "ephemeral") {
            return Ok(None);
        }
        let mut operations = [false; Operation::ALL.len()];
        let actions = get(Field::Actions).into_iter().flat_map(Node::elements);
        for operation in actions.filter_map(|action| Operation::named(&action.as_str()?)) {
            operations[operation as usize] = true;
        }
        Ok(Some(Self {
            address: label(Field::Address),
            resource_type: label(Field::Type),
            module: label(Field::ModuleAddress),
            provider: label(Field::ProviderName),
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
            address: Label::Given(address),
            resource_type: Label::Given(resource_type),
            module: Label::Given(""),
            provider: Label::Given(resource_type.split('_').next().unwrap_or_default()),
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
