//! Puts the values of rules together into objects and packages, where a conflict is an error.

use std::collections::BTreeMap;

use regorus::Value;
use regorus::value::{Object, Set};

use super::{Builtin, Fault, NONE, Outcome, builtin};
use crate::rego::value::members;

pub(super) const TABLE: &[Builtin] = &[
    builtin("internal.object", 1, NONE, |a, _| object_of_parts(a[0])),
    builtin("internal.package", 2, NONE, |a, _| package(a[0], a[1])),
];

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
pub(in crate::rego) fn merge(into: &mut Value, other: &Value) -> Outcome<()> {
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
