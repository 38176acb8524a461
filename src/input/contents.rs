//! The policy input: the facts of the run, a selection from the plan, the reports and `hidden`.

use serde::Serialize;
use serde_json::json;

use super::assemble::Assemble;
use super::error::Error;
use super::hidden::{self, HiddenKey};
use super::layout::{self, FULL, INPUT_VERSION, separate, write_or_null};
use super::options::Attachments;
use super::parts::Marker;
use crate::context::{Commit, RunFacts, Stack};
use crate::custom::Collection;
use crate::json::{Node, Sink};
use crate::plan::{Delta, Plan};
use crate::sanitize::{Key, Redaction};

/// All that goes into a policy input.
pub(super) struct Contents<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) redaction: &'a Redaction,
    pub(super) attachments: &'a Attachments,
    pub(super) reports: &'a [(&'a str, Node<'a>)],
    pub(super) key: &'a Key,
    pub(super) hidden: HiddenKey<'a>,
    /// What the plan says of itself, if it was sanitized before.
    pub(super) marker: Option<Marker<'a>>,
}

pub(super) enum Part {
    Opening,
    Changes(usize),
    ChecksAndReports,
    Hidden(hidden::Part),
    Closing,
}

impl Assemble for Contents<'_> {
    type Part = Part;

    fn parts(&self) -> Vec<Part> {
        let changes = (0..self.redaction.changes.len()).map(Part::Changes);
        let mut parts = vec![Part::Opening];
        parts.extend(changes.chain([Part::ChecksAndReports]));
        if self.marker.is_none() {
            parts.extend(hidden::PARTS.map(Part::Hidden));
        }
        parts.push(Part::Closing);
        parts
    }

    fn write(&self, part: &Part, out: &mut impl Sink) -> Result<(), Error> {
        match *part {
            Part::Opening => {
                out.put(br#"{"zenfra":"#);
                out.put(&self.facts());
                layout::open_terraform(self.plan, out);
            }
            Part::Changes(run) => {
                let edited = self.redaction.run(run, self.plan);
                let (mut narrow, mut narrow_ahead) = (edited.in_turn(), edited.in_turn());
                let changes = &self.redaction.changes[run];
                for (index, change) in changes.iter().enumerate() {
                    if let Some(later) = changes.get(index + 6) {
                        narrow_ahead(later.span).prefetch_short_pieces(later.span);
                    }
                    separate(run + index, out);
                    layout::write_change(FULL, change, narrow(change.span), out);
                }
            }
            Part::ChecksAndReports => {
                self.write_checks(out)?;
                self.write_reports(out);
                out.put(br#","hidden":"#);
            }
            Part::Hidden(part) => self.hidden.write(part, out),
            Part::Closing => {
                self.marker.iter().for_each(|marker| marker.hidden.write_compact(out));
                out.put(b"}\n");
            }
        }
        Ok(())
    }
}

impl Contents<'_> {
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
            given: &'a RunFacts,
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

        let Attachments { context, collection, .. } = self.attachments;
        let delta = self.redaction.delta;
        let plan_has_changes = delta.total > 0 || self.plan.changes_more_than_resources;
        let custom_inputs = collection.as_ref().map_or("absent", |found| found.status().as_str());
        let earlier_key = self.marker.and_then(|marker| marker.key_id.as_str());
        let facts = Facts {
            input_version: INPUT_VERSION,
            run: PlannedRun { given: &context.run, plan_has_changes, delta },
            stack: &context.stack,
            commit: &context.commit,
            input_status: InputStatus { plan_json: "ok", custom_inputs },
            sanitizer: Scheme {
                kek_id: earlier_key.as_deref().unwrap_or(self.key.id()),
                version: "v1",
            },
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

    fn write_reports(&self, out: &mut impl Sink) {
        out.put(br#","third_party_metadata":{"custom":{"#);
        for (index, &(key, report)) in self.reports.iter().enumerate() {
            separate(index, out);
            out.put(format!("{}:", json!(key)).as_bytes());
            self.redaction.report(index, report).write(report.span().range(), out);
        }
        out.put(br#"},"custom_status":{"#);
        for (index, (key, status)) in
            self.attachments.collection.iter().flat_map(Collection::files).enumerate()
        {
            separate(index, out);
            out.put(format!("{}:{}", json!(key), json!(status.as_str())).as_bytes());
        }
        out.put(b"}}");
    }
}
