//! Built-ins that compare, classify, search and build collections.

use std::collections::BTreeMap;

use regorus::Value;
use regorus::value::{Object, Set};

use super::{
    ALL, Args, Builtin, Context, FIRST, Fault, NONE, Outcome, SECOND, THIRD, TOO_LARGE, array,
    builtin, integer, sequence,
};
use crate::policy::rego::value::{self, compare, members};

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
    builtin("internal.object", 1, NONE, |a, _| object_of_parts(a[0])),
    builtin("internal.package", 2, NONE, |a, _| package(a[0], a[1])),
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
    builtin("max", 1, FIRST, |a, context| {
        let largest = sequence(a[0])?.inspect(|v| context.open(v)).max_by(|a, b| compare(a, b));
        Ok(largest.cloned().unwrap_or(Value::Undefined))
    }),
    builtin("min", 1, FIRST, |a, context| {
        let least = sequence(a[0])?.inspect(|v| context.open(v)).min_by(|a, b| compare(a, b));
        Ok(least.cloned().unwrap_or(Value::Undefined))
    }),
    builtin("sort", 1, FIRST, |a, _| {
        let mut items: Vec<_> = sequence(a[0])?.cloned().collect();
        items.sort_by(compare);
        Ok(items.into())
    }),
    builtin("all", 1, FIRST, |a, _| Ok(sequence(a[0])?.all(|v| *v == true.into()).into())),
    builtin("any", 1, FIRST, |a, _| Ok(sequence(a[0])?.any(|v| *v == true.into()).into())),
    builtin("or", 2, ALL, |a, _| sets(a, Set::union)),
    builtin("and", 2, ALL, |a, _| sets(a, Set::intersection)),
    builtin("set_diff", 2, ALL, |a, _| sets(a, Set::difference)),
    builtin("array.flatten", 1, FIRST, |a, _| {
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

/// An object being put together from what rules give.
enum Tree {
    Whole(Value),
    Members(Set),
    Fields(BTreeMap<Value, Tree>),
}

const CONFLICT: Fault = Fault::Limit("rules give one key two different values");

impl Tree {
    fn fields(&mut self) -> Outcome<&mut BTreeMap<Value, Self>> {
        match self {
            Self::Fields(fields) => Ok(fields),
            _ => Err(CONFLICT),
        }
    }

    fn insert(&mut self, path: &Value, value: &Value, is_member: bool) -> Outcome<()> {
        let path: Vec<_> = members(path).collect();
        let Some((&last, parents)) = path.split_last() else { return Err(CONFLICT) };
        let parent = parents.iter().try_fold(self, |tree, &key| {
            Ok::<_, Fault>(
                tree.fields()?.entry(key.clone()).or_insert(Self::Fields(BTreeMap::new())),
            )
        })?;
        let fresh =
            || if is_member { Self::Members(Set::new()) } else { Self::Whole(value.clone()) };
        match parent.fields()?.entry(last.clone()).or_insert_with(fresh) {
            Self::Members(set) if is_member => _ = set.insert(value.clone()),
            Self::Whole(known) if !is_member && known == value => {}
            _ => return Err(CONFLICT),
        }
        Ok(())
    }

    fn into_value(self) -> Value {
        match self {
            Self::Whole(value) => value,
            Self::Members(set) => set.into(),
            Self::Fields(fields) => fields
                .into_iter()
                .map(|(key, tree)| (key, tree.into_value()))
                .collect::<Object>()
                .into(),
        }
    }
}

/// The value of `name[key] := value` rules, from their `[keys, value, is a member]` parts.
fn object_of_parts(parts: &Value) -> Outcome {
    let mut tree = Tree::Fields(BTreeMap::new());
    for part in members(parts) {
        tree.insert(&part[0], &part[1], part[2] == true.into())?;
    }
    Ok(tree.into_value())
}

/// A package as an object, from its `[data]` if any, and a `[path, [value]]` for each of its rules.
fn package(data: &Value, rules: &Value) -> Outcome {
    let mut whole = members(data).next().cloned().unwrap_or_else(Value::new_object);
    for rule in members(rules) {
        let mut steps = members(&rule[0]).collect::<Vec<_>>().into_iter().rev();
        // A rule that is undefined still shows the packages that lead to it.
        let innermost = members(&rule[1]).next().cloned().unwrap_or_else(|| {
            steps.next();
            Value::new_object()
        });
        let nested =
            steps.fold(innermost, |inner, key| Object::from_iter([(key.clone(), inner)]).into());
        merge(&mut whole, &nested)?;
    }
    Ok(whole)
}

/// Adds the fields of one object to another, at any depth. Anything else must be equal.
pub(in crate::policy::rego) fn merge(into: &mut Value, other: &Value) -> Outcome<()> {
    let (Value::Object(others), Ok(fields)) = (other, into.as_object_mut()) else {
        return if into == other { Ok(()) } else { Err(CONFLICT) };
    };
    for (key, value) in others.iter() {
        match fields.get_mut(key) {
            Some(known) => merge(known, value)?,
            None => drop(fields.insert(key.clone(), value.clone())),
        }
    }
    Ok(())
}
