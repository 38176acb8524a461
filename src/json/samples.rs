//! Picks samples from the long strings of a document, without reading the rest.
//!
//! A sample is the eight bytes at a multiple of eight, so any 16 bytes in a row cover one. It also
//! has just one byte in the bitmap of punctuation, which tells how much string lies around it.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::document::Document;
use super::window::window;
use crate::tuning::{AHEAD, prefetch};

const SAMPLE: usize = 8;
/// How many bytes of text have their samples in one word of bits.
const STRIPE: usize = 64 * SAMPLE;

/// The samples in some parts of a document.
pub(crate) struct Samples<'d> {
    document: &'d Document<'d>,
    first_stripe: usize,
    /// A bit for each sample, from the start of the first stripe on.
    chosen: Vec<u64>,
}

impl<'d> Samples<'d> {
    /// None yet, and room for those in `range`.
    pub(crate) fn none(document: &'d Document<'d>, range: Range<usize>) -> Self {
        let first_stripe = range.start / STRIPE;
        Self { document, first_stripe, chosen: vec![0; range.end / STRIPE + 1 - first_stripe] }
    }

    /// Adds those that lie wholly in `range`.
    #[inline]
    pub(crate) fn add(&mut self, range: Range<usize>) {
        let (mut start, end) = (range.start.div_ceil(SAMPLE), range.end / SAMPLE);
        while start < end {
            let count = (64 - start % 64).min(end - start);
            self.chosen[start / 64 - self.first_stripe] |= u64::MAX >> (64 - count) << (start % 64);
            start += count;
        }
    }

    /// Visits each sample that may be part of 16 bytes of one string, and where it is.
    #[inline(always)]
    pub(crate) fn each(mut self, visit: impl FnMut(usize, [u8; SAMPLE])) {
        dispatch!(self.document.level, simd => {
            self.keep_those_in_long_strings(simd);
            self.each_chosen(visit);
        });
    }

    #[inline(always)]
    fn each_chosen(&self, mut visit: impl FnMut(usize, [u8; SAMPLE])) {
        let (text, mut padded) = (self.document.text.as_bytes(), None);
        for (index, mut chosen) in self.chosen.iter().copied().enumerate() {
            let start = (self.first_stripe + index) * STRIPE;
            if self.chosen.get(index + AHEAD / STRIPE).is_some_and(|&later| later != 0) {
                prefetch(text.get(start + AHEAD..start + AHEAD + STRIPE).unwrap_or_default());
            }
            let samples = window::<STRIPE>(text, start, 0, &mut padded).as_chunks().0;
            if chosen == u64::MAX {
                for (at, &sample) in samples.iter().enumerate() {
                    visit(start + at * SAMPLE, sample);
                }
                continue;
            }
            while chosen != 0 {
                let at = chosen.trailing_zeros() as usize;
                visit(start + at * SAMPLE, samples[at]);
                chosen &= chosen - 1;
            }
        }
    }

    #[inline(always)]
    fn keep_those_in_long_strings<S: Simd>(&mut self, simd: S) {
        let mut padded = None;
        for (chosen, stripe) in self.chosen.iter_mut().zip(self.first_stripe..) {
            let marks: &[u8; 66] = window(self.document.punctuation.0, 64 * stripe, 1, &mut padded);
            let load = |offset: usize| u8x64::from_slice(simd, &marks[offset..offset + 64]);
            let (before, own, after) = (load(0), load(1), load(2));
            // Nine of the bytes around a sample must have no mark either: eight and a quote.
            // If the first three after it have none, `clear_after` is 0b111. Then `before` must be
            // at most 0b11, which is so if the last six before it have none.
            let clear_after = !after & (after - 1);
            *chosen &= (own.simd_eq(0) & before.simd_le(clear_after >> 1)).to_bitmask();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::MAX_DEPTH;
    use crate::tuning::Tuning;

    fn samples_of(text: &str, tuning: &Tuning) -> Vec<usize> {
        let document = Document::parse_with(text.as_bytes(), MAX_DEPTH, tuning).unwrap();
        let (mut samples, mut found) = (Samples::none(&document, 0..text.len()), Vec::new());
        samples.add(0..text.len());
        samples.each(|at, sample| {
            assert_eq!(sample, text.as_bytes()[at..at + SAMPLE]);
            found.push(at);
        });
        found
    }

    #[test]
    fn any_sixteen_bytes_of_a_string_have_a_sample_and_short_strings_have_none() {
        for tuning in Tuning::all() {
            for numbers in (0..8).chain(STRIPE / 2 - 24..STRIPE / 2 + 8) {
                for (first, len) in
                    [1, 10].into_iter().flat_map(|it| [(it, 16), (it, 27), (it, 1100)])
                {
                    let before = format!("[{first},{}\"", "1,".repeat(numbers));
                    let text = format!("{before}{}\",\"short\",\"also short\"]", "x".repeat(len));
                    let (found, start) = (samples_of(&text, &tuning), before.len());
                    for head in start..=start + len - 16 {
                        let is_in_head = |at: &usize| (head..head + SAMPLE).contains(at);
                        assert!(found.iter().any(is_in_head), "{head} in {start}, {len}");
                    }
                    assert!(found.iter().all(|at| (start - 1..start + len).contains(at)));
                }
            }
        }
    }
}
