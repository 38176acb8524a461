//! Indexes of collections by one field of their members, for loops that have a [`Filter`].

use foldhash::HashMap;

use super::Evaluator;
use crate::eval::budget::Charge;
use crate::rego::ir::{Filter, Loop};
use crate::rego::value::{Entries, Fault, Text, Value, defined};

/// A smaller collection is quicker to go through.
const MIN_MEMBERS: usize = 16;

/// An index keeps its collection alive, so old ones make way for new ones.
const MAX_INDEXES: usize = 256;

/// The identity of a collection, and the path of a field.
type Key<'a> = (usize, &'a [Box<str>]);

/// Each collection that has been filtered, with its index once it has one.
#[derive(Default)]
pub(super) struct Indexes<'a>(HashMap<Key<'a>, (Value<'a>, Option<Index<'a>>)>);

struct Index<'a> {
    positions: HashMap<Text<'a>, Vec<usize>>,
    /// The members whose field is hidden or pending, and so may equal anything.
    uncertain: Vec<usize>,
    _charge: Charge<'a>,
}

impl<'a> Evaluator<'a> {
    /// The positions of the members that may pass the loop's filter, if there is an index to tell.
    /// One is built when a collection is filtered by the same field for the second time.
    #[inline]
    pub(super) fn candidates(
        &mut self,
        each: &'a Loop,
        collection: &Value<'a>,
        entries: &Entries<'a>,
    ) -> Result<Option<Vec<usize>>, Fault> {
        // A test must see the statement fail.
        match each.filter.as_ref().filter(|_| entries.len() >= MIN_MEMBERS && self.trace.is_none())
        {
            Some(filter) => self.look_up(filter, collection, entries),
            None => Ok(None),
        }
    }

    fn look_up(
        &mut self,
        filter: &'a Filter,
        collection: &Value<'a>,
        entries: &Entries<'a>,
    ) -> Result<Option<Vec<usize>>, Fault> {
        let sought = defined(self.apart(|this| this.term(&filter.sought)))?;
        let (Some(Value::String(sought)), Some(identity)) = (sought, collection.identity()) else {
            return Ok(None);
        };
        let key = (identity, &filter.path[..]);
        let index = match self.indexes.0.get(&key) {
            None => None,
            Some((_, None)) => Some(self.build_index(filter, entries)?),
            Some((_, Some(index))) => return Ok(Some(index.positions_of(&sought))),
        };
        let positions = index.as_ref().map(|index| index.positions_of(&sought));
        if self.indexes.0.len() >= MAX_INDEXES {
            self.indexes.0.clear();
        }
        self.indexes.0.insert(key, (collection.clone(), index));
        Ok(positions)
    }

    fn build_index(&mut self, filter: &Filter, entries: &Entries<'a>) -> Result<Index<'a>, Fault> {
        let charge = self.context.budget.charge(entries.len() * 128)?;
        let mut index =
            Index { positions: HashMap::default(), uncertain: Vec::new(), _charge: charge };
        for position in 0..entries.len() {
            self.context.budget.spend(1)?;
            let pending_reads = self.context.pending_reads.get();
            let (field, _) = self.context.apart(|context| {
                filter
                    .path
                    .iter()
                    .try_fold(entries.value(position), |outer, name| outer.field(name, context))
            });
            match defined(field)? {
                _ if self.context.pending_reads.get() > pending_reads => {
                    index.uncertain.push(position)
                }
                Some(Value::String(text)) => {
                    index.positions.entry(text).or_default().push(position)
                }
                Some(Value::Hidden(_) | Value::Vague(_)) => index.uncertain.push(position),
                _ => {}
            }
        }
        Ok(index)
    }
}

impl Index<'_> {
    fn positions_of(&self, sought: &str) -> Vec<usize> {
        let mut positions =
            [self.positions.get(sought).map_or(&[][..], Vec::as_slice), &self.uncertain].concat();
        positions.sort();
        positions
    }
}
