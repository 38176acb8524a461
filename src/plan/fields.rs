//! Picks named fields out of one of the plan's own objects, and checks their types.

use super::PlanError;
use crate::json::{Kind, Members, Node};

/// What a field must be, unless it is null.
#[derive(Clone, Copy)]
pub(super) struct Type {
    /// A bit for each [`Kind`] that fits.
    kinds: u8,
    expected: &'static str,
}

impl Type {
    pub(super) const ANY: Self = Self { kinds: u8::MAX, expected: "anything" };
    pub(super) const BOOL: Self = Self::of(&[Kind::Bool], "true or false");
    pub(super) const TEXT: Self = Self::of(&[Kind::String], "a string");
    pub(super) const INDEX: Self = Self::of(&[Kind::String, Kind::Number], "a string or a number");
    pub(super) const LIST: Self = Self::of(&[Kind::Array], "a list");
    pub(super) const OBJECT: Self = Self::of(&[Kind::Object], "an object");
    pub(super) const MASK: Self =
        Self::of(&[Kind::Bool, Kind::Array, Kind::Object], "true, false, a list or an object");

    const fn of(kinds: &[Kind], expected: &'static str) -> Self {
        match kinds {
            [] => Self { kinds: 0, expected },
            [kind, rest @ ..] => {
                Self { kinds: 1 << *kind as u8 | Self::of(rest, expected).kinds, expected }
            }
        }
    }

    #[inline(always)]
    pub(super) fn check(self, field: &'static str, value: Node<'_>) -> Result<(), PlanError> {
        if self.kinds >> value.kind() as u8 & 1 == 1 {
            return Ok(());
        }
        Err(PlanError::WrongType { field, expected: self.expected, offset: value.span().start() })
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
    if !members.is_empty() {
        pick_in_any_order(members, wanted, &mut found)?;
    }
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
