//! Makes the tokens of one plan, each mostly once however often its secret stands there.

use super::cache::Cache;
use super::edit::{Edit, Replacement};
use super::key::Key;
use super::reason::Reason;
use super::token::Token;
use crate::json::{JsonError, Node};

pub(super) struct Tokenizer {
    key: Key,
    texts: Cache<(), Token>,
    /// `None` for a value that can have no token.
    values: Cache<(), Option<Token>>,
}

impl Tokenizer {
    pub(super) fn new(key: &Key) -> Self {
        Self { key: key.clone(), texts: Cache::default(), values: Cache::default() }
    }

    pub(super) fn of_value(&mut self, value: Node<'_>) -> Result<Token, JsonError> {
        if let Some(text) = value.as_plain_str() {
            return Ok(self.of_text(text));
        }
        let make = || self.key.token_of(value).ok();
        // An error names a position, which is not the same for every value that is spelled so.
        self.values.get(value.bytes(), (), make).map_or_else(|| self.key.token_of(value), Ok)
    }

    /// The token of the string whose text is `text`.
    pub(super) fn of_text(&mut self, text: &str) -> Token {
        *self.texts.get(text.as_bytes(), (), || self.key.token_of_text(text))
    }

    /// The edit for a `string` whose `text` was too much to search, counted from its opening quote.
    pub(super) fn hide_unsearchable(&mut self, string: Node<'_>, text: &str) -> Edit {
        self.hide_string(string, text, Reason::Unsearchable).moved(string.span().start(), 0)
    }

    /// The edit that replaces `string`, whose text is `text`, by its token.
    pub(super) fn hide_string(&mut self, string: Node<'_>, text: &str, reason: Reason) -> Edit {
        Edit::new(string.span(), Replacement::Value(self.of_text(text)), reason)
    }
}
