//! Notes the tokens that rules look into, directly or in a text that they wrote them into.

use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};
use regorus::Value;

use crate::rego::plain::Place;
use crate::rego::value;
use crate::sanitize::{TOKEN_PREFIX, is_token};

/// Written texts that are out of use are forgotten only once they take up this much.
const MIN_SWEPT_BYTES: usize = 1 << 20;

/// A token that a rule tried to look into, and where.
pub(in crate::rego) struct Look {
    pub(in crate::rego) place: Place,
    pub(in crate::rego) token: Arc<str>,
}

/// A text that a rule made, with tokens where their values would have been.
struct Written {
    /// Keeps another text from getting its address.
    text: Weak<str>,
    tokens: Vec<Arc<str>>,
    bytes: usize,
}

/// Strings go by their addresses in memory, which tell the copies of a token apart.
#[derive(Default)]
pub(super) struct Looks {
    pub(super) new: Vec<Look>,
    seen: HashSet<(Place, usize)>,
    written: HashMap<usize, Written>,
    written_bytes: usize,
    sweep_at: usize,
}

fn address(text: &str) -> usize {
    text.as_ptr().addr()
}

/// The tokens that keep a rule from reading `value` itself.
fn tokens_of<'v>(value: &'v Value, written: &'v HashMap<usize, Written>) -> &'v [Arc<str>] {
    match value {
        Value::String(text) if let Some(written) = written.get(&address(text)) => &written.tokens,
        Value::String(text) if is_token(text) => std::slice::from_ref(text),
        _ => &[],
    }
}

impl Looks {
    pub(super) fn is_hidden(&self, value: &Value) -> bool {
        !tokens_of(value, &self.written).is_empty()
    }

    pub(super) fn open(&mut self, place: Place, value: &Value) {
        for token in tokens_of(value, &self.written) {
            if self.seen.insert((place, address(token))) {
                self.new.push(Look { place, token: token.clone() });
            }
        }
    }

    /// Notes that `text` spells out all of `source`, so that searching it looks into any token there.
    pub(super) fn wrote(&mut self, text: &Arc<str>, source: &Value) {
        if !text.contains(TOKEN_PREFIX) {
            return;
        }
        let (mut tokens, mut pending) = (HashMap::default(), vec![source]);
        while let Some(part) = pending.pop() {
            tokens.extend(tokens_of(part, &self.written).iter().map(|t| (address(t), t.clone())));
            pending.extend(value::members(part));
        }
        let tokens: Vec<_> = tokens.into_values().collect();
        let bytes = text.len() + size_of_val(&*tokens);
        self.written.insert(address(text), Written { text: Arc::downgrade(text), tokens, bytes });
        self.written_bytes += bytes;
        if self.written_bytes > self.sweep_at {
            self.written.retain(|_, written| written.text.strong_count() > 0);
            self.written_bytes = self.written.values().map(|written| written.bytes).sum();
            self.sweep_at = (self.written_bytes * 2).max(MIN_SWEPT_BYTES);
        }
    }
}
