//! The rules by which a place is replaced.

use std::fmt;

/// The rule that replaced a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// Its own mask marks it, or it is declared sensitive.
    Marked,
    /// The mask of the other side marks it.
    EitherSide,
    /// A provider derives it from a marked attribute, or it was named as a [`Place`](super::Place).
    Derived,
    /// It is part of a mask, a path or a type, and would show the keys of a hidden value.
    MapKeys,
    /// It quotes a secret.
    Copy,
    /// It is base64 or gzip, and what that holds quotes a secret.
    Encoded,
    /// It is an unsalted digest of a secret.
    Digest,
    /// It has the form of a private key, an issued key or a password in a URL.
    Format,
    /// Its name says that it is a secret.
    Name,
    /// The other side has a secret in this place.
    Rotated,
    /// It could not be searched within the bounds on decoding and comparing.
    Unsearchable,
    /// It is a string of a report, and quotes the plan.
    QuotesPlan,
    /// It is a field that this release does not know, and was left out.
    Unknown,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Marked => "marked",
            Self::EitherSide => "marked on the other side (step 1)",
            Self::Derived => "derived attribute (step 2)",
            Self::MapKeys => "keys of a sensitive map (step 3)",
            Self::Copy => "copy of a secret (step 4)",
            Self::Encoded => "encoded copy of a secret (step 4)",
            Self::Digest => "digest of a secret (step 4)",
            Self::Format => "known format (step 5)",
            Self::Name => "telling name (step 6)",
            Self::Rotated => "other value of a rotated secret (step 7)",
            Self::Unsearchable => "too much to search",
            Self::QuotesPlan => "quotes the plan",
            Self::Unknown => "unknown field",
        })
    }
}
