//! The sections that list changes: of resources, of outputs, and the actions to invoke.

use super::batch::{Summary, identity_of};
use super::reader::{Outcome, Survey, Usage};
use super::twins::Twin;
use crate::json::{Items, Node};
use crate::plan::{Delta, Entry, Field, PlanError, ResourceChange, format};
use crate::sanitize::Selection;
use crate::sanitize::detect::Telling;
use crate::sanitize::job::COUNT_EVERY;
use crate::sanitize::marks::may_hold_true;
use crate::sanitize::notes::Traits;
use crate::sanitize::scope::Scope;
use crate::sanitize::site::Site;

impl<'d> Survey<'_, 'd> {
    /// Reads a run of `resource_changes`. Stops early if the output is sure to be too large, so
    /// that a flood of empty entries cannot fill the memory.
    pub(super) fn resource_changes(
        &mut self,
        entries: Items<'d>,
        has_twins: bool,
    ) -> Result<Delta, PlanError> {
        let mut delta = Delta::default();
        self.batch.changes.reserve(entries.size().min(self.job.tuning.task_size) >> 9);
        for entry in entries {
            entry.document().prefetch_after(entry.span());
            let entry = Entry::read(entry)?;
            let change = ResourceChange::of(&entry, &mut delta)?;
            if *self.job.selection != Selection::AlreadySanitized {
                let traits = self.resource_change(&entry)?;
                if has_twins {
                    let get = |field| change.get(field, entry.own.object.document());
                    let hash =
                        identity_of(get(Field::Address), get(Field::Deposed), &self.job.hasher);
                    self.batch.summaries.push(Summary { hash, traits });
                }
            }
            self.batch.changes.push(change);
            if self.batch.changes.len().is_multiple_of(COUNT_EVERY)
                && !self.job.room.take_changes(COUNT_EVERY)
            {
                break;
            }
        }
        Ok(delta)
    }

    /// Reads a change that has drifted or is deferred.
    pub(super) fn other_change(&mut self, entry: Node<'d>) -> Outcome {
        let entry = Entry::read(entry)?;
        ResourceChange::of(&entry, &mut Delta::default())?;
        self.resource_change(&entry).map(drop)
    }

    pub(super) fn deferred_change(&mut self, deferred: Node<'d>) -> Outcome {
        let [_, entry] = self.record(format::DEFERRED_CHANGE, deferred)?;
        entry.map_or(Ok(()), |entry| self.other_change(entry))
    }

    fn resource_change(&mut self, entry: &Entry<'d>) -> Result<Traits, PlanError> {
        let [address, _, _, _, resource_type, _, _, _, _, deposed, ..] =
            self.fields(format::RESOURCE_CHANGE, &entry.own)?;
        let Some(change) = &entry.change else { return Ok(Traits::default()) };
        let mut change = self.fields(format::CHANGE, change)?;
        let site = Site {
            resource_type,
            ..Site::of(None, Scope::Resource(entry.own.object.span().start() as u32))
        };
        let [_, before, after, _, before_mask, after_mask, ..] = &mut change;
        let site = match self.twin(address, deposed) {
            Some(twin) => {
                twin.prefetch_later(false);
                if self.usage < Usage::Selected && twin.can_lend_to(entry.own.object) {
                    self.drop_known([before, after], [*before_mask, *after_mask], twin);
                }
                twin.lend(site, entry.own.object)
            }
            None => site,
        };
        self.note_marked_attributes(address, [*before_mask, *after_mask]);
        self.change(site, change)
    }

    /// Drops those `values` of a drift that can tell of no secret which its `twin` has not told of.
    /// Most drift is only that a provider has turned a `null` into `{}`.
    fn drop_known(
        &self,
        values: [&mut Option<Node<'d>>; 2],
        masks: [Option<Node<'d>>; 2],
        twin: Twin<'_, 'd>,
    ) {
        let ([Some(known), _], [known_mask, _]) = (twin.side(false), twin.masks()) else { return };
        let marks_of = |mask| self.job.workspace().marks_of(mask);
        let marks_no_more = |mask: Node<'d>| match known_mask {
            Some(known) if known.bytes() == mask.bytes() => true,
            _ if !may_hold_true(mask) => true,
            known => known.is_some_and(|known| marks_of(known) == marks_of(mask)),
        };
        if masks.into_iter().flatten().all(marks_no_more) {
            for value in values {
                value.take_if(|value| value.equals_but_for_empties(known));
            }
        }
    }

    pub(super) fn output_changes(&mut self, outputs: Node<'d>) -> Outcome {
        self.each_named(Some(outputs), |survey, name, output| {
            let change = survey.record(format::CHANGE, output)?;
            survey
                .change(
                    Site { telling: Telling::of(name), ..Site::of(None, Scope::Outside) },
                    change,
                )
                .map(drop)
        })
    }

    /// Reads the fields of a `change` as the values of `site`.
    fn change(
        &mut self,
        site: Site<'_, 'd>,
        fields: [Option<Node<'d>>; 11],
    ) -> Result<Traits, PlanError> {
        let [_, before, after, unknown, before_mask, after_mask, paths, rest @ ..] = fields;
        let [importing, generated_config, identities @ ..] = rest;
        let identities = if self.usage == Usage::Whole { identities } else { [None; 2] };
        let paths: Vec<_> = paths.map(|paths| paths.elements().collect()).unwrap_or_default();
        let site = Site {
            values: [before, after],
            masks: [before_mask, after_mask],
            unknown,
            identities,
            paths: &paths,
            ..site
        };
        let traits = self.batch.notes.read(site)?;
        for text in [importing, generated_config].into_iter().flatten() {
            self.read(Site::of(Some(text), site.scope))?;
        }
        Ok(traits)
    }

    pub(super) fn invocation(&mut self, invocation: Node<'d>) -> Outcome {
        let [address, _, _, values, mask, unknown, _, trigger, _] =
            self.record(format::ACTION_INVOCATION, invocation)?;
        self.note_marked_attributes(address, [None, mask]);
        self.read(Site { masks: [None, mask], unknown, ..Site::of(values, Scope::Outside) })?;
        self.record(format::LIFECYCLE_TRIGGER, trigger).map(drop)
    }

    pub(super) fn deferred_invocation(&mut self, deferred: Node<'d>) -> Outcome {
        let [_, invocation] = self.record(format::DEFERRED_INVOCATION, deferred)?;
        invocation.map_or(Ok(()), |invocation| self.invocation(invocation))
    }

    /// Reads an entry of `relevant_attributes`, whose path may name a key of a sensitive map.
    pub(super) fn relevant_attribute(&mut self, attribute: Node<'d>) -> Outcome {
        let [address, path] = self.record(format::RELEVANT_ATTRIBUTE, attribute)?;
        let site = Site { paths: path.as_slice(), ..Site::of(None, Scope::Address) };
        match self.twin(address, None) {
            Some(twin) => self.read(twin.lend(site, attribute)),
            None => self.read(site),
        }
    }
}
