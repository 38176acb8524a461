//! Reads a mask into a tree of just the ways to its marks.
//!
//! The tree does not point into the plan. Resources of one type mostly have the same mask, so one
//! tree serves them all. Following it through their values is for [`super::follow`].

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::json::{Kind, Node, Span};

/// The marks of one mask.
#[derive(Default, PartialEq)]
pub(super) struct Marks {
    root: MarkId,
    forks: Vec<Fork>,
    /// The keys of each fork, in the order of [`rank`], and where they lead.
    members: Vec<(Span, MarkId)>,
    elements: Vec<MarkId>,
    keys: String,
    /// A repeated key can mark a place in one member and have a container for it in another.
    pub(super) has_repeated_key: bool,
}

/// A place in the tree: nothing marked, all of it marked, a fork, or a list.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MarkId(u32);

const UNMARKED: MarkId = MarkId(0);
const WHOLE: MarkId = MarkId(1);
const FIRST_FORK: usize = 2;
/// Set for a fork that has only elements. The other bits are a place in `elements`, which holds how
/// many come before it. Lists can nest at two bytes a level, and a whole [`Fork`] would take 20.
const LIST: u32 = 1 << 31;

/// A list that mostly has one item, since few masks repeat a key.
type Few<T> = SmallVec<[T; 1]>;

/// A container with a mark somewhere inside. Its ranges are empty unless they lead to one.
#[derive(Clone, Copy, Default, PartialEq)]
struct Fork {
    members: Span,
    elements: Span,
    /// A bit for how each key starts. See [`initial`].
    initials: u32,
}

impl Marks {
    pub(super) fn of(mask: Node<'_>) -> Self {
        let mut marks = Self::default();
        marks.root = marks.add(&[mask]);
        marks
    }

    /// `None` if the mask marks nothing.
    #[inline]
    pub(super) fn root(&self) -> Option<Mark<'_>> {
        self.at(self.root)
    }

    #[inline]
    fn at(&self, id: MarkId) -> Option<Mark<'_>> {
        (id != UNMARKED).then_some(Mark { marks: self, id })
    }

    /// Adds what `masks` say of one place. There are several where a key is repeated.
    fn add(&mut self, masks: &[Node<'_>]) -> MarkId {
        if masks.iter().copied().any(is_true) {
            return WHOLE;
        }
        if !masks.iter().copied().any(may_lead_to_mark) {
            return UNMARKED;
        }
        let (members, initials) = self.add_members(masks);
        let elements = self.add_elements(masks);
        if members.is_empty() && elements.is_empty() {
            return UNMARKED;
        }
        if members.is_empty() {
            self.elements.push(MarkId(elements.len() as u32));
            return MarkId(LIST | elements.end() as u32);
        }
        self.forks.push(Fork { members, elements, initials });
        MarkId((FIRST_FORK + self.forks.len() - 1) as u32)
    }

    fn add_members(&mut self, masks: &[Node<'_>]) -> (Span, u32) {
        let members = masks.iter().flat_map(|mask| mask.members());
        let mut members: Vec<(Cow<'_, str>, _)> = members
            .filter(|&(_, mask)| mask.is_container() || is_true(mask))
            .map(|(key, mask)| (key.as_str().unwrap_or_default(), mask))
            .collect();
        members.sort_unstable_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)));

        // A key that starts with an escape may be any key.
        let (mut marked, mut initials) = (Vec::new(), initial(b'\\'));
        for group in members.chunk_by(|(a, _), (b, _)| a == b) {
            self.has_repeated_key |= group.len() > 1;
            let alike: Few<_> = group.iter().map(|&(_, mask)| mask).collect();
            let (id, key) = (self.add(&alike), &group[0].0);
            if id != UNMARKED {
                marked.push(((self.keys.len()..self.keys.len() + key.len()).into(), id));
                self.keys.push_str(key);
                initials |= initial(key.bytes().next().unwrap_or(b'"'));
            }
        }
        (append(&mut self.members, &marked), initials)
    }

    fn add_elements(&mut self, masks: &[Node<'_>]) -> Span {
        let lists = masks.iter().filter(|mask| mask.kind() == Kind::Array);
        let mut lists: Few<_> = lists.map(|list| list.elements()).collect();
        let mut ids = SmallVec::<[_; 4]>::new();
        while !lists.is_empty() {
            let mut alike = Few::new();
            lists.retain_mut(|list| list.next().map(|mask| alike.push(mask)).is_some());
            ids.push(self.add(&alike));
        }
        let marked = ids.iter().rposition(|&id| id != UNMARKED).map_or(0, |last| last + 1);
        append(&mut self.elements, &ids[..marked])
    }
}

/// Adds `more` to `all`, and tells where.
fn append<T: Copy>(all: &mut Vec<T>, more: &[T]) -> Span {
    all.extend_from_slice(more);
    (all.len() - more.len()..all.len()).into()
}

/// Orders keys by their length first, which settles most comparisons.
fn rank(key: &str) -> (usize, &[u8]) {
    (key.len(), key.as_bytes())
}

/// The bit for a key whose spelling starts with `byte`.
fn initial(byte: u8) -> u32 {
    1 << (byte % 32)
}

/// A place that is marked, or has a mark inside.
#[derive(Clone, Copy)]
pub(super) struct Mark<'m> {
    marks: &'m Marks,
    pub(super) id: MarkId,
}

impl<'m> Mark<'m> {
    #[inline]
    pub(super) fn is_whole(self) -> bool {
        self.id == WHOLE
    }

    /// Whether it marks only such items as a value of this `kind` can have.
    #[inline]
    pub(super) fn fits(self, kind: Kind) -> bool {
        let Fork { members, elements, .. } = self.fork();
        (members.is_empty() || kind == Kind::Object) && (elements.is_empty() || kind == Kind::Array)
    }

    #[inline]
    pub(super) fn member(self, key: &str) -> Option<Self> {
        let members = &self.marks.members[self.fork().members.range()];
        let own_rank = |own: Span| (own.len(), &self.marks.keys.as_bytes()[own.range()]);
        let at = members.binary_search_by(|&(own, _)| own_rank(own).cmp(&rank(key))).ok()?;
        self.marks.at(members[at].1)
    }

    pub(super) fn element(self, index: usize) -> Option<Self> {
        self.marks.at(*self.marks.elements[self.fork().elements.range()].get(index)?)
    }

    /// The marked members, each with its key.
    pub(super) fn members(self) -> impl Iterator<Item = (&'m str, Self)> {
        let marks = self.marks;
        let members = marks.members[self.fork().members.range()].iter();
        members.map(move |&(key, id)| (&marks.keys[key.range()], Self { marks, id }))
    }

    /// The marks of the elements, up to the last that has one.
    #[inline]
    pub(super) fn elements(self) -> impl Iterator<Item = Option<Self>> {
        self.marks.elements[self.fork().elements.range()].iter().map(|&id| self.marks.at(id))
    }

    /// A quick test for keys, which each key of a marked member passes.
    #[inline]
    pub(super) fn key_filter(self) -> impl Fn(Node<'_>) -> bool + use<> {
        let initials = self.fork().initials;
        move |key| initials & initial(key.second_byte()) != 0
    }

    #[inline]
    fn fork(self) -> Fork {
        if self.id.0 & LIST != 0 {
            let end = (self.id.0 & !LIST) as usize;
            let start = end - self.marks.elements[end].0 as usize;
            return Fork { elements: (start..end).into(), ..Fork::default() };
        }
        let fork = self.marks.forks.get((self.id.0 as usize).wrapping_sub(FIRST_FORK));
        fork.copied().unwrap_or_default()
    }
}

/// A quick test, which a mask with a key that is named `true` passes too.
#[inline]
pub(super) fn may_hold_true(mask: Node<'_>) -> bool {
    is_true(mask) || may_lead_to_mark(mask) && mask.spells(b"true")
}

pub(super) fn holds_true(mask: Node<'_>) -> bool {
    let mut holds = false;
    mask.each_leaf(&mut |leaf| holds |= is_true(leaf));
    holds
}

#[inline]
fn may_lead_to_mark(mask: Node<'_>) -> bool {
    mask.span().len() >= "[true]".len()
}

#[inline]
fn is_true(mask: Node<'_>) -> bool {
    mask.bytes() == b"true"
}
