//! Follows marks down to the values that they mark, and through the masks and paths beside those.

use super::marks::{Mark, MarkId};
use super::target::{Hit, Step, Target};

/// One mask's way through the targets of a site. The hits that it adds may lie inside each other.
pub(super) struct Follower<'m, 'h> {
    mark: Mark<'m>,
    hits: &'h mut Vec<Hit>,
    /// Where the mask does not fit a value, as `{"a":true}` does not fit a list. All of such a
    /// value is hidden, and so the masks and paths must treat the place as marked.
    misfits: Vec<MarkId>,
}

impl<'m, 'h> Follower<'m, 'h> {
    /// Follows `mark` through the values among `targets`.
    #[inline]
    pub(super) fn through_values(
        mark: Mark<'m>,
        targets: &[Target<'_>],
        hits: &'h mut Vec<Hit>,
    ) -> Self {
        let mut follower = Self { mark, hits, misfits: Vec::new() };
        for &value in targets.iter().filter(|target| target.is_value()) {
            follower.enter(mark, value);
        }
        follower.misfits.sort_unstable();
        follower
    }

    #[inline]
    pub(super) fn has_met_misfit(&self) -> bool {
        !self.misfits.is_empty()
    }

    /// Goes on through the masks and paths among `targets`.
    pub(super) fn through_others<'d>(mut self, targets: impl IntoIterator<Item = Target<'d>>) {
        for other in targets.into_iter().filter(|target| !target.is_value()) {
            self.enter(self.mark, other);
        }
    }

    fn enter(&mut self, mark: Mark<'_>, target: Target<'_>) {
        match target {
            _ if mark.is_whole() => target.hide(self.hits),
            Target::Value(value, _) if value.is_null() => {}
            Target::Value(value, _) if !mark.fits(value.kind()) => {
                self.misfits.push(mark.id);
                target.hide(self.hits);
                // A mask with a repeated key can have both members and elements.
                self.enter_items(mark, target);
            }
            Target::Mask(_) | Target::Path { .. }
                if self.misfits.binary_search(&mark.id).is_ok() =>
            {
                target.hide(self.hits);
            }
            _ => self.enter_items(mark, target),
        }
    }

    fn enter_items(&mut self, mark: Mark<'_>, target: Target<'_>) {
        let (Target::Value(container, _) | Target::Mask(container)) = target else {
            return target.each_inner(|step, onward| {
                let inner = match step {
                    Step::Key(key) => mark.member(&key),
                    Step::Index(index) => mark.element(index),
                };
                inner.into_iter().for_each(|inner| self.enter(inner, onward));
            });
        };
        let (may_be_marked, is_value) = (mark.key_filter(), target.is_value());
        for (key, member) in container.members() {
            // Nothing happens to a null, or to a boolean in a mask.
            if may_be_marked(key)
                && (member.is_container() || is_value && !member.is_null())
                && let Some(inner) = key.as_str().and_then(|key| mark.member(&key))
            {
                self.enter(inner, target.moved_to(member));
            }
        }
        for (inner, element) in mark.elements().zip(container.elements()) {
            inner.into_iter().for_each(|inner| self.enter(inner, target.moved_to(element)));
        }
    }
}

/// Adds a hit for each of `targets`, or each thing inside them, that `mark` marks.
pub(super) fn follow(mark: Mark<'_>, targets: &[Target<'_>], hits: &mut Vec<Hit>) {
    Follower::through_values(mark, targets, hits).through_others(targets.iter().copied());
}
