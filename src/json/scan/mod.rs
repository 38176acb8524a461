//! Checks a text as JSON and indexes it, piece by piece and in parallel.
//!
//! The answer is only yes or no. Wording a fault is for [`super::error`].

mod grammar;
mod nesting;
mod planes;
mod stream;

use fearless_simd::{dispatch, prelude::*};

use super::index::{Index, Piece};
use crate::tuning::{Tuning, prefetch};
use grammar::{Grammar, Structure};
use nesting::{Bracket, Nesting};
use planes::{Planes, STRIPE, STRIPES};

const ROUND: usize = STRIPES * STRIPE;

/// The index and greatest depth of a text that is a series of JSON values in UTF-8.
/// Empty containers may lie one level deeper.
pub(super) fn scan(text: &[u8], tuning: &Tuning) -> Option<(Index, usize)> {
    let size = tuning.task_size;
    let origin_in = |task: usize| match task {
        0 => Some(0),
        _ => object_start(text, task * size..text.len().min((task + 1) * size)),
    };
    let tasks = text.len().div_ceil(size);
    let scanned = tuning.run(text.len(), 0..tasks, |task| {
        // A task without a place to start leaves its text to the piece before it.
        let origin = origin_in(task)?;
        // Neighbours share their brace: one checks what precedes it, the other what follows.
        let end = (task + 1..tasks).find_map(origin_in).map_or(text.len(), |brace| brace + 1);
        Some(dispatch!(tuning.level, simd => scan_piece(simd, &text[origin..end], origin)))
    });

    let mut scanned: Vec<(Piece, Nesting)> =
        scanned.into_iter().flatten().collect::<Option<_>>()?;
    let (depth, spanning) =
        nesting::join(&mut scanned.iter_mut().map(|(_, n)| n).collect::<Vec<_>>())?;
    let pieces = scanned.into_iter().map(|(piece, nesting)| piece.with(nesting.containers));
    Some((Index::new(pieces.collect(), spanning), depth))
}

/// The first brace in `range` that cannot be inside a string if the text is valid: one before a
/// quote that opens a string, since nothing that may follow a closing quote comes after it.
fn object_start(text: &[u8], range: std::ops::Range<usize>) -> Option<usize> {
    let start = range.start;
    memchr::memchr_iter(b'{', &text[range]).map(|brace| start + brace).find(|&brace| {
        matches!(text[brace + 1..].trim_ascii_start(), [b'"', next, ..] if !b",:]} \t\r\n".contains(next))
    })
}

#[inline(always)]
fn scan_piece<S: Simd>(simd: S, text: &[u8], origin: usize) -> Option<(Piece, Nesting)> {
    let mut grammar = Grammar::new(simd);
    let mut nesting = Nesting::new(text.len());
    let mut piece = Piece::new(origin);
    let mut planes = [Planes::default(); STRIPES];
    let mut found = Structure::default();
    let mut offsets = [0; ROUND + 4];

    // A prefetch does nothing for a page of a mapped file that has not been touched.
    std::hint::black_box(text.iter().step_by(32 << 10).fold(0, |any, byte| any | byte));

    // The tail is padded with at least one space, so that a word at the very end is checked too.
    let (rounds, tail) = text.as_chunks::<ROUND>();
    let mut padded = [b' '; ROUND];
    padded[..tail.len()].copy_from_slice(tail);

    for (round, start) in rounds.iter().chain([&padded]).zip((0..).step_by(ROUND)) {
        for (planes, stripe) in planes.iter_mut().zip(round.as_chunks().0) {
            planes.fill(simd, stripe);
        }
        grammar.check(
            simd,
            &planes,
            &mut found,
            #[inline(always)]
            |stripe| {
                let ahead = start + 2 * ROUND + stripe * STRIPE;
                prefetch(text, ahead..ahead + STRIPE);
            },
        );
        if grammar.has_faults() {
            return None;
        }
        if start == 0 && origin != 0 {
            found.brackets[0][0] &= !1; // The piece before has opened the shared brace.
        }
        piece.note_blanks(start..text.len().min(start + ROUND), found.blanks.as_flattened_mut());
        let brackets =
            set_bits(found.brackets.as_flattened(), &mut offsets).iter().map(|&offset| {
                let offset = usize::from(offset) % ROUND;
                let after_colon =
                    found.after_colon.as_flattened()[offset / 64] >> (offset % 64) & 1 == 1;
                Bracket { byte: round[offset], at: (origin + start + offset) as u32, after_colon }
            });
        nesting.take(brackets)?;
    }

    let is_utf8 = grammar.is_ascii() || simdutf8::basic::from_utf8(text).is_ok();
    piece.locate(&nesting.containers);
    (is_utf8 && !grammar.is_in_string()).then_some((piece, nesting))
}

/// Lists the set bits. Four are written at a time, needed or not, which spares most words an
/// unpredictable branch.
#[inline(always)]
fn set_bits<'o>(words: &[u64], offsets: &'o mut [u16; ROUND + 4]) -> &'o [u16] {
    let mut count = 0;
    for (&word, base) in words.iter().zip((0u16..).step_by(64)) {
        let (mut rest, mut next) = (word, count);
        count += word.count_ones() as usize;
        loop {
            for offset in &mut offsets[next % ROUND..][..4] {
                *offset = base + rest.trailing_zeros() as u16;
                rest &= rest.wrapping_sub(1);
            }
            next += 4;
            if rest == 0 {
                break;
            }
        }
    }
    &offsets[..count]
}
