//! Finds other resources for a policy, from indexes, so that a join takes no more than linear time.

mod index;

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use self::index::{Index, Links};
use super::budget::ValueBudget;
use super::configuration::Configuration;
use super::resource::Resource;
use super::stop::{Fault, Stop, fail};
use super::value::{Outcome, RecentValues, Text, Value};
use crate::eval::budget::Budget;

/// The resources that policies can look up. Each table and index is built when it is first asked
/// for, and counts against the memory budget until the evaluation ends.
#[derive(Default)]
pub(crate) struct Inventory<'a> {
    resources: &'a [Resource<'a>],
    /// A test's `data` mocks: the type and the attributes of each.
    data_sources: &'a [(&'a str, Value<'a>)],
    pub configuration: Configuration<'a>,
    tables: OnceLock<HashMap<Cow<'a, str>, Table<'a>>>,
    by_address: OnceLock<HashMap<Cow<'a, str>, &'a Resource<'a>>>,
}

/// The resources of one type.
#[derive(Default)]
struct Table<'a> {
    rows: Vec<Row<'a>>,
    all: OnceLock<Outcome<'a>>,
    indexes: Mutex<HashMap<Box<str>, Arc<Index<'a>>>>,
}

struct Row<'a> {
    resource: &'a Resource<'a>,
    attributes: OnceLock<Outcome<'a>>,
}

impl<'a> Inventory<'a> {
    pub fn new(
        resources: &'a [Resource<'a>],
        data_sources: &'a [(&'a str, Value<'a>)],
        configuration: Configuration<'a>,
    ) -> Self {
        Self { resources, data_sources, configuration, ..Self::default() }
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
        let indexes = filter.iter().map(|(key, _)| table.index(key, budget));
        let indexes = indexes.collect::<Result<Vec<_>, _>>()?;
        let by_key =
            indexes.iter().zip(filter).map(|(index, (_, wanted))| index.candidates(wanted));
        let Some(candidates) =
            by_key.min_by_key(|groups| groups.iter().map(|group| group.len()).sum::<usize>())
        else {
            let all = || budget.permanently(|| table.select(0..table.rows.len(), budget));
            return table.all.get_or_init(all).clone();
        };
        let mut found = Vec::new();
        for &(_, row) in candidates.into_iter().flatten() {
            if matches(&table.rows[row].attributes(budget)?, filter, budget)? {
                found.push(row);
            }
        }
        found.sort_unstable();
        budget.admit(table.select(found, budget)?)
    }

    /// The resources of a type that belong to `owner`: their attribute `key` equals `wanted`, or is
    /// hidden and taken from `owner`. The result is unknown if none certainly belongs, but one might.
    pub fn companions(
        &self,
        owner: &Resource,
        (resource_type, key, wanted): (&str, &str, &Value<'a>),
        budget: &Budget,
    ) -> Outcome<'a> {
        let Some(table) = self.tables().get(resource_type) else { return Ok(Value::list([])) };
        let index = table.index(key, budget)?;
        let links = index.links.get_or_init(|| self.links(table, &index, key));
        let mut found = links.by_source.get(&owner.address.text()).cloned().unwrap_or_default();
        // A hidden value that comes from another resource of the owner's type belongs to that other
        // one. A value from anywhere else could still turn out to name the owner.
        let mut doubt = (links.by_source_type.iter())
            .filter(|(source_type, _)| *source_type != Some(owner.resource_type.text()))
            .find_map(|(_, value)| value.wholly_visible().err());
        let [_, doubtful, equal] = index.candidates(wanted);
        for group in [doubtful, equal] {
            let compare = |(value, row): &(Value, usize)| {
                budget.scan(value.measure().size)?;
                value.equals(wanted).map(|is_equal| found.extend(is_equal.then_some(*row)))
            };
            doubt = doubt.or(group.iter().try_for_each(compare).err());
        }
        found.sort_unstable();
        match doubt {
            Some(unknown) if found.is_empty() => Err(unknown),
            _ => budget.admit(table.select(found, budget)?),
        }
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

    fn remaining(&self) -> impl Iterator<Item = &'a Resource<'a>> {
        self.resources.iter().filter(|resource| resource.remains())
    }

    fn tables(&self) -> &HashMap<Cow<'a, str>, Table<'a>> {
        self.tables.get_or_init(|| {
            let mut tables = HashMap::<_, Table>::default();
            for resource in self.remaining() {
                let table = tables.entry(resource.resource_type.text()).or_default();
                table.rows.push(Row { resource, attributes: OnceLock::new() });
            }
            tables
        })
    }

    fn links(&self, table: &Table<'a>, index: &Index<'a>, key: &str) -> Links<'a> {
        let by_address = self.by_address.get_or_init(|| {
            self.remaining().map(|resource| (resource.address.text(), resource)).collect()
        });
        let (mut links, mut seen_types) = (Links::default(), foldhash::HashSet::default());
        for &(ref value, row) in &index.others {
            let addresses = self.configuration.sources(table.rows[row].resource, key);
            let source = addresses.iter().flatten().find_map(|address| by_address.get(&**address));
            if let Some(source) = source {
                links.by_source.entry(source.address.text()).or_default().push(row);
            }
            let source_type = source.map(|source| source.resource_type.text());
            if seen_types.insert(source_type.clone()) {
                links.by_source_type.push((source_type, value.clone()));
            }
        }
        links
    }
}

fn members<'v, 'a>(filter: Option<&'v Value<'a>>) -> Result<&'v [(Text<'a>, Value<'a>)], Stop> {
    filter.filter(|filter| !filter.is_null()).map_or(Ok(&[]), |filter| Ok(filter.as_object()?))
}

fn matches(attributes: &Value, filter: &[(Text, Value)], budget: &Budget) -> Result<bool, Stop> {
    let attributes = attributes.as_object()?;
    Value::all(filter.iter().map(|(key, wanted)| {
        budget.spend(1)?;
        budget.scan(wanted.measure().size)?;
        attributes.get(key).map_or(Ok(false), |value| value.equals(wanted))
    }))
}

impl<'a> Row<'a> {
    fn attributes(&self, budget: &Budget) -> Outcome<'a> {
        let Resource { after, address, .. } = self.resource;
        self.attributes
            .get_or_init(|| budget.permanently(|| after.whole(&address.text(), budget)))
            .clone()
    }
}

impl<'a> Table<'a> {
    /// The attributes of each of `rows`.
    fn select(&self, rows: impl IntoIterator<Item = usize>, budget: &Budget) -> Outcome<'a> {
        let rows = rows.into_iter().map(|row| self.rows[row].attributes(budget));
        Ok(Value::list(rows.collect::<Result<Vec<_>, _>>()?))
    }

    fn index(&self, key: &str, budget: &Budget) -> Result<Arc<Index<'a>>, Stop> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = indexes.get(key) {
            return Ok(Arc::clone(index));
        }
        let entries = budget.permanently(|| {
            budget.allocate(key.len() + size_of::<Index>())?;
            let recent = RecentValues::default();
            let entries = self.rows.iter().enumerate().filter_map(|(row, Row { resource, .. })| {
                let value = resource
                    .after
                    .attribute(&resource.address.text(), key, &recent, budget)
                    .transpose()?;
                Some(value.map(|value| (value, row)))
            });
            entries.collect::<Result<Vec<_>, Stop>>()
        })?;
        Ok(Arc::clone(indexes.entry(key.into()).or_insert(Arc::new(Index::new(entries)))))
    }
}
