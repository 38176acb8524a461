//! A text that has passed the scanner, and where its values end.

use std::sync::Arc;

use fearless_simd::Level;

use super::error::{JsonError, is_blank};
use super::index::Index;
use super::punctuation::Punctuation;
use super::scan::{self, MAX_DEPTH};
use super::span::Span;
use crate::source::MAX_SIZE;
use crate::tuning::{AHEAD, Tuning, prefetch, prefetch_ahead};

/// A text that is exactly one JSON value in UTF-8, with an index for skipping over its containers.
pub(crate) struct Document<'t> {
    pub(super) text: &'t str,
    pub(super) index: Arc<Index>,
    /// These two are parts of `index`, kept at hand since each step over the text needs them.
    pub(super) punctuation: Punctuation<'t>,
    pub(super) has_blanks: bool,
    pub(super) level: Level,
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
        let index =
            scan::scan(&text[..end], tuning).ok_or_else(|| JsonError::find_in(text, max_depth))?;
        // SAFETY: the index was made by scanning this text.
        #[allow(unsafe_code)]
        let document = unsafe { Self::indexed(text, Arc::new(index), tuning.level) };
        if document.end_of_value(document.skip_blanks(0)) != end {
            return Err(JsonError::find_in(text, max_depth));
        }
        let may_be_too_deep = document.depth() >= max_depth;
        let too_deep = may_be_too_deep.then(|| JsonError::too_deep_in(text, max_depth)).flatten();
        too_deep.map_or(Ok(document), Err)
    }

    /// # Safety
    ///
    /// The scanner must have made `index` from `text`, or from an equal one.
    #[allow(unsafe_code)]
    pub(super) unsafe fn indexed(text: &'t [u8], index: Arc<Index>, level: Level) -> Self {
        // SAFETY: the scanner makes an index only of UTF-8. Checking a large plan again would add
        // a fifth to the time of the scan.
        let text = unsafe { std::str::from_utf8_unchecked(&text[..index.text_len]) };
        // SAFETY: the bitmap never moves or changes, the document keeps it alive through `index`,
        // and no method hands it out.
        let punctuation = Punctuation(unsafe { &*std::ptr::from_ref(&index.punctuation[..]) });
        Self { text, punctuation, has_blanks: index.has_blanks, index, level }
    }

    pub(crate) fn text(&self) -> &'t str {
        self.text
    }

    /// How deep its containers nest. An empty one may lie one level deeper.
    pub(crate) fn depth(&self) -> usize {
        self.index.depth
    }

    /// Where the value ends that starts at `start`.
    #[inline(always)]
    pub(super) fn end_of_value(&self, start: usize) -> usize {
        let text = self.text.as_bytes();
        let first = text[start];
        if first | 0x20 != b'{' {
            self.trim_blanks(self.punctuation.next(start))
        } else if text[start + 1] == first + 2 {
            // Each closing bracket comes two after its opening one in ASCII.
            start + 2
        } else {
            self.index.close_of(start) + 1
        }
    }

    /// Moves forward over the whitespace at `at`, which is outside any string.
    #[inline(always)]
    pub(super) fn skip_blanks(&self, at: usize) -> usize {
        match self.has_blanks {
            true => self.text.len() - self.text.as_bytes()[at..].trim_ascii_start().len(),
            false => at,
        }
    }

    /// Moves back over the whitespace before `at`, which is outside any string.
    #[inline(always)]
    pub(super) fn trim_blanks(&self, at: usize) -> usize {
        match self.has_blanks {
            true => self.text.as_bytes()[..at].trim_ascii_end().len(),
            false => at,
        }
    }

    /// Asks for the text a little after `span`, and its index, to be in the cache when they are read.
    #[inline(always)]
    pub(crate) fn prefetch_after(&self, span: Span) {
        prefetch_ahead(self.text.as_bytes(), span.range());
        let ahead = span.start() + AHEAD..span.end().min(span.start() + 2 * AHEAD) + AHEAD;
        prefetch(self.punctuation.of(ahead));
    }
}
