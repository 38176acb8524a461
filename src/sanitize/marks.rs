//! The places of a resource that are to be hidden, as a tree that holds nothing else.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::Reason;
use crate::json::{Kind, Node};

/// From a container to one of its items.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Step<'d> {
    Index(usize),
    Key(Cow<'d, str>),
}

impl<'d> Step<'d> {
    /// The items of a container, each with the step to it.
    pub(super) fn each(container: Node<'d>) -> impl Iterator<Item = (Self, Node<'d>)> {
        let members = container.members().map(|(key, item)| (Self::key(key), item));
        members
            .chain(container.elements().enumerate().map(|(index, item)| (Self::Index(index), item)))
    }

    /// A step as `replace_paths` writes it.
    pub(super) fn written(step: Node<'d>) -> Option<Self> {
        step.as_str().map(Self::Key).or_else(|| step.raw().parse().ok().map(Self::Index))
    }

    /// Indexes come before keys. Keys go by length first, which settles most comparisons.
    #[inline]
    fn order(&self, other: &Step<'_>) -> Ordering {
        match (self, other) {
            (Self::Key(a), Step::Key(b)) => a.len().cmp(&b.len()).then_with(|| a.cmp(b)),
            (Self::Index(a), Step::Index(b)) => a.cmp(b),
            (Self::Index(_), Step::Key(_)) => Ordering::Less,
            (Self::Key(_), Step::Index(_)) => Ordering::Greater,
        }
    }

    #[inline(always)]
    fn key(key: Node<'d>) -> Self {
        Self::Key(key.as_str().unwrap_or_default())
    }
}

/// Who marked a place, or something inside it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Origin(u8);

impl Origin {
    pub(super) const BEFORE: Self = Self(1);
    pub(super) const AFTER: Self = Self(2);
    pub(super) const BOTH: Self = Self(3);
    /// Neither mask.
    pub(super) const DERIVED: Self = Self(0);
}

/// The marks at and under one place. With none, the place is in no tree.
#[derive(Clone, Default)]
pub(super) struct Marks<'d> {
    /// Sorted and unique once [`Marks::settle`] has run. Empty if the place is marked whole.
    inner: Vec<(Step<'d>, Marks<'d>)>,
    origin: Origin,
    /// Set when a value here was hidden whole because it has another shape than its marks.
    misfit: Cell<bool>,
}

impl<'d> Marks<'d> {
    /// The place itself.
    pub(super) fn whole() -> Self {
        Self::default()
    }

    /// The given places inside this one, if there are any.
    pub(super) fn inside(inner: impl IntoIterator<Item = (Step<'d>, Self)>) -> Option<Self> {
        // Most places have one marked item, for which `collect` would make room four times over.
        let mut rest = inner.into_iter();
        let mut inner = vec![rest.next()?];
        inner.extend(rest);
        Some(Self { inner, ..Self::default() })
    }

    /// A quick test, which a key that is named `true` passes too.
    pub(super) fn may_be_in(mask: Node<'_>) -> bool {
        static TRUE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("true"));
        TRUE.find(mask.raw().as_bytes()).is_some()
    }

    /// The places that hold a `true` in `mask`.
    pub(super) fn of(mask: Node<'d>, origin: Origin) -> Option<Self> {
        let marks = match mask.kind() {
            Kind::Object | Kind::Array => Self::inside(
                Step::each(mask).filter_map(|(step, item)| Some((step, Self::of(item, origin)?))),
            ),
            _ => (mask.as_bool() == Some(true)).then(Self::whole),
        };
        Some(Self { origin, ..marks? })
    }

    /// Every place that any of `all` marks, ready for looking up.
    pub(super) fn union(all: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let mut all = all.into_iter().flatten();
        let mut union = all.next()?;
        all.for_each(|mut other| union.absorb(&mut other));
        union.settle();
        Some(union)
    }

    fn absorb(&mut self, other: &mut Self) {
        match (self.is_whole(), other.is_whole()) {
            (true, false) => {}
            (false, true) => *self = std::mem::take(other),
            _ => {
                self.origin.0 |= other.origin.0;
                self.inner.append(&mut other.inner);
            }
        }
    }

    fn settle(&mut self) {
        self.inner.sort_by(|a, b| a.0.order(&b.0));
        self.inner.dedup_by(|repeat, first| {
            let is_repeat = repeat.0 == first.0;
            if is_repeat {
                first.1.absorb(&mut repeat.1);
            }
            is_repeat
        });
        self.inner.iter_mut().for_each(|(_, marks)| marks.settle());
    }

    /// The same places, for an attribute that repeats the one they were found on.
    pub(super) fn derived(&self) -> Self {
        let inner = self.inner.iter().map(|(step, marks)| (step.clone(), marks.derived()));
        Self { inner: inner.collect(), origin: Origin::DERIVED, misfit: Cell::new(false) }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.inner.is_empty()
    }

    /// Whether the keys under this place are secret too. Ask once the values have been hidden.
    pub(super) fn is_closed(&self) -> bool {
        self.is_whole() || self.misfit.get()
    }

    #[inline]
    pub(super) fn at(&self, step: &Step<'_>) -> Option<&Self> {
        let found = self.inner.binary_search_by(|(candidate, _)| candidate.order(step)).ok()?;
        Some(&self.inner[found].1)
    }

    /// Visits the items of `container` that have marks, with those marks.
    #[inline]
    pub(super) fn each_item<'n>(
        &self,
        container: Node<'n>,
        mut visit: impl FnMut(Node<'n>, &Self),
    ) {
        for (key, item) in container.members() {
            self.at(&Step::key(key)).into_iter().for_each(|marks| visit(item, marks));
        }
        for (index, item) in container.elements().enumerate() {
            self.at(&Step::Index(index)).into_iter().for_each(|marks| visit(item, marks));
        }
    }

    /// Visits, in order, each value in `value` that these marks hide. `side` is the mask that
    /// belongs to `value`.
    pub(super) fn hide<'n>(
        &self,
        value: Node<'n>,
        side: Origin,
        visit: &mut impl FnMut(Node<'n>, Reason),
    ) {
        let fits = match (value.kind(), self.inner.first(), self.inner.last()) {
            (Kind::Null, ..) => return,
            (Kind::Object, Some((Step::Key(_), _)), _)
            | (Kind::Array, _, Some((Step::Index(_), _))) => true,
            _ => false,
        };
        if fits {
            return self.each_item(value, |item, marks| marks.hide(item, side, visit));
        }
        self.misfit.set(!self.is_whole());
        let reason = match self.origin {
            Origin::DERIVED => Reason::Derived,
            origin if origin.0 & side.0 == 0 => Reason::EitherSide,
            _ => Reason::Marked,
        };
        visit(value, reason);
    }
}
