//! Turns a stripe of text into eight bit streams, one for each bit of a byte.
//!
//! From then on, "where is a quote?" is a few boolean operations that answer for 512 bytes at once.

use fearless_simd::{Bytes as _, prelude::*, u8x64};

use crate::json::bits::Bits;

/// How many bytes of text the scanner takes in one step.
pub(super) const STRIPE: usize = 512;

/// How many stripes make a round.
pub(super) const STRIPES: usize = 8;

/// A stripe with the bits of each byte spread over eight streams, lowest bit first.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Planes([[u64; 8]; 8]);

impl Planes {
    /// Sorts the bits in three rounds: the even from the odd, then by pairs, then by fours.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, stripe: &[u8; STRIPE]) {
        let mut blocks = [u8x64::splat(simd, 0); 8];
        for (block, bytes) in blocks.iter_mut().zip(stripe.as_chunks().0) {
            *block = u8x64::load_array_ref(simd, bytes);
        }
        let planes = regroup(regroup(regroup(blocks, 1, 0x55), 2, 0x33), 4, 0x0f);
        for (lanes, plane) in self.0.iter_mut().zip(planes) {
            *lanes = plane.bitcast::<Bits<S>>().to_array();
        }
    }

    #[inline(always)]
    pub(super) fn bytes<S: Simd>(&self, simd: S) -> Bytes<S> {
        let mut planes = [Bits::splat(simd, 0); 8];
        for (plane, lanes) in planes.iter_mut().zip(&self.0) {
            *plane = Bits::load_array_ref(simd, lanes);
        }
        Bytes(planes)
    }
}

/// Of every two neighbouring bytes, packs the `low` bits into one byte and the other bits, which
/// lie `shift` higher, into another. The first kind fill the first four blocks.
#[inline(always)]
fn regroup<S: Simd>(blocks: [u8x64<S>; 8], shift: u32, low: u8) -> [u8x64<S>; 8] {
    let (mut regrouped, low) = (blocks, u64::from_ne_bytes([low; 8]));
    for pair in 0..4 {
        let (even, odd) = blocks[2 * pair].deinterleave(blocks[2 * pair + 1]);
        let (even, odd): (Bits<S>, Bits<S>) = (even.bitcast(), odd.bitcast());
        regrouped[pair] = (even & low | odd << shift & !low).bitcast();
        regrouped[pair + 4] = (even >> shift & low | odd & !low).bitcast();
    }
    regrouped
}

/// Answers where a stripe holds which bytes. With constant arguments, the questions share their
/// common parts at compile time.
pub(super) struct Bytes<S: Simd>([Bits<S>; 8]);

impl<S: Simd> Bytes<S> {
    /// Where bit `index` of the byte is set.
    #[inline(always)]
    pub(super) fn bit(&self, index: usize) -> Bits<S> {
        self.0[index]
    }

    /// Where the byte is `byte`.
    #[inline(always)]
    pub(super) fn is(&self, byte: u8) -> Bits<S> {
        self.nibble(byte, 0) & self.nibble(byte, 4)
    }

    /// Where the byte is `byte` in all but the bit that tells `E` from `e`, and `[` from `{`.
    #[inline(always)]
    pub(super) fn is_either_case(&self, byte: u8) -> Bits<S> {
        self.nibble(byte, 0) & self.agrees(byte, 4) & self.pair(byte, 6)
    }

    #[inline(always)]
    pub(super) fn is_control(&self) -> Bits<S> {
        self.agrees(0, 5) & self.pair(0, 6)
    }

    #[inline(always)]
    pub(super) fn is_digit(&self) -> Bits<S> {
        self.nibble(b'0', 4) & !(self.bit(3) & (self.bit(2) | self.bit(1)))
    }

    #[inline(always)]
    pub(super) fn is_hex_digit(&self) -> Bits<S> {
        let one_to_six = (self.bit(0) ^ self.bit(1) | self.bit(1) ^ self.bit(2)) & !self.bit(3);
        self.is_digit() | one_to_six & self.agrees(b'a', 4) & self.pair(b'a', 6)
    }

    #[inline(always)]
    fn nibble(&self, byte: u8, lowest: usize) -> Bits<S> {
        self.pair(byte, lowest) & self.pair(byte, lowest + 2)
    }

    #[inline(always)]
    fn pair(&self, byte: u8, lowest: usize) -> Bits<S> {
        self.agrees(byte, lowest) & self.agrees(byte, lowest + 1)
    }

    #[inline(always)]
    fn agrees(&self, byte: u8, index: usize) -> Bits<S> {
        if byte >> index & 1 == 1 { self.bit(index) } else { !self.bit(index) }
    }
}
