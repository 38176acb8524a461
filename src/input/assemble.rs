//! Writes the document: measures its sections, then fills them in side by side.

use serde::Serialize;
use serde_json::json;

use super::layout::{self, FULL, separate, write_or_null};
use super::{Attachments, Error, INPUT_VERSION, hidden};
use crate::context::{Commit, Run, Stack};
use crate::custom::Collection;
use crate::json::{Length, Node, Sink};
use crate::plan::{Delta, Plan};
use crate::sanitize::{Editor, Key, Redaction};
use crate::source::Buffer;
use crate::tuning::Tuning;

/// All that goes into a policy input.
pub(super) struct Contents<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) redaction: &'a Redaction,
    pub(super) attachments: &'a Attachments,
    pub(super) reports: &'a [(&'a str, Node<'a>)],
    pub(super) key: &'a Key,
}

#[derive(Clone, Copy)]
enum Section {
    Opening,
    Batch(usize),
    Closing,
}

impl Contents<'_> {
    /// The document, unless it would pass `limit`, which is known before any of it is built.
    pub(super) fn assemble(&self, limit: usize, tuning: &Tuning) -> Result<Buffer, Error> {
        let batches = (0..self.redaction.batches.len()).map(Section::Batch);
        let sections: Vec<_> =
            [Section::Opening].into_iter().chain(batches).chain([Section::Closing]).collect();
        let lengths = tuning.run(self.plan.root.raw().len(), &sections, |&section| {
            let mut length = Length::default();
            self.write(section, None, &mut length).map(|()| length.0)
        });
        let lengths = lengths.into_iter().collect::<Result<Vec<_>, _>>()?;
        let total = lengths.iter().sum();
        if total > limit {
            return Err(Error::InputTooLarge { limit });
        }

        let mut document = Buffer::zeroed(total).map_err(Error::OutOfMemory)?;
        let mut rest = &mut document[..];
        let rooms = lengths.into_iter().map_while(|length| rest.split_off_mut(..length));
        let written = tuning.run(total, sections.into_iter().zip(rooms), |(section, mut room)| {
            self.write(section, Some(self.key), &mut room)
        });
        written.into_iter().collect::<Result<(), _>>()?;
        Ok(document)
    }

    fn write(&self, section: Section, key: Option<&Key>, out: &mut impl Sink) -> Result<(), Error> {
        let editor = Editor { plan: self.plan.root.document(), key };
        match section {
            Section::Opening => {
                out.put(br#"{"zenfra":"#);
                out.put(&self.facts());
                layout::open_terraform(self.plan, out);
            }
            Section::Batch(number) => {
                for (index, (change, edits)) in self.redaction.batches[number].iter().enumerate() {
                    separate(number + index, out);
                    layout::write_change(FULL, change, edits, editor, out)?;
                }
            }
            Section::Closing => {
                self.write_checks(out)?;
                self.write_reports(editor, out)?;
                out.put(br#","hidden":"#);
                hidden::write(self.plan, self.key, out);
                out.put(b"}\n");
            }
        }
        Ok(())
    }

    /// The document's `zenfra`.
    fn facts(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Facts<'a> {
            input_version: u64,
            run: PlannedRun<'a>,
            stack: &'a Stack,
            commit: &'a Commit,
            input_status: InputStatus,
            sanitizer: Scheme<'a>,
        }
        #[derive(Serialize)]
        struct PlannedRun<'a> {
            #[serde(flatten)]
            given: &'a Run,
            plan_has_changes: bool,
            delta: Delta,
        }
        #[derive(Serialize)]
        struct InputStatus {
            plan_json: &'static str,
            custom_inputs: &'static str,
        }
        #[derive(Serialize)]
        struct Scheme<'a> {
            kek_id: &'a str,
            version: &'static str,
        }

        let Attachments { context, collection } = self.attachments;
        let delta = self.redaction.delta;
        let plan_has_changes = delta.total > 0 || self.plan.changes_more_than_resources;
        let custom_inputs = collection.as_ref().map_or("absent", |found| found.status().as_str());
        let facts = Facts {
            input_version: INPUT_VERSION,
            run: PlannedRun { given: &context.run, plan_has_changes, delta },
            stack: &context.stack,
            commit: &context.commit,
            input_status: InputStatus { plan_json: "ok", custom_inputs },
            sanitizer: Scheme { kek_id: self.key.id(), version: "v1" },
        };
        serde_json::to_vec(&facts).expect("these types have only string keys")
    }

    fn write_checks(&self, out: &mut impl Sink) -> Result<(), Error> {
        out.put(br#"],"checks":["#);
        for (index, check) in self.plan.checks().enumerate() {
            let [address, status] = check?;
            separate(index, out);
            out.put(br#"{"address":"#);
            write_or_null(address, out);
            out.put(br#","status":"#);
            write_or_null(status, out);
            out.put(b"}");
        }
        out.put(b"]}");
        Ok(())
    }

    fn write_reports(&self, editor: Editor<'_>, out: &mut impl Sink) -> Result<(), Error> {
        out.put(br#","third_party_metadata":{"custom":{"#);
        for (index, ((key, report), edits)) in
            self.reports.iter().zip(&self.redaction.reports).enumerate()
        {
            separate(index, out);
            out.put(format!("{}:", json!(key)).as_bytes());
            editor.write(report.document(), report.span().range(), edits, out)?;
        }
        out.put(br#"},"custom_status":{"#);
        for (index, (key, status)) in
            self.attachments.collection.iter().flat_map(Collection::files).enumerate()
        {
            separate(index, out);
            out.put(format!("{}:{}", json!(key), json!(status.as_str())).as_bytes());
        }
        out.put(b"}}");
        Ok(())
    }
}
