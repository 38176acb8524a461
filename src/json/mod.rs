//! Checks and indexes JSON with vector instructions, and writes it compact, pretty or canonical.
//!
//! Knows nothing of Terraform: what the values mean is for [`crate::plan`].

mod canonical;
mod error;
mod index;
mod items;
mod node;
mod positions;
mod pretty;
mod scan;
mod sink;
pub(crate) mod string;

use std::ops::Range;

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x64};

use crate::source::MAX_SIZE;
use crate::tuning::Tuning;
pub(crate) use canonical::write_canonical;
pub use error::JsonError;
use index::Index;
pub(crate) use items::{Items, KnownKey, Members};
pub(crate) use node::{Kind, Node, Span};
pub(crate) use positions::Positions;
pub use pretty::write_indented;
pub(crate) use sink::{Length, Sink};

/// How deep containers may nest, which bounds every recursion over a document.
pub(crate) const MAX_DEPTH: usize = 256;

/// A text that is exactly one JSON value in UTF-8, with an index for skipping over its containers.
pub(crate) struct Document<'t> {
    text: &'t str,
    index: Index,
    depth: usize,
    level: Level,
}

impl<'t> Document<'t> {
    pub(crate) fn parse(text: &'t [u8]) -> Result<Self, JsonError> {
        Self::parse_with(text, MAX_DEPTH, &Tuning::default())
    }

    pub(crate) fn parse_with(
        text: &'t [u8],
        max_depth: usize,
        tuning: &Tuning,
    ) -> Result<Self, JsonError> {
        if text.len() > MAX_SIZE {
            return Err(JsonError::TooLarge);
        }
        // Without its final newline, a compact text has no whitespace to leave out when copied.
        let end = text.iter().rposition(|&byte| !is_blank(byte)).ok_or(JsonError::Empty)? + 1;
        let trimmed = &text[..end];
        let (index, depth) =
            scan::scan(trimmed, tuning).ok_or_else(|| JsonError::find_in(text, max_depth))?;

        // SAFETY: the scan has found each piece to be UTF-8, and the pieces cover the text and
        // meet at ASCII braces. A second pass over a large plan would cost a fifth of the first.
        #[allow(unsafe_code)]
        let trimmed = unsafe { std::str::from_utf8_unchecked(trimmed) };
        let document = Self { text: trimmed, index, depth, level: tuning.level };
        if document.root().span.end() != end {
            return Err(JsonError::find_in(text, max_depth));
        }
        match (depth >= max_depth).then(|| JsonError::too_deep_in(text, max_depth)).flatten() {
            Some(too_deep) => Err(too_deep),
            None => Ok(document),
        }
    }

    pub(crate) fn text(&self) -> &'t str {
        self.text
    }

    /// How deep its containers nest. An empty one may lie one level deeper.
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    pub(crate) fn root(&self) -> Node<'_> {
        self.value_at(self.text.len() - self.text.trim_ascii_start().len())
    }

    /// The node that `span` was taken from.
    #[inline]
    pub(crate) fn node(&self, span: Span) -> Node<'_> {
        Node { document: self, span }
    }

    /// The value that starts at `start`.
    #[inline(always)]
    pub(crate) fn value_at(&self, start: usize) -> Node<'_> {
        let text = self.text.as_bytes();
        let first = text[start];
        let end = if first == b'"' {
            string::end(text, start)
        } else if first | 0x20 == b'{' {
            // Each closing bracket comes two after its opening one in ASCII.
            if text[start + 1] == first + 2 { start + 2 } else { self.container_end(start) }
        } else if first >= b'f' {
            start + if first == b'f' { "false".len() } else { "true".len() }
        } else {
            let in_number = |b: &&u8| matches!(b, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
            start + text[start..].iter().take_while(in_number).count()
        };
        self.node((start..end).into())
    }

    fn container_end(&self, open: usize) -> usize {
        let text = self.text.as_bytes();
        if let Some(close) = self.index.close_of(open) {
            return close + 1;
        }
        let (mut at, mut depth) = (open + 1, 1);
        while depth > 0 {
            match text[at] {
                b'"' => at = string::end(text, at) - 1,
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
        at
    }

    /// Writes a range of the text, less the whitespace between tokens.
    #[inline(always)]
    pub(crate) fn write_compact(&self, range: Range<usize>, out: &mut impl Sink) {
        if self.index.has_blanks {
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
                let rest = &self.text.as_bytes()[start..];
                let block = rest.first_chunk().copied().unwrap_or_else(|| {
                    std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default())
                });
                let squeezed =
                    u8x64::load_array(simd, block).compress(mask8x64::from_bitmask(simd, kept));
                out.put(&squeezed.as_slice()[..kept.count_ones() as usize]);
            },
        );
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}
