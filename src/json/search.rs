//! Searches a document as it is spelled, without reading its values.
//!
//! Such a search misses `p\u0061ssword`. Escapes that a writer need not have used, `\/` and `\u`,
//! are rare, so the strings that have one can be found, unescaped and searched again.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x64};

use super::window::window;
use super::{Document, Node};

const BLOCK: usize = 64;
/// A block, and the rest of an escape that starts at its last byte.
const WINDOW: usize = BLOCK + "u0000".len();

impl Document<'_> {
    /// Whether [`find_optional_escapes`](Self::find_optional_escapes) can find any.
    pub(crate) fn has_optional_escapes(&self, with_html: bool) -> bool {
        self.index.escapes.has_optional(with_html)
    }

    /// Adds to `found` the start of each optional escape in `range`, and perhaps of other text.
    /// Terraform's own for `<`, `>` and `&` are added only `with_html`.
    #[inline]
    pub(crate) fn find_optional_escapes(
        &self,
        range: Range<usize>,
        with_html: bool,
        found: &mut Vec<usize>,
    ) {
        if self.has_optional_escapes(with_html) {
            let text = self.text.as_bytes();
            dispatch!(self.level, simd => scan(simd, text, range, with_html, |at| found.push(at)));
        }
    }
}

impl Node<'_> {
    /// Whether it may be spelled in another way than the plainest.
    #[inline]
    pub(crate) fn has_optional_escape(self) -> bool {
        let (text, mut has) = (self.document.text.as_bytes(), false);
        if self.document.index.escapes.has_optional(true) {
            dispatch!(self.document.level, simd => scan(simd, text, self.span.range(), true, |_| has = true));
        }
        has
    }

    /// Whether `word` stands anywhere in it, in a string or not.
    #[inline]
    pub(crate) fn spells(self, word: &[u8; 4]) -> bool {
        let (text, end) = (self.document.text.as_bytes(), self.span.end());
        dispatch!(self.document.level, simd => {
            let mut padded = None;
            for start in self.span.range().step_by(BLOCK) {
                let starts = starts_of(simd, window(text, start, 0, &mut padded), word);
                if starts != 0 {
                    return start + starts.trailing_zeros() as usize + word.len() <= end;
                }
            }
            false
        })
    }
}

#[inline(always)]
fn scan<S: Simd>(
    simd: S,
    text: &[u8],
    range: Range<usize>,
    with_html: bool,
    mut visit: impl FnMut(usize),
) {
    let mut padded = None;
    for start in range.clone().step_by(BLOCK) {
        let window = window(text, start, 0, &mut padded);
        let mut escapes = starts_of(simd, window, br"\u") | starts_of(simd, window, br"\/");
        if escapes != 0 && !with_html {
            escapes &= !(starts_of(simd, window, br"\u003c")
                | starts_of(simd, window, br"\u003e")
                | starts_of(simd, window, br"\u0026"));
        }
        while escapes != 0 && start + (escapes.trailing_zeros() as usize) < range.end {
            visit(start + escapes.trailing_zeros() as usize);
            escapes &= escapes - 1;
        }
    }
}

/// A bit for each byte of the block at which `wanted` starts.
#[inline(always)]
fn starts_of<S: Simd, const N: usize>(simd: S, window: &[u8; WINDOW], wanted: &[u8; N]) -> u64 {
    let mut starts = u8x64::from_slice(simd, &window[..BLOCK]).simd_eq(wanted[0]);
    for offset in 1..N {
        starts &= u8x64::from_slice(simd, &window[offset..offset + BLOCK]).simd_eq(wanted[offset]);
    }
    starts.to_bitmask()
}
