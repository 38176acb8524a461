//! The report for a pull request comment or a job summary.

use std::fmt::{self, Write};

use super::escape::{code_span, prose};
use super::{Checked, Report, capitalized, changes, groups, label, subject, telling_name};
use crate::verdict::Finding;

/// GitHub refuses a comment of over 65,536 characters. This leaves room for a host's own lines.
const MAX_BYTES: usize = 60_000;
const SHOWN_PER_GROUP: usize = 20;

pub(super) fn write(report: &Report<'_>, out: &mut String) -> fmt::Result {
    writeln!(out, "## Policy check: {}\n\n{}.", report.verdict(), capitalized(report.summary()))?;
    let (room, per_group) =
        if report.in_full { (usize::MAX, usize::MAX) } else { (MAX_BYTES, SHOWN_PER_GROUP) };
    // Worst first, so that what there is no room for is what matters least.
    let mut inputs: Vec<_> = report.inputs.iter().collect();
    inputs.sort_by_key(|input| std::cmp::Reverse(input.evaluation.verdict()));

    let mut page = Page { out, room, is_cut: false };
    for input in inputs {
        page.add(|out| write_input(out, input, report.inputs.len() > 1))?;
        for group in groups(input) {
            page.add(|out| write_heading(out, &group[0]))?;
            for finding in group.iter().take(per_group) {
                page.add(|out| write_finding(out, finding))?;
            }
            if group.len() > per_group {
                page.add(|out| writeln!(out, "- and {} more", group.len() - per_group))?;
            }
        }
    }
    if page.is_cut {
        out.push_str("\nThe rest does not fit in a comment. The counts at the top include it.\n");
    }
    Ok(())
}

/// Takes whole pieces until one does not fit.
struct Page<'a> {
    out: &'a mut String,
    room: usize,
    is_cut: bool,
}

impl Page<'_> {
    fn add(&mut self, piece: impl FnOnce(&mut String) -> fmt::Result) -> fmt::Result {
        if !self.is_cut {
            let before = self.out.len();
            piece(self.out)?;
            if self.out.len() > self.room {
                self.out.truncate(before);
                self.is_cut = true;
            }
        }
        Ok(())
    }
}

fn write_input(out: &mut String, input: &Checked, is_one_of_many: bool) -> fmt::Result {
    if is_one_of_many {
        writeln!(out, "\n### {}: {}", code_span(&input.name), input.evaluation.verdict())?;
    }
    input.delta.iter().try_for_each(|delta| writeln!(out, "\nPlan: {}.", changes(delta)))
}

fn write_heading(out: &mut String, first: &Finding) -> fmt::Result {
    write!(out, "\n**{}**", label(first))?;
    if let Some(name) = telling_name(first) {
        write!(out, " {}", code_span(name))?;
    }
    if let Some(position) = &first.position {
        write!(out, " at {}", code_span(&position.to_string()))?;
    }
    if let Some(condition) = &first.condition {
        let one_line = condition.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        write!(out, ": {}", code_span(&one_line))?;
    }
    writeln!(out, "\n")
}

fn write_finding(out: &mut String, finding: &Finding) -> fmt::Result {
    out.push_str("- ");
    if let Some(address) = subject(finding) {
        write!(out, "{}: ", code_span(address))?;
    }
    writeln!(out, "{}", prose(&finding.message))?;
    for reading in &finding.values {
        writeln!(out, "  - {} is {}", code_span(&reading.expression), code_span(&reading.value))?;
    }
    finding.help.iter().try_for_each(|help| writeln!(out, "  - help: {}", prose(help)))
}
