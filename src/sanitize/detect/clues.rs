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

/// Visits the clues in a `range` of `text`. Those of one kind come in order. The byte after the
/// range, if there is one, must be none that a word or a landmark can have.
#[inline]
pub(super) fn each(level: Level, text: &[u8], range: Range<usize>, visit: &mut dyn FnMut(Clue)) {
    dispatch!(level, simd => scan(simd, text, range, visit));
}

/// Whether `byte` can be part of a [`Clue::Word`].
pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.' | b'/' | b'_')
}

#[inline(always)]
fn scan<S: Simd>(simd: S, text: &[u8], range: Range<usize>, visit: &mut dyn FnMut(Clue)) {
    let mut words = Words { start: range.start, ..Words::default() };
    let mut padded;
    // A word at the very end is seen to end at the byte after it.
    for start in (range.start..range.end + 1).step_by(BLOCK) {
        let window = match text[start..].first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; WINDOW];
                padded[..text.len() - start].copy_from_slice(&text[start..]);
                &padded
            }
        };
        let in_range = u64::MAX >> (BLOCK - 1).saturating_sub(range.end - start);
        let block = load(simd, window, 0);
        let [names, landmarks] = endings(simd, window);
        let word_ends = words.ends(block);
        if (names | landmarks | word_ends) & in_range != 0 {
            let is_inside = |end: &usize| *end <= range.end;
            let ends = |bits| ones(bits).map(|bit| start + bit + 3).take_while(is_inside);
            ends(names).for_each(|end| visit(Clue::NameEnd(end)));
            ends(landmarks).for_each(|end| visit(Clue::LandmarkEnd(end)));
            for bit in ones(word_ends & in_range) {
                visit(Clue::Word(words.start_before(start, bit)..start + bit));
            }
        }
        words.start = words.start_before(start, BLOCK);
    }
}

/// Where the last three bytes of a telling name, and of a landmark, may start.
#[inline(always)]
fn endings<S: Simd>(simd: S, window: &[u8; WINDOW]) -> [u64; 2] {
    let (first, second, third) =
        (load(simd, window, 0), load(simd, window, 1), load(simd, window, 2));
    let (next, after_next) = (load(simd, window, 3), load(simd, window, 4));

    let mut fitting = u8x64::splat(simd, 0);
    for [of_first, of_second, of_third] in &NAME_TABLES {
        fitting |= look_up(simd, of_first, first)
            & look_up(simd, of_second, second)
            & look_up(simd, of_third, third);
    }
    let mut names = fitting.simd_ne(0).to_bitmask() & letters(third) & !letters(next);
    if names != 0 {
        let is_joiner = (next.simd_eq(b'_') | next.simd_eq(b'-')).to_bitmask();
        names &= letters(second) & !(is_joiner & letters(after_next));
    }

    let mut landmarks = 0;
    for landmark in &LANDMARKS {
        let [a, b, c] = ending(landmark.text);
        landmarks |= (first.simd_eq(a) & second.simd_eq(b) & third.simd_eq(c)).to_bitmask();
    }
    [names, landmarks]
}

/// The entry of `table`, which repeats every 16 bytes, for the low four bits of each of `bytes`.
#[inline(always)]
fn look_up<S: Simd>(simd: S, table: &[u8; BLOCK], bytes: u8x64<S>) -> u8x64<S> {
    u8x64::load_array_ref(simd, table).swizzle_dyn_within_blocks(bytes & 15)
}

/// Each distinct ending of a telling name has one bit in one of these sets of three tables. A table
/// has that bit at the low four bits of the ending's letter, which are the same in either case.
/// Endings share bits once there are more than 32, which costs only false alarms.
const NAME_TABLES: [[[u8; BLOCK]; 3]; 4] = {
    let (mut tables, mut count, mut row) = ([[[0; BLOCK]; 3]; 4], 0, 0);
    while row < NAMES.len() {
        let [a, b, c] = ending(NAMES[row].0);
        let mut earlier = 0;
        while !matches!(ending(NAMES[earlier].0), [x, y, z] if x == a && y == b && z == c) {
            earlier += 1;
        }
        let mut entry = 0;
        while earlier == row && entry < 3 * BLOCK {
            let (letter, index) = (entry / BLOCK, entry % BLOCK);
            let fits = index % 16 == [a, b, c][letter] as usize % 16;
            tables[count / 8 % tables.len()][letter][index] |= (fits as u8) << (count % 8);
            entry += 1;
        }
        count += (earlier == row) as usize;
        row += 1;
    }
    tables
};

const fn ending(text: &str) -> [u8; 3] {
    match *text.as_bytes() {
        [.., a, b, c] => [a, b, c],
        [b, c] => [b'_', b, c],
        _ => panic!("a row has at least two bytes"),
    }
}

/// What the blocks so far say about the word that is still open.
#[derive(Default)]
struct Words {
    start: usize,
    /// It has a capital or an unbroken stretch.
    stands_out: bool,
    /// The bytes of the last block that are in a word, and those that are letters or digits.
    in_word: u64,
    alphanumeric: u64,
}

impl Words {
    /// Takes the next block, and gives the bytes in it that follow a word which is a clue.
    #[inline(always)]
    fn ends<S: Simd>(&mut self, block: u8x64<S>) -> u64 {
        let alphanumeric = letters(block) | between(block, b'0', b'9');
        let signs = (block.simd_eq(b'+') | block.simd_eq(b'_')).to_bitmask();
        let in_word = alphanumeric | signs | between(block, b'-', b'/');

        // Adding a bit to a run of ones carries it to the byte after the run.
        let unbroken = after_run::<UNBROKEN>(self.alphanumeric, alphanumeric, 0);
        let (sum, first_carry) = in_word.overflowing_add(between(block, b'A', b'Z') | unbroken);
        let (sum, second_carry) = sum.overflowing_add(self.stands_out.into());
        let ends = (sum | block.simd_eq(b'=').to_bitmask())
            & !in_word
            & after_run::<SHORTEST_WORD>(self.in_word, in_word, 1);
        *self = Self {
            start: self.start,
            stands_out: first_carry | second_carry,
            in_word,
            alphanumeric,
        };
        ends
    }

    /// Where the word starts that ends before `bit` of the block just taken, which is at `block`.
    #[inline(always)]
    fn start_before(&self, block: usize, bit: usize) -> usize {
        match !self.in_word & ((1u128 << bit) - 1) as u64 {
            0 => self.start,
            gaps => block + BLOCK - gaps.leading_zeros() as usize,
        }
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
fn ones(bits: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
