//! Loops that are written out step by step.

/// Calls `step` for each number under `count`, which is at most 16, until it fails.
///
/// With a constant `count` and an inlined `step`, a loop over a table of constants becomes code
/// with those constants in it, and the processor learns the branches of each row apart.
#[inline(always)]
pub(crate) fn unrolled<E>(
    count: usize,
    mut step: impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    macro_rules! steps {
        ($($number:literal)*) => { $(if $number < count { step($number)? })* };
    }
    assert!(count <= 16);
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    Ok(())
}
