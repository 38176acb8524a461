//! Checks a text as JSON and indexes it, piece by piece and in parallel.
//!
//! The answer is only yes or no. Wording a fault is for [`super::error`].

mod grammar;
mod nesting;
mod order;
mod planes;
mod strings;
mod utf8;
mod words;

use std::ops::Range;

use fearless_simd::{Bytes as _, dispatch, prelude::*, u8x64, u16x8, u64x8};

use super::bits::apart;
use super::index::{Index, Piece};
use super::punctuation::{Punctuation, WORD};
use crate::source::Buffer;
use crate::tuning::{Tuning, prefetch};
use grammar::{Grammar, Structure};
pub(crate) use nesting::MAX_DEPTH;
use nesting::{Bracket, LooseEnds, Nesting};
use planes::{Planes, ROUND, Stream};

/// The index of a text that is JSON values in UTF-8, with commas between them if there are several.
pub(super) fn scan(text: &[u8], tuning: &Tuning) -> Option<Index> {
    // A stretch without a place to start is left to the piece before it.
    let stretches = (0..text.len()).step_by(tuning.task_size);
    let origins = tuning.run(text.len(), stretches, |start| match start {
        0 => Some(0),
        _ => object_start(text, start..text.len().min(start + tuning.task_size)),
    });
    let origins: Vec<_> = origins.into_iter().flatten().collect();

    let mut punctuation = Buffer::zeroed_or_abort(Punctuation::size_for(text.len()));
    let mut words = punctuation.as_chunks_mut().0;
    let tasks = origins.iter().enumerate().map_while(|(piece, &origin)| {
        // Neighbours share their brace: one checks what precedes it, the other what follows.
        let end = origins.get(piece + 1).map_or(text.len(), |brace| brace + 1);
        Some((origin..end, words.split_off_mut(..(end - 1) / WORD - origin / WORD)?))
    });
    let scanned = tuning.run(
        text.len(),
        tasks,
        |(range, words)| dispatch!(tuning.level, simd => scan_piece(simd, text, range, words)),
    );

    let scanned: Vec<Scanned> = scanned.into_iter().collect::<Option<_>>()?;
    let after_text = (text.len(), 1 << (text.len() % WORD));
    for (at, marks) in scanned.iter().map(|it| (it.last_byte, it.last_word)).chain([after_text]) {
        let word = &mut punctuation.as_chunks_mut().0[at / WORD];
        *word = (u64::from_le_bytes(*word) | marks).to_le_bytes();
    }
    let (depth, spanning) = nesting::join(scanned.iter().map(|piece| &piece.loose_ends))?;
    let pieces = scanned.into_iter().map(|scanned| scanned.piece);
    Some(Index::new(pieces.collect(), spanning, punctuation, text.len(), depth))
}

/// What one task has found.
struct Scanned {
    piece: Piece,
    loose_ends: LooseEnds,
    last_byte: usize,
    /// The word of punctuation that has the last byte, which the next piece writes to as well.
    last_word: u64,
}

/// The first brace in `range` that cannot be inside a string if the text is valid: one before a
/// quote that opens a string, since nothing that may follow a closing quote comes after it.
fn object_start(text: &[u8], range: Range<usize>) -> Option<usize> {
    let start = range.start;
    memchr::memchr_iter(b'{', &text[range]).map(|brace| start + brace).find(|&brace| {
        matches!(text[brace + 1..].trim_ascii_start(), [b'"', next, ..] if !b",:]} \t\r\n".contains(next))
    })
}

/// Scans a `range` of `text`, and fills `words` with its punctuation.
#[inline(always)]
fn scan_piece<S: Simd>(
    simd: S,
    text: &[u8],
    range: Range<usize>,
    mut words: &mut [[u8; 8]],
) -> Option<Scanned> {
    let Range { start: origin, end } = range;
    let mut grammar = Grammar::new(simd);
    let mut nesting = Nesting::new(end - origin);
    let mut piece = Piece::new(origin);
    let mut planes = Planes::EMPTY;
    let mut found = Structure::EMPTY;
    let mut offsets = [0; ROUND + 8];
    let mut padded;
    let mut last_word = 0;

    // A prefetch does nothing for a page of a mapped file that has not been touched.
    std::hint::black_box(
        text[origin..end].iter().step_by(32 << 10).fold(0, |any, byte| any | byte),
    );

    // The piece is padded with spaces: back to the start of a word of the bitmap, and with at least
    // one at the end, so that a number, a literal or a character there is checked too.
    let first = origin - origin % WORD;
    for start in (first..end + 1).step_by(ROUND) {
        let round = match text[start..end].first_chunk().filter(|_| start >= origin) {
            Some(round) => round,
            None => {
                let own = start.max(origin)..end.min(start + ROUND);
                padded = [b' '; ROUND];
                padded[own.start - start..own.end - start].copy_from_slice(&text[own]);
                &padded
            }
        };
        apart(
            simd,
            #[inline(always)]
            || planes.fill(simd, round),
        );
        let ahead = text.get(start + 2 * ROUND..).and_then(<[u8]>::first_chunk::<ROUND>);
        grammar.check(
            &planes,
            &mut found,
            #[inline(always)]
            |stripe| prefetch(&ahead.unwrap_or(round)[stripe]),
        );
        if grammar.has_faults() {
            return None;
        }
        if start == first && origin != 0 {
            found.brackets[0] &= !(1 << (origin % WORD)); // The piece before has opened it.
        }

        let marks = &found.punctuation;
        let filled = words.split_off_mut(..words.len().min(marks.len()))?;
        filled.iter_mut().zip(marks).for_each(|(word, marks)| *word = marks.to_le_bytes());
        last_word |= marks.get(filled.len()).unwrap_or(&0);
        let own = start - first..end.min(start + ROUND) - first;
        if found.may_have_blanks {
            piece.note_blanks(own, &mut found.blanks);
        }

        let brackets = set_bits(simd, &found.brackets, &mut offsets).iter().map(|&offset| {
            let offset = usize::from(offset) % ROUND;
            let after_colon = found.after_colon[offset / 64] >> (offset % 64) & 1 == 1;
            Bracket { byte: round[offset], at: (start + offset) as u32, after_colon }
        });
        nesting.take(brackets)?;
    }

    piece.escapes = grammar.escapes();
    let (containers, loose_ends) = nesting.finish();
    piece.note_containers(&containers);
    let scanned = Scanned { piece, loose_ends, last_byte: end - 1, last_word };
    (!grammar.is_in_string()).then_some(scanned)
}

/// Lists the set bits of a round. Few bytes of the bitmap have any, so those are picked out first.
#[inline(always)]
fn set_bits<'o, S: Simd>(simd: S, stream: &Stream, offsets: &'o mut [u16; ROUND + 8]) -> &'o [u16] {
    /// For each byte, its set bits and then padding.
    static BITS: [[u16; 8]; 256] = {
        let (mut bits, mut cell) = ([[0; 8]; 256], 0usize);
        while cell < 256 * 8 {
            let (byte, bit) = (cell / 8, cell % 8);
            bits[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u16;
            cell += 1;
        }
        bits
    };
    let mut count = 0;
    for (stripe, start) in stream.as_chunks().0.iter().zip((0u16..).step_by(8 * 64)) {
        let bytes: u8x64<S> = u64x8::load_array_ref(simd, stripe).bitcast();
        let (mut rest, bytes) = (bytes.simd_ne(0).to_bitmask(), bytes.to_array());
        while rest != 0 {
            let at = rest.trailing_zeros() as usize;
            let bits = u16x8::load_array_ref(simd, &BITS[usize::from(bytes[at])])
                + (start + 8 * at as u16);
            offsets[count % ROUND..][..8].copy_from_slice(bits.as_slice());
            count += bytes[at].count_ones() as usize;
            rest &= rest - 1;
        }
    }
    &offsets[..count]
}
