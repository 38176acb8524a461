//! Picks named fields out of one of the plan's own objects, and checks their types.

use super::PlanError;
use crate::json::{Kind, Members, Node, Span};
use crate::tuning::unrolled;

/// What a field must be, unless it is null.
#[derive(Clone, Copy)]
pub(crate) struct Type {
    /// A bit for each [`Kind`] that fits.
    kinds: u8,
    expected: &'static str,
}

impl Type {
    pub(super) const ANY: Self = Self { kinds: u8::MAX, expected: "anything" };
    pub(super) const BOOL: Self = Self::of(&[Kind::Bool], "true or false");
    pub(super) const NUMBER: Self = Self::of(&[Kind::Number], "a number");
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
        Wanted { name, of: self, holds: Holds::Structure }
    }

    #[inline(always)]
    pub(super) fn check(self, field: &'static str, value: Node<'_>) -> Result<(), PlanError> {
        if self.kinds >> value.kind() as u8 & 1 == 1 {
            return Ok(());
        }
        Err(PlanError::WrongType { field, expected: self.expected, offset: value.span().start() })
    }
}

/// What a field holds, as far as secrets go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    /// Terraform's own words, or something that the reader of the record sees to.
    Structure,
    /// An address or a list of them.
    Address,
    /// An instance key on its own.
    InstanceKey,
    /// Any text or value, with no mask.
    Text,
    /// A type, which has the keys of the value that it describes.
    Type,
}

/// A field to pick.
pub(crate) struct Wanted {
    name: &'static str,
    of: Type,
    pub(crate) holds: Holds,
}

impl Wanted {
    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it may hold a value of this kind.
    #[inline]
    pub(crate) fn takes(&self, kind: Kind) -> bool {
        self.of.kinds >> kind as u8 & 1 == 1
    }

    pub(super) const fn holding(self, holds: Holds) -> Self {
        Self { holds, ..self }
    }

    /// Sets `found` if the next of `members` is this field.
    #[inline(always)]
    fn take(&self, members: &mut Members<'_>, found: &mut Span) -> Result<(), PlanError> {
        if let Some(value) = members.take_if_named(self.name) {
            *found = self.admit(value)?;
        }
        Ok(())
    }

    /// Where `value` is, or an empty span there if it is null.
    #[inline(always)]
    fn admit(&self, value: Node<'_>) -> Result<Span, PlanError> {
        let (kind, span) = (value.kind(), value.span());
        match kind {
            Kind::Null => Ok((span.start()..span.start()).into()),
            _ if self.takes(kind) => Ok(span),
            _ => self.of.check(self.name(), value).map(|()| span),
        }
    }
}

/// A kind of object in a plan, with its fields in the order in which Terraform writes them.
pub(crate) struct Record<const N: usize> {
    /// Where it stands, for messages.
    pub(crate) name: &'static str,
    pub(crate) fields: [Wanted; N],
}

/// Where the fields of a [`Record`] are.
pub(crate) struct Fields<'d, const N: usize> {
    pub(crate) object: Node<'d>,
    /// Empty for one that is absent or null.
    pub(super) spans: [Span; N],
    pub(crate) has_unknown: bool,
}

impl<'d, const N: usize> Fields<'d, N> {
    #[inline(always)]
    pub(crate) fn nodes(&self) -> [Option<Node<'d>>; N] {
        std::array::from_fn(
            #[inline(always)]
            |field| self.node(field),
        )
    }

    /// The field at this place in its record, unless it is absent or null.
    #[inline(always)]
    pub(crate) fn node(&self, field: usize) -> Option<Node<'d>> {
        let span = self.spans[field];
        (!span.is_empty()).then(|| self.object.document().node(span))
    }
}

impl<const N: usize> Record<N> {
    /// Finds and checks the fields of `object`. Any key that stands twice is an error.
    #[inline(always)]
    pub(crate) fn read<'d>(&self, object: Node<'d>) -> Result<Fields<'d, N>, PlanError> {
        Type::OBJECT.check(self.name, object)?;
        let mut spans = [Span::default(); N];
        let has_unknown = locate(object, &self.fields, &mut spans)?;
        Ok(Fields { object, spans, has_unknown })
    }

    /// The same as [`read`](Self::read), as code made for this record, which must be a constant.
    /// That is worth its size for the few records that a plan has thousands of.
    #[inline(always)]
    pub(crate) fn read_unrolled<'d>(&self, object: Node<'d>) -> Result<Fields<'d, N>, PlanError> {
        Type::OBJECT.check(self.name, object)?;
        let (mut spans, mut members) = ([Span::default(); N], object.members());
        unrolled(
            N,
            #[inline(always)]
            |field| self.fields[field].take(&mut members, &mut spans[field]),
        )?;
        let has_unknown = locate_rest(members, &self.fields, &mut spans)?;
        Ok(Fields { object, spans, has_unknown })
    }

    /// The fields of `object`, with `None` for one that is absent or null.
    pub(crate) fn pick<'d>(
        &self,
        object: Option<Node<'d>>,
    ) -> Result<[Option<Node<'d>>; N], PlanError> {
        object.map_or(Ok([None; N]), |object| Ok(self.read(object)?.nodes()))
    }
}

/// Fills `found`, which starts out with default spans, and tells whether there are other fields.
fn locate(object: Node<'_>, wanted: &[Wanted], found: &mut [Span]) -> Result<bool, PlanError> {
    // Fields nearly always come in the order in which they are listed.
    let mut members = object.members();
    for (wanted, found) in wanted.iter().zip(&mut *found) {
        wanted.take(&mut members, found)?;
    }
    locate_rest(members, wanted, found)
}

#[inline(always)]
fn locate_rest(
    members: Members<'_>,
    wanted: &[Wanted],
    found: &mut [Span],
) -> Result<bool, PlanError> {
    if members.is_empty() { Ok(false) } else { locate_in_any_order(members, wanted, found) }
}

#[cold]
fn locate_in_any_order(
    members: Members<'_>,
    wanted: &[Wanted],
    found: &mut [Span],
) -> Result<bool, PlanError> {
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
        None => Ok(!others.is_empty()),
    }
}
