//! Bit streams: one bit for each byte of text, a stripe at a time.
//!
//! A stripe is as many bytes as the processor's vectors have bits: 128, 256 or 512. Each type here
//! is one operation that moves bits forward through the text, holding what spills from one stripe
//! into the next.

use fearless_simd::prelude::*;

/// One stripe of a stream. Bit 0 of lane 0 stands for the stripe's first byte.
pub(crate) type Bits<S> = <S as Simd>::u64s;

/// How many words of a stream make a stripe.
pub(crate) const fn lanes<S: Simd>() -> usize {
    <Bits<S> as SimdBase<S>>::LEN
}

/// The stripe of `stream` that starts at word `at`.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, stream: &[u64], at: usize) -> Bits<S> {
    Bits::<S>::from_slice(simd, &stream[at..at + lanes::<S>()])
}

/// Puts a stripe into `stream` from word `at` on.
#[inline(always)]
pub(crate) fn store<S: Simd>(_: S, bits: Bits<S>, stream: &mut [u64], at: usize) {
    bits.store_slice(&mut stream[at..at + lanes::<S>()]);
}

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
        Self(Bits::<S>::splat(simd, 0))
    }

    /// `bits` moved forward by 1, 2, … `N` bytes.
    #[inline(always)]
    pub(crate) fn by<const N: usize>(&mut self, bits: Bits<S>) -> [Bits<S>; N] {
        let lanes_before = self.lanes_before(bits);
        let mut moved = [bits; N];
        for (moved, distance) in moved.iter_mut().zip(1u32..) {
            *moved = bits << distance | lanes_before >> (64 - distance);
        }
        moved
    }

    /// `bits` moved forward by `distance` bytes, which is under 64.
    #[inline(always)]
    pub(crate) fn by_exactly(&mut self, distance: u32, bits: Bits<S>) -> Bits<S> {
        bits << distance | self.lanes_before(bits) >> (64 - distance)
    }

    /// For each lane of `bits`, the one that comes before it in the stream.
    #[inline(always)]
    fn lanes_before(&mut self, bits: Bits<S>) -> Bits<S> {
        let last = std::mem::replace(&mut self.0, bits);
        match lanes::<S>() {
            2 => last.slide::<1>(bits),
            4 => last.slide::<3>(bits),
            _ => last.slide::<7>(bits),
        }
    }
}

/// Moves the bits of `N` streams forward by any distance, as a carry ripples through a sum.
#[derive(Clone, Copy)]
pub(crate) struct Ripple<S, const N: usize = 1> {
    simd: S,
    /// What comes into the next stripe, in a field of [`FIELD`] bits for each stream.
    carries: u64,
}

/// Room for a bit for each lane, and for the carry out of the last.
const FIELD: usize = 16;

impl<S: Simd, const N: usize> Ripple<S, N> {
    /// The lowest bit of each field.
    const FIELDS: u64 = 0x0001_0001_0001_0001 >> (64 - FIELD * N);

    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self { simd, carries: 0 }
    }

    /// As if the byte before the text were one to move from, in the first stream.
    #[inline(always)]
    pub(crate) fn pending(simd: S) -> Self {
        Self { simd, carries: 1 }
    }

    /// For each bit of each stream in `from`, the first later byte that is not in `over`. No
    /// stream may have a bit in common with `over`.
    #[inline(always)]
    pub(crate) fn next(&mut self, from: [Bits<S>; N], over: Bits<S>) -> [Bits<S>; N] {
        let mut sums = self.sums(from, over);
        for sum in &mut sums {
            *sum &= !over;
        }
        sums
    }

    /// Twice each stream plus `once`, each read as one long number.
    #[inline(always)]
    fn sums(&mut self, twice: [Bits<S>; N], once: Bits<S>) -> [Bits<S>; N] {
        let (mut sums, mut overflowed) = (twice, 0);
        for stream in 0..N {
            sums[stream] += twice[stream] | once;
            overflowed |= last_bits::<S>(twice[stream] | once & !sums[stream]) << (FIELD * stream);
        }
        // The same trick one level up: carries ripple through the lanes that are all ones.
        let full = once.simd_eq(u64::MAX).to_bitmask() * Self::FIELDS;
        let carried = (overflowed << 1 | self.carries) + full;
        self.carries = carried >> lanes::<S>() & Self::FIELDS;
        for (stream, sum) in sums.iter_mut().enumerate() {
            *sum -= whole_lanes(self.simd, (carried ^ full) >> (FIELD * stream));
        }
        sums
    }
}

impl<S: Simd> Ripple<S> {
    /// The sum of a stream and `some` of its own bits, each read as one long number.
    #[inline(always)]
    pub(crate) fn add(&mut self, some: Bits<S>, all: Bits<S>) -> Bits<S> {
        self.sums([some], all & !some)[0]
    }

    /// The byte after each of the `runs` that has one of its bits `chosen`.
    #[inline(always)]
    pub(crate) fn after_runs(&mut self, chosen: Bits<S>, runs: Bits<S>) -> Bits<S> {
        self.add(chosen, runs) & !runs
    }
}

/// A switch that each bit flips.
pub(crate) struct Toggle<S> {
    simd: S,
    on: u64,
}

impl<S: Simd> Toggle<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self { simd, on: 0 }
    }

    /// The bytes from each odd bit of `flips` up to, but without, the even one after it.
    #[inline(always)]
    pub(crate) fn between(&mut self, flips: Bits<S>) -> Bits<S> {
        let mut within_lane = flips;
        for distance in [1, 2, 4, 8, 16, 32] {
            within_lane ^= within_lane << distance;
        }
        let mut on = last_bits::<S>(within_lane) << 1;
        for distance in [1, 2, 4] {
            on ^= if distance < lanes::<S>() { on << distance } else { 0 };
        }
        on ^= self.on.wrapping_neg();
        self.on = on >> lanes::<S>() & 1;
        within_lane ^ whole_lanes(self.simd, on)
    }

    pub(crate) fn is_on(&self) -> bool {
        self.on != 0
    }
}

/// Whether a stripe has a bit.
#[inline(always)]
pub(crate) fn any<S: Simd>(bits: Bits<S>) -> bool {
    bits.simd_ne(0).any_true()
}

/// The last bit of each lane, side by side.
#[inline(always)]
pub(crate) fn last_bits<S: Simd>(bits: Bits<S>) -> u64 {
    bits.cast_signed().simd_lt(0).to_bitmask()
}

/// All ones in each lane that has its bit in `chosen`.
#[inline(always)]
fn whole_lanes<S: Simd>(simd: S, chosen: u64) -> Bits<S> {
    #[repr(align(32))]
    struct Table([[u64; 4]; 16]);
    static TABLE: Table = {
        let (mut table, mut cell) = ([[0; 4]; 16], 0);
        while cell < 16 * 4 {
            table[cell / 4][cell % 4] = ((cell / 4) as u64 >> (cell % 4) & 1).wrapping_neg();
            cell += 1;
        }
        Table(table)
    };
    // Only the widest vectors come with an instruction for this.
    match lanes::<S>() {
        ..=4 => load(simd, &TABLE.0[chosen as usize % 16], 0),
        _ => S::mask64s::from_bitmask(simd, chosen).to_vector().cast_unsigned(),
    }
}
