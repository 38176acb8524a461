//! Finds strings, and checks their escapes.

use fearless_simd::prelude::*;

use super::planes::Bytes;
use crate::json::bits::{Bits, Delay, Ripple, Toggle, any};
use crate::json::index::Escapes;

/// Reads consecutive stripes.
pub(super) struct Strings<S: Simd> {
    backslashes: Delay<S>,
    even_runs: Ripple<S>,
    quoted: Toggle<S>,
    unicode: Delay<S>,
    twos: Delay<S>,
    /// Whether the stripe before had a `\u`, whose digits may reach into this one.
    may_be_mid_escape: bool,
    /// Has a bit if there was such an escape. See [`Escapes`].
    with_u: Bits<S>,
    unusual: Bits<S>,
}

impl<S: Simd> Strings<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            backslashes: Delay::new(simd),
            even_runs: Ripple::new(simd),
            quoted: Toggle::new(simd),
            unicode: Delay::new(simd),
            twos: Delay::new(simd),
            may_be_mid_escape: false,
            with_u: Bits::<S>::splat(simd, 0),
            unusual: Bits::<S>::splat(simd, 0),
        }
    }

    /// The quotes that delimit strings, and the strings without their closing quotes.
    #[inline(always)]
    pub(super) fn check(&mut self, bytes: &Bytes<S>, faults: &mut Bits<S>) -> (Bits<S>, Bits<S>) {
        const EVEN: u64 = 0x5555_5555_5555_5555;

        // In a run of backslashes every second byte is escaped: the odd ones if the run starts
        // on an even byte, else the even ones.
        let backslashes = bytes.is(b'\\');
        let [after_backslash] = self.backslashes.by(backslashes);
        let even_starts = backslashes & !after_backslash & EVEN;
        let even_runs = self.even_runs.add(even_starts, backslashes) ^ backslashes;
        let escaped = after_backslash & (even_runs ^ EVEN);

        // Most escapes in a plan are of quotes, in addresses and in JSON within JSON.
        let others = escaped & !(bytes.is(b'"') | backslashes);
        if self.may_be_mid_escape || any::<S>(others) {
            self.check_escapes(bytes, others, faults);
        }

        let quotes = bytes.is(b'"') & !escaped;
        let inside = self.quoted.between(quotes);
        *faults |= inside & bytes.is_control();
        (quotes, inside)
    }

    #[inline(always)]
    pub(super) fn is_inside(&self) -> bool {
        self.quoted.is_on()
    }

    #[inline(always)]
    pub(super) fn escapes(&self) -> Escapes {
        Escapes { has_unicode: any::<S>(self.with_u), has_unusual: any::<S>(self.unusual) }
    }

    /// Checks the `escaped` bytes that are neither quote nor backslash.
    #[inline(always)]
    fn check_escapes(&mut self, bytes: &Bytes<S>, escaped: Bits<S>, faults: &mut Bits<S>) {
        let letters = bytes.is(b'b') | bytes.is(b'f') | bytes.is(b'n') | bytes.is(b'r');
        *faults |= escaped & !(letters | bytes.is(b't') | bytes.is(b'u') | bytes.is(b'/'));
        self.unusual |= escaped & bytes.is(b'/');
        let unicode = escaped & bytes.is(b'u');
        let was_mid_escape = std::mem::replace(&mut self.may_be_mid_escape, any::<S>(unicode));
        if was_mid_escape || self.may_be_mid_escape {
            let [a, b, c, d] = self.unicode.by(unicode);
            *faults |= (a | b | c | d) & !bytes.is_hex_digit();
            let [after_two] = self.twos.by(c & bytes.is(b'2'));
            let usual_ends =
                after_two & bytes.is(b'6') | !after_two & (bytes.is(b'c') | bytes.is(b'e'));
            self.unusual |= (a | b) & !bytes.is(b'0')
                | c & !(bytes.is(b'2') | bytes.is(b'3'))
                | d & !usual_ends;
            self.with_u |= a;
        }
    }
}
