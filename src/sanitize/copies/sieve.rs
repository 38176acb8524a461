//! Rules out nearly all text as holding the head of a secret, reading only samples of it.

use std::ops::Range;

use super::forms::Head;
use crate::json::Samples;
use crate::tuning::GOLDEN_RATIO;

/// Finds heads of `HEAD` bytes. It may report text that is none, and never misses one.
///
/// Every window of `SAMPLE` bytes in every head is in a filter. A head in a text then covers one
/// of the samples taken `STRIDE` bytes apart, so only the text around a known sample needs a look.
pub(super) struct Sieve<const HEAD: usize, const SAMPLE: usize> {
    samples: Filter,
    heads: Filter,
}

impl<const HEAD: usize, const SAMPLE: usize> Sieve<HEAD, SAMPLE> {
    const STRIDE: usize = HEAD - SAMPLE + 1;

    pub(super) fn new(heads: &[Head]) -> Option<Self> {
        let count = heads.len();
        let mut sieve = (count > 0).then(|| Self {
            samples: Filter::new(count * Self::STRIDE),
            heads: Filter::new(count),
        })?;
        for head in heads {
            sieve.heads.insert(fold(head));
            head[..HEAD].windows(SAMPLE).for_each(|sample| sieve.samples.insert(number(sample)));
        }
        Some(sieve)
    }

    /// Reports, in order, each stretch of `text` that may be a head, and where it starts.
    #[inline(never)]
    pub(super) fn sift(&self, text: &[u8], found: &mut impl FnMut(usize, &Head)) {
        let samples = &self.samples.0[..];
        assert!(!samples.is_empty()); // Spares each sample a check of its own.
        // Four samples a turn, with one test for the end of the text.
        let mut from = 0;
        while let Some(stretch) = text.get(from..from + 3 * Self::STRIDE + HEAD) {
            for start in [0, 1, 2, 3].map(|turn| turn * Self::STRIDE) {
                self.sample(samples, &stretch[start..start + HEAD], (text, from + start), found);
            }
            from += 4 * Self::STRIDE;
        }
        while let Some(stretch) = text.get(from..from + HEAD) {
            self.sample(samples, stretch, (text, from), found);
            from += Self::STRIDE;
        }
    }

    /// Tests the end of a `stretch` that has the length of a head, and starts at `from` in `text`.
    #[inline(always)]
    fn sample(
        &self,
        samples: &[u64],
        stretch: &[u8],
        (text, from): (&[u8], usize),
        found: &mut impl FnMut(usize, &Head),
    ) {
        if Filter::may_hold(samples, number(&stretch[HEAD - SAMPLE..])) {
            self.look_closer(text, from..from + Self::STRIDE, found);
        }
    }

    #[cold]
    #[inline(never)]
    fn look_closer(&self, text: &[u8], starts: Range<usize>, found: &mut impl FnMut(usize, &Head)) {
        for (window, start) in text[starts.start..].windows(HEAD).zip(starts) {
            let mut head = Head::default();
            head[..HEAD].copy_from_slice(window);
            if Filter::may_hold(&self.heads.0, fold(&head)) {
                found(start, &head);
            }
        }
    }
}

impl Sieve<16, 8> {
    /// Like [`sift`](Self::sift), with `chosen` samples of a `json` text.
    #[inline(never)]
    pub(super) fn sift_samples(
        &self,
        json: &[u8],
        chosen: Samples<'_>,
        found: &mut impl FnMut(usize, &Head),
    ) {
        let samples = &self.samples.0[..];
        chosen.each(
            #[inline(always)]
            move |at, sample| {
                if Filter::may_hold(samples, u64::from_le_bytes(sample)) {
                    self.look_closer(json, at.saturating_sub(7)..at + 1, found);
                }
            },
        );
    }
}

#[inline]
fn number(bytes: &[u8]) -> u64 {
    let mut padded = [0; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(padded)
}

#[inline]
fn fold(head: &Head) -> u64 {
    number(&head[..8]).wrapping_mul(GOLDEN_RATIO).rotate_left(32) ^ number(&head[8..])
}

/// Words with three bits set, or now and then fewer.
static PATTERNS: [u64; 1 << 10] = {
    let (mut patterns, mut index, mut random) = ([0; 1 << 10], 0, GOLDEN_RATIO);
    while index < patterns.len() {
        random = random.wrapping_mul(GOLDEN_RATIO).wrapping_add(1);
        patterns[index] = 1 << (random >> 58) | 1 << (random >> 52 & 63) | 1 << (random >> 46 & 63);
        index += 1;
    }
    patterns
};

/// A Bloom filter that keeps all the bits of an item in one word, so that a test is one load.
struct Filter(Vec<u64>);

impl Filter {
    fn new(items: usize) -> Self {
        // A word for each item while the filter fits the cache, and a quarter beyond that.
        let words = items.min(1 << 13).max(items / 4).clamp(1 << 9, 1 << 20);
        Self(vec![0; words.next_power_of_two()])
    }

    fn insert(&mut self, item: u64) {
        let (word, pattern) = Self::locate(&self.0, item);
        self.0[word] |= pattern;
    }

    #[inline]
    fn may_hold(words: &[u64], item: u64) -> bool {
        let (word, pattern) = Self::locate(words, item);
        words[word] & pattern == pattern
    }

    #[inline]
    fn locate(words: &[u64], item: u64) -> (usize, u64) {
        let product = u128::from(item) * u128::from(GOLDEN_RATIO);
        let hash = (product >> 64) as u64 ^ product as u64;
        (hash as usize & (words.len() - 1), PATTERNS[(hash >> 54) as usize])
    }
}
