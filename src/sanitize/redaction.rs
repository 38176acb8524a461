//! Takes a plan and its reports through the steps, and gathers the edits.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::copies::Copies;
use super::edit::{self, Cursor, Edit, Edited, within};
use super::notes::{Echo, Notes};
use super::secret_set::SecretSet;
use super::survey::{self, Batch};
use super::target::Target;
use super::token::Token;
use super::workspace::Workspace;
use super::{Explanation, Job, Place, Reason, Selection, rotation};
use crate::json::{Document, Node};
use crate::plan::{Delta, Field, Plan, PlanError, ResourceChange};

/// All that is to be replaced in a plan and its reports.
pub(crate) struct Redaction {
    /// The entries of `resource_changes`, in runs that suit one task each.
    pub(crate) changes: Vec<Vec<ResourceChange>>,
    pub(crate) delta: Delta,
    /// The fields within sections that this release does not know.
    pub(crate) left_out: BTreeSet<String>,
    /// The tokens of values that have keys like those of the plan's own records.
    pub(crate) lookalikes: BTreeSet<Token>,
    /// The edits of each run of `changes`, and then those of the other sections.
    edits: Vec<Vec<Edit>>,
    /// The same in one list, once that is needed.
    joined: OnceLock<Vec<Edit>>,
    reports: Vec<Vec<Edit>>,
}

impl Redaction {
    /// Gives `None` if it becomes clear that the output will not fit.
    pub(crate) fn new<'d>(
        job: &'d Job<'d>,
        plan: &Plan<'d>,
        reports: &[Node<'d>],
    ) -> Result<Option<Self>, PlanError> {
        let surveyed = survey::resource_changes(job, plan).and_then(|(changes, delta)| {
            let is_needed =
                *job.selection != Selection::AlreadySanitized && !job.room.is_exceeded();
            let others =
                if is_needed { survey::other_sections(job, plan, &changes)? } else { Vec::new() };
            Ok((changes, delta, others))
        });
        if job.room.is_exceeded() {
            return Ok(None);
        }
        let (mut changes, delta, mut others) = surveyed?;
        let document = plan.root.document();
        // Only now are all secrets known: the last resource may hold one that the first quotes.
        let mut revisits = changes.iter().chain(&others).flat_map(|batch| &batch.notes.revisits);
        let may_have_digests =
            !reports.is_empty() || revisits.any(|(_, it)| !it.digests.is_empty());
        let secrets = job.take_secrets(may_have_digests.then_some(document));
        let reports = job.tuning.run(job.size, reports, |&report| survey::report(job, report));
        let mut reports = reports.into_iter().collect::<Result<Vec<_>, _>>()?;

        // The secrets of the reports are dropped, so that attaching one changes nothing in the plan.
        // So are their holders, which would later be taken for places in the plan.
        if !reports.is_empty() {
            job.take_secrets(None);
        }

        if !job.rules.marked_only {
            let others = others.iter_mut().map(|batch| &mut batch.notes).filter(|it| it.is_written);
            search(
                job,
                document,
                &secrets,
                changes.iter_mut().map(|batch| &mut batch.notes),
                others.chain(&mut reports),
            );
        }

        let all = || changes.iter().chain(&others);
        let written = all().filter(|batch| batch.notes.is_written);
        let edits = job.tuning.run(job.size, written, |it| with_echoes(it, &changes));
        Ok(Some(Self {
            delta,
            edits,
            joined: OnceLock::new(),
            lookalikes: all().flat_map(|batch| &batch.notes.lookalikes).copied().collect(),
            left_out: all().flat_map(|batch| &batch.left_out).cloned().collect(),
            changes: changes.into_iter().map(|batch| batch.changes).collect(),
            reports: reports.into_iter().map(|notes| notes.edits).collect(),
        }))
    }

    /// The plan with its edits.
    pub(crate) fn plan<'a>(&'a self, plan: &Plan<'a>) -> Edited<'a> {
        let edits = self.joined.get_or_init(|| {
            let mut edits = self.edits.concat();
            edits.sort_by_key(|edit| edit.span);
            edits
        });
        Edited { document: plan.root.document(), edits }
    }

    /// The plan with only the edits of one `run` of changes.
    pub(crate) fn run<'a>(&'a self, run: usize, plan: &Plan<'a>) -> Edited<'a> {
        Edited { document: plan.root.document(), edits: &self.edits[run] }
    }

    /// The report that came at `index` with its edits.
    pub(crate) fn report<'a>(&'a self, index: usize, report: Node<'a>) -> Edited<'a> {
        Edited { document: report.document(), edits: &self.reports[index] }
    }

    /// Every replaced place in the resource changes and the `reports`, which come with their keys.
    pub(crate) fn explain(&self, plan: &Plan<'_>, reports: &[(&str, Node<'_>)]) -> Explanation {
        let (mut explanation, mut narrow) = (Explanation::default(), self.plan(plan).in_turn());
        for change in self.changes.iter().flatten() {
            let edited = narrow(change.span);
            let address = change.get(Field::Address, edited.document).map(|it| edited.text_of(it));
            for (name, value) in edited.document.node(change.span).members() {
                // The fields of `change` go by their own names.
                let name = name.as_str().filter(|name| name != "change").unwrap_or_default();
                explanation.add(edited, address.as_deref().unwrap_or_default(), &name, value);
            }
        }
        for (index, &(key, report)) in reports.iter().enumerate() {
            explanation.add(self.report(index, report), "custom", key, report);
        }
        explanation
    }

    /// Those of `places` that may be misspelt: the plan has resources of their type, and none of
    /// those has the attribute.
    pub(crate) fn missed(&self, plan: &Document<'_>, places: &[Place]) -> Vec<Place> {
        use Field::{After, AfterSensitive, AfterUnknown, Before, BeforeSensitive};

        let is_missed = |place: &&Place| {
            let (mut is_concerned, mut is_found) = (false, false);
            for change in self.changes.iter().flatten() {
                let Some(steps) = place.steps_in(&change.resource_type(plan)) else { continue };
                is_concerned = true;
                // The masks count too, since they have the keys of unknown values.
                let fields = [Before, After, AfterUnknown, BeforeSensitive, AfterSensitive];
                for value in fields.into_iter().filter_map(|field| change.get(field, plan)) {
                    steps.find(Target::Value(value, Reason::Derived), &mut |_| is_found = true);
                }
                if is_found {
                    break;
                }
            }
            is_concerned && !is_found
        };
        places.iter().filter(is_missed).cloned().collect()
    }
}

/// Hides the copies of `secrets`, and what stands opposite them.
fn search<'a, 'd: 'a>(
    job: &Job<'_>,
    plan: &Document<'_>,
    secrets: &[SecretSet],
    changes: impl Iterator<Item = &'a mut Notes<'d>>,
    others: impl Iterator<Item = &'a mut Notes<'d>>,
) {
    // The search brings further secrets to light: old values, and strings whose digests are now
    // telling. Only those in the resource changes count, since every shape has these.
    let changes = changes.map(|notes| (notes, true));
    let mut all: Vec<_> = changes.chain(others.map(|notes| (notes, false))).collect();
    let mut seek = |secrets: &[SecretSet], is_first: bool| {
        let copies = Copies::of(job, secrets, all.iter().map(|(notes, _)| &**notes));
        job.tuning.run(job.size, &mut all, |(notes, is_change)| {
            let Workspace { tokenizer, secrets, .. } = &mut *job.workspace();
            let mut further = (*is_change && is_first).then_some(secrets);
            if copies.hide(notes, tokenizer, further.as_deref_mut()) || is_first {
                rotation::hide(notes, tokenizer, further);
            }
        });
    };

    seek(secrets, true);
    let mut further = job.take_secrets(Some(plan));
    further.iter_mut().zip(secrets).for_each(|(shard, earlier)| shard.drop_known(earlier));
    if further.iter().any(|shard| shard.iter().next().is_some()) {
        seek(&further, false);
    }
}

/// The edits of `batch`, with those that its echoes repeat from itself or from one of `changes`.
fn with_echoes(batch: &Batch<'_>, changes: &[Batch<'_>]) -> Vec<Edit> {
    let (mut edits, mut own) = (batch.notes.edits.clone(), Cursor::new(&batch.notes.edits));
    for &Echo { of, at } in &batch.notes.echoes {
        let is_earlier =
            |it: &Batch<'_>| it.changes.last().is_some_and(|last| last.span.end() <= of.start());
        let holder =
            (!batch.has_change_at(of)).then(|| changes.get(changes.partition_point(is_earlier)));
        let repeated = match holder.flatten().filter(|it| it.has_change_at(of)) {
            Some(holder) => within(&holder.notes.edits, of),
            None => own.within(of),
        };
        edits.extend(repeated.iter().map(|edit| edit.moved(of.start(), at.start())));
    }
    if edits.len() > batch.notes.edits.len() {
        edit::settle(&mut edits);
    }
    edits
}
