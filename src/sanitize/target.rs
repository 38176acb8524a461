//! What must change when a place in a resource is hidden.
//!
//! The masks of a change and its `replace_paths` repeat the keys of its values. So where a value is
//! hidden, they lose what they say of its inside.

use std::borrow::Cow;

use super::Reason;
use crate::json::{Node, Span};

/// What stands at one place of a resource, and must change if that place is hidden.
#[derive(Clone, Copy)]
pub(super) enum Target<'d> {
    /// A value, and the reason that applies if it is hidden.
    Value(Node<'d>, Reason),
    /// A part of a mask or of `after_unknown`.
    Mask(Node<'d>),
    /// One of the `replace_paths`. Its steps up to byte `taken` lead to this place.
    Path { path: Node<'d>, taken: u32 },
}

/// What hiding a place comes to, for one of its targets.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub(super) span: Span,
    pub(super) effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// The value becomes its token.
    Hide(Reason),
    /// The part of a mask becomes whether it held a `true`.
    Collapse,
    /// These steps of a path go.
    Cut,
}

/// From a container to one of its items.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Step<'d> {
    Index(usize),
    Key(Cow<'d, str>),
}

impl<'d> Step<'d> {
    /// The items of a container, each with the step to it.
    pub(super) fn each(container: Node<'d>) -> impl Iterator<Item = (Self, Node<'d>)> {
        let members = container.members();
        let members =
            members.map(|(key, item)| (Self::Key(key.as_str().unwrap_or_default()), item));
        let elements = container.elements().enumerate();
        members.chain(elements.map(|(index, item)| (Self::Index(index), item)))
    }
}

impl<'d> Target<'d> {
    /// A path from its start.
    pub(super) fn path(path: Node<'d>) -> Self {
        Self::Path { path, taken: path.span().start() as u32 }
    }

    /// Visits the targets one step further in.
    #[inline]
    pub(super) fn each_inner(self, mut visit: impl FnMut(Step<'d>, Self)) {
        match self {
            Self::Value(node, _) | Self::Mask(node) => {
                Step::each(node).for_each(|(step, item)| visit(step, self.moved_to(item)));
            }
            Self::Path { path, taken } => {
                let Some(next) = path.elements().from(taken as usize).next() else { return };
                let step =
                    next.as_str().map(Step::Key).or(next.raw().parse().ok().map(Step::Index));
                let onward = Self::Path { path, taken: next.span().end() as u32 };
                step.into_iter().for_each(|step| visit(step, onward));
            }
        }
    }

    /// Visits those of the targets one step further in whose key is one of `names`.
    #[inline]
    pub(super) fn each_member_named(self, names: &[&str], mut visit: impl FnMut(Self)) {
        let (Self::Value(node, _) | Self::Mask(node)) = self else {
            return self.each_inner(|step, onward| {
                if matches!(&step, Step::Key(key) if names.contains(&&**key)) {
                    visit(onward);
                }
            });
        };
        for (key, member) in node.members() {
            if names.iter().any(|name| key.is_str(name)) {
                visit(self.moved_to(member));
            }
        }
    }

    #[inline]
    pub(super) fn is_value(self) -> bool {
        matches!(self, Self::Value(..))
    }

    /// The same target, to be hidden for another reason.
    pub(super) fn because(self, reason: Reason) -> Self {
        match self {
            Self::Value(value, _) => Self::Value(value, reason),
            other => other,
        }
    }

    /// Hides the place where this stands. A null has nothing to hide, and stays.
    #[inline]
    pub(super) fn hide(self, hits: &mut Vec<Hit>) {
        let (span, effect) = match self {
            Self::Value(value, reason) if !value.is_null() => (value.span(), Effect::Hide(reason)),
            Self::Mask(mask) if mask.is_container() => (mask.span(), Effect::Collapse),
            Self::Path { path, taken } if path.elements().from(taken as usize).next().is_some() => {
                let start = (taken as usize).max(path.span().start() + 1);
                ((start..path.span().end() - 1).into(), Effect::Cut)
            }
            _ => return,
        };
        hits.push(Hit { span, effect });
    }

    #[inline]
    pub(super) fn moved_to(self, node: Node<'d>) -> Self {
        match self {
            Self::Value(_, reason) => Self::Value(node, reason),
            _ => Self::Mask(node),
        }
    }
}
