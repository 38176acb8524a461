//! Checks that whatever is neither string, punctuation nor whitespace spells a literal or a number.

use fearless_simd::prelude::*;

use super::planes::Bytes;
use crate::json::bits::{Bits, Delay, Ripple, any, lanes, last_bits};

/// Reads consecutive stripes.
pub(super) struct Words<S: Simd> {
    words: Delay<S>,
    trues: Delay<S>,
    falses: Delay<S>,
    nulls: Delay<S>,
    minuses: Delay<S>,
    zeros: Delay<S>,
    points: Delay<S>,
    exponents: Delay<S>,
    exponent_signs: Delay<S>,
    integers: Ripple<S>,
    fractions: Ripple<S>,
    powers: Ripple<S>,
    /// Whether the stripe before may have ended within a fraction or an exponent.
    may_be_mid_fraction: bool,
}

impl<S: Simd> Words<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            words: Delay::new(simd),
            trues: Delay::new(simd),
            falses: Delay::new(simd),
            nulls: Delay::new(simd),
            minuses: Delay::new(simd),
            zeros: Delay::new(simd),
            points: Delay::new(simd),
            exponents: Delay::new(simd),
            exponent_signs: Delay::new(simd),
            integers: Ripple::new(simd),
            fractions: Ripple::new(simd),
            powers: Ripple::new(simd),
            may_be_mid_fraction: false,
        }
    }

    #[inline(always)]
    pub(super) fn starts(&mut self, words: Bits<S>) -> Bits<S> {
        let [after_word] = self.words.by(words);
        words & !after_word
    }

    /// Where the words must have ended.
    #[inline(always)]
    pub(super) fn ends(
        &mut self,
        bytes: &Bytes<S>,
        starts: Bits<S>,
        faults: &mut Bits<S>,
    ) -> Bits<S> {
        let (t, f, n) = (starts & bytes.is(b't'), starts & bytes.is(b'f'), starts & bytes.is(b'n'));

        let [t1, t2, t3, true_ends] = self.trues.by(t);
        let [f1, f2, f3, f4, false_ends] = self.falses.by(f);
        let [n1, n2, n3, null_ends] = self.nulls.by(n);
        *faults |= t1 & !bytes.is(b'r') | (t2 | n1) & !bytes.is(b'u') | (t3 | f4) & !bytes.is(b'e');
        *faults |= f1 & !bytes.is(b'a') | (f2 | n2 | n3) & !bytes.is(b'l') | f3 & !bytes.is(b's');

        true_ends | false_ends | null_ends | self.numbers(bytes, starts & !(t | f | n), faults)
    }

    /// Follows every number at once through its parts, to the byte after it.
    #[inline(always)]
    fn numbers(&mut self, bytes: &Bytes<S>, starts: Bits<S>, faults: &mut Bits<S>) -> Bits<S> {
        let (digits, minus) = (bytes.is_digit(), bytes.is(b'-'));
        let [after_minus] = self.minuses.by(starts & minus);
        let integers = starts & !minus | after_minus;
        let [after_zero] = self.zeros.by(integers & bytes.is(b'0'));
        *faults |= integers & !digits | after_zero & digits;
        let ends = self.integers.after_runs(integers, digits);

        // Most plans hold only whole numbers.
        let (point, exponent) = (bytes.is(b'.'), bytes.is_either_case(b'e'));
        let goes_on = any::<S>(ends & (point | exponent));
        if !goes_on && !self.may_be_mid_fraction {
            return ends;
        }
        let [fractions] = self.points.by(ends & point);
        let fraction_ends = self.fractions.after_runs(fractions, digits);
        let ends = ends & !point | fraction_ends;

        let sign = minus | bytes.is(b'+');
        let [after_exponent] = self.exponents.by(ends & exponent);
        let [after_sign] = self.exponent_signs.by(after_exponent & sign);
        let powers = after_exponent & !sign | after_sign;
        *faults |= (fractions | powers) & !digits;
        let ends = ends & !exponent | self.powers.after_runs(powers, digits);

        let last_byte = last_bits::<S>(digits | point | exponent | sign) >> (lanes::<S>() - 1);
        self.may_be_mid_fraction = last_byte == 1;
        ends
    }
}
