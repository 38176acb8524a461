//! How the `terraform` part of the document is laid out, in full and in the view.

use std::convert::Infallible;

use crate::json::{Node, Sink};
use crate::plan::{Field, Plan, ResourceChange};
use crate::sanitize::Edited;
use crate::tuning::unrolled;

/// The `input_version` that this release writes and reads.
pub(super) const INPUT_VERSION: u64 = 1;

/// The top-level key that only a sanitized plan has.
pub(super) const MARKER: &str = "sanitizer";

/// The fields of an entry, each after the text that introduces it.
pub(super) type Layout = [(&'static str, Field)];

pub(super) const FULL: &Layout = &[
    (r#"{"address":"#, Field::Address),
    (r#","module_address":"#, Field::ModuleAddress),
    (r#","mode":"#, Field::Mode),
    (r#","type":"#, Field::Type),
    (r#","name":"#, Field::Name),
    (r#","index":"#, Field::Index),
    (r#","provider_name":"#, Field::ProviderName),
    (r#","deposed":"#, Field::Deposed),
    (r#","change":{"actions":"#, Field::Actions),
    (r#","before":"#, Field::Before),
    (r#","after":"#, Field::After),
    (r#","after_unknown":"#, Field::AfterUnknown),
    (r#","before_sensitive":"#, Field::BeforeSensitive),
    (r#","after_sensitive":"#, Field::AfterSensitive),
    (r#","replace_paths":"#, Field::ReplacePaths),
];

pub(super) const VIEW: &Layout = &[FULL[0], FULL[1], FULL[2], FULL[3], FULL[4], FULL[6], FULL[8]];

/// Writes `terraform` up to its first resource change.
pub(super) fn open_terraform(plan: &Plan<'_>, out: &mut impl Sink) {
    out.put(br#","terraform":{"#);
    for (name, value) in plan.header() {
        [b"\"", name.as_bytes(), b"\":"].into_iter().for_each(|part| out.put(part));
        write_or_null(value, out);
        out.put(b",");
    }
    out.put(br#""resource_changes":["#);
}

/// Writes an entry in a `layout`, which must be a constant.
#[inline(always)]
pub(super) fn write_change(
    layout: &Layout,
    change: &ResourceChange,
    edited: Edited<'_>,
    out: &mut impl Sink,
) {
    // Terraform mostly writes just what we would, so neighbouring fields are copied in one piece.
    let mut piece = change.span.start()..change.span.start();
    let Ok::<_, Infallible>(()) = unrolled(
        layout.len(),
        #[inline(always)]
        |row| {
            let (introduction, field) = layout[row];
            let value = change.get(field, edited.document).map(|value| value.span().range());
            match value {
                // Only the introduction itself is that short, so the plan has just that text here.
                Some(value) if value.start == piece.end + introduction.len() => {
                    piece.end = value.end
                }
                _ => {
                    edited.write(piece.clone(), out);
                    out.put(introduction.as_bytes());
                    piece = value.unwrap_or_else(|| {
                        let is_list = matches!(field, Field::Actions | Field::ReplacePaths);
                        out.put(if is_list { b"[]" } else { b"null" });
                        0..0
                    });
                }
            }
            Ok(())
        },
    );
    edited.write(piece, out);
    out.put(b"}}");
}

pub(super) fn write_or_null(value: Option<Node<'_>>, out: &mut impl Sink) {
    match value {
        Some(value) => value.write_compact(out),
        None => out.put(b"null"),
    }
}

/// Writes the comma that all items of a list but the first come after.
pub(super) fn separate(index: usize, out: &mut impl Sink) {
    if index > 0 {
        out.put(b",");
    }
}
