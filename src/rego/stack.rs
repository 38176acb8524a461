//! Lets recursion go as deep as the limits of the language allow, on a thread of any size.

use crate::eval::budget::{Budget, Exhausted};

/// Enough for any one expression, or for going through any one value, in an unoptimised build.
const HEADROOM: usize = 1 << 20;
const SEGMENT: usize = 8 << 20;

/// Runs `work`, on a fresh piece of stack if little is left.
pub(super) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(HEADROOM, SEGMENT, work)
}

/// The same, where only the budget bounds how much stack is used.
#[inline]
pub(super) fn with_paid_room<T, E: From<Exhausted>>(
    budget: &Budget,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    if stacker::remaining_stack().is_some_and(|left| left >= HEADROOM) {
        return work();
    }
    let _charge = budget.charge(SEGMENT)?;
    stacker::grow(SEGMENT, work)
}
