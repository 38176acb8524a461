//! Writes JSON as it is spelled, less the whitespace between its tokens.

use std::ops::Range;

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};

use super::document::Document;
use super::node::Node;
use super::sink::Sink;
use super::window::window;

impl Node<'_> {
    /// Writes the value without whitespace.
    #[inline]
    pub(crate) fn write_compact(self, out: &mut impl Sink) {
        self.document.write_compact(self.span.range(), out);
    }
}

impl Document<'_> {
    /// Writes a range of the text, less the whitespace between tokens.
    #[inline(always)]
    pub(crate) fn write_compact(&self, range: Range<usize>, out: &mut impl Sink) {
        if self.has_blanks {
            self.write_without_blanks(range, out);
        } else {
            out.put(&self.text.as_bytes()[range]);
        }
    }

    fn write_without_blanks(&self, range: Range<usize>, out: &mut impl Sink) {
        dispatch!(self.level, simd => self.squeeze(simd, range, out));
    }

    #[inline(always)]
    fn squeeze<S: Simd>(&self, simd: S, range: Range<usize>, out: &mut impl Sink) {
        self.index.each_block(
            range,
            #[inline(always)]
            |start, kept| {
                let block = *window(self.text.as_bytes(), start, 0, &mut None);
                let squeezed =
                    u8x64::load_array(simd, block).compress(mask8x64::from_bitmask(simd, kept));
                out.put(&squeezed.as_slice()[..kept.count_ones() as usize]);
            },
        );
    }
}
