//! Assembles the policy input, holds its limits, stores it and views it.

mod assemble;
mod error;
mod hidden;
mod layout;
mod parts;
mod references;
mod sanitizer;
mod stored;
mod view;

use std::fmt;

use crate::json::{self, Document, JsonError};
use crate::plan::Delta;
use crate::sanitize::{Place, Replaced};
use crate::source::{self, Buffer, STORED_MAGIC, Source};
use crate::tuning::Tuning;
pub use error::Error;
use parts::Parts;
pub use sanitizer::{Attachments, Sanitizer};

const INPUT_VERSION: u64 = 1;

/// The plan's values stand one level deeper in the input, under `terraform`.
const MAX_DEPTH: usize = json::MAX_DEPTH + 1;

/// The largest sizes allowed, in bytes. Nothing is ever cut short to fit them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Of a plan, as given. 32 MiB by default.
    pub plan: usize,
    /// Of a policy input. 64 MiB by default.
    pub input: usize,
    /// Of a policy input's stored form, whether or not that is asked for. 8 MiB by default.
    pub stored: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { plan: 32 << 20, input: 64 << 20, stored: 8 << 20 }
    }
}

/// The document that policies read. A [`Sanitizer`] makes one, and [`open`](Self::open) reads one back.
pub struct PolicyInput {
    bytes: Source,
    delta: Delta,
    replaced: Vec<Replaced>,
    missed: Vec<Place>,
}

impl PolicyInput {
    /// Reads a policy input, plain or stored. A stored one that would expand past the limit is
    /// refused as soon as it reaches it.
    pub fn open(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        if bytes.starts_with(&STORED_MAGIC) {
            if bytes.len() > limits.stored {
                return Err(Error::StoredTooLarge { limit: limits.stored });
            }
            let bytes = stored::expand(bytes, limits.input)?;
            let delta = verify(&parse(&bytes).map_err(Error::not_an_input)?)?;
            return Ok(Self::opened(bytes, delta));
        }
        if bytes.len() > limits.input {
            return Err(Error::InputTooLarge { limit: limits.input });
        }
        Self::copy(&parse(&source::decode(bytes)?).map_err(Error::not_an_input)?, limits)
    }

    fn copy(document: &Document<'_>, limits: &Limits) -> Result<Self, Error> {
        let mut length = json::Length(1);
        document.root().write_compact(&mut length);
        if length.0 > limits.input {
            return Err(Error::InputTooLarge { limit: limits.input });
        }
        let delta = verify(document)?;
        let mut bytes = Buffer::zeroed(length.0).map_err(Error::OutOfMemory)?;
        document.root().write_compact(&mut &mut bytes[..]);
        bytes[length.0 - 1] = b'\n';
        Ok(Self::opened(bytes.into(), delta))
    }

    fn opened(bytes: Source, delta: Delta) -> Self {
        Self { bytes, delta, replaced: Vec::new(), missed: Vec::new() }
    }

    /// The document: compact JSON that ends in a newline.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The stored form, which `zstd -d` reads too.
    pub fn to_stored(&self) -> Result<Vec<u8>, Error> {
        stored::compress(&self.bytes, &Tuning::default())
    }

    /// The document without the values of resources and reports, for showing to policy authors.
    pub fn view(&self) -> Result<Vec<u8>, Error> {
        view::write(&Parts::read(self.document()?.root())?, &Tuning::default())
    }

    /// What the plan does.
    pub fn delta(&self) -> Delta {
        self.delta
    }

    /// Each place that was replaced, if the sanitizer was told to [`explain`](Sanitizer::explain).
    pub fn replaced(&self) -> &[Replaced] {
        &self.replaced
    }

    /// The places given to [`also_hide`](Sanitizer::also_hide) that may be misspelt: the plan has
    /// resources of their type, and none has the attribute.
    pub fn missed(&self) -> &[Place] {
        &self.missed
    }

    pub(crate) fn document(&self) -> Result<Document<'_>, JsonError> {
        parse(&self.bytes)
    }
}

impl fmt::Debug for PolicyInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("PolicyInput").field("bytes", &self.bytes).field("delta", &self.delta))
            .finish_non_exhaustive()
    }
}

fn parse(text: &[u8]) -> Result<Document<'_>, JsonError> {
    Document::parse_with(text, MAX_DEPTH, &Tuning::default())
}

/// Checks that `document` is a whole policy input, and gives its delta.
fn verify(document: &Document<'_>) -> Result<Delta, Error> {
    let parts = Parts::read(document.root())?;
    parts.fold_changes(&Tuning::default(), |(), _| Ok(()))?;
    Ok(parts.delta)
}
