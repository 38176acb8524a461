//! The report for a terminal or a log: each plan's changes, its findings by policy, the verdict.

use std::fmt::{self, Display, Write};

use super::{Printable, Report, capitalized, changes, groups, label, subject, telling_name};
use crate::verdict::{Finding, Status, Verdict};

/// How many findings stand under one heading before the rest are only counted.
const SHOWN_PER_GROUP: usize = 50;

const BOLD: &str = "1";
const DIM: &str = "2";

pub(super) fn write(report: &Report<'_>, out: &mut String) -> fmt::Result {
    let paint = Paint(report.color);
    for input in report.inputs {
        write!(out, "{}", paint.with(BOLD, Printable(&input.name)))?;
        if let Some(delta) = &input.delta {
            write!(out, ": {}", changes(delta))?;
        }
        if report.inputs.len() > 1 {
            let verdict = input.evaluation.verdict();
            write!(out, " ({})", paint.with(color_of(verdict), verdict))?;
        }
        out.push_str("\n\n");
        for group in groups(input) {
            let shown = if report.in_full { group.len() } else { group.len().min(SHOWN_PER_GROUP) };
            write_group(out, paint, &group[..shown], group.len() - shown)?;
        }
    }
    let verdict = report.verdict();
    writeln!(out, "{}: {}", paint.with(color_of(verdict), capitalized(verdict)), report.summary())
}

fn write_group(out: &mut String, paint: Paint, shown: &[Finding], more: usize) -> fmt::Result {
    let first = &shown[0];
    let color = match first.verdict() {
        Verdict::Allowed if first.status == Status::Info => "1;36",
        Verdict::Allowed => "33",
        verdict => color_of(verdict),
    };
    write!(out, "{}", paint.with(color, label(first)))?;
    if let Some(name) = telling_name(first) {
        write!(out, "  {}", paint.with(BOLD, Printable(name)))?;
    }
    if let Some(position) = &first.position {
        write!(out, "  {}", paint.with(DIM, Printable(&position.to_string())))?;
    }
    out.push('\n');
    for line in first.condition.iter().flat_map(|condition| condition.lines()) {
        writeln!(out, "  {}", paint.with(DIM, format_args!("| {}", Printable(line.trim()))))?;
    }
    // A remedy that the whole group shares is said once, at its end.
    let same_help = shown.iter().all(|finding| finding.help == first.help);
    for finding in shown {
        write_finding(out, paint, finding)?;
        if !same_help {
            write_help(out, "      ", finding)?;
        }
    }
    if more > 0 {
        writeln!(out, "  and {more} more; --all lists them")?;
    }
    if same_help {
        write_help(out, "  ", first)?;
    }
    writeln!(out)
}

/// Every line opens with a mark of ours, so that none can pose as a verdict or a CI command.
fn write_finding(out: &mut String, paint: Paint, finding: &Finding) -> fmt::Result {
    out.push_str("  - ");
    if let Some(address) = subject(finding) {
        write!(out, "{}: ", paint.with(BOLD, Printable(address)))?;
    }
    let mut lines = finding.message.lines();
    writeln!(out, "{}", Printable(lines.next().unwrap_or_default()))?;
    lines.try_for_each(|line| writeln!(out, "    | {}", Printable(line)))?;
    finding.values.iter().try_for_each(|reading| {
        let (expression, value) = (Printable(&reading.expression), Printable(&reading.value));
        writeln!(out, "      {}", paint.with(DIM, format_args!("with {expression} = {value}")))
    })
}

fn write_help(out: &mut String, indent: &str, finding: &Finding) -> fmt::Result {
    finding.help.iter().try_for_each(|help| writeln!(out, "{indent}help: {}", Printable(help)))
}

fn color_of(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Allowed => "1;32",
        Verdict::NeedsReview => "1;33",
        Verdict::Denied => "1;31",
        Verdict::NotEvaluated => "1;35",
    }
}

/// Whether to use colour.
#[derive(Clone, Copy)]
struct Paint(bool);

impl Paint {
    /// `text` in the ANSI style `code`.
    fn with(self, code: &'static str, text: impl Display) -> impl Display {
        fmt::from_fn(
            move |f| if self.0 { write!(f, "\x1b[{code}m{text}\x1b[0m") } else { text.fmt(f) },
        )
    }
}
