//! Sorts values, in a way that can be left when the budget runs out.

use std::cmp::Ordering;

use super::{Array, Comparer, Object, Value};
use crate::eval::budget::Exhausted;

/// From this many values on, their [`Leads`] are set aside. Fewer stay in the cache anyway.
const MANY: usize = 256;

/// How much of a string is set aside for sorting.
const LONGEST_LEAD: usize = 96;

impl<'a> Comparer<'_, 'a> {
    /// A stable merge sort, which starts from the runs that are in order already.
    pub fn sort<T>(
        &mut self,
        items: Vec<T>,
        key: impl Fn(&T) -> &Value<'a>,
    ) -> Result<Vec<T>, Exhausted> {
        let budget = self.budget;
        let leads = (items.len() >= MANY).then(|| Leads::of(items.iter().map(&key))).flatten();
        let mut is_in_order = |a: usize, b: usize| {
            let by_lead =
                leads.as_ref().map_or(Ordering::Equal, |leads| leads.at(a).cmp(leads.at(b)));
            by_lead.then_with(|| self.compare(key(&items[a]), key(&items[b]))).is_le()
        };
        let (mut order, mut merged): (Vec<_>, _) = ((0..items.len()).collect(), Vec::new());
        let mut runs: Vec<_> = order.chunk_by(|&a, &b| is_in_order(a, b)).map(<[_]>::len).collect();
        while runs.len() > 1 {
            for pair in runs.chunks(2) {
                let both = &order[merged.len()..][..pair.iter().sum()];
                let (mut left, mut right) = both.split_at(pair[0]);
                while let ([a, after_a @ ..], [b, after_b @ ..]) = (left, right) {
                    let is_left = is_in_order(*a, *b);
                    merged.push(if is_left { *a } else { *b });
                    (left, right) = if is_left { (after_a, right) } else { (left, after_b) };
                }
                merged.extend(left.iter().chain(right));
                budget.spend(if leads.is_some() { both.len() } else { 0 })?;
            }
            std::mem::swap(&mut order, &mut merged);
            merged.clear();
            runs = runs.chunks(2).map(|pair| pair.iter().sum()).collect();
        }
        budget.spend(0)?;
        let mut items: Vec<_> = items.into_iter().map(Some).collect();
        Ok(order.into_iter().filter_map(|at| items[at].take()).collect())
    }
}

/// The string with which each value starts, such as a resource's `address`. Those mostly settle a
/// comparison, and here they lie side by side rather than all over the plan.
struct Leads {
    bytes: Vec<u8>,
    bounds: Vec<usize>,
}

impl Leads {
    /// `None` unless all of `values` start alike up to a string.
    fn of<'v, 'a: 'v>(values: impl Iterator<Item = &'v Value<'a>>) -> Option<Self> {
        let (mut leads, mut common) = (Self { bytes: Vec::new(), bounds: vec![0] }, None);
        for value in values {
            let (key, lead) = match value {
                Value::Array(Array::Built(built)) => (None, built.items().first()?),
                Value::Object(Object::Built(built)) => {
                    let [key, member] = built.items().first_chunk()?;
                    (Some(key.as_str().filter(|key| key.len() <= LONGEST_LEAD)?), member)
                }
                _ => (None, value),
            };
            let start = (std::mem::discriminant(value), key);
            let lead = lead.as_str().filter(|_| *common.get_or_insert(start) == start)?.as_bytes();
            leads.bytes.extend_from_slice(&lead[..lead.len().min(LONGEST_LEAD)]);
            leads.bounds.push(leads.bytes.len());
        }
        Some(leads)
    }

    fn at(&self, index: usize) -> &[u8] {
        &self.bytes[self.bounds[index]..self.bounds[index + 1]]
    }
}
