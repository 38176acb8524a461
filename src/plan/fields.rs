//! Picks named fields out of one of the plan's own objects, and checks their types.

use super::PlanError;
use crate::json::{Kind, KnownKey, Members, Node, Span};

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

    /// A field of this type.
    pub(super) const fn named(self, name: &'static str) -> Wanted {
        Wanted { key: KnownKey::new(name), of: self }
    }

    #[inline(always)]
    pub(super) fn check(self, field: &'static str, value: Node<'_>) -> Result<(), PlanError> {
        if self.kinds >> value.kind() as u8 & 1 == 1 {
            return Ok(());
        }
        Err(PlanError::WrongType { field, expected: self.expected, offset: value.span().start() })
    }
}

/// A field to pick.
pub(super) struct Wanted {
    key: KnownKey,
    of: Type,
}

impl Wanted {
    pub(super) fn name(&self) -> &'static str {
        self.key.name
    }

    /// Where `value` is, or an empty span there if it is null.
    #[inline(always)]
    fn admit(&self, value: Node<'_>) -> Result<Span, PlanError> {
        if value.is_null() {
            return Ok((value.span().start()..value.span().start()).into());
        }
        self.of.check(self.name(), value).map(|()| value.span())
    }
}

/// The `wanted` fields of `object`, with `None` for one that is absent or null.
pub(super) fn pick<'d, const N: usize>(
    object: Option<Node<'d>>,
    wanted: &[Wanted; N],
) -> Result<[Option<Node<'d>>; N], PlanError> {
    let mut found = [Span::default(); N];
    let Some(object) = object else { return Ok([None; N]) };
    locate(object, wanted, &mut found)?;
    Ok(found.map(|span| (!span.is_empty()).then(|| object.document().node(span))))
}

/// Fills `found`, which starts out with default spans, with where the `wanted` fields of `object`
/// are. One that is absent or null has an empty span. Any key that stands twice is an error.
pub(super) fn locate(
    object: Node<'_>,
    wanted: &[Wanted],
    found: &mut [Span],
) -> Result<(), PlanError> {
    // Fields nearly always come in the order in which they are listed.
    let mut members = object.members();
    for (wanted, found) in wanted.iter().zip(&mut *found) {
        if let Some(value) = members.next_if(&wanted.key) {
            *found = wanted.admit(value)?;
        }
    }
    if members.clone().next().is_none() {
        Ok(())
    } else {
        locate_in_any_order(members, wanted, found)
    }
}

fn locate_in_any_order(
    members: Members<'_>,
    wanted: &[Wanted],
    found: &mut [Span],
) -> Result<(), PlanError> {
    let mut others = Vec::new();
    for (key, value) in members {
        let (name, offset) = (key.as_str().unwrap_or_default(), key.span().start());
        match wanted.iter().zip(&mut *found).find(|(wanted, _)| wanted.name() == name) {
            Some((wanted, found)) if *found == Span::default() => *found = wanted.admit(value)?,
            Some(_) => return Err(PlanError::RepeatedKey { offset }),
            None => others.push((name, offset)),
        }
    }
    others.sort_unstable();
    match others.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(PlanError::RepeatedKey { offset: pair[1].1 }),
        None => Ok(()),
    }
}
