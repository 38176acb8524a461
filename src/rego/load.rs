//! Builds regorus's values from a checked JSON text, leaving out what the policies cannot reach.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use regorus::Value;
use regorus::value::Object;

use super::reach::{Need, Reach, WHOLE};
use super::value;
use crate::json::{Kind, Node};
use crate::sanitize::TOKEN_PREFIX;
use crate::tuning::PARALLEL_BYTES;

/// Longer texts seldom repeat, so looking them up would cost more than it saves.
const MAX_SHARED_BYTES: usize = 2048;

/// A number's exponent is so large that writing out its digits could take without end.
#[derive(Debug)]
pub(super) struct NumberTooLarge;

type Loaded = Result<Value, NumberTooLarge>;

pub(super) fn whole(node: Node<'_>) -> Loaded {
    Loader::default().load(node, &WHOLE)
}

pub(super) fn input(root: Node<'_>, reach: &Reach) -> Loaded {
    let need =
        if reach.compares_resources && !addresses_decide(root) { &WHOLE } else { &reach.need };
    Loader { may_split: true, ..Loader::default() }.load(root, need)
}

/// Whether any two resource changes differ in `address`, which is the first of their keys in order.
fn addresses_decide(root: Node<'_>) -> bool {
    let resources = root.get("terraform").and_then(|terraform| terraform.get("resource_changes"));
    let mut seen = HashSet::default();
    resources.iter().flat_map(|resources| resources.elements()).all(|resource| {
        let address = resource.get("address").and_then(|address| address.as_str());
        address.is_some_and(|address| seen.insert(address))
            && resource.members().all(|(key, _)| key.as_str().is_some_and(|key| *key >= *"address"))
    })
}

#[derive(Default)]
struct Loader<'d> {
    /// Values by their text and what was needed of them. Plans repeat themselves: keys, masks, and
    /// most of `before` in `after`.
    shared: HashMap<(&'d str, usize), Value>,
    /// How many strings with a token were made. Those are never shared, so that where a token lies
    /// in memory tells which attribute it is.
    tokens: usize,
    may_split: bool,
}

impl<'d> Loader<'d> {
    fn load(&mut self, node: Node<'d>, need: &Need) -> Loaded {
        let text = node.raw();
        let need = match node.kind() {
            Kind::Null => return Ok(Value::Null),
            Kind::Bool => return Ok(Value::Bool(text == "true")),
            Kind::Number => return value::number(text).ok_or(NumberTooLarge),
            Kind::String => &WHOLE,
            Kind::Array | Kind::Object if need.is_whole => &WHOLE,
            Kind::Array | Kind::Object => need,
        };
        // What is mostly left out is quicker to build than to look up.
        let limit = if need.is_whole { MAX_SHARED_BYTES } else { MAX_SHARED_BYTES / 16 };
        if text.len() > limit {
            return self.build(node, need);
        }
        let key = (text, std::ptr::from_ref(need).addr());
        if let Some(value) = self.shared.get(&key) {
            return Ok(value.clone());
        }
        let tokens = self.tokens;
        let value = self.build(node, need)?;
        if self.tokens == tokens {
            self.shared.insert(key, value.clone());
        }
        Ok(value)
    }

    fn build(&mut self, node: Node<'d>, need: &Need) -> Loaded {
        if let Some(text) = node.as_str() {
            self.tokens += usize::from(text.starts_with(TOKEN_PREFIX));
            return Ok(Value::from(&*text));
        }
        let every = if need.is_whole { Some(need) } else { need.every.as_deref() };
        if node.kind() == Kind::Array {
            return every.map_or(Ok(Value::new_array()), |need| self.array(node, need));
        }
        let mut object = Object::new();
        if every.is_some() || !need.fields.is_empty() {
            for (key, member) in node.members() {
                let name = if need.fields.is_empty() { None } else { key.as_str() };
                let is_named = |field: &Value| matches!((field, &name), (Value::String(a), Some(b)) if **a == **b);
                let (key, need) =
                    match (need.fields.iter().find(|(field, _)| is_named(field)), every) {
                        (Some((_, need)), _) | (None, Some(need)) => {
                            (self.load(key, &WHOLE)?, need)
                        }
                        (None, None) => continue,
                    };
                object.insert(key, self.load(member, need)?);
            }
        }
        Ok(object.into())
    }

    fn array(&mut self, node: Node<'d>, need: &Need) -> Loaded {
        if !self.may_split || node.raw().len() < PARALLEL_BYTES {
            let elements = node.elements().map(|element| self.load(element, need));
            return Ok(elements.collect::<Result<Vec<_>, _>>()?.into());
        }
        let elements: Vec<_> = node.elements().collect();
        let chunks =
            elements.par_chunks(elements.len().div_ceil(rayon::current_num_threads()).max(1));
        let chunks = chunks.map(|chunk| {
            let mut loader = Loader::default();
            chunk.iter().map(|&element| loader.load(element, need)).collect::<Result<Vec<_>, _>>()
        });
        let chunks = chunks.collect::<Result<Vec<_>, _>>()?;
        Ok(chunks.into_iter().flatten().collect::<Vec<_>>().into())
    }
}
