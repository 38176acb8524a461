//! Picks named fields out of one of the plan's own objects, and checks their types.

use super::PlanError;
use crate::json::{Kind, Members, Node};

/// What a field must be, unless it is null.
#[derive(Clone, Copy)]
pub(super) enum Type {
    Any,
    Bool,
    Text,
    Index,
    List,
    Object,
    Mask,
}

impl Type {
    #[inline]
    pub(super) fn check(self, field: &'static str, value: Node<'_>) -> Result<(), PlanError> {
        let kind = value.kind();
        let (fits, expected) = match self {
            Self::Any => (true, ""),
            Self::Bool => (kind == Kind::Bool, "true or false"),
            Self::Text => (kind == Kind::String, "a string"),
            Self::Index => (matches!(kind, Kind::String | Kind::Number), "a string or a number"),
            Self::List => (kind == Kind::Array, "a list"),
            Self::Object => (kind == Kind::Object, "an object"),
            Self::Mask => (
                matches!(kind, Kind::Bool | Kind::Array | Kind::Object),
                "true, false, a list or an object",
            ),
        };
        if fits {
            return Ok(());
        }
        Err(PlanError::WrongType { field, expected, offset: value.span().start() })
    }
}

/// The `wanted` fields of `object`, with `None` for one that is absent or null.
/// Any key that stands twice is an error, wanted or not.
#[inline(always)]
pub(super) fn pick<'d, const N: usize>(
    object: Option<Node<'d>>,
    wanted: &[(&'static str, Type); N],
) -> Result<[Option<Node<'d>>; N], PlanError> {
    let Some(mut members) = object.map(Node::members) else { return Ok([None; N]) };
    let mut found = [None; N];
    // Fields nearly always come in the order in which they are listed.
    for (found, (name, _)) in found.iter_mut().zip(wanted) {
        *found = members.next_if(name);
    }
    pick_in_any_order(members, wanted, &mut found)?;
    for (found, (name, expected)) in found.iter_mut().zip(wanted) {
        *found = found.filter(|value| !value.is_null());
        found.map_or(Ok(()), |value| expected.check(name, value))?;
    }
    Ok(found)
}

fn pick_in_any_order<'d>(
    members: Members<'d>,
    wanted: &[(&'static str, Type)],
    found: &mut [Option<Node<'d>>],
) -> Result<(), PlanError> {
    let mut others = Vec::new();
    for (key, value) in members {
        let (name, offset) = (key.as_str().unwrap_or_default(), key.span().start());
        match wanted.iter().position(|(listed, _)| *listed == name) {
            Some(slot) if found[slot].is_some() => return Err(PlanError::RepeatedKey { offset }),
            Some(slot) => found[slot] = Some(value),
            None => others.push((name, offset)),
        }
    }
    others.sort_unstable();
    match others.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(PlanError::RepeatedKey { offset: pair[1].1 }),
        None => Ok(()),
    }
}
