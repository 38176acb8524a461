//! A place in a plan where values stand, and what its masks hide there.
//!
//! A change, a resource in a state, a variable, an output and a constant of the configuration are
//! all sites. Where they stand in a plan is for [`super::survey`].

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::sync::Arc;

use smallvec::SmallVec;

use super::detect::Telling;
use super::follow::Follower;
use super::marks::{self, Marks};
use super::reach::Evidence;
use super::scope::Scope;
use super::target::{Effect, Hit, Target};
use super::{Reason, Rules, mirrors};
use crate::json::Node;

/// The masks of a site that may have a mark, each as it is written and as it is read.
pub(super) type Masks<'d> = SmallVec<[(Node<'d>, Arc<Marks>); 2]>;

/// Values, with all that says which parts of them are secret.
#[derive(Clone, Copy)]
pub(super) struct Site<'a, 'd> {
    pub(super) scope: Scope,
    /// How strong a sign of a secret it is that a string here is marked.
    pub(super) evidence: Evidence,
    pub(super) resource_type: Option<Node<'d>>,
    /// What the name of the site itself says, as a variable's does.
    pub(super) telling: Option<Telling>,
    /// Before and after. A site with one value has only the second.
    pub(super) values: [Option<Node<'d>>; 2],
    /// The mask of each value.
    pub(super) masks: [Option<Node<'d>>; 2],
    /// Masks that stand elsewhere in the plan and hold for these values too.
    pub(super) borrowed: [Option<Node<'d>>; 2],
    /// Which parts of the second value are not known yet.
    pub(super) unknown: Option<Node<'d>>,
    /// Attributes of the resource, repeated as its identity.
    pub(super) identities: [Option<Node<'d>>; 2],
    /// Paths into the values.
    pub(super) paths: &'a [Node<'d>],
    /// The second value is an echo of one that is read elsewhere, so only masks can add to that.
    pub(super) is_echo: bool,
}

impl<'d> Site<'_, 'd> {
    /// A site with one value and nothing else.
    pub(super) fn of(value: Option<Node<'d>>, scope: Scope) -> Self {
        Self {
            scope,
            evidence: Evidence::Marked,
            resource_type: None,
            telling: None,
            values: [None, value],
            masks: [None; 2],
            borrowed: [None; 2],
            unknown: None,
            identities: [None; 2],
            paths: &[],
            is_echo: false,
        }
    }

    /// Whether both sides are the same, masks too, as in a change that changes nothing.
    #[inline]
    pub(super) fn is_steady(&self) -> bool {
        let are_same = |[a, b]: [Option<Node<'_>>; 2]| a.map(Node::bytes) == b.map(Node::bytes);
        self.values[0].is_some() && are_same(self.values) && are_same(self.masks)
    }

    /// The distinct masks that may have a mark, as `read` gives them. Most resources have none.
    #[inline]
    pub(super) fn marking_masks(&self, mut read: impl FnMut(Node<'d>) -> Arc<Marks>) -> Masks<'d> {
        let mut masks = Masks::new();
        for mask in [self.masks, self.borrowed].as_flattened().iter().flatten().copied() {
            if masks.iter().all(|(known, _)| known.bytes() != mask.bytes())
                && marks::may_hold_true(mask)
            {
                masks.push((mask, read(mask)));
            }
        }
        masks
    }

    /// Adds to `hits` the places that `masks` mark, in the order of the text.
    #[inline]
    pub(super) fn add_marked(&self, masks: &Masks<'d>, rules: &Rules, hits: &mut Vec<Hit>) {
        for (mask, marks) in masks {
            let Some(mark) = marks.root() else { continue };
            let is_it = |other: &Option<Node<'_>>| {
                other.is_some_and(|other| {
                    other.span() == mask.span() || other.bytes() == mask.bytes()
                })
            };
            let (is_own, is_borrowed) =
                (self.masks.each_ref().map(is_it), self.borrowed.iter().any(is_it));
            let reason =
                |is_own| if is_own || is_borrowed { Reason::Marked } else { Reason::EitherSide };
            let values = self.value_targets(is_own.map(reason));
            let follower = Follower::through_values(mark, &values, hits);

            // A mask has `true` wherever it marks something, so it has nothing there to lose. But
            // it may have a container under a repeated key, and does where it misfits a value.
            let is_plain = !marks.has_repeated_key && !follower.has_met_misfit();
            let others =
                [0, 1].map(|side| self.masks[side].filter(|_| !(is_own[side] && is_plain)));
            follower.through_others(self.other_targets(others));
        }
        if rules.marked_only {
            hits.retain(|hit| hit.effect == Effect::Hide(Reason::Marked));
        }
        keep_outermost(hits);
    }

    /// Adds to `hits` what providers derive from the marked values, and what the user has named.
    #[inline]
    pub(super) fn add_derived(&self, masks: &Masks<'d>, rules: &Rules, hits: &mut Vec<Hit>) {
        if !matches!(self.scope, Scope::Resource(_)) {
            return;
        }
        let resource_type = self.resource_type.and_then(Node::as_str).unwrap_or_default();
        let targets = LazyCell::new(|| {
            let values = self.value_targets([Reason::Derived; 2]).into_iter();
            values.chain(self.other_targets(self.masks)).collect::<Vec<_>>()
        });
        let known = hits.len();
        for mark in
            masks.iter().filter_map(|(_, marks)| marks.root()).filter(|_| !rules.marked_only)
        {
            mirrors::follow(&resource_type, mark, || &targets[..], hits);
        }
        for steps in rules.also_hide.iter().filter_map(|place| place.steps_in(&resource_type)) {
            let wanted = targets.iter().filter(|it| !rules.marked_only || it.is_value());
            wanted.for_each(|&target| steps.find(target, &mut |found| found.hide(hits)));
        }
        if hits.len() > known {
            keep_outermost(hits);
        }
    }

    /// The values, to be hidden for the reason of their side.
    #[inline]
    fn value_targets(&self, reasons: [Reason; 2]) -> SmallVec<[Target<'d>; 4]> {
        let mut targets = SmallVec::new();
        for (side, reason) in reasons.into_iter().enumerate() {
            for value in [self.values[side], self.identities[side]].into_iter().flatten() {
                targets.push(Target::Value(value, reason));
            }
        }
        targets
    }

    /// What repeats the keys of the values: `masks`, the unknowns and the paths.
    #[inline]
    fn other_targets(
        &self,
        [before, after]: [Option<Node<'d>>; 2],
    ) -> impl Iterator<Item = Target<'d>> {
        let masks = [before, after, self.unknown].into_iter().flatten().map(Target::Mask);
        masks.chain(self.paths.iter().copied().map(Target::path))
    }
}

/// Sorts `hits`, and drops those that lie in another. Of equal ones the plainest reason stays.
#[inline]
fn keep_outermost(hits: &mut Vec<Hit>) {
    hits.sort_unstable_by_key(|hit| (hit.span.start(), Reverse(hit.span.end()), hit.effect));
    hits.dedup_by(|later, first| later.span.start() < first.span.end());
}
