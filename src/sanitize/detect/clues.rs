//! Finds, with vector instructions, the few places in a text that deserve a closer look.
//!
//! A telling name ends in one of a few groups of three letters. A key, a digest or base64 is a
//! long word that has capitals or is unbroken. Most of a plan has neither.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::formats::LANDMARKS;
use super::names::NAMES;

/// The shortest word that is a clue: the base64 of eight bytes, without its padding.
pub(super) const SHORTEST_WORD: usize = 11;
/// This many letters and digits in a row are a clue even without a capital.
const UNBROKEN: usize = 20;

const BLOCK: usize = 64;
/// A block is read together with what follows an ending that starts at its last byte.
const WINDOW: usize = BLOCK + 4;
/// Setting this bit makes a letter lower case.
const LOWER: u8 = 0x20;

pub(super) enum Clue {
    /// A telling name may end here.
    NameEnd(usize),
    /// One of the [`LANDMARKS`] may end here.
    LandmarkEnd(usize),
    /// A whole run of letters, digits and `+-./_`.
    Word(Range<usize>),
}

/// Visits the clues in `text`. Those of one kind come in order.
pub(super) fn each(level: Level, text: &[u8], visit: &mut dyn FnMut(Clue)) {
    dispatch!(level, simd => scan(simd, text, visit));
}

/// Whether `byte` can be part of a [`Clue::Word`].
pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.' | b'/' | b'_')
}

#[inline(always)]
fn scan<S: Simd>(simd: S, text: &[u8], visit: &mut dyn FnMut(Clue)) {
    let mut words = Words::default();
    let mut padded;
    // A word at the very end of the text ends in the padding.
    for start in (0..=text.len()).step_by(BLOCK) {
        let window = match text[start..].first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; WINDOW];
                padded[..text.len() - start].copy_from_slice(&text[start..]);
                &padded
            }
        };
        let [names, landmarks] = endings(simd, window);
        each_bit(names, |bit| visit(Clue::NameEnd(start + bit + 3)));
        each_bit(landmarks, |bit| visit(Clue::LandmarkEnd(start + bit + 3)));
        words.take(simd, load(simd, window, 0), start, visit);
    }
}

/// Where the last three bytes of a telling name, and of a landmark, start.
#[inline(always)]
fn endings<S: Simd>(simd: S, window: &[u8; WINDOW]) -> [u64; 2] {
    let first = load(simd, window, 0) | LOWER;
    let second = load(simd, window, 1) | LOWER;
    let third = load(simd, window, 2) | LOWER;
    let (next, after_next) = (load(simd, window, 3), load(simd, window, 4));

    let (mut names, mut landmarks) = (first.simd_eq(0), first.simd_eq(0));
    for &[a, b, c] in &NAME_ENDINGS.0[..NAME_ENDINGS.1] {
        names |= first.simd_eq(a) & second.simd_eq(b) & third.simd_eq(c);
    }
    for landmark in &LANDMARKS {
        let [a, b, c] = ending(landmark.text);
        landmarks |= first.simd_eq(a) & second.simd_eq(b) & third.simd_eq(c);
    }
    let is_joiner = (next.simd_eq(b'_') | next.simd_eq(b'-')).to_bitmask();
    let goes_on = letters(next) | is_joiner & letters(after_next);
    [names.to_bitmask() & !goes_on, landmarks.to_bitmask()]
}

/// The distinct endings of the telling names, and how many there are.
const NAME_ENDINGS: ([[u8; 3]; NAMES.len()], usize) = {
    let (mut endings, mut count, mut row) = ([[0; 3]; NAMES.len()], 0, 0);
    while row < NAMES.len() {
        let [a, b, c] = ending(NAMES[row].0);
        let mut known = 0;
        while known < count && !matches!(endings[known], [x, y, z] if x == a && y == b && z == c) {
            known += 1;
        }
        endings[known] = [a, b, c];
        count += (known == count) as usize;
        row += 1;
    }
    (endings, count)
};

const fn ending(text: &str) -> [u8; 3] {
    let [.., a, b, c] = *text.as_bytes() else { panic!("a row has at least three bytes") };
    [a | LOWER, b | LOWER, c | LOWER]
}

/// What the blocks so far say about the word that is still open.
#[derive(Default)]
struct Words {
    start: usize,
    /// It has a capital or an unbroken stretch.
    stands_out: bool,
    last_in_word: u64,
    last_alphanumeric: u64,
}

impl Words {
    #[inline(always)]
    fn take<S: Simd>(&mut self, _: S, block: u8x64<S>, at: usize, visit: &mut dyn FnMut(Clue)) {
        let alphanumeric = letters(block) | between(block, b'0', b'9');
        let signs = (block.simd_eq(b'+') | block.simd_eq(b'_')).to_bitmask();
        let in_word = alphanumeric | signs | between(block, b'-', b'/');

        // Adding a bit to a run of ones carries it to the byte after the run.
        let unbroken = after_run::<UNBROKEN>(self.last_alphanumeric, alphanumeric, 0);
        let (sum, first_carry) = in_word.overflowing_add(between(block, b'A', b'Z') | unbroken);
        let (sum, second_carry) = sum.overflowing_add(self.stands_out.into());
        let ends = (sum | block.simd_eq(b'=').to_bitmask())
            & !in_word
            & after_run::<SHORTEST_WORD>(self.last_in_word, in_word, 1);

        let start_before = |bit: usize| match !in_word & ((1u128 << bit) - 1) as u64 {
            0 => self.start,
            gaps => at + BLOCK - gaps.leading_zeros() as usize,
        };
        each_bit(ends, |bit| visit(Clue::Word(start_before(bit)..at + bit)));
        *self = Self {
            start: start_before(BLOCK),
            stands_out: first_carry | second_carry,
            last_in_word: in_word,
            last_alphanumeric: alphanumeric,
        };
    }
}

/// The bits that lie `gap` bits after the last of `LEN` ones in a row, which may begin in `earlier`.
#[inline(always)]
fn after_run<const LEN: usize>(earlier: u64, bits: u64, gap: usize) -> u64 {
    let (mut runs, mut len) = (u128::from(bits) << 64 | u128::from(earlier), 1);
    while len < LEN {
        let more = len.min(LEN - len);
        runs &= runs << more;
        len += more;
    }
    (runs << gap >> 64) as u64
}

#[inline(always)]
fn load<S: Simd>(simd: S, window: &[u8; WINDOW], offset: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &window[offset..offset + BLOCK])
}

#[inline(always)]
fn between<S: Simd>(block: u8x64<S>, low: u8, high: u8) -> u64 {
    (block - low).simd_le(high - low).to_bitmask()
}

#[inline(always)]
fn letters<S: Simd>(block: u8x64<S>) -> u64 {
    between(block | LOWER, b'a', b'z')
}

#[inline(always)]
fn each_bit(mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}
