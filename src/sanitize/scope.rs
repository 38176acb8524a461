//! Where a value stands in a plan, which decides the secrets that are sought in it.

use super::detect::Quote;
use crate::json::Span;

/// Where a value stands, as far as the search for copies cares.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    /// In an address, which must read alike wherever it appears.
    Address,
    /// In the configuration of a resource.
    Configuration,
    /// In no resource: a variable, an output, a provider's settings, a message or a report.
    Outside,
    /// In the resource that starts at this byte.
    Resource(u32),
}

/// A value whose strings and keys are to be searched, or some fields in a row of one resource.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) span: Span,
    pub(super) scope: Scope,
    /// Its strings are addresses, of which only the instance keys can hold a secret.
    pub(super) is_address: bool,
}

impl Region {
    /// Whether `next` is the next field of the same resource, so that both can be searched as one.
    #[inline]
    pub(super) fn runs_into(self, next: Self) -> bool {
        const LONGEST_KEY: &str = r#","before_sensitive":"#;
        next.span.start().wrapping_sub(self.span.end()) <= LONGEST_KEY.len()
            && self.scope == next.scope
            && matches!(self.scope, Scope::Resource(_))
    }

    /// Visits the parts of `text` that may be replaced, each with its offset.
    pub(super) fn each_part(self, text: &str, mut visit: impl FnMut(usize, &str)) {
        match self.is_address {
            true => Quote::each_value(text, |key, _| visit(key.start, &text[key])),
            false => visit(0, text),
        }
    }
}
