//! Built-ins that compare or trim nested values.

use std::collections::BTreeMap;

use regorus::Value;
use regorus::value::{Object, Set};

use super::{ALL, Args, Builtin, Fault, Outcome, TOO_LARGE, builtin, sequence};
use crate::policy::rego::value::{self, MAX_DEPTH};

pub(super) const TABLE: &[Builtin] = &[
    builtin("object.subset", 2, ALL, |a, _| match a {
        [Value::Array(whole), Value::Set(part)] => {
            Ok((!whole.is_empty() && part.iter().all(|member| whole.contains(member))).into())
        }
        _ => (is_subset(a[0], a[1], 0)?.map(Value::from))
            .ok_or(Fault::Invalid("the arguments are not collections of one kind")),
    }),
    builtin("json.filter", 2, ALL, |a, _| Ok(Paths::of(a)?.keep(a[0]))),
    builtin("json.remove", 2, ALL, |a, _| Ok(Paths::of(a)?.remove(a[0]))),
];

/// Nothing unless both are collections of one kind.
fn is_subset(whole: &Value, part: &Value, depth: usize) -> Outcome<Option<bool>> {
    Ok(Some(match (whole, part) {
        _ if depth > MAX_DEPTH => return Err(TOO_LARGE),
        (Value::Set(whole), Value::Set(part)) => part.is_subset(whole),
        (Value::Array(whole), Value::Array(part)) => {
            part.is_empty()
                || whole.as_slice().windows(part.len()).any(|run| run == part.as_slice())
        }
        (Value::Object(whole), Value::Object(part)) => {
            for (key, inner) in part.iter() {
                let Some(outer) = whole.get(key) else { return Ok(Some(false)) };
                if outer != inner && is_subset(outer, inner, depth + 1)? != Some(true) {
                    return Ok(Some(false));
                }
            }
            true
        }
        _ => return Ok(None),
    }))
}

/// Paths as a tree. An index is a key in decimal.
#[derive(Default)]
struct Paths {
    ends_here: bool,
    children: BTreeMap<Value, Paths>,
}

fn as_key(step: &Value) -> Value {
    match step {
        Value::Number(index) => index.format_decimal().into(),
        _ => step.clone(),
    }
}

impl Paths {
    /// The paths in the second argument, each an array or a text such as `a/b`.
    fn of(args: &Args<'_>) -> Outcome<Self> {
        args[0].as_object().map_err(|_| Fault::Invalid("an argument is not an object"))?;
        let mut root = Self::default();
        for path in sequence(args[1])? {
            let steps: Vec<Value> = match path {
                Value::Array(steps) => steps.to_vec(),
                Value::String(text) if text.is_empty() => Vec::new(),
                Value::String(text) => (text.trim_start_matches('/').split('/'))
                    .map(|step| step.replace("~1", "/").replace("~0", "~").into())
                    .collect(),
                _ => return Err(Fault::Invalid("a path is not a string or an array")),
            };
            if steps.len() > MAX_DEPTH {
                return Err(TOO_LARGE);
            }
            let is_empty = steps.is_empty();
            let end = steps
                .into_iter()
                .fold(&mut root, |paths, step| paths.children.entry(step).or_default());
            end.ends_here |= !is_empty;
        }
        Ok(root)
    }

    fn keep(&self, value: &Value) -> Value {
        rebuild(value, |key, member| {
            let paths = self.children.get(key)?;
            Some(if paths.ends_here { member.clone() } else { paths.keep(member) })
        })
    }

    fn remove(&self, value: &Value) -> Value {
        rebuild(value, |key, member| match self.children.get(key) {
            Some(paths) => (!paths.ends_here).then(|| paths.remove(member)),
            None => Some(member.clone()),
        })
    }
}

/// A collection of the same kind, of what `map` gives for each key and member.
fn rebuild(value: &Value, map: impl Fn(&Value, &Value) -> Option<Value>) -> Value {
    let entries = value::entries(value);
    match value {
        Value::Array(_) => {
            super::array(entries.filter_map(|(index, member)| map(&as_key(&index), member)))
        }
        Value::Set(_) => {
            entries.filter_map(|(key, member)| map(&key, member)).collect::<Set>().into()
        }
        Value::Object(_) => {
            let fields =
                entries.filter_map(|(key, member)| map(&key, member).map(|kept| (key, kept)));
            fields.collect::<Object>().into()
        }
        _ => value.clone(),
    }
}
