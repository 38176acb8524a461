//! A hint to the processor about what is read next.

use std::ops::Range;

/// How far ahead a reader that goes through a plan asks for it.
pub(crate) const AHEAD: usize = 3 << 10;

/// Asks for about as much of `text` as `range` has, a few resources further on. A plan is larger
/// than the cache, and the processor does not foresee hops from field to field.
#[inline(always)]
pub(crate) fn prefetch_ahead(text: &[u8], range: Range<usize>) {
    let end = range.end.min(range.start + 2 * AHEAD);
    prefetch(text.get(range.start + AHEAD..end + AHEAD).unwrap_or_default());
}

/// Asks for `bytes` to be in the cache by the time they are read.
#[inline(always)]
pub(crate) fn prefetch(bytes: &[u8]) {
    // Two lines a turn, even if that goes a little too far.
    for lines in bytes.chunks(128) {
        (0..2).for_each(|line| prefetch_line(lines.as_ptr().wrapping_add(64 * line)));
    }
}

/// Asks for the cache line at `_address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch_line<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address changes nothing that
    // the program sees and never faults.
    #[allow(unsafe_code)]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}
