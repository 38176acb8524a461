//! Finds where a telling name or a landmark may end, with tables that are looked up by nibble.
//!
//! Each ending has a bit. A table gives, for four bits of a byte, the endings that could have such
//! a byte at one place. Where all tables agree on a bit, that ending may stand.

use fearless_simd::{prelude::*, u8x64};

use super::formats::LANDMARKS;
use super::names::NAMES;

pub(super) const BLOCK: usize = 64;
/// How far back from the end of a name bytes are looked at, and how many of them.
pub(super) const ENDING: usize = 6;
const PLACES: usize = 4;

/// An ending, and the block of bytes that may follow one.
pub(super) type Window = [u8; ENDING + BLOCK];

/// A table repeats every 16 bytes, to fill a vector.
type Table = [u8; BLOCK];

/// The bytes of the block that may follow a telling name, if they are no letters.
#[inline(always)]
pub(super) fn after_names<S: Simd>(simd: S, window: &Window) -> u64 {
    let mut fitting = u8x64::splat(simd, 0);
    for group in &GROUPS {
        let mut fits = u8x64::splat(simd, u8::MAX);
        for (table, place) in group.tables.iter().zip(group.places) {
            fits &= look_up(table, before(simd, window, place));
        }
        fitting |= fits;
    }
    fitting.simd_ne(0).to_bitmask()
}

/// The bytes of the block that may follow a landmark.
#[inline(always)]
pub(super) fn after_landmarks<S: Simd>(simd: S, window: &Window) -> u64 {
    let mut fits = u8x64::splat(simd, u8::MAX);
    for (table, (place, shift)) in LANDMARK_TABLES.0.iter().zip(LANDMARK_NIBBLES) {
        fits &= look_up(table, before(simd, window, place) >> shift);
    }
    fits.simd_ne(0).to_bitmask()
}

/// For each byte of the block, the one at `place` from the end of what comes before it.
#[inline(always)]
fn before<S: Simd>(simd: S, window: &Window, place: usize) -> u8x64<S> {
    u8x64::from_slice(simd, &window[ENDING - 1 - place..][..BLOCK])
}

#[inline(always)]
fn look_up<S: Simd>(table: &Table, bytes: u8x64<S>) -> u8x64<S> {
    u8x64::load_array_ref(bytes.simd, table).swizzle_dyn_within_blocks(bytes & 15)
}

/// Which nibbles of a landmark are looked at: the place of a byte from the end, and a shift.
const LANDMARK_NIBBLES: [(usize, u32); 5] = [(0, 0), (1, 0), (2, 0), (1, 4), (2, 4)];

#[repr(align(64))]
struct LandmarkTables([Table; LANDMARK_NIBBLES.len()]);

const LANDMARK_TABLES: LandmarkTables = {
    let (mut tables, mut row) = ([[0; BLOCK]; LANDMARK_NIBBLES.len()], 0);
    while row < LANDMARKS.len() {
        let (text, mut entry) = (LANDMARKS[row].text.as_bytes(), 0);
        while entry < tables.len() * BLOCK {
            let (table, index) = (entry / BLOCK, entry % BLOCK);
            let (place, shift) = LANDMARK_NIBBLES[table];
            if text[text.len() - 1 - place] >> shift & 15 == index as u8 % 16 {
                // The ninth shares the bit of the first, which costs only false alarms.
                tables[table][index] |= 1 << (row % 8);
            }
            entry += 1;
        }
        row += 1;
    }
    LandmarkTables(tables)
};

/// Up to eight endings of names, each with a bit. More share those bits, which costs only false alarms.
#[derive(Clone, Copy)]
#[repr(C, align(64))] // So that no load of a table straddles two cache lines.
struct Group {
    /// For each place and the low four bits of the byte there, which are the same in either case:
    /// the endings that it fits.
    tables: [Table; PLACES],
    /// Which bytes are looked at, counted from the end of the name.
    places: [usize; PLACES],
}

/// Last words are known by their last three letters and one more. In a longer word that is one
/// further back, to tell `authorization` from `region` and `location`.
const GROUPS: [Group; 5] = {
    let [short, long] = [
        Group { places: [0, 1, 2, 3], tables: [[0; BLOCK]; PLACES] },
        Group { places: [0, 1, 2, 5], tables: [[0; BLOCK]; PLACES] },
    ];
    let mut groups = [short, short, long, long, long];
    let (mut counts, mut row) = ([0; 2], 0);
    // Rows of one word come first, since their endings cover those of many longer rows.
    while row < 2 * NAMES.len() {
        let words = NAMES[row % NAMES.len()].0.as_bytes();
        let is_long = last_word_len(words) > 4;
        let (first, len) = if is_long { (2, 3) } else { (0, 2) };
        let mut group = first;
        while group < first + len && !groups[group].has(words) {
            group += 1;
        }
        if group == first + len && (row >= NAMES.len() || last_word_len(words) == words.len()) {
            let count = &mut counts[is_long as usize];
            groups[first + *count / 8 % len].add(words, 1 << (*count % 8));
            *count += 1;
        }
        row += 1;
    }
    groups
};

impl Group {
    const fn add(&mut self, words: &[u8], bit: u8) {
        let mut entry = 0;
        while entry < PLACES * BLOCK {
            let (table, index) = (entry / BLOCK, entry % BLOCK);
            if may_stand(words, self.places[table]) >> (index % 16) & 1 == 1 {
                self.tables[table][index] |= bit;
            }
            entry += 1;
        }
    }

    /// Whether one of its endings fits every spelling of `words`.
    const fn has(&self, words: &[u8]) -> bool {
        let (mut bits, mut entry) = (u8::MAX, 0);
        while entry < PLACES * 16 {
            let (table, index) = (entry / 16, entry % 16);
            if may_stand(words, self.places[table]) >> index & 1 == 1 {
                bits &= self.tables[table][index];
            }
            entry += 1;
        }
        bits != 0
    }
}

/// A bit for the low four bits of each byte that may stand at `place` from the end of `words`.
const fn may_stand(words: &[u8], place: usize) -> u16 {
    const JOINERS: u16 = 1 << (b'_' % 16) | 1 << (b'-' % 16) | 1 << (b'.' % 16) | 1 << (b' ' % 16);
    match last_word_len(words) {
        len if place < len => 1 << (words[words.len() - 1 - place] % 16),
        len if place == len && len < words.len() => {
            JOINERS | 1 << (words[words.len() - 2 - len] % 16)
        }
        _ => u16::MAX,
    }
}

const fn last_word_len(words: &[u8]) -> usize {
    let mut len = 0;
    while len < words.len() && words[words.len() - 1 - len] != b' ' {
        len += 1;
    }
    len
}
