//! A replacement in a text, and writing a value with its replacements made.

use std::ops::Range;

use super::token::TOKEN_LEN;
use super::{Key, Reason};
use crate::json::{Document, JsonError, Sink, Span};

/// Replaces `span`. Lists of edits are kept in the order of the text, and never overlap.
#[derive(Clone, Copy)]
pub(crate) struct Edit {
    pub(super) span: Span,
    pub(super) with: Replacement,
}

#[derive(Clone, Copy)]
pub(super) enum Replacement {
    /// A whole value becomes its token.
    Token(Reason),
    /// Part of a string becomes the token of the secret that starts at this byte of the plan.
    Copy { secret: u32 },
    /// A mask becomes one boolean.
    Bool(bool),
    /// The end of a path goes.
    Nothing,
}

impl Edit {
    pub(super) fn reason(&self) -> Reason {
        match self.with {
            Replacement::Token(reason) => reason,
            Replacement::Copy { .. } => Reason::Copy,
            Replacement::Bool(_) | Replacement::Nothing => Reason::MapKeys,
        }
    }
}

/// Those of `edits` that lie in `span`.
#[inline]
pub(super) fn within(edits: &[Edit], span: Span) -> &[Edit] {
    let edits = &edits[edits.partition_point(|edit| edit.span.start() < span.start())..];
    &edits[..edits.partition_point(|edit| edit.span.start() < span.end())]
}

/// Writes values with their edits made.
#[derive(Clone, Copy)]
pub(crate) struct Editor<'a> {
    /// Where the secrets are.
    pub(crate) plan: &'a Document<'a>,
    /// Without a key, tokens are left blank, which is enough to measure them.
    pub(crate) key: Option<&'a Key>,
}

impl Editor<'_> {
    /// Writes a `range` of `text` without whitespace, making those of `edits` that lie in it.
    #[inline(always)]
    pub(crate) fn write(
        &self,
        text: &Document<'_>,
        range: Range<usize>,
        edits: &[Edit],
        out: &mut impl Sink,
    ) -> Result<(), JsonError> {
        match edits {
            _ if range.is_empty() => {}
            [] => text.write_compact(range, out),
            _ => self.write_edited(text, range, edits, out)?,
        }
        Ok(())
    }

    fn write_edited(
        &self,
        text: &Document<'_>,
        range: Range<usize>,
        edits: &[Edit],
        out: &mut impl Sink,
    ) -> Result<(), JsonError> {
        let token = |secret| self.key.map_or(Ok([0; TOKEN_LEN]), |key| key.token_of(secret));
        let mut written = range.start;
        for edit in within(edits, range.clone().into()) {
            text.write_compact(written..edit.span.start(), out);
            written = edit.span.end();
            match edit.with {
                Replacement::Token(_) => {
                    out.put(b"\"");
                    out.put(&token(text.node(edit.span))?);
                    out.put(b"\"");
                }
                Replacement::Copy { secret } => {
                    out.put(&token(self.plan.value_at(secret as usize))?)
                }
                Replacement::Bool(flag) => out.put(if flag { b"true" } else { b"false" }),
                Replacement::Nothing => {}
            }
        }
        text.write_compact(written..range.end, out);
        Ok(())
    }
}
