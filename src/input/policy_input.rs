//! A sanitized document in memory, and reading one back.

use std::fmt;

use super::error::Error;
use super::options::{Limits, Shape};
use super::parts::{self, Marker, Parts};
use super::remarks::Remarks;
use super::stored;
use crate::json::{self, Document, JsonError, OwnedDocument};
use crate::plan::Delta;
use crate::sanitize::{Place, Replaced};
use crate::source::{self, STORED_MAGIC, Source};
use crate::tuning::Tuning;

/// The plan's values stand one level deeper in the input, under `terraform`.
pub(super) const MAX_DEPTH: usize = json::MAX_DEPTH + 1;

/// The document that policies read, in either [`Shape`].
///
/// A [`Sanitizer`](super::Sanitizer) makes one, and [`open`](Self::open) reads one back.
pub struct PolicyInput {
    bytes: OwnedDocument,
    shape: Shape,
    delta: Delta,
    stored_limit: usize,
    remarks: Remarks,
    /// Beside a policy input, the same plan in its own shape, for the policies that read that.
    #[cfg_attr(not(feature = "_eval"), expect(dead_code))]
    pub(crate) plan: Option<Box<Self>>,
}

impl PolicyInput {
    /// Reads a policy input or a sanitized plan, plain or stored. A stored one that would expand
    /// past the limit is refused as soon as it reaches it.
    pub fn open(bytes: &[u8], limits: &Limits) -> Result<Self, Error> {
        if bytes.starts_with(&STORED_MAGIC) {
            if bytes.len() > limits.stored {
                return Err(Error::StoredTooLarge { limit: limits.stored });
            }
            let bytes = OwnedDocument::new(stored::expand(bytes, limits.input)?);
            let (shape, delta) = verify(&bytes.parse(MAX_DEPTH).map_err(Error::not_an_input)?)?;
            return Ok(Self::opened(bytes, shape, delta, limits));
        }
        if bytes.len() > limits.input {
            return Err(Error::InputTooLarge { limit: limits.input });
        }
        Self::copy(&parse(&source::decode(bytes)?).map_err(Error::not_an_input)?, limits)
    }

    /// Checks `document`, and copies it without its whitespace.
    pub(super) fn copy(document: &Document<'_>, limits: &Limits) -> Result<Self, Error> {
        let mut length = json::Length(1);
        document.root().write_compact(&mut length);
        if length.0 > limits.input {
            return Err(Error::InputTooLarge { limit: limits.input });
        }
        let (shape, delta) = verify(document)?;
        let bytes = OwnedDocument::compact(document, length.0).map_err(Error::OutOfMemory)?;
        Ok(Self::opened(bytes, shape, delta, limits))
    }

    fn opened(bytes: OwnedDocument, shape: Shape, delta: Delta, limits: &Limits) -> Self {
        Self {
            bytes,
            shape,
            delta,
            stored_limit: limits.stored,
            remarks: Remarks::default(),
            plan: None,
        }
    }

    /// The document that a sanitizer has just made.
    pub(super) fn made(
        bytes: Source,
        shape: Shape,
        delta: Delta,
        limits: &Limits,
        remarks: Remarks,
    ) -> Self {
        Self { remarks, ..Self::opened(OwnedDocument::new(bytes), shape, delta, limits) }
    }

    /// Keeps `plan` beside this policy input, if it is a sanitized plan.
    #[cfg(feature = "_eval")]
    pub(crate) fn with_plan(self, plan: Self) -> Self {
        Self { plan: (plan.shape == Shape::Plan).then(|| Box::new(plan)), ..self }
    }

    /// Whether this is the policy input proper or a sanitized plan.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The document: compact JSON that ends in a newline.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The stored form, which `zstd -d` reads too. For [`Shape::Plan`], this is where
    /// [`Limits::stored`] is held.
    pub fn to_stored(&self) -> Result<Vec<u8>, Error> {
        let stored = stored::compress(&self.bytes, self.stored_limit, &Tuning::default())?;
        match self.shape == Shape::Plan && stored.len() > self.stored_limit {
            true => Err(Error::StoredTooLarge { limit: self.stored_limit }),
            false => Ok(stored),
        }
    }

    /// What the plan does.
    pub fn delta(&self) -> Delta {
        self.delta
    }

    /// What the user may want to be told. A document that was opened has no remarks.
    pub fn remarks(&self) -> &Remarks {
        &self.remarks
    }

    /// Short for [`Remarks::replaced`].
    pub fn replaced(&self) -> &[Replaced] {
        &self.remarks.replaced
    }

    /// Short for [`Remarks::missed`].
    pub fn missed(&self) -> &[Place] {
        &self.remarks.missed
    }

    pub(crate) fn document(&self) -> Result<Document<'_>, JsonError> {
        self.bytes.parse(MAX_DEPTH)
    }
}

impl fmt::Debug for PolicyInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("PolicyInput").field("len", &self.bytes.len()).field("delta", &self.delta))
            .finish_non_exhaustive()
    }
}

fn parse(text: &[u8]) -> Result<Document<'_>, JsonError> {
    Document::parse_with(text, MAX_DEPTH, &Tuning::default())
}

/// Checks that `document` is a whole policy input or sanitized plan, and gives its delta.
fn verify(document: &Document<'_>) -> Result<(Shape, Delta), Error> {
    let count =
        |plan| parts::fold_changes(&plan, &Tuning::default(), |(), _| ()).map(|(_, delta)| delta);
    if parts::claimed_shape(document.root()) == Some(Shape::Plan) {
        let (_, plan) = Marker::with_plan(document.root())?;
        return Ok((Shape::Plan, count(plan)?));
    }
    let parts = Parts::read(document.root())?;
    let defective = count(parts.terraform)?.defective;
    Ok((Shape::Input, Delta { defective, ..parts.delta }))
}
