//! Picks named fields out of one of the plan's own objects, and checks their types.

use super::PlanError;
use crate::json::{Kind, Node};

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
#[inline]
pub(super) fn pick<'d, const N: usize>(
    object: Option<Node<'d>>,
    wanted: &[(&'static str, Type); N],
) -> Result<[Option<Node<'d>>; N], PlanError> {
    let mut found = [None; N];
    let mut others = Vec::new();
    let mut next = 0;
    for (key, value) in object.into_iter().flat_map(Node::members) {
        let name = key.as_str().unwrap_or_default();
        // Fields nearly always come in the order in which they are listed.
        let Some(slot) = (next..N).chain(0..next).find(|&slot| wanted[slot].0 == name) else {
            others.push((name, key.span().start()));
            continue;
        };
        if found[slot].replace(value).is_some() {
            return Err(PlanError::RepeatedKey { offset: key.span().start() });
        }
        if !value.is_null() {
            wanted[slot].1.check(wanted[slot].0, value)?;
        }
        next = slot + 1;
    }
    others.sort_unstable();
    match others.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(PlanError::RepeatedKey { offset: pair[1].1 }),
        None => Ok(found.map(|value| value.filter(|value| !value.is_null()))),
    }
}
