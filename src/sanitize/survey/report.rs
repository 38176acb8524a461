//! A scanner's report, which may quote anything that the scanner read.

use memchr::memmem;

use crate::json::{JsonError, Node};
use crate::sanitize::edit;
use crate::sanitize::notes::Notes;
use crate::sanitize::scope::Scope;
use crate::sanitize::site::Site;
use crate::sanitize::{Job, Reason};

/// Keys that only a plan has. A string with one of them could bring back any of its values.
const KEYS_OF_A_PLAN: [&str; 7] = [
    "resource_changes",
    "planned_values",
    "prior_state",
    "sensitive_values",
    "before_sensitive",
    "after_sensitive",
    "constant_value",
];

pub(in crate::sanitize) fn report<'d>(
    job: &'d Job<'d>,
    report: Node<'d>,
) -> Result<Notes<'d>, JsonError> {
    let mut notes = Notes::new(job, report.document(), true);
    if job.rules.marked_only {
        return Ok(notes);
    }
    let json = report.document().text();
    let ends =
        |key: &'static str| memmem::find_iter(json.as_bytes(), key).map(move |at| at + key.len());
    let is_quoted_key = |&end: &usize| {
        let rest = &json[end..];
        rest.starts_with(['\\', '\''])
            && rest
                .trim_start_matches('\\')
                .strip_prefix(['"', '\''])
                .is_some_and(|it| it.trim_start().starts_with(':'))
    };
    let mut quotes: Vec<_> =
        KEYS_OF_A_PLAN.into_iter().flat_map(ends).filter(is_quoted_key).collect();
    quotes.sort_unstable();
    for (_, string) in report.document().strings_at(&quotes) {
        let text = string.as_str().unwrap_or_default();
        notes.edits.push(job.workspace().tokenizer.hide_string(string, &text, Reason::QuotesPlan));
    }
    notes.read(Site::of(Some(report), Scope::Outside))?;
    edit::settle(&mut notes.edits);
    Ok(notes)
}
