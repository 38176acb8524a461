//! Built-ins that compare, classify, search and combine collections.

use regorus::Value;
use regorus::value::Set;

use super::{
    ALL, Args, Builtin, Context, FIRST, Fault, MEMBERS, NONE, Outcome, SECOND, THIRD, TOO_LARGE,
    array, builtin, integer, sequence,
};
use crate::rego::value::{self, compare, members};

/// The paths of a walk repeat their prefixes. This many steps take up a few hundred MiB.
const MAX_WALK_STEPS: usize = 24_000_000;

pub(super) const TABLE: &[Builtin] = &[
    builtin("equal", 2, NONE, |a, _| Ok((a[0] == a[1]).into())),
    builtin("neq", 2, NONE, |a, _| Ok((a[0] != a[1]).into())),
    builtin("lt", 2, ALL, |a, _| Ok(compare(a[0], a[1]).is_lt().into())),
    builtin("lte", 2, ALL, |a, _| Ok(compare(a[0], a[1]).is_le().into())),
    builtin("gt", 2, ALL, |a, _| Ok(compare(a[0], a[1]).is_gt().into())),
    builtin("gte", 2, ALL, |a, _| Ok(compare(a[0], a[1]).is_ge().into())),
    builtin("internal.member_2", 2, SECOND, |a, _| {
        Ok(match a[1] {
            Value::Set(set) => set.contains(a[0]),
            other => members(other).any(|member| member == a[0]),
        }
        .into())
    }),
    builtin("internal.member_3", 3, THIRD, |a, _| {
        Ok((!matches!(a[2], Value::Set(_)) && value::get(a[2], a[0]) == Some(a[1])).into())
    }),
    builtin("internal.is_array_of", 2, FIRST, |a, _| {
        let length = integer(a[1])? as usize;
        Ok(matches!(a[0], Value::Array(items) if items.len() == length).into())
    }),
    builtin("internal.is_object_of", 2, FIRST, |a, _| {
        let length = integer(a[1])? as usize;
        Ok(matches!(a[0], Value::Object(fields) if fields.len() == length).into())
    }),
    // A token is a string and is not null. What else it stands for is hidden.
    builtin("is_null", 1, NONE, |a, _| Ok(matches!(a[0], Value::Null).into())),
    builtin("is_string", 1, NONE, |a, _| Ok(matches!(a[0], Value::String(_)).into())),
    builtin("is_set", 1, NONE, |a, _| Ok(matches!(a[0], Value::Set(_)).into())),
    builtin("is_boolean", 1, FIRST, |a, _| Ok(matches!(a[0], Value::Bool(_)).into())),
    builtin("is_number", 1, FIRST, |a, _| Ok(matches!(a[0], Value::Number(_)).into())),
    builtin("is_array", 1, FIRST, |a, _| Ok(matches!(a[0], Value::Array(_)).into())),
    builtin("is_object", 1, FIRST, |a, _| Ok(matches!(a[0], Value::Object(_)).into())),
    builtin("count", 1, FIRST, |a, _| match a[0] {
        Value::String(text) => Ok(text.chars().count().into()),
        Value::Array(items) => Ok(items.len().into()),
        Value::Set(items) => Ok(items.len().into()),
        Value::Object(fields) => Ok(fields.len().into()),
        _ => Err(Fault::Invalid("an argument is not a collection or a string")),
    }),
    builtin("max", 1, FIRST | MEMBERS, |a, _| {
        Ok(sequence(a[0])?.max_by(|a, b| compare(a, b)).cloned().unwrap_or(Value::Undefined))
    }),
    builtin("min", 1, FIRST | MEMBERS, |a, _| {
        Ok(sequence(a[0])?.min_by(|a, b| compare(a, b)).cloned().unwrap_or(Value::Undefined))
    }),
    builtin("sort", 1, FIRST | MEMBERS, |a, _| {
        let mut items: Vec<_> = sequence(a[0])?.cloned().collect();
        items.sort_by(compare);
        Ok(items.into())
    }),
    builtin("all", 1, FIRST, |a, _| Ok(sequence(a[0])?.all(|v| *v == true.into()).into())),
    builtin("any", 1, FIRST, |a, _| Ok(sequence(a[0])?.any(|v| *v == true.into()).into())),
    builtin("or", 2, ALL, |a, _| sets(a, Set::union)),
    builtin("and", 2, ALL, |a, _| sets(a, Set::intersection)),
    builtin("set_diff", 2, ALL, |a, _| sets(a, Set::difference)),
    builtin("array.flatten", 1, FIRST | MEMBERS, |a, _| {
        let Value::Array(items) = a[0] else {
            return Err(Fault::Invalid("an argument is not an array"));
        };
        let flat = items.iter().flat_map(|item| match item {
            Value::Array(inner) => inner.to_vec(),
            _ => vec![item.clone()],
        });
        super::bounded_array(flat)
    }),
    builtin("object.get", 3, FIRST, |a, context| {
        let found = match (a[0], a[1]) {
            (Value::Object(_), Value::Array(path)) => context.follow(a[0], path.iter()),
            (Value::Object(_), key) => value::get(a[0], key),
            _ => return Err(Fault::Invalid("an argument is not an object")),
        };
        Ok(found.unwrap_or(a[2]).clone())
    }),
    builtin("walk", 1, NONE, |a, context| {
        let mut walk = Walk { path: Vec::new(), pairs: Vec::new(), steps: 0, context };
        walk.visit(a[0]).map(|()| walk.pairs.into())
    }),
    builtin("internal.walk_to", 2, NONE, |a, context| {
        let found = a[1].as_array().ok().and_then(|path| context.follow(a[0], path.iter()));
        Ok(array(found.map(|node| array([a[1].clone(), node.clone()]))))
    }),
    builtin("trace", 1, NONE, |a, _| super::string(a[0]).map(|_| true.into())),
];

pub(super) fn sets(args: &Args<'_>, combine: fn(&Set, &Set) -> Set) -> Outcome {
    match args {
        [Value::Set(a), Value::Set(b)] => Ok(combine(a, b).into()),
        _ => Err(Fault::Invalid("an operand is not a set")),
    }
}

struct Walk<'c> {
    path: Vec<Value>,
    pairs: Vec<Value>,
    steps: usize,
    context: &'c mut Context,
}

impl Walk<'_> {
    fn visit(&mut self, node: &Value) -> Outcome<()> {
        self.steps += self.path.len() + 6;
        if self.steps > MAX_WALK_STEPS || self.path.len() > value::MAX_DEPTH {
            return Err(TOO_LARGE);
        }
        self.context.open(node);
        self.pairs.push(array([self.path.clone().into(), node.clone()]));
        value::entries(node).try_for_each(|(key, member)| {
            self.path.push(key);
            self.visit(member).map(|()| drop(self.path.pop()))
        })
    }
}
