//! Finds, with vector instructions, the few places in a text that deserve a closer look.
//!
//! A telling name is known by four of its last letters. A key, a digest or base64 is a
//! long word that has capitals or is unbroken. Most of a plan has neither.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::endings::{self, BLOCK, ENDING, Window};
use super::names;
use crate::json::bits::{Bits, Delay, Ripple, lanes, load};
use crate::json::window;
use crate::sanitize::byte_set::ALPHANUMERIC;

/// The shortest word that is a clue: the base64 of eight bytes, without its padding.
pub(super) const SHORTEST_WORD: usize = 11;
/// This many letters and digits in a row are a clue even without a capital.
const UNBROKEN: usize = 20;

/// The most blocks that a stripe has, which is with the widest vectors.
const MAX_BLOCKS: usize = 8;

/// Setting this bit makes a letter lower case.
const LOWER: u8 = 0x20;

pub(super) enum Clue {
    /// A telling name may end here.
    NameEnd(usize),
    /// One of the [`LANDMARKS`](super::formats::LANDMARKS) may end here.
    LandmarkEnd(usize),
    /// A whole run of letters, digits and `+-./_`.
    Word(Range<usize>),
}

impl Clue {
    pub(super) fn end(&self) -> usize {
        let (Self::NameEnd(end) | Self::LandmarkEnd(end) | Self::Word(Range { end, .. })) = *self;
        end
    }
}

/// Visits the clues in a `range` of `text`. Those of one kind come in order. The bytes next to the
/// range, if there are any, must be none that a name, a word or a landmark can end with.
#[inline]
pub(super) fn each(level: Level, text: &[u8], range: Range<usize>, visit: &mut dyn FnMut(Clue)) {
    dispatch!(level, simd => scan(simd, text, range, visit));
}

/// Whether `byte` can be part of a [`Clue::Word`].
pub(super) fn is_in_word(byte: u8) -> bool {
    const { &ALPHANUMERIC.and(b"+-./_") }.has(byte)
}

#[inline(always)]
fn scan<S: Simd>(simd: S, text: &[u8], range: Range<usize>, visit: &mut dyn FnMut(Clue)) {
    let (mut runs, mut classes) = (Runs::new(simd), Classes::default());
    // Where the word starts that is open at the start of the stripe.
    let mut open_word = range.start;
    // Each clue is seen at the byte after it, and that may be the one after the range.
    for stripe in (range.start..range.end + 1).step_by(lanes::<S>() * BLOCK) {
        let blocks = (range.end + 1 - stripe).div_ceil(BLOCK).min(lanes::<S>());
        let mut padded = None;
        let bytes = window::<{ ENDING + MAX_BLOCKS * BLOCK }>(text, stripe, ENDING, &mut padded);
        for block in 0..blocks {
            let window = bytes[block * BLOCK..].first_chunk().expect("the stripe has each block");
            classes.fill(simd, block, window);
        }
        let load = |bits: &[u64; MAX_BLOCKS]| load(simd, bits, 0);
        let names = runs.after_two_letters(load(&classes.letters)) & load(&classes.after_names);
        let words = runs.after_words(&classes);
        let has_clue = (names | words | load(&classes.after_landmarks)).simd_ne(0).to_bitmask();
        let (names, words) = (names.as_slice(), words.as_slice());

        for block in ones(has_clue & ((1 << blocks) - 1)) {
            let (block, start) = (block % lanes::<S>(), stripe + block * BLOCK);
            let in_range = u64::MAX >> (BLOCK - 1).saturating_sub(range.end - start);
            for end in
                ones(names[block] & in_range).filter_map(|bit| end_of_name(text, start + bit))
            {
                visit(Clue::NameEnd(end));
            }
            for bit in ones(classes.after_landmarks[block] & in_range) {
                visit(Clue::LandmarkEnd(start + bit));
            }
            for bit in ones(words[block] & in_range) {
                let own = classes.word_start(block, (1 << bit) - 1);
                visit(Clue::Word(own.map_or(open_word, |own| stripe + own)..start + bit));
            }
        }
        open_word =
            classes.word_start(lanes::<S>() - 1, u64::MAX).map_or(open_word, |own| stripe + own);
    }
}

/// Where a name ends that has a telling word up to `end`, unless more than a stage follows that.
#[inline(always)]
fn end_of_name(text: &[u8], end: usize) -> Option<usize> {
    match text[end..] {
        [b'_' | b'-', next, ..] if next.is_ascii_alphabetic() => {
            names::leading_stage(&text[end..]).map(|len| end + len)
        }
        _ => Some(end),
    }
}

/// A bit for each byte of a stripe that is of some kind.
#[derive(Default)]
#[repr(align(64))]
struct Classes {
    letters: [u64; MAX_BLOCKS],
    capitals: [u64; MAX_BLOCKS],
    alphanumeric: [u64; MAX_BLOCKS],
    in_word: [u64; MAX_BLOCKS],
    equals_signs: [u64; MAX_BLOCKS],
    after_names: [u64; MAX_BLOCKS],
    after_landmarks: [u64; MAX_BLOCKS],
}

impl Classes {
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, block: usize, window: &Window) {
        let bytes = u8x64::from_slice(simd, &window[ENDING..][..BLOCK]);
        let letters = letters(bytes);
        let signs = (bytes.simd_eq(b'+') | bytes.simd_eq(b'_')).to_bitmask();
        self.letters[block] = letters;
        self.capitals[block] = between(bytes, b'A', b'Z');
        self.alphanumeric[block] = letters | between(bytes, b'0', b'9');
        self.in_word[block] = letters | signs | between(bytes, b'-', b'9');
        self.equals_signs[block] = bytes.simd_eq(b'=').to_bitmask();
        self.after_names[block] = endings::after_names(simd, window);
        self.after_landmarks[block] = endings::after_landmarks(simd, window);
    }

    /// Where in the stripe the word starts that ends with the bytes `before` of a `block`.
    #[inline(always)]
    fn word_start(&self, block: usize, mut before: u64) -> Option<usize> {
        for block in (0..block + 1).rev() {
            if let Some(gap) = (!self.in_word[block] & before).checked_ilog2() {
                return Some(block * BLOCK + gap as usize + 1);
            }
            before = u64::MAX;
        }
        None
    }
}

/// Follows runs of letters and words from one stripe into the next.
struct Runs<S: Simd> {
    simd: S,
    letters: Delay<S>,
    unbroken: [Delay<S>; 5],
    long: [Delay<S>; 4],
    after_long: Delay<S>,
    standing_out: Ripple<S>,
}

impl<S: Simd> Runs<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let delay = Delay::new(simd);
        let standing_out = Ripple::new(simd);
        Self {
            simd,
            letters: delay,
            unbroken: [delay; 5],
            long: [delay; 4],
            after_long: delay,
            standing_out,
        }
    }

    /// The bytes that are no letters, and follow two.
    #[inline(always)]
    fn after_two_letters(&mut self, letters: Bits<S>) -> Bits<S> {
        let [last, last_but_one] = self.letters.by(letters);
        last & last_but_one & !letters
    }

    /// The bytes that follow a word which is a clue.
    #[inline(always)]
    fn after_words(&mut self, classes: &Classes) -> Bits<S> {
        let simd = self.simd;
        let in_word = load(simd, &classes.in_word, 0);
        let alphanumeric = load(simd, &classes.alphanumeric, 0);
        let unbroken = ends_of_runs(&mut self.unbroken, alphanumeric, UNBROKEN);
        let standing_out = load(simd, &classes.capitals, 0) | unbroken;
        let after = self.standing_out.after_runs(standing_out, in_word)
            | load(simd, &classes.equals_signs, 0);
        after & self.after_long.by_exactly(1, ends_of_runs(&mut self.long, in_word, SHORTEST_WORD))
    }
}

/// The bits that are the last of `len` in a row. Each of `delays` can double the length so far.
#[inline(always)]
fn ends_of_runs<S: Simd, const N: usize>(
    delays: &mut [Delay<S>; N],
    mut ends: Bits<S>,
    len: usize,
) -> Bits<S> {
    let mut reached = 1;
    for delay in delays {
        let more = reached.min(len - reached);
        ends &= delay.by_exactly(more as u32, ends);
        reached += more;
    }
    assert!(reached == len);
    ends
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
fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}
