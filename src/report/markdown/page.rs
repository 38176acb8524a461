//! Markdown of a limited length, which stays well formed wherever it is cut.

use std::fmt::{Display, Write};

/// What it can take to close the folds that are open when a page is cut.
const CLOSING_BYTES: usize = 64;

/// Takes whole pieces until one does not fit.
pub(super) struct Page {
    text: String,
    limit: usize,
    is_full: bool,
    /// Whether a section within it was cut or left out.
    has_gaps: bool,
}

impl Page {
    pub fn new(limit: usize) -> Self {
        Self { text: String::new(), limit, is_full: false, has_gaps: false }
    }

    /// The bytes that are left.
    pub fn room(&self) -> usize {
        self.limit.saturating_sub(self.text.len())
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn is_full(&self) -> bool {
        self.is_full
    }

    pub fn put(&mut self, piece: impl Display) {
        if self.is_full {
            return;
        }
        let before = self.text.len();
        write!(self.text, "{piece}").expect("writing to a string cannot fail");
        if self.text.len() > self.limit {
            self.text.truncate(before);
            self.is_full = true;
        }
    }

    /// Puts all that `body` writes, or none of it.
    pub fn whole(&mut self, body: impl FnOnce(&mut Self)) {
        let before = self.text.len();
        body(self);
        if self.is_full {
            self.text.truncate(before);
        }
    }

    /// Puts what `body` writes behind a `summary` that opens it when clicked. The summary is HTML.
    pub fn fold(&mut self, summary: impl Display, body: impl FnOnce(&mut Self)) {
        self.put(format_args!("\n<details><summary>{summary}</summary>\n"));
        if !self.is_full {
            body(self);
            self.text.push_str(if self.is_full {
                "\n…\n\n</details>\n"
            } else {
                "\n</details>\n"
            });
        }
    }

    pub fn append(&mut self, section: Self) {
        if section.len() <= self.room().saturating_add(CLOSING_BYTES) {
            self.text += &section.text;
            self.has_gaps |= section.is_full;
        } else {
            self.has_gaps = true;
        }
    }

    pub fn finish(mut self) -> String {
        if self.is_full || self.has_gaps {
            self.text.push_str(
                "\nThe rest does not fit in a comment. The counts at the top include it.\n",
            );
        }
        self.text
    }
}
