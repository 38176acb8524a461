//! Turns a stripe of text into eight bit streams, one for each bit of a byte.
//!
//! From then on, "where is a quote?" is a few boolean operations that answer for 512 bytes at once.

use fearless_simd::{prelude::*, u8x64};

use super::stream::Bits;

/// How many bytes of text the scanner takes in one step.
pub(super) const STRIPE: usize = 512;

/// How many stripes make a round.
pub(super) const STRIPES: usize = 8;

/// A stripe with the bits of each byte spread over eight streams, lowest bit first.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Planes([[u64; 8]; 8]);

impl Planes {
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, stripe: &[u8; STRIPE]) {
        for (lane, block) in stripe.as_chunks::<64>().0.iter().enumerate() {
            let block = u8x64::load_array_ref(simd, block);
            for (bit, plane) in self.0.iter_mut().enumerate() {
                plane[lane] = (block & (1 << bit)).simd_ne(0).to_bitmask();
            }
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
