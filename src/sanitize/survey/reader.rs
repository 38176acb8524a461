//! What the readers of all sections share: going through lists, and picking the fields of a record.

use std::collections::BTreeSet;

use super::batch::Batch;
use super::twins::{ChangeIndex, Twin, Twins};
use crate::json::{Document, Node};
use crate::plan::{Fields, Holds, PlanError, Record};
use crate::sanitize::edit::{self, Replacement};
use crate::sanitize::job::{Job, Selection};
use crate::sanitize::notes::Notes;
use crate::sanitize::reason::Reason;
use crate::sanitize::scope::Scope;
use crate::sanitize::site::Site;

pub(super) type Outcome = Result<(), PlanError>;

/// What becomes of a section.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Usage {
    /// Nothing: it tells of no secret that another section does not.
    Skipped,
    /// Its secrets are sought elsewhere.
    Evidence,
    /// What the policy input takes from it is written.
    Selected,
    /// It is written as it stands.
    Whole,
}

impl Usage {
    pub(super) fn of(selection: &Selection, section: &str) -> Self {
        match section {
            _ if selection.writes_whole(section) => Self::Whole,
            "resource_changes" | "action_invocations" => Self::Selected,
            "planned_values" | "relevant_attributes" => Self::Skipped,
            _ => Self::Evidence,
        }
    }
}

/// One task's way through a section.
pub(super) struct Survey<'a, 'd> {
    pub(super) job: &'d Job<'d>,
    pub(super) twins: Option<&'a Twins<'a, 'd>>,
    last_twin: ChangeIndex,
    pub(super) usage: Usage,
    pub(super) batch: Batch<'d>,
    /// What other tasks have read of the large lists that this one came upon.
    forked: Vec<Batch<'d>>,
}

impl<'a, 'd> Survey<'a, 'd> {
    pub(super) fn new(
        job: &'d Job<'d>,
        document: &'d Document<'d>,
        twins: Option<&'a Twins<'a, 'd>>,
        usage: Usage,
    ) -> Self {
        let batch = Batch {
            notes: Notes::new(job, document, usage >= Usage::Selected),
            changes: Vec::new(),
            left_out: BTreeSet::new(),
            summaries: Vec::new(),
            marked: Vec::new(),
        };
        Self { job, twins, last_twin: (0, 0), usage, batch, forked: Vec::new() }
    }

    pub(super) fn finish(mut self) -> Vec<Batch<'d>> {
        edit::settle(&mut self.batch.notes.edits);
        self.batch.shrink_to_fit();
        self.forked.push(self.batch);
        self.forked
    }

    pub(super) fn twin(
        &mut self,
        address: Option<Node<'_>>,
        deposed: Option<Node<'_>>,
    ) -> Option<Twin<'a, 'd>> {
        self.twins?.of(address, deposed, &mut self.last_twin)
    }

    pub(super) fn read(&mut self, site: Site<'_, 'd>) -> Outcome {
        Ok(self.batch.notes.read(site).map(drop)?)
    }

    /// Visits the elements of a list, in tasks of their own if it is large.
    pub(super) fn each(
        &mut self,
        list: impl Into<Option<Node<'d>>>,
        visit: impl Fn(&mut Self, Node<'d>) -> Outcome + Sync,
    ) -> Outcome {
        let Some(list) = list.into() else { return Ok(()) };
        self.in_runs(
            list,
            || list.elements().runs(),
            list.elements(),
            |survey, element| {
                list.document().prefetch_after(element.span());
                visit(survey, element)
            },
        )
    }

    /// Visits the names and members of a map, in tasks of their own if it is large.
    pub(super) fn each_named(
        &mut self,
        map: Option<Node<'d>>,
        visit: impl Fn(&mut Self, &str, Node<'d>) -> Outcome + Sync,
    ) -> Outcome {
        let Some(map) = map else { return Ok(()) };
        self.in_runs(
            map,
            || map.members().runs(),
            map.members(),
            |survey, (name, member)| visit(survey, &name.as_str().unwrap_or_default(), member),
        )
    }

    fn in_runs<I: Iterator + Send>(
        &mut self,
        container: Node<'d>,
        runs: impl FnOnce() -> Vec<I>,
        mut all: I,
        visit: impl Fn(&mut Self, I::Item) -> Outcome + Sync,
    ) -> Outcome {
        let Self { job, twins, usage, .. } = *self;
        if container.raw().len() <= job.tuning.task_size {
            return all.try_for_each(|item| visit(self, item));
        }
        let read = job.tuning.run(job.size, runs(), |mut run| {
            let mut survey = Self::new(job, container.document(), twins, usage);
            run.try_for_each(|item| visit(&mut survey, item)).map(|()| survey.finish())
        });
        read.into_iter().try_for_each(|batches| batches.map(|batches| self.forked.extend(batches)))
    }

    /// The fields of `object`. Its addresses, instance keys and free text are read on the way.
    #[inline(always)]
    pub(super) fn record<const N: usize>(
        &mut self,
        record: &Record<N>,
        object: impl Into<Option<Node<'d>>>,
    ) -> Result<[Option<Node<'d>>; N], PlanError> {
        let Some(object) = object.into() else { return Ok([None; N]) };
        self.fields(record, &record.read(object)?)
    }

    #[inline(always)]
    pub(super) fn fields<const N: usize>(
        &mut self,
        record: &Record<N>,
        fields: &Fields<'d, N>,
    ) -> Result<[Option<Node<'d>>; N], PlanError> {
        if self.usage == Usage::Whole && fields.has_unknown {
            self.leave_out(record.name, fields.object, &|name| {
                record.fields.iter().any(|it| it.name() == name)
            });
        }
        for (index, field) in record.fields.iter().enumerate() {
            if field.holds != Holds::Structure
                && let Some(node) = fields.node(index)
            {
                self.plain_field(field.holds, node)?;
            }
        }
        Ok(fields.nodes())
    }

    /// Reads a field that has no mask, going by what it `holds`.
    fn plain_field(&mut self, holds: Holds, field: Node<'d>) -> Outcome {
        match holds {
            Holds::Text => self.read(Site::of(Some(field), Scope::Outside))?,
            // If the section is not written, its addresses matter no more: the changes have them too.
            _ if self.usage < Usage::Selected => {}
            Holds::Address => self.batch.notes.read_address(field),
            Holds::InstanceKey if field.is_string() => {
                self.read(Site::of(Some(field), Scope::Address))?
            }
            Holds::Type => _ = self.batch.notes.search_later(field, Scope::Address, false),
            Holds::InstanceKey | Holds::Structure => {}
        }
        Ok(())
    }

    /// Removes the members of `object` that are not known, since anything may stand in them.
    #[cold]
    fn leave_out(&mut self, record: &str, object: Node<'d>, is_known: &dyn Fn(&str) -> bool) {
        let mut members = object.members().peekable();
        let (mut has_kept, mut previous_end) = (false, 0);
        while let Some((key, value)) = members.next() {
            let name = key.as_str().unwrap_or_default();
            if is_known(&name) {
                has_kept = true;
            } else {
                // A comma goes with it: the one before, or else the one after.
                let next =
                    members.peek().map_or(value.span().end(), |(next, _)| next.span().start());
                let span = if has_kept {
                    previous_end..value.span().end()
                } else {
                    key.span().start()..next
                };
                self.batch.notes.edit(span, Replacement::Nothing, Reason::Unknown);
                self.batch.left_out.insert(format!("{record}.{name}"));
            }
            previous_end = value.span().end();
        }
    }
}
