//! Checks which token may follow which.
//!
//! Between two brackets the punctuation must read throughout as part of an object or throughout
//! as part of an array. The second bracket then shows which it was: by its own shape if it
//! closes, and by whether it follows a colon if it opens.

use fearless_simd::prelude::*;

use crate::json::bits::{Bits, Ripple};

/// Where a stripe has each kind of token.
pub(super) struct Tokens<S: Simd> {
    pub(super) opens: Bits<S>,
    pub(super) closes: Bits<S>,
    /// Tells `{` and `}` from `[` and `]`, and means nothing elsewhere.
    pub(super) curly: Bits<S>,
    pub(super) colons: Bits<S>,
    pub(super) commas: Bits<S>,
    pub(super) blanks: Bits<S>,
    pub(super) value_starts: Bits<S>,
    pub(super) string_ends: Bits<S>,
}

/// Reads consecutive stripes of a text that begins with a value.
pub(super) struct Order<S: Simd> {
    over_blanks: Ripple<S, 3>,
    /// From each bracket, colon or comma to the next.
    to_next: Ripple<S, 2>,
    /// The same again, from what the first step has shown to be in an object or in an array.
    to_next_but_one: Ripple<S, 2>,
}

impl<S: Simd> Order<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            over_blanks: Ripple::pending(simd),
            to_next: Ripple::new(simd),
            to_next_but_one: Ripple::new(simd),
        }
    }

    /// Gives the stripe's `brackets` and `after_colon` of a [`Structure`](super::grammar::Structure).
    #[inline(always)]
    pub(super) fn check(&mut self, tokens: &Tokens<S>, faults: &mut Bits<S>) -> (Bits<S>, Bits<S>) {
        let &Tokens { opens, closes, curly, colons, commas, blanks, .. } = tokens;

        // Values start after a separator or an opening bracket and nowhere else.
        let [after_separator, after_open, after_string] =
            self.over_blanks.next([colons | commas, opens, tokens.string_ends], blanks);
        *faults |= tokens.value_starts ^ (after_separator | after_open & !closes);
        *faults |= colons & !after_string;

        // An empty container within one lane counts as a plain value from here on.
        let empty_ends = opens << 1 & closes & !(curly << 1 ^ curly);
        let brackets = (opens | closes) & !(empty_ends | empty_ends >> 1);
        let (opens, closes) = (opens & brackets, closes & brackets);
        let between = !(brackets | colons | commas);

        let [after_colon, after_item] =
            self.to_next.next([colons, opens & !curly | commas], between);
        *faults |= after_colon & (colons | closes & !curly) | after_item & closes & curly;

        let before_key = opens & curly | after_colon & commas;
        let before_element = opens & !curly | after_item & commas;
        let [after_key, after_element] =
            self.to_next_but_one.next([before_key, before_element], between);
        *faults |= after_key & !(colons | closes & after_open) | after_element & colons;

        (brackets, after_colon)
    }
}
