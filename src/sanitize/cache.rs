//! Remembers what was worked out for a text, since plans repeat themselves.
//!
//! A string stands in `before`, `after` and the state, and again in each instance of its module.
//! Only what follows from the text alone may be cached, so that a hit never changes a result.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

/// One slot for so many bytes of plan, up to as many as stay in the processor's cache.
const BYTES_PER_SLOT: usize = 4 << 10;
const MAX_SLOTS: usize = 2 << 10;

/// Short texts are quick to work out again, so they keep to a few slots, which stay close at hand.
const SHORT_TEXT: usize = 64;
const SLOTS_FOR_SHORT: usize = 128;

/// A longer text is not kept, since that would take as much memory again.
const LONGEST_TEXT: usize = 256 << 10;

/// A table of a fixed size. A text has two slots to choose from, so that two common ones cannot
/// keep pushing each other out. A new entry replaces the one that was used longer ago.
pub(super) struct Cache<Context, Value> {
    table: Vec<Slot<Context, Value>>,
    /// How large the table may grow.
    slots: usize,
    hasher: RandomState,
    /// The last value whose text was too long to keep.
    unkept: Option<Value>,
}

struct Slot<Context, Value> {
    hash: u64,
    text: Vec<u8>,
    entry: Option<(Context, Value)>,
}

impl<Context: Copy + PartialEq + Hash, Value> Cache<Context, Value> {
    /// For work on `size` bytes of plan.
    pub(super) fn new(size: usize) -> Self {
        Self {
            table: Vec::new(),
            slots: (size / BYTES_PER_SLOT).clamp(2, MAX_SLOTS).next_power_of_two(),
            hasher: RandomState::default(),
            unkept: None,
        }
    }

    /// The value for `text` in `context`, which `make` works out unless it is known.
    #[inline]
    pub(super) fn get(
        &mut self,
        text: &[u8],
        context: Context,
        make: impl FnOnce() -> Value,
    ) -> &Value {
        if text.len() > LONGEST_TEXT {
            return self.unkept.insert(make());
        }
        let hash = self.hasher.hash_one((text, context));
        let slots =
            if text.len() < SHORT_TEXT { self.slots.min(SLOTS_FOR_SHORT) } else { self.slots };
        if self.table.len() < slots {
            self.table.resize_with(slots, || Slot { hash: 0, text: Vec::new(), entry: None });
        }
        let [slot, older] = &mut self.table.as_chunks_mut().0[hash as usize & (slots / 2 - 1)];
        if slot.hash != hash {
            std::mem::swap(slot, older);
        }
        let is_known = slot.hash == hash
            && slot.entry.as_ref().is_some_and(|(known, _)| *known == context)
            && slot.text == text;
        if !is_known {
            (slot.hash, slot.entry) = (hash, None);
            text.clone_into(&mut slot.text);
        }
        &slot.entry.get_or_insert_with(|| (context, make())).1
    }
}
