//! The report for programs, which has the same shape for one input as for many.

use serde::Serialize;

use super::Report;
use crate::Delta;
use crate::verdict::{Finding, Policy, Verdict};

#[derive(Serialize)]
pub(super) struct Document<'a> {
    verdict: Verdict,
    findings: Vec<Entry<'a>>,
    inputs: Vec<Input<'a>>,
    policies: &'a [Policy],
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    blocking: bool,
    input: &'a str,
}

#[derive(Serialize)]
struct Input<'a> {
    name: &'a str,
    verdict: Verdict,
    delta: Option<&'a Delta>,
}

pub(super) fn document<'a>(report: &Report<'a>) -> Document<'a> {
    let findings = report.findings().map(|(input, finding)| Entry {
        finding,
        blocking: finding.blocks(),
        input: &input.name,
    });
    let inputs = report.inputs.iter().map(|input| Input {
        name: &input.name,
        verdict: input.evaluation.verdict(),
        delta: input.delta.as_ref(),
    });
    Document {
        verdict: report.verdict(),
        findings: findings.collect(),
        inputs: inputs.collect(),
        policies: report.policies,
    }
}
