//! A replacement in a text, and writing a text with its replacements made.

use std::cmp::Reverse;
use std::ops::Range;

use smallvec::SmallVec;

use super::Reason;
use super::token::Token;
use crate::json::{Document, Node, Sink, Span, string};
use crate::tuning::prefetch;

/// Replaces `span`. A list of edits is *settled* if it is in the order of the text and none overlap.
#[derive(Clone, Copy)]
pub(crate) struct Edit {
    pub(super) span: Span,
    pub(super) with: Replacement,
    pub(super) reason: Reason,
}

/// Those of one string, which mostly has one at most.
pub(super) type FewEdits = SmallVec<[Edit; 1]>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Replacement {
    /// A whole value becomes a string that is this token.
    Value(Token),
    /// Part of a string becomes this token.
    Part(Token),
    /// The same, where that part is known to be all that stands between the quotes.
    Content(Token),
    /// A mask becomes one boolean.
    Bool(bool),
    /// The type of an output becomes that of its token.
    StringType,
    /// The end of a path, or a member of an object, goes.
    Nothing,
}

impl Edit {
    pub(super) fn new(span: impl Into<Span>, with: Replacement, reason: Reason) -> Self {
        Self { span: span.into(), with, reason }
    }

    /// The same edit of a text that starts at `to` rather than at `from`.
    pub(super) fn moved(self, from: usize, to: usize) -> Self {
        let start = self.span.start() - from + to;
        Self { span: (start..start + self.span.len()).into(), ..self }
    }

    /// Whether it may leave some of its string readable.
    pub(super) fn leaves_a_rest(&self) -> bool {
        matches!(self.with, Replacement::Part(_))
    }
}

/// Settles `edits`. Those that overlap become one, with the replacement of the first in the text,
/// or of the longest of those that start together, or of the first of those in the list.
pub(super) fn settle(edits: &mut Vec<Edit>) {
    sort(edits);
    edits.dedup_by(|later, first| {
        let overlaps = later.span.start() < first.span.end();
        if overlaps && later.span.end() > first.span.end() {
            first.span = (first.span.start()..later.span.end()).into();
        }
        overlaps
    });
}

/// The first step of [`settle`], which is quick if its parts have been through this on their own.
pub(super) fn sort(edits: &mut [Edit]) {
    edits.sort_by_key(|edit| (edit.span.start(), Reverse(edit.span.end())));
}

/// Settles `edits` of the text that `string` stands for, and turns them into edits of the string as
/// it is spelled, counted from its opening quote.
pub(super) fn respell(string: Node<'_>, mut edits: Vec<Edit>) -> FewEdits {
    if edits.is_empty() {
        return FewEdits::new();
    }
    settle(&mut edits);
    let spelled = string.as_spelled_str().unwrap_or_default();
    let mut locate = string::locator(spelled);
    for edit in &mut edits {
        edit.span = (1 + locate(edit.span.start())..1 + locate(edit.span.end())).into();
        if let Replacement::Part(token) = edit.with
            && edit.span.len() == spelled.len()
        {
            edit.with = Replacement::Content(token);
        }
    }
    FewEdits::from_slice(&edits)
}

/// Those of the settled `edits` that start in `span`.
#[inline]
pub(super) fn within(edits: &[Edit], span: Span) -> &[Edit] {
    let edits = from(edits, span.start());
    &edits[..edits.len() - from(edits, span.end()).len()]
}

/// Those of the settled `edits` that start at `start` or later.
#[inline]
fn from(edits: &[Edit], start: usize) -> &[Edit] {
    let is_before = |edit: &Edit| edit.span.start() < start;
    // Mostly there are few to pass.
    match edits.get(4) {
        Some(fifth) if is_before(fifth) => &edits[edits.partition_point(is_before)..],
        _ => &edits[edits.iter().take_while(|edit| is_before(edit)).count()..],
    }
}

/// Finds the settled edits in one span after another, which is quickest if those come in order.
pub(super) struct Cursor<'a> {
    edits: &'a [Edit],
    /// The first edit after the last span.
    next: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(edits: &'a [Edit]) -> Self {
        Self { edits, next: 0 }
    }

    #[inline]
    pub(super) fn within(&mut self, span: Span) -> &'a [Edit] {
        let (passed, rest) = self.edits.split_at(self.next);
        let is_in_order = passed.last().is_none_or(|last| last.span.start() < span.start());
        let rest = from(if is_in_order { rest } else { self.edits }, span.start());
        let count = rest.iter().take_while(|edit| edit.span.start() < span.end()).count();
        self.next = self.edits.len() - rest.len() + count;
        &rest[..count]
    }
}

/// A document, and settled edits to it.
#[derive(Clone, Copy)]
pub(crate) struct Edited<'a> {
    pub(crate) document: &'a Document<'a>,
    pub(super) edits: &'a [Edit],
}

impl<'a> Edited<'a> {
    /// `document` as it is.
    pub(crate) fn untouched(document: &'a Document<'a>) -> Self {
        Self { document, edits: &[] }
    }

    /// The first position from `at` on that lies in no edit, where the text can so be divided.
    pub(crate) fn boundary(self, at: usize) -> usize {
        let before = &self.edits[..self.edits.partition_point(|edit| edit.span.start() < at)];
        before.last().map_or(at, |last| at.max(last.span.end()))
    }

    /// The same with only the edits in `span`, which makes writing there quicker.
    #[inline]
    pub(crate) fn narrowed(self, span: Span) -> Self {
        Self { edits: within(self.edits, span), ..self }
    }

    /// Narrows to one span after another, which is quicker than [`narrowed`](Self::narrowed) if
    /// those come in order.
    pub(crate) fn in_turn(self) -> impl FnMut(Span) -> Self {
        let mut cursor = Cursor::new(self.edits);
        move |span| Self { edits: cursor.within(span), ..self }
    }

    /// Asks for the text at the start of `span` and after each edit, where the pieces to write tend
    /// to be short, and so are read at once.
    #[inline]
    pub(crate) fn prefetch_short_pieces(self, span: Span) {
        let text = self.document.text().as_bytes();
        let starts = self.edits.iter().take(8).map(|edit| edit.span.end());
        for start in starts.chain([span.start()]) {
            prefetch(&text[start..span.end().min(start + 256).max(start)]);
        }
    }

    /// Writes a `range` of the text without whitespace, and with the edits made.
    #[inline(always)]
    pub(crate) fn write(self, range: Range<usize>, out: &mut impl Sink) {
        match self.edits {
            _ if range.is_empty() => {}
            [first, ..] if first.span.start() < range.end => self.write_with_edits(range, out),
            _ => self.document.write_compact(range, out),
        }
    }

    fn write_with_edits(self, range: Range<usize>, out: &mut impl Sink) {
        let mut written = range.start;
        let edits = from(self.edits, range.start).iter();
        for edit in edits.take_while(|edit| edit.span.start() < range.end) {
            self.document.write_compact(written..edit.span.start(), out);
            written = edit.span.end();
            match edit.with {
                Replacement::Value(token) => out.put_all([b"\"", &token.spell(), b"\""]),
                Replacement::Part(token) | Replacement::Content(token) => out.put(&token.spell()),
                Replacement::Bool(flag) => out.put(if flag { b"true" } else { b"false" }),
                Replacement::StringType => out.put(br#""string""#),
                Replacement::Nothing => {}
            }
        }
        self.document.write_compact(written..range.end, out);
    }

    /// The text of a `string` as it is written.
    pub(crate) fn text_of(self, string: Node<'_>) -> String {
        let mut spelled = Vec::new();
        self.write(string.span().range(), &mut spelled);
        string::unescape(&String::from_utf8_lossy(&spelled[1..spelled.len() - 1]))
    }
}
