//! Keeps the lists and objects that one thread has lately read from a plan.
//!
//! Resources often have equal ones, as they do `tags_all`, and one value then serves them all.

use std::cell::RefCell;

use super::Value;
use crate::eval::budget::{Budget, Exhausted};
use crate::json::Node;

const SLOTS: usize = 32;
/// The budget does not count what is kept here, so it must be little.
const LONGEST_JSON: usize = 1 << 10;

#[derive(Default)]
pub(crate) struct RecentValues<'d, 'a>(RefCell<[Option<Kept<'d, 'a>>; SLOTS]>);

struct Kept<'d, 'a> {
    json: &'d [u8],
    value: Value<'a>,
    /// What reading it took of the budget's memory.
    price: usize,
}

impl<'d, 'a> RecentValues<'d, 'a> {
    /// What `read` gives for `node`. It costs the same memory whether it is read or was kept.
    pub(super) fn get(
        &self,
        node: Node<'d>,
        budget: &Budget,
        read: impl FnOnce() -> Result<Value<'a>, Exhausted>,
    ) -> Result<Value<'a>, Exhausted> {
        let json = node.bytes();
        if !node.is_container() || json.len() > LONGEST_JSON {
            return read();
        }
        let slot = &mut self.0.borrow_mut()[json.len() % SLOTS];
        if let Some(kept) = slot.as_ref().filter(|kept| kept.json == json) {
            return budget.allocate(kept.price).map(|()| kept.value.clone());
        }
        let before = budget.memory();
        let value = read()?;
        // A hidden part names the place where it was read.
        if !value.measure().is_hidden() {
            *slot = Some(Kept { json, value: value.clone(), price: budget.memory() - before });
        }
        Ok(value)
    }
}
