//! The report as workflow commands, which GitHub Actions shows as annotations.

use std::fmt::{self, Write};

use super::escape::workflow;
use super::{Report, capitalized, describe, label, telling_name};
use crate::verdict::{Status, Verdict};

pub(super) fn write(report: &Report<'_>, out: &mut String) -> fmt::Result {
    for (input, finding) in report.findings() {
        let command = match (finding.verdict(), finding.status) {
            (Verdict::Allowed, Status::Info) => "notice",
            (Verdict::Allowed, _) => "warning",
            _ => "error",
        };
        write!(out, "::{command} ")?;
        if let Some(at) = &finding.position {
            write!(out, "file={},line={},col={},", workflow(&at.file, true), at.line, at.column)?;
        }
        write!(out, "title={}", label(finding))?;
        if let Some(name) = telling_name(finding) {
            write!(out, "%3A {}", workflow(name, true))?;
        }
        if report.inputs.len() > 1 {
            write!(out, " in {}", workflow(&input.name, true))?;
        }
        writeln!(out, "::{}", workflow(&describe(finding), false))?;
    }
    writeln!(out, "{}: {}", capitalized(report.verdict()), report.summary())
}
