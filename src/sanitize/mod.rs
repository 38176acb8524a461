//! Decides what in a plan is secret, and what stands in its place.
//!
//! The result is a list of edits to the plan's text. Writing the document belongs to
//! [`crate::input`].

mod copies;
mod derived;
mod edit;
mod explain;
mod key;
mod marks;
mod masks;
mod place;
mod resource;
mod token;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::json::Node;
use crate::plan::{Delta, Field, Plan, PlanError, ResourceChange};
use crate::tuning::{Tuning, prefetch_after};
use copies::Secrets;
pub(crate) use edit::{Edit, Editor};
pub use explain::{Reason, Replaced};
pub use key::{Key, KeyError};
pub use place::{Place, PlaceError};
pub(crate) use token::{TOKEN_LEN, TOKEN_PREFIX};
#[cfg(any(feature = "rego", feature = "hcl"))]
pub(crate) use token::{contains_token, is_token};

/// How much to hide.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    pub(crate) marked_only: bool,
    pub(crate) also_hide: Vec<Place>,
}

/// Consecutive resource changes, with their edits.
#[derive(Default)]
pub(crate) struct Batch {
    changes: Vec<ResourceChange>,
    edits: Vec<Edit>,
}

impl Batch {
    /// Each change with its own edits.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&ResourceChange, &[Edit])> {
        let mut rest = &self.edits[..];
        self.changes.iter().map(move |change| {
            let count =
                rest.iter().take_while(|edit| edit.span.start() < change.span.end()).count();
            (change, rest.split_off(..count).unwrap_or_default())
        })
    }
}

/// All that is to be replaced in a plan and its reports.
pub(crate) struct Redaction {
    pub(crate) batches: Vec<Batch>,
    /// The edits of each report.
    pub(crate) reports: Vec<Vec<Edit>>,
    pub(crate) delta: Delta,
}

impl Redaction {
    /// Gives `None` if it becomes clear that the plan has more than `max_changes` entries, so
    /// that a flood of empty ones cannot fill the memory.
    pub(crate) fn new(
        plan: &Plan<'_>,
        reports: &[Node<'_>],
        rules: &Rules,
        max_changes: usize,
        tuning: &Tuning,
    ) -> Result<Option<Self>, PlanError> {
        const COUNT_EVERY: usize = 1024;
        let counted = AtomicUsize::new(0);
        let document = plan.root.document();
        let parts = tuning.run(document.text().len(), plan.entries(), |entries| {
            let (mut batch, mut secrets, mut delta) = <(Batch, Secrets, Delta)>::default();
            batch.changes.reserve(tuning.task_size >> 10);
            for entry in entries {
                prefetch_after(document.text(), entry.span().range());
                let change = ResourceChange::read(entry, &mut delta)?;
                resource::hide(&change, document, rules, &mut batch.edits, &mut secrets);
                batch.changes.push(change);
                if batch.changes.len() % COUNT_EVERY == 0
                    && counted.fetch_add(COUNT_EVERY, Relaxed) > max_changes
                {
                    break;
                }
            }
            Ok((batch, secrets, delta))
        });
        if counted.into_inner() > max_changes {
            return Ok(None);
        }
        let (mut batches, secrets, deltas): (Vec<_>, Vec<_>, Vec<_>) =
            parts.into_iter().collect::<Result<_, PlanError>>()?;
        let mut delta = Delta::default();
        deltas.into_iter().for_each(|part| delta += part);

        // Only now are all secrets known: the last resource may hold one that the first quotes.
        let variables =
            Secrets::of_variables(if rules.marked_only { &[] } else { &plan.sensitive_variables });
        let mut copies =
            copies::find(document, &variables, &secrets, &batches, reports, tuning).into_iter();
        for (batch, mut copies) in
            batches.iter_mut().zip(&mut copies).filter(|(_, copies)| !copies.is_empty())
        {
            batch.edits.append(&mut copies);
            batch.edits.sort_by_key(|edit| edit.span);
        }
        let reports = reports.iter().map(|_| copies.next().unwrap_or_default()).collect();
        Ok(Some(Self { batches, reports, delta }))
    }

    /// Those of `places` that none of the plan's resources of their type has, though it has some.
    pub(crate) fn missed(&self, plan: &Plan<'_>, places: &[Place]) -> Vec<Place> {
        let document = plan.root.document();
        let is_missed = |place: &&Place| {
            let changes = self.batches.iter().flat_map(|batch| &batch.changes);
            let mut concerned =
                changes.filter(|change| place.concerns(change, document)).peekable();
            concerned.peek().is_some()
                && concerned.all(|change| place.find(change, document).is_none())
        };
        places.iter().filter(is_missed).cloned().collect()
    }

    /// Every replaced place, in the order of the document. `reports` come with their keys.
    pub(crate) fn explain(&self, plan: &Plan<'_>, reports: &[(&str, Node<'_>)]) -> Vec<Replaced> {
        use Field::{After, AfterSensitive, AfterUnknown, Before, BeforeSensitive, ReplacePaths};

        let mut places = Vec::new();
        for (change, edits) in self.batches.iter().flat_map(Batch::iter) {
            let get = |field| change.get(field, plan.root.document());
            let address = get(Field::Address).and_then(Node::as_str).unwrap_or_default();
            for field in
                [Before, After, AfterUnknown, BeforeSensitive, AfterSensitive, ReplacePaths]
            {
                let Some(value) = get(field) else { continue };
                explain::list(&address, &mut field.name().to_owned(), value, edits, &mut places);
            }
        }
        for (&(key, report), edits) in reports.iter().zip(&self.reports) {
            explain::list("custom", &mut key.to_owned(), report, edits, &mut places);
        }
        places
    }
}
