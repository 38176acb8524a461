//! Built-ins that compare, join or trim nested values.

use std::collections::BTreeMap;

use regorus::Value;
use regorus::value::{Object, Set};

use super::{
    ALL, Args, Builtin, Context, FIRST, Fault, MEMBERS, Outcome, TOO_LARGE, builtin, sequence,
    stock,
};
use crate::rego::value::{self, MAX_DEPTH};

const NOT_AN_OBJECT: Fault = Fault::Invalid("an argument is not an object");

pub(super) const TABLE: &[Builtin] = &[
    builtin("object.subset", 2, ALL, |a, context| match a {
        [Value::Array(whole), Value::Set(part)] => {
            Ok((!whole.is_empty() && part.iter().all(|member| whole.contains(member))).into())
        }
        _ => (is_subset(a[0], a[1], 0, context)?.map(Value::from))
            .ok_or(Fault::Invalid("the arguments are not collections of one kind")),
    }),
    builtin("object.union", 2, ALL, union),
    builtin("object.union_n", 1, FIRST | MEMBERS, |a, context| {
        let objects = a[0].as_array().map_err(|_| Fault::Invalid("an argument is not an array"))?;
        union(&objects.iter().collect::<Vec<_>>(), context)
    }),
    builtin("json.filter", 2, ALL, |a, context| Ok(Paths::of(a)?.keep(a[0], context))),
    builtin("json.remove", 2, ALL, |a, context| Ok(Paths::of(a)?.remove(a[0], context))),
    builtin("json.patch", 2, ALL, |a, context| {
        let ends =
            value::members(a[1]).flat_map(|op| ["path", "from"].map(|end| value::field(op, end)));
        if let Ok(paths) = Paths::of(&[a[0], &super::array(ends.flatten().cloned())]) {
            // Only for the tokens that this meets on the way.
            paths.keep(a[0], context);
        }
        stock::call("json.patch", a)
    }),
];

fn union(objects: &[&Value], context: &mut Context) -> Outcome {
    if !objects.iter().all(|object| matches!(object, Value::Object(_))) {
        return Err(NOT_AN_OBJECT);
    }
    let mut whole = objects.first().map_or_else(Value::new_object, |&first| first.clone());
    objects.iter().skip(1).try_for_each(|object| lay_over(&mut whole, object, 0, context))?;
    Ok(whole)
}

/// Where both are objects their fields are joined, and anywhere else `upper` wins.
fn lay_over(lower: &mut Value, upper: &Value, depth: usize, context: &mut Context) -> Outcome<()> {
    if let Value::Object(uppers) = upper {
        context.open(lower);
        if let Ok(fields) = lower.as_object_mut() {
            check_nesting(depth, context)?;
            for (key, inner) in uppers.iter() {
                match fields.get_mut(key) {
                    Some(known) => lay_over(known, inner, depth + 1, context)?,
                    None => drop(fields.insert(key.clone(), inner.clone())),
                }
            }
            return Ok(());
        }
    }
    *lower = upper.clone();
    Ok(())
}

/// Values that share their parts can take without end to go through, but only if they are deep.
fn check_nesting(depth: usize, context: &Context) -> Outcome<()> {
    match depth {
        0 | 1 => Ok(()),
        2..=MAX_DEPTH => context.check_time(),
        _ => Err(TOO_LARGE),
    }
}

/// Nothing unless both are collections of one kind.
fn is_subset(
    whole: &Value,
    part: &Value,
    depth: usize,
    context: &mut Context,
) -> Outcome<Option<bool>> {
    check_nesting(depth, context)?;
    if value::is_collection(part) {
        context.open(whole);
    }
    Ok(Some(match (whole, part) {
        (Value::Set(whole), Value::Set(part)) => part.is_subset(whole),
        (Value::Array(whole), Value::Array(part)) => {
            part.is_empty()
                || whole.as_slice().windows(part.len()).any(|run| run == part.as_slice())
        }
        (Value::Object(whole), Value::Object(part)) => {
            for (key, inner) in part.iter() {
                let Some(outer) = whole.get(key) else { return Ok(Some(false)) };
                if outer != inner && is_subset(outer, inner, depth + 1, context)? != Some(true) {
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
        args[0].as_object().map_err(|_| NOT_AN_OBJECT)?;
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

    fn keep(&self, value: &Value, context: &mut Context) -> Value {
        context.open(value);
        rebuild(value, |key, member| {
            let paths = self.children.get(key)?;
            Some(if paths.ends_here { member.clone() } else { paths.keep(member, context) })
        })
    }

    fn remove(&self, value: &Value, context: &mut Context) -> Value {
        context.open(value);
        rebuild(value, |key, member| match self.children.get(key) {
            Some(paths) => (!paths.ends_here).then(|| paths.remove(member, context)),
            None => Some(member.clone()),
        })
    }
}

/// A collection of the same kind, of what `map` gives for each key and member.
fn rebuild(value: &Value, mut map: impl FnMut(&Value, &Value) -> Option<Value>) -> Value {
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
