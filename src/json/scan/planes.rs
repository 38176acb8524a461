//! Turns a stripe of text into eight bit streams, one for each bit of a byte.
//!
//! From then on, "where is a quote?" is a few boolean operations that answer for a whole stripe.

use fearless_simd::{Bytes as _, prelude::*};

use crate::json::bits::{Bits, lanes, load, store};

/// How many bytes of text the scanner takes in one round.
pub(super) const ROUND: usize = 4096;

/// How many words a stream has in one round.
pub(super) const WORDS: usize = ROUND / 64;

/// One round of a stream.
pub(super) type Stream = [u64; WORDS];

/// The word at which each stripe of a round starts.
#[inline(always)]
pub(super) fn stripes<S: Simd>() -> impl Iterator<Item = usize> {
    (0..WORDS / lanes::<S>()).map(|stripe| stripe * lanes::<S>())
}

/// A round with the bits of each byte spread over eight streams, lowest bit first.
#[repr(align(64))]
pub(super) struct Planes([Stream; 8]);

impl Planes {
    pub(super) const EMPTY: Self = Self([[0; WORDS]; 8]);

    /// Takes a stripe as eight vectors, and leaves one bit of every byte in each.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, round: &[u8; ROUND]) {
        for at in stripes::<S>() {
            let mut vectors = [S::u8s::splat(simd, 0); 8];
            let bytes = round[64 * at..].chunks_exact(8 * lanes::<S>());
            for (vector, bytes) in vectors.iter_mut().zip(bytes) {
                *vector = S::u8s::from_slice(simd, bytes);
            }
            // Dealt out three times, eight bytes in a row lie at one place of the eight vectors.
            // They make a square of bits, which is then turned over.
            vectors = deal::<S>(deal::<S>(deal::<S>(vectors)));
            swap_bits::<S>(&mut vectors, 1, 0x55);
            swap_bits::<S>(&mut vectors, 2, 0x33);
            swap_bits::<S>(&mut vectors, 4, 0x0f);
            for (stream, plane) in self.0.iter_mut().zip(vectors) {
                store(simd, plane.bitcast(), stream, at);
            }
        }
    }

    /// The stripe that starts at word `at`.
    #[inline(always)]
    pub(super) fn bytes<S: Simd>(&self, simd: S, at: usize) -> Bytes<S> {
        let mut planes = [Bits::<S>::splat(simd, 0); 8];
        for (plane, stream) in planes.iter_mut().zip(&self.0) {
            *plane = load(simd, stream, at);
        }
        Bytes(planes)
    }
}

/// Puts the even bytes of `vectors` into the first four, and the odd ones into the others.
#[inline(always)]
fn deal<S: Simd>(vectors: [S::u8s; 8]) -> [S::u8s; 8] {
    let mut dealt = vectors;
    for pair in 0..4 {
        (dealt[pair], dealt[pair + 4]) = vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
    }
    dealt
}

/// For each pair of vectors that are `distance` apart, swaps the `low` bits of the second's bytes
/// with those of the first's that lie `distance` higher.
#[inline(always)]
fn swap_bits<S: Simd>(vectors: &mut [S::u8s; 8], distance: usize, low: u8) {
    let (shift, low) = (distance as u32, u64::from_ne_bytes([low; 8]));
    for pair in 0..4 {
        let at = pair + pair / distance * distance;
        let first: Bits<S> = vectors[at].bitcast();
        let second: Bits<S> = vectors[at + distance].bitcast();
        let differing = (first >> shift ^ second) & low;
        vectors[at] = (first ^ differing << shift).bitcast();
        vectors[at + distance] = (second ^ differing).bitcast();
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
    pub(super) fn is_blank(&self) -> Bits<S> {
        self.is(b' ') | self.is(b'\n') | self.is(b'\r') | self.is(b'\t')
    }

    /// A quicker test that whitespace passes, and nothing else that may stand outside strings.
    #[inline(always)]
    pub(super) fn may_be_blank(&self) -> Bits<S> {
        !(self.bit(6) | self.bit(4) | self.bit(5) & self.bit(3))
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
