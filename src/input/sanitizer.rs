//! The one call that turns a plan into a policy input.

use std::io::Read;
use std::path::Path;

use super::assemble::Assemble;
use super::contents::Contents;
use super::draft::Draft;
use super::error::Error;
use super::hidden::HiddenKey;
use super::layout::{FULL, MARKER};
use super::options::{Attachments, Limits, Shape};
use super::parts::{self, Marker};
use super::policy_input::{MAX_DEPTH, PolicyInput};
use super::remarks::Remarks;
use super::stored;
use super::whole_plan::WholePlan;
use crate::custom::Collection;
use crate::json::{self, Document};
use crate::plan::{Plan, PlanError};
use crate::sanitize::{Job, Key, Place, Redaction, Room, Rules, Selection};
use crate::source::{self, STORED_MAGIC, Source};
use crate::tuning::Tuning;

/// Turns plans into policy inputs. Make one, and share it between threads.
///
/// It prints nothing and reads no environment. A large plan is spread over the rayon pool that the
/// caller runs in, and a small one stays on the calling thread.
#[derive(Clone, Debug)]
pub struct Sanitizer {
    key: Key,
    rules: Rules,
    selection: Selection,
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
            selection: Selection::Input,
            limits: Limits::default(),
            explain: false,
            tuning: Tuning::default(),
        }
    }

    /// Writes this shape, rather than [`Shape::Input`]. [`Shape::Plan`] takes no [`Attachments`].
    #[must_use]
    pub fn shape(self, shape: Shape) -> Self {
        let selection = if shape == Shape::Plan { Selection::Plan } else { Selection::Input };
        Self { selection, ..self }
    }

    /// Writes [`Shape::Plan`] with only the top-level fields that have these `names`, and hides in
    /// them what it hides in the whole. The result is for evaluating at once, not for storing.
    #[cfg_attr(not(feature = "_eval"), allow(dead_code))]
    pub(crate) fn sections<S: Into<String>>(self, names: impl IntoIterator<Item = S>) -> Self {
        Self { selection: Selection::Sections(names.into_iter().map(S::into).collect()), ..self }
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

    /// Divides the work and picks the vector instructions as `tuning` says.
    #[cfg(feature = "_testing")]
    #[doc(hidden)]
    #[must_use]
    pub fn tuned(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Whether it was told to [`also_hide`](Self::also_hide) anything.
    #[cfg(feature = "_eval")]
    pub(crate) fn hides_more(&self) -> bool {
        !self.rules.also_hide.is_empty()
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
        self.sanitize_with(plan, attachments, |draft| draft.build())?
    }

    /// Sanitizes `plan`, and hands the result to `then` before it is built. Writing it to a file
    /// from there saves the time and memory of a copy. For a large plan, `then` runs in the pool.
    ///
    /// ```
    /// # let sanitizer = plan_sanitize::Sanitizer::new(plan_sanitize::Key::random());
    /// # let plan = br#"{"format_version": "1.2", "resource_changes": []}"#;
    /// let file = tempfile::tempfile()?;
    /// sanitizer.sanitize_with(plan, &Default::default(), |draft| draft.write_to(&file))??;
    /// assert!(file.metadata()?.len() > 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sanitize_with<R: Send>(
        &self,
        plan: &[u8],
        attachments: &Attachments,
        then: impl FnOnce(Draft<'_>) -> R + Send,
    ) -> Result<R, Error> {
        self.check_size(plan)?;
        self.tuning.enter(plan.len(), || {
            let text = source::decode(plan)?;
            let document = Document::parse_with(&text, json::MAX_DEPTH, &self.tuning)
                .map_err(|error| PlanError::of_text(&text, error))?;
            self.draft(document, attachments).map(then)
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

    /// Sanitizes a plan, or opens what is sanitized already, whichever `bytes` hold. What is opened
    /// stays as it was made: it takes neither the attachments, nor this key, nor this shape.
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
                Ok(document) if parts::claimed_shape(document.root()).is_some() => {
                    PolicyInput::copy(&document, &self.limits)
                }
                Ok(document) if document.depth() < json::MAX_DEPTH => {
                    self.check_size(bytes)?;
                    self.draft(document, attachments)?.build()
                }
                // Not JSON, or perhaps too deep for a plan: let the usual path say which.
                _ => self.sanitize(bytes, attachments),
            }
        })
    }

    /// The policy input for a `plan` that is sanitized already, whose tokens stay as they are.
    ///
    /// Its secrets are no longer known, so the reports lose only those that a name or a format
    /// gives away, and their quotations of the plan. For more, sanitize the raw plan with them.
    pub fn input_of(
        &self,
        plan: &PolicyInput,
        attachments: &Attachments,
    ) -> Result<PolicyInput, Error> {
        self.tuning.enter(plan.as_bytes().len(), || {
            let document = plan.document()?;
            let (marker, plan) = Marker::with_plan(document.root())?;
            self.redact(&plan, document.text(), Some(marker), attachments)?.build()
        })
    }

    fn check_size(&self, plan: &[u8]) -> Result<(), Error> {
        let limit = self.limits.plan;
        if plan.len() > limit { Err(Error::PlanTooLarge { limit }) } else { Ok(()) }
    }

    /// Takes `document`, so that the memory of its index is free again for the output.
    fn draft<'p>(
        &self,
        document: Document<'p>,
        attachments: &Attachments,
    ) -> Result<Draft<'p>, Error> {
        let plan = Plan::read(document.root())?;
        if plan.section(MARKER).is_some() {
            return Err(PlanError::AlreadySanitized.into());
        }
        if self.selection.is_plan() && !attachments.is_empty() {
            return Err(Error::AttachmentsInPlan);
        }
        self.redact(&plan, document.text(), None, attachments)
    }

    /// Sanitizes `plan`, unless it has the `marker` of one that is, and the reports. The draft
    /// borrows only the plan's `text`.
    fn redact<'p>(
        &self,
        plan: &Plan<'_>,
        text: &'p str,
        marker: Option<Marker<'_>>,
        attachments: &Attachments,
    ) -> Result<Draft<'p>, Error> {
        let Self { key, rules, limits, tuning, .. } = self;
        let selection =
            if marker.is_some() { &Selection::AlreadySanitized } else { &self.selection };

        let reports = attachments.collection.iter().flat_map(Collection::reports);
        let reports = reports.map(|(key, json)| Ok((key, Document::parse(json.as_bytes())?)));
        let reports = reports.collect::<Result<Vec<_>, Error>>()?;
        let reports: Vec<_> = reports.iter().map(|(key, report)| (*key, report.root())).collect();
        let roots: Vec<_> = reports.iter().map(|&(_, root)| root).collect();

        let size = roots.iter().chain([&plan.root]).map(|root| root.raw().len()).sum();
        let room =
            Room::new(limits.input, FULL.iter().map(|(introduction, _)| introduction.len()).sum());
        let job = Job::new(key, rules, selection, tuning, size, room);
        let redaction = Redaction::new(&job, plan, &roots)?
            .ok_or(Error::InputTooLarge { limit: limits.input })?;

        let mut explanation = self.explain.then(|| redaction.explain(plan, &reports));
        let limit = limits.input.min(source::MAX_SIZE);
        let hidden = HiddenKey { plan, redaction: &redaction, key };
        let (shape, rope, left_out) = if selection.is_plan() {
            let whole = WholePlan {
                plan,
                edited: redaction.plan(plan),
                selection,
                key,
                hidden,
                part_size: tuning.task_size,
            };
            explanation.iter_mut().for_each(|explanation| whole.explain(explanation));
            let left_out =
                whole.unknown_sections().chain(redaction.left_out.iter().cloned()).collect();
            (Shape::Plan, whole.assemble(text, size, limit, tuning)?, left_out)
        } else {
            let contents = Contents {
                plan,
                redaction: &redaction,
                attachments,
                reports: &reports,
                key,
                hidden,
                marker,
            };
            (Shape::Input, contents.assemble(text, size, limit, tuning)?, Vec::new())
        };
        let remarks = Remarks {
            replaced: explanation.map(|explanation| explanation.0).unwrap_or_default(),
            missed: redaction.missed(plan.root.document(), &rules.also_hide),
            left_out,
        };
        let delta = redaction.delta;

        // A plan is mostly handed straight to another tool, so it need not be fit to store.
        let check = || match shape {
            Shape::Input => stored::check_size(&rope, limits.stored, tuning),
            Shape::Plan => Ok(()),
        };
        // Freeing what many secrets have left behind takes a while.
        tuning.join(size, || drop((redaction, job)), check).1?;
        Ok(Draft { rope, shape, delta, remarks, limits: *limits, tuning: *tuning })
    }
}

impl PolicyInput {
    /// The policy input of a sanitized plan, with no context and no reports.
    pub(crate) fn to_input(&self) -> Result<Self, Error> {
        // With no reports to search, nothing is made with the key.
        let unlimited =
            Limits { plan: usize::MAX, input: usize::MAX, stored: usize::MAX, ..Limits::default() };
        Sanitizer::new(Key::random()).limits(unlimited).input_of(self, &Attachments::default())
    }
}
