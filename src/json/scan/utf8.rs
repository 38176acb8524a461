//! UTF-8 as boolean algebra on bit streams, which the scanner has at hand anyway.

use fearless_simd::prelude::*;

use super::planes::Bytes;
use crate::json::bits::{Bits, Delay};

/// Checks consecutive stripes. One may be left out if it and the one before are all ASCII.
pub(super) struct Utf8<S: Simd> {
    leads: Delay<S>,
    long_leads: Delay<S>,
    longest_leads: Delay<S>,
    /// After these lead bytes, only some continuation bytes may come.
    narrow: [Delay<S>; 4],
}

impl<S: Simd> Utf8<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let delay = Delay::new(simd);
        Self { leads: delay, long_leads: delay, longest_leads: delay, narrow: [delay; 4] }
    }

    /// The bytes that cannot stand where they do.
    #[inline(always)]
    pub(super) fn faults(&mut self, bytes: &Bytes<S>) -> Bits<S> {
        // A lead byte has a one for each byte of its character: 110, 1110 or 11110.
        let lead = bytes.bit(7) & bytes.bit(6);
        let long_lead = lead & bytes.bit(5);
        let longest_lead = long_lead & bytes.bit(4);
        let expected = self.leads.by_exactly(1, lead)
            | self.long_leads.by_exactly(2, long_lead)
            | self.longest_leads.by_exactly(3, longest_lead);
        let misplaced = expected ^ (bytes.bit(7) & !bytes.bit(6));

        let past_f4 = longest_lead & (bytes.bit(3) | bytes.bit(2) & (bytes.bit(1) | bytes.bit(0)));
        let unused = bytes.is(0xc0) | bytes.is(0xc1) | past_f4;

        let [e0, ed, f0, f4] = &mut self.narrow;
        let (from_a0, from_90) = (bytes.bit(5), bytes.bit(5) | bytes.bit(4));
        let overlong = e0.by_exactly(1, bytes.is(0xe0)) & !from_a0
            | f0.by_exactly(1, bytes.is(0xf0)) & !from_90;
        let surrogate = ed.by_exactly(1, bytes.is(0xed)) & from_a0;
        let past_unicode = f4.by_exactly(1, bytes.is(0xf4)) & from_90;
        misplaced | unused | overlong | surrogate | past_unicode
    }
}

#[cfg(test)]
mod tests {
    use crate::json::Document;

    /// A text that passes is taken for a `str` without another look.
    #[test]
    fn the_scanner_agrees_with_the_standard_library() {
        let edges = [b'a', 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc2, 0xe1, 0xf1];
        let ends = [[b'a', b'a'], [0x80, b'a'], [0xbf, 0xbf], [b'a', 0x80], [0x80, 0xc2]];
        // The sequence stands across the end of a lane, a stripe of each width and a round in turn.
        let boundaries = [64, 128, 256, 512, 4096];
        let mut places = boundaries.into_iter().flat_map(|end| end - 4..end).cycle();
        for (first, second) in (0x80..=0xff).flat_map(|first| edges.map(|second| (first, second))) {
            for ([third, fourth], place) in ends.repeat(4).into_iter().zip(&mut places) {
                let mut text = vec![b'a'; 9000];
                (text[0], text[8999]) = (b'"', b'"');
                text[place..place + 4].copy_from_slice(&[first, second, third, fourth]);
                assert_eq!(
                    Document::parse(&text).is_ok(),
                    str::from_utf8(&text).is_ok(),
                    "{first:x} {second:x} {third:x} {fourth:x} at {place}"
                );
            }
        }
    }
}
