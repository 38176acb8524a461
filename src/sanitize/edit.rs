//! A replacement in a text, and writing a text with its replacements made.

use std::cmp::Reverse;
use std::ops::Range;

use super::Reason;
use super::token::Token;
use crate::json::{Document, Node, Sink, Span, string};

/// Replaces `span`. A list of edits is *settled* if it is in the order of the text and none overlap.
#[derive(Clone, Copy)]
pub(crate) struct Edit {
    pub(super) span: Span,
    pub(super) with: Replacement,
    pub(super) reason: Reason,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Replacement {
    /// A whole value becomes a string that is this token.
    Value(Token),
    /// Part of a string becomes this token.
    Part(Token),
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

    pub(super) fn is_part(&self) -> bool {
        matches!(self.with, Replacement::Part(_))
    }
}

/// Settles `edits`. Those that overlap become one, with the replacement of the first in the text,
/// or of the longest of those that start together, or of the first of those in the list.
pub(super) fn settle(edits: &mut Vec<Edit>) {
    edits.sort_by_key(|edit| (edit.span.start(), Reverse(edit.span.end())));
    edits.dedup_by(|later, first| {
        let overlaps = later.span.start() < first.span.end();
        if overlaps && later.span.end() > first.span.end() {
            first.span = (first.span.start()..later.span.end()).into();
        }
        overlaps
    });
}

/// Turns `edits` of the text that `string` stands for into edits of its document.
pub(super) fn in_document(string: Node<'_>, mut edits: Vec<Edit>) -> Vec<Edit> {
    settle(&mut edits);
    let mut locate = string::locator(string.as_spelled_str().unwrap_or_default());
    let start = string.span().start() + 1;
    for edit in &mut edits {
        edit.span = (start + locate(edit.span.start())..start + locate(edit.span.end())).into();
    }
    edits
}

/// Those of the settled `edits` that start in `span`.
#[inline]
pub(super) fn within(edits: &[Edit], span: Span) -> &[Edit] {
    let edits = &edits[edits.partition_point(|edit| edit.span.start() < span.start())..];
    &edits[..edits.partition_point(|edit| edit.span.start() < span.end())]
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
        let is_before = |edit: &Edit| edit.span.start() < span.start();
        let (passed, rest) = self.edits.split_at(self.next);
        let first = match (passed.last(), rest) {
            (Some(last), _) if !is_before(last) => passed.partition_point(is_before),
            _ if rest.get(8).is_some_and(is_before) => self.next + rest.partition_point(is_before),
            _ => self.next + rest.iter().take_while(|edit| is_before(edit)).count(),
        };
        let rest = &self.edits[first..];
        self.next = first + rest.iter().take_while(|edit| edit.span.start() < span.end()).count();
        &self.edits[first..self.next]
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

    /// Writes a `range` of the text without whitespace, and with the edits made.
    #[inline(always)]
    pub(crate) fn write(self, range: Range<usize>, out: &mut impl Sink) {
        match self.edits {
            _ if range.is_empty() => {}
            [] => self.document.write_compact(range, out),
            _ => self.write_with_edits(range, out),
        }
    }

    fn write_with_edits(self, range: Range<usize>, out: &mut impl Sink) {
        let mut written = range.start;
        for edit in within(self.edits, range.clone().into()) {
            self.document.write_compact(written..edit.span.start(), out);
            written = edit.span.end();
            match edit.with {
                Replacement::Value(token) => out.put_all([b"\"", &token.spell(), b"\""]),
                Replacement::Part(token) => out.put(&token.spell()),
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
