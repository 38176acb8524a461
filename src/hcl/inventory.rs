//! Answers `core::getresources` from indexes, so that a join takes no more than linear time.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::resource::Resource;
use super::stop::{Fault, Outcome, Stop, fail};
use super::value::{Text, Value};
use crate::eval::budget::Budget;
use crate::hcl::budget::ValueBudget;

/// Indexes kept for one type. Only a policy that computes the keys of its filters gets past this.
const MAX_INDEXES: usize = 256;

/// The resources that policies can look up. Each part is built when it is first asked for.
#[derive(Default)]
pub(crate) struct Inventory<'a> {
    resources: &'a [Resource<'a>],
    /// A test's `data` mocks: the type and the attributes of each.
    data_sources: &'a [(&'a str, Value<'a>)],
    tables: OnceLock<HashMap<&'a str, Table<'a>>>,
}

/// The resources of one type.
#[derive(Default)]
struct Table<'a> {
    rows: Vec<Row<'a>>,
    all: OnceLock<Value<'a>>,
    indexes: Mutex<HashMap<Box<str>, Arc<Index<'a>>>>,
}

struct Row<'a> {
    resource: &'a Resource<'a>,
    attributes: OnceLock<Value<'a>>,
}

/// One attribute's value in a row, and the row's number.
type Entry<'a> = (Value<'a>, usize);

/// The rows that have one attribute, by how much can be told from its value.
#[derive(Default)]
struct Index<'a> {
    /// Sorted.
    visible: Vec<Entry<'a>>,
    /// Sorted.
    tokens: Vec<Entry<'a>>,
    others: Vec<Entry<'a>>,
}

impl<'a> Inventory<'a> {
    pub fn new(resources: &'a [Resource<'a>], data_sources: &'a [(&'a str, Value<'a>)]) -> Self {
        Self { resources, data_sources, tables: OnceLock::new() }
    }

    /// The resources of a type whose attributes equal those of `filter`, in the order of the plan.
    /// Unknown if that cannot be told of one of them.
    pub fn resources(
        &self,
        resource_type: &str,
        filter: Option<&Value<'a>>,
        budget: &Budget,
    ) -> Outcome<'a> {
        let filter = members(filter)?;
        let Some(table) = self.tables().get(resource_type) else { return Ok(Value::list([])) };
        let indexes: Vec<_> = filter.iter().map(|(key, _)| table.index(key)).collect();
        let by_key =
            indexes.iter().zip(filter).map(|(index, (_, wanted))| index.candidates(wanted));
        let Some(candidates) =
            by_key.min_by_key(|groups| groups.iter().map(|group| group.len()).sum::<usize>())
        else {
            return Ok(table
                .all
                .get_or_init(|| Value::list(table.rows.iter().map(|row| row.attributes().clone())))
                .clone());
        };
        let mut found = Vec::new();
        for (_, row) in candidates.into_iter().flatten() {
            if matches(table.rows[*row].attributes(), filter, budget)? {
                found.push(*row);
            }
        }
        found.sort_unstable();
        budget.admit(Value::list(found.into_iter().map(|row| table.rows[row].attributes().clone())))
    }

    /// The mocked data source of a type whose attributes include `config`.
    pub fn data_source(
        &self,
        source_type: &str,
        config: Option<&Value<'a>>,
        budget: &Budget,
    ) -> Outcome<'a> {
        let mut mocks =
            self.data_sources.iter().filter(|(other, _)| *other == source_type).peekable();
        if mocks.peek().is_none() {
            let fault =
                Fault::new("a data source is read from its provider, which no policy can reach");
            return Err(fault
                .help("pass the value as an input; in a test, add a `data` mock")
                .fatal()
                .into());
        }
        for (_, attributes) in mocks {
            if matches(attributes, members(config)?, budget)? {
                return Ok(attributes.clone());
            }
        }
        fail("no `data` mock has these attributes")
    }

    fn tables(&self) -> &HashMap<&'a str, Table<'a>> {
        self.tables.get_or_init(|| {
            let mut tables = HashMap::<_, Table>::default();
            for resource in self.resources.iter().filter(|resource| resource.remains()) {
                tables
                    .entry(&*resource.resource_type)
                    .or_default()
                    .rows
                    .push(Row { resource, attributes: OnceLock::new() });
            }
            tables
        })
    }
}

fn members<'v, 'a>(filter: Option<&'v Value<'a>>) -> Result<&'v [(Text<'a>, Value<'a>)], Stop> {
    filter.filter(|filter| !filter.is_null()).map_or(Ok(&[]), |filter| Ok(filter.as_object()?))
}

fn matches(attributes: &Value, filter: &[(Text, Value)], budget: &Budget) -> Result<bool, Stop> {
    let attributes = attributes.as_object()?;
    Value::all(filter.iter().map(|(key, wanted)| {
        budget.spend(1)?;
        budget.scan(wanted.measure().weight)?;
        attributes.get(key).map_or(Ok(false), |value| value.equals(wanted))
    }))
}

impl<'a> Row<'a> {
    fn attributes(&self) -> &Value<'a> {
        self.attributes.get_or_init(|| self.resource.after.whole(&self.resource.address))
    }
}

impl<'a> Table<'a> {
    fn index(&self, key: &str) -> Arc<Index<'a>> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = indexes.get(key) {
            return Arc::clone(index);
        }
        let mut index = Index::default();
        for (number, Row { resource, .. }) in self.rows.iter().enumerate() {
            match resource.after.attribute(&resource.address, key) {
                Some(value) if value.is_token() => index.tokens.push((value, number)),
                Some(value) if value.measure().is_hidden() => index.others.push((value, number)),
                Some(value) => index.visible.push((value, number)),
                None => {}
            }
        }
        index.visible.sort_by(|a, b| a.0.order(&b.0));
        index.tokens.sort_by(|a, b| a.0.order(&b.0));
        let index = Arc::new(index);
        if indexes.len() < MAX_INDEXES {
            indexes.insert(key.into(), Arc::clone(&index));
        }
        index
    }
}

impl<'a> Index<'a> {
    /// The rows whose value is, or may be, `wanted`. The doubtful come first: one of them ends the search.
    fn candidates<'i>(&'i self, wanted: &Value) -> [&'i [Entry<'a>]; 3] {
        let equal = |sorted: &'i [Entry<'a>]| {
            let rest = &sorted[sorted.partition_point(|(value, _)| value.order(wanted).is_lt())..];
            &rest[..rest.partition_point(|(value, _)| value.order(wanted).is_eq())]
        };
        // Nulls sort last, and no token equals one.
        let set = || &self.visible[..self.visible.partition_point(|(value, _)| !value.is_null())];
        match wanted {
            _ if wanted.is_token() => [&self.others, set(), equal(&self.tokens)],
            Value::Null => [&self.others, &[], equal(&self.visible)],
            _ if wanted.measure().is_hidden() => [&self.others, &self.tokens, &self.visible],
            _ => [&self.others, &self.tokens, equal(&self.visible)],
        }
    }
}
