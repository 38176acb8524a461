//! One value of a checked text. No tree is built: a value is just where it stands.

use std::borrow::Cow;

use super::document::Document;
use super::span::Span;
use super::string;

/// The six types of JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// One value of a document.
#[derive(Clone, Copy)]
pub(crate) struct Node<'d> {
    pub(super) document: &'d Document<'d>,
    pub(super) span: Span,
}

impl Document<'_> {
    pub(crate) fn root(&self) -> Node<'_> {
        self.value_at(self.skip_blanks(0))
    }

    /// The node that `span` was taken from.
    #[inline]
    pub(crate) fn node(&self, span: Span) -> Node<'_> {
        Node { document: self, span }
    }

    /// The value that starts at `start`.
    #[inline(always)]
    pub(crate) fn value_at(&self, start: usize) -> Node<'_> {
        self.node((start..self.end_of_value(start)).into())
    }

    /// The value that follows the punctuation at `mark`.
    #[inline(always)]
    pub(super) fn value_after(&self, mark: usize) -> Node<'_> {
        self.value_at(self.skip_blanks(mark + 1))
    }
}

impl<'d> Node<'d> {
    pub(crate) fn document(self) -> &'d Document<'d> {
        self.document
    }

    pub(crate) fn span(self) -> Span {
        self.span
    }

    /// The value as the text spells it.
    #[inline]
    pub(crate) fn raw(self) -> &'d str {
        &self.document.text[self.span.range()]
    }

    /// The same as bytes, which are not read until they are needed.
    #[inline]
    pub(crate) fn bytes(self) -> &'d [u8] {
        &self.document.text.as_bytes()[self.span.range()]
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        const BY_FIRST_BYTE: [Kind; 256] = {
            let mut kinds = [Kind::Number; 256];
            kinds[b'n' as usize] = Kind::Null;
            kinds[b't' as usize] = Kind::Bool;
            kinds[b'f' as usize] = Kind::Bool;
            kinds[b'"' as usize] = Kind::String;
            kinds[b'[' as usize] = Kind::Array;
            kinds[b'{' as usize] = Kind::Object;
            kinds
        };
        BY_FIRST_BYTE[usize::from(self.first_byte())]
    }

    #[inline]
    pub(crate) fn is_null(self) -> bool {
        self.first_byte() == b'n'
    }

    #[inline(always)]
    pub(crate) fn is_string(self) -> bool {
        self.first_byte() == b'"'
    }

    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    #[inline]
    pub(crate) fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Bool).then(|| self.first_byte() == b't')
    }

    /// A string's content as spelled, escapes and all.
    #[inline]
    pub(crate) fn as_spelled_str(self) -> Option<&'d str> {
        let content = self.span.start() + 1..self.span.end() - 1;
        (self.first_byte() == b'"').then(|| &self.document.text[content])
    }

    /// A string's text, with U+FFFD for half of a surrogate pair.
    #[inline(always)]
    pub(crate) fn as_str(self) -> Option<Cow<'d, str>> {
        match self.as_plain_str() {
            Some(text) => Some(text.into()),
            None => self.as_spelled_str().map(|spelled| string::unescape(spelled).into()),
        }
    }

    /// A string's text, unless it has escapes.
    #[inline(always)]
    pub(crate) fn as_plain_str(self) -> Option<&'d str> {
        let plain_end = || string::plain_end(self.document.text.as_bytes(), self.span.start() + 1);
        self.as_spelled_str().filter(|_| plain_end() + 1 == self.span.end())
    }

    /// Whether this is a string whose text is `text`.
    #[inline(always)]
    pub(crate) fn is_str(self, text: &str) -> bool {
        // Escapes only make a string longer, and the first byte settles nearly all other cases.
        match (self.bytes(), text.as_bytes()) {
            (spelled, _) if spelled.len() < text.len() + 2 => false,
            ([_, own, ..], [wanted, ..]) if own != wanted && *own != b'\\' => false,
            ([b'"', own @ .., _], wanted) if own.len() == wanted.len() => {
                own == wanted && !wanted.contains(&b'\\')
            }
            _ => self.has_text(text),
        }
    }

    fn has_text(self, text: &str) -> bool {
        self.as_str().is_some_and(|own| own == text)
    }

    /// For a string, the first byte of its content or else the closing quote.
    #[inline]
    pub(crate) fn second_byte(self) -> u8 {
        self.document.text.as_bytes()[self.span.start() + 1]
    }

    #[inline]
    pub(super) fn first_byte(self) -> u8 {
        self.document.text.as_bytes()[self.span.start()]
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} at byte {}", self.kind(), self.span.start())
    }
}
