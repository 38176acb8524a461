//! The report as JUnit XML: a suite for each input, and in it a case for each policy.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Write};

use super::escape::xml;
use super::wording::{describe_with_policy, label, source, title};
use super::{Checked, Report};
use crate::verdict::{Finding, Policy, Verdict};

/// A policy's file, name and line. Findings that no policy gave have an empty file.
type CaseId<'a> = (&'a str, &'a str, u32);
type Cases<'a> = BTreeMap<CaseId<'a>, Vec<&'a Finding>>;

pub(super) fn write(report: &Report<'_>, out: &mut String) -> fmt::Result {
    let suites: Vec<_> = report.inputs.iter().map(|input| cases(report.policies, input)).collect();
    out.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    writeln!(out, r#"<testsuites name="plan-sanitize" {}>"#, totals(&suites))?;
    for (input, cases) in report.inputs.iter().zip(&suites) {
        let counts = totals(std::slice::from_ref(cases));
        writeln!(out, r#"  <testsuite name="{}" {counts}>"#, xml(&input.name))?;
        let mut namesakes = HashMap::<_, usize>::new();
        cases.keys().for_each(|&(file, name, _)| *namesakes.entry((file, name)).or_default() += 1);
        for (&(file, name, line), findings) in cases {
            // GitLab shows only one of the cases that share a class and a name, in any suite.
            let class = [input.name.as_str(), file].join(if file.is_empty() { "" } else { ": " });
            write!(out, r#"    <testcase classname="{}" name="{}"#, xml(&class), xml(name))?;
            if namesakes[&(file, name)] > 1 {
                write!(out, " (line {line})")?;
            }
            if !file.is_empty() {
                write!(out, r#"" file="{}" line="{line}"#, xml(file))?;
            }
            out.push_str("\">");
            write_findings(out, findings)?;
            out.push_str("</testcase>\n");
        }
        out.push_str("  </testsuite>\n");
    }
    writeln!(out, "</testsuites>")
}

fn cases<'a>(policies: &'a [Policy], input: &'a Checked) -> Cases<'a> {
    let mut cases = Cases::new();
    // Without a delta the input was never read, and no policy may appear to have passed.
    if input.delta.is_some() {
        cases.extend(
            policies.iter().map(|p| ((&*p.position.file, &*p.name, p.position.line), vec![])),
        );
    }
    for finding in input.evaluation.findings() {
        let (file, line) = finding.position.as_ref().map_or(("", 0), |at| (&at.file, at.line));
        let name = &*finding.policy;
        let defined_before = cases.range((file, name, 0)..=(file, name, line)).next_back();
        let id = defined_before.map_or((file, name, line), |(&id, _)| id);
        cases.entry(id).or_default().push(finding);
    }
    cases
}

fn write_findings(out: &mut String, findings: &[&Finding]) -> fmt::Result {
    let Some(worst) = findings.first() else { return Ok(()) };
    let element = element(findings);
    write!(out, "<{element}")?;
    if worst.blocks() {
        write!(out, r#" type="{}" message="{}""#, worst.status, xml(&worst.message))?;
    }
    out.push('>');
    for finding in findings {
        write!(out, "{}: ", label(finding))?;
        title(finding).iter().try_for_each(|title| write!(out, "{}: ", xml(title)))?;
        writeln!(out, "{}", xml(&describe_with_policy(finding)))?;
        source(finding).iter().try_for_each(|at| writeln!(out, "at {}", xml(&at.to_string())))?;
    }
    write!(out, "</{element}>")
}

/// Where a case's findings go. They are in order, so the first is the worst.
fn element(findings: &[&Finding]) -> &'static str {
    match findings.first().map_or(Verdict::Allowed, |worst| worst.verdict()) {
        Verdict::Allowed => "system-out",
        Verdict::NeedsReview | Verdict::Denied => "failure",
        Verdict::NotEvaluated => "error",
    }
}

fn totals(suites: &[Cases<'_>]) -> String {
    let cases = || suites.iter().flat_map(Cases::values);
    let with = |name| cases().filter(|findings| element(findings) == name).count();
    format!(
        r#"tests="{}" failures="{}" errors="{}""#,
        cases().count(),
        with("failure"),
        with("error")
    )
}
