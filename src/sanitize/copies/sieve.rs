//! Rules out nearly all text as holding the head of a secret, reading only samples of it.

use super::forms::Head;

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

    pub(super) fn new<'h>(heads: impl Iterator<Item = &'h Head> + Clone) -> Option<Self> {
        let count = heads.clone().count();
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
    #[inline]
    pub(super) fn sift(&self, text: &[u8], found: &mut impl FnMut(usize, &Head)) {
        let mut at = Self::STRIDE - 1;
        while let Some(sample) = text.get(at..at + SAMPLE) {
            if self.samples.may_hold(number(sample)) {
                self.look_closer(text, at + 1 - Self::STRIDE, found);
            }
            at += Self::STRIDE;
        }
    }

    #[cold]
    fn look_closer(&self, text: &[u8], from: usize, found: &mut impl FnMut(usize, &Head)) {
        for (window, start) in text[from..].windows(HEAD).take(Self::STRIDE).zip(from..) {
            let mut head = Head::default();
            head[..HEAD].copy_from_slice(window);
            if self.heads.may_hold(fold(&head)) {
                found(start, &head);
            }
        }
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
    number(&head[..8]).wrapping_mul(MIXER).rotate_left(32) ^ number(&head[8..])
}

/// A number that depends on every byte of `head`, in its low bits too.
pub(super) fn hash(head: &Head) -> u32 {
    (fold(head).wrapping_mul(MIXER) >> 32) as u32
}

/// The golden ratio's bits: multiplying by them stirs every bit of a number into its high ones.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A Bloom filter that keeps both bits of an item in one word, so that a test is one load.
struct Filter(Vec<u64>);

impl Filter {
    fn new(items: usize) -> Self {
        // A word for each item while the filter fits the cache, and a quarter beyond that.
        let words = items.min(1 << 13).max(items / 4).clamp(1 << 9, 1 << 20);
        Self(vec![0; words.next_power_of_two()])
    }

    fn insert(&mut self, item: u64) {
        let (word, [a, b]) = self.locate(item);
        self.0[word] |= 1 << a | 1 << b;
    }

    #[inline]
    fn may_hold(&self, item: u64) -> bool {
        let (word, [a, b]) = self.locate(item);
        let word = self.0[word];
        word >> a & word >> b & 1 == 1
    }

    #[inline]
    fn locate(&self, item: u64) -> (usize, [u64; 2]) {
        let product = u128::from(item) * u128::from(MIXER);
        let (high, low) = ((product >> 64) as u64, product as u64);
        (((high ^ low) >> 8) as usize & (self.0.len() - 1), [high % 64, low >> 58])
    }
}
