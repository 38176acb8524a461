//! Remembers what was worked out for a text, since plans repeat themselves.
//!
//! A string stands in `before`, `after` and the state, and again in each instance of its module.
//! Only what follows from the text alone may be cached, so that a hit never changes a result.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::json::Span;

/// So much stays in the processor's cache.
const MAX_ENTRIES: usize = 1536;
const MAX_BYTES: usize = 256 << 10;

/// Fills up in order and then starts afresh, so that a text which never comes again costs little.
pub(super) struct Cache<Context, Value> {
    /// Positions in `entries`.
    by_hash: HashTable<u16>,
    entries: Vec<Entry<Context, Value>>,
    texts: Vec<u8>,
    hasher: RandomState,
}

struct Entry<Context, Value> {
    hash: u64,
    text: Span,
    context: Context,
    value: Value,
}

impl<Context, Value> Default for Cache<Context, Value> {
    fn default() -> Self {
        Self {
            by_hash: HashTable::new(),
            entries: Vec::new(),
            texts: Vec::new(),
            hasher: RandomState::default(),
        }
    }
}

impl<Context: Copy + PartialEq + Hash, Value> Cache<Context, Value> {
    /// The value for `text` in `context`, which `make` works out unless it is known.
    #[inline]
    pub(super) fn get(
        &mut self,
        text: &[u8],
        context: Context,
        make: impl FnOnce() -> Value,
    ) -> &Value {
        let Self { by_hash, entries, texts, hasher } = self;
        let hash = hasher.hash_one((text, context));
        let is_it = |&at: &u16| {
            let entry = &entries[usize::from(at)];
            entry.context == context && texts[entry.text.range()] == *text
        };
        if let Some(&at) = by_hash.find(hash, is_it) {
            return &entries[usize::from(at)].value;
        }

        if entries.len() == MAX_ENTRIES || texts.len() + text.len() > MAX_BYTES {
            by_hash.clear();
            entries.clear();
            texts.clear();
        }
        let (at, start) = (entries.len(), texts.len());
        // Keeping a huge text would take as much memory again.
        if text.len() <= MAX_BYTES {
            texts.extend_from_slice(text);
            by_hash.insert_unique(hash, at as u16, |&at| entries[usize::from(at)].hash);
        }
        entries.push(Entry { hash, text: (start..texts.len()).into(), context, value: make() });
        &entries[at].value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_text_gets_its_own_value_however_full_the_cache_is() {
        let (mut cache, mut random) = (Cache::default(), fastrand::Rng::with_seed(1));
        let (mut made, rounds) = (0, 8 * MAX_ENTRIES);
        for round in 0..rounds {
            let (number, context) = (random.usize(..MAX_ENTRIES), random.bool());
            let len = if round % 1000 == 0 { MAX_BYTES + round % 3 - 1 } else { number % 300 };
            let mut text = number.to_string().into_bytes();
            text.resize(len.max(text.len()), b'.');
            let make = || {
                made += 1;
                (number, text.len(), context)
            };
            assert_eq!(*cache.get(&text, context, make), (number, text.len(), context));
            assert!(cache.entries.len() <= MAX_ENTRIES && cache.texts.len() <= MAX_BYTES);
        }
        assert!(made < rounds, "nothing was remembered");
    }
}
