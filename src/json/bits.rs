//! Bit streams: one bit for each byte of text, a stripe of 512 at a time.
//!
//! Each type here is one operation that moves bits forward through the text, holding what spills
//! from one stripe into the next.

use fearless_simd::{mask64x8, prelude::*, u64x8};

/// One stripe of a stream. Bit 0 of lane 0 stands for the stripe's first byte.
pub(crate) type Bits<S> = u64x8<S>;

/// Runs `step` in a stack frame of its own. Unoptimised, all steps in one frame would take 2 MiB,
/// which is a thread's whole stack.
#[inline(always)]
pub(crate) fn apart<S: Simd>(simd: S, step: impl FnOnce()) {
    simd.vectorize(step);
}

/// Moves bits forward by a fixed distance.
#[derive(Clone, Copy)]
pub(crate) struct Delay<S: Simd>(Bits<S>);

impl<S: Simd> Delay<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self(Bits::splat(simd, 0))
    }

    /// `bits` moved forward by 1, 2, … `N` bytes.
    #[inline(always)]
    pub(crate) fn by<const N: usize>(&mut self, bits: Bits<S>) -> [Bits<S>; N] {
        let lanes_before = self.0.slide::<7>(bits);
        self.0 = bits;
        let mut moved = [bits; N];
        for (moved, distance) in moved.iter_mut().zip(1u32..) {
            *moved = bits << distance | lanes_before >> (64 - distance);
        }
        moved
    }

    /// `bits` moved forward by `distance` bytes, which is under 64.
    #[inline(always)]
    pub(crate) fn by_exactly(&mut self, distance: u32, bits: Bits<S>) -> Bits<S> {
        let lanes_before = std::mem::replace(&mut self.0, bits).slide::<7>(bits);
        bits << distance | lanes_before >> (64 - distance)
    }
}

/// Moves bits forward by any distance, as a carry ripples through a sum.
#[derive(Default)]
pub(crate) struct Ripple {
    carry: u64,
}

impl Ripple {
    /// As if the byte before the text were one to move from.
    pub(crate) const PENDING: Self = Self { carry: 1 };

    /// For each bit of `from`, the first later byte that is not in `over`.
    #[inline(always)]
    pub(crate) fn next<S: Simd>(&mut self, from: Bits<S>, over: Bits<S>) -> Bits<S> {
        self.add(from, from | over) & !over
    }

    /// The sum of two streams, each read as one long number.
    #[inline(always)]
    pub(crate) fn add<S: Simd>(&mut self, a: Bits<S>, b: Bits<S>) -> Bits<S> {
        let sum = a + b;
        let overflowed = sum.simd_lt(a).to_bitmask();
        let full = sum.simd_eq(u64::MAX).to_bitmask();
        // The same trick one level up: carries ripple through the lanes that are all ones.
        let lanes = (overflowed << 1 | self.carry) + full;
        self.carry = lanes >> 8;
        mask64x8::from_bitmask(a.simd, lanes ^ full).select(sum + 1, sum)
    }
}

/// A switch that each bit flips.
#[derive(Default)]
pub(crate) struct Toggle {
    on: u64,
}

impl Toggle {
    /// The bytes from each odd bit of `flips` up to, but without, the even one after it.
    #[inline(always)]
    pub(crate) fn between<S: Simd>(&mut self, flips: Bits<S>) -> Bits<S> {
        let mut within_lane = flips;
        for distance in [1, 2, 4, 8, 16, 32] {
            within_lane ^= within_lane << distance;
        }
        let mut lanes = within_lane.simd_ge(1 << 63).to_bitmask() << 1 | self.on;
        for distance in [1, 2, 4, 8] {
            lanes ^= lanes << distance;
        }
        self.on = lanes >> 8 & 1;
        mask64x8::from_bitmask(flips.simd, lanes).select(!within_lane, within_lane)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.on != 0
    }
}
