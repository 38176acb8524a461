//! The one call that turns a plan into a policy input.

use std::io::Read;
use std::path::Path;

use super::assemble::Contents;
use super::layout::FULL;
use super::parts::Parts;
use super::{Error, Limits, MAX_DEPTH, PolicyInput, stored};
use crate::context::Context;
use crate::custom::Collection;
use crate::json::{self, Document};
use crate::plan::{Plan, PlanError};
use crate::sanitize::{Key, Place, Redaction, Rules};
use crate::source::{self, STORED_MAGIC, Source};
use crate::tuning::Tuning;

/// What a policy input holds besides the plan.
#[derive(Clone, Debug, Default)]
pub struct Attachments {
    /// The facts of the run.
    pub context: Context,
    /// The scanner reports. Without any, `custom_inputs` is `absent`.
    pub collection: Option<Collection>,
}

/// Turns plans into policy inputs. Make one, and share it between threads.
///
/// It prints nothing and reads no environment. A large plan is spread over the rayon pool that the
/// caller runs in, and a small one stays on the calling thread.
#[derive(Clone, Debug)]
pub struct Sanitizer {
    key: Key,
    rules: Rules,
    limits: Limits,
    explain: bool,
    tuning: Tuning,
}

impl Sanitizer {
    /// A sanitizer that hides all it can, within the default [`Limits`].
    pub fn new(key: Key) -> Self {
        Self {
            key,
            rules: Rules::default(),
            limits: Limits::default(),
            explain: false,
            tuning: Tuning::default(),
        }
    }

    /// Hides only what each side's own mask marks, which leaves the providers' copies readable.
    #[must_use]
    pub fn marked_only(mut self, marked_only: bool) -> Self {
        self.rules.marked_only = marked_only;
        self
    }

    /// Hides `place` too, marked or not.
    #[must_use]
    pub fn also_hide(mut self, place: Place) -> Self {
        self.rules.also_hide.push(place);
        self
    }

    /// Records each replaced place, for [`PolicyInput::replaced`].
    #[must_use]
    pub fn explain(self, explain: bool) -> Self {
        Self { explain, ..self }
    }

    /// Holds other limits than the default ones.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn tuned(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// The key behind this sanitizer's tokens.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// The limits that this sanitizer holds.
    pub fn current_limits(&self) -> &Limits {
        &self.limits
    }

    /// Sanitizes the output of `terraform show -json`.
    pub fn sanitize(&self, plan: &[u8], attachments: &Attachments) -> Result<PolicyInput, Error> {
        self.check_size(plan)?;
        self.tuning.enter(plan.len(), || {
            let text = source::decode(plan)?;
            let document = Document::parse_with(&text, json::MAX_DEPTH, &self.tuning)
                .map_err(|error| PlanError::of_text(&text, error))?;
            self.build(&document, attachments)
        })
    }

    /// Sanitizes what `plan` yields, reading no further than the limit.
    pub fn sanitize_reader(
        &self,
        plan: impl Read,
        attachments: &Attachments,
    ) -> Result<PolicyInput, Error> {
        self.sanitize(&Source::read(plan, self.limits.plan)?, attachments)
    }

    /// Reads and sanitizes a file. To map it instead, see [`Source::map`].
    pub fn sanitize_file(
        &self,
        plan: impl AsRef<Path>,
        attachments: &Attachments,
    ) -> Result<PolicyInput, Error> {
        self.sanitize(&Source::open(plan, self.limits.plan)?, attachments)
    }

    /// Sanitizes a plan, or opens a policy input in either form, whichever `bytes` hold.
    /// An opened input stays as it was made: it takes neither the attachments nor this key.
    pub fn sanitize_or_open(
        &self,
        bytes: &[u8],
        attachments: &Attachments,
    ) -> Result<PolicyInput, Error> {
        if bytes.starts_with(&STORED_MAGIC) {
            return PolicyInput::open(bytes, &self.limits);
        }
        self.tuning.enter(bytes.len(), || {
            let text = source::decode(bytes)?;
            match Document::parse_with(&text, MAX_DEPTH, &self.tuning) {
                Ok(document) if Parts::are_claimed_by(document.root()) => {
                    PolicyInput::copy(&document, &self.limits)
                }
                Ok(document) if document.depth() < json::MAX_DEPTH => {
                    self.check_size(bytes)?;
                    self.build(&document, attachments)
                }
                // Not JSON, or perhaps too deep for a plan: let the usual path say which.
                _ => self.sanitize(bytes, attachments),
            }
        })
    }

    fn check_size(&self, plan: &[u8]) -> Result<(), Error> {
        let limit = self.limits.plan;
        if plan.len() > limit { Err(Error::PlanTooLarge { limit }) } else { Ok(()) }
    }

    fn build(
        &self,
        document: &Document<'_>,
        attachments: &Attachments,
    ) -> Result<PolicyInput, Error> {
        let Self { key, rules, limits, tuning, .. } = self;
        let plan = Plan::read(document.root())?;

        let reports = attachments.collection.iter().flat_map(Collection::reports);
        let reports = reports.map(|(key, json)| Ok((key, Document::parse(json.as_bytes())?)));
        let reports = reports.collect::<Result<Vec<_>, Error>>()?;
        let reports: Vec<_> = reports.iter().map(|(key, report)| (*key, report.root())).collect();
        let roots: Vec<_> = reports.iter().map(|&(_, root)| root).collect();

        let least_change: usize = FULL.iter().map(|(introduction, _)| introduction.len()).sum();
        let redaction = Redaction::new(&plan, &roots, rules, limits.input / least_change, tuning)?
            .ok_or(Error::InputTooLarge { limit: limits.input })?;
        let contents =
            Contents { plan: &plan, redaction: &redaction, attachments, reports: &reports, key };
        let bytes = contents.assemble(limits.input.min(source::MAX_SIZE), tuning)?;
        let replaced = if self.explain { redaction.explain(&plan, &reports) } else { Vec::new() };
        let (missed, delta) = (redaction.missed(&plan, &rules.also_hide), redaction.delta);
        drop(redaction); // Compressing reuses its memory.

        stored::check_size(&bytes, limits.stored, tuning)?;
        Ok(PolicyInput { bytes: bytes.into(), delta, replaced, missed })
    }
}
