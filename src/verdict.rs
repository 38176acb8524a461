//! Findings, and the verdict that they add up to.
//!
//! Knows neither policy language: producing findings belongs to [`crate::policy`], and showing
//! them to [`crate::report`].

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What a set of policies says of a plan. Ordered from best to worst; the worst one wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Nothing blocks the plan, though there may be warnings.
    Allowed,
    /// A person must decide: there is an overridable failure or an undecided finding, and no denial.
    NeedsReview,
    /// A mandatory policy failed.
    Denied,
    /// Something kept the policies from giving an answer.
    NotEvaluated,
}

impl Verdict {
    /// The worst of `verdicts`. With none, nothing was evaluated.
    pub fn worst(verdicts: impl IntoIterator<Item = Self>) -> Self {
        verdicts.into_iter().max().unwrap_or(Self::NotEvaluated)
    }

    /// The exit status that the command line gives for this verdict.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Allowed => 0,
            Self::Denied => 1,
            Self::NotEvaluated => 2,
            Self::NeedsReview => 3,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Allowed => "allowed",
            Self::NeedsReview => "needs review",
            Self::Denied => "denied",
            Self::NotEvaluated => "not evaluated",
        })
    }
}

/// What kind of thing a finding says. Ordered as reports list them, gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The policy could not be evaluated.
    Error,
    /// A mandatory policy failed.
    Deny,
    /// A policy failed that a reviewer may override.
    Overridable,
    /// The answer depends on a value that is sensitive, or known only after apply.
    Undecided,
    /// An advisory policy failed.
    Warn,
    /// A remark that affects nothing.
    Info,
}

impl Status {
    /// The spelling used in every report.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Deny => "deny",
            Self::Overridable => "overridable",
            Self::Undecided => "undecided",
            Self::Warn => "warn",
            Self::Info => "info",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// How much a policy's failure counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Enforcement {
    /// A failure denies the plan: Rego's `deny`, HCL's `mandatory`.
    Mandatory,
    /// A failure needs review unless it is overridden: HCL's `mandatory_overridable`.
    Overridable,
    /// Nothing about the policy blocks: Rego's `warn`, HCL's `advisory`.
    Advisory,
}

impl Enforcement {
    /// The status of a failure at this level.
    pub fn failure(self) -> Status {
        match self {
            Self::Mandatory => Status::Deny,
            Self::Overridable => Status::Overridable,
            Self::Advisory => Status::Warn,
        }
    }
}

/// Why a finding that would block was let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Waiver {
    /// An override names its policy.
    Overridden,
    /// Undecided findings were allowed.
    UndecidedAllowed,
    /// A Rego `exception` rule names its rule, as in conftest.
    Exception,
    /// An entry of a waivers file names it.
    Listed,
}

/// Why an entry of a waivers file lets a finding through, and until when.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Justification {
    /// The reason that its author gave.
    pub reason: String,
    /// The last day on which it holds, in UTC.
    pub expires: jiff::civil::Date,
}

/// Fields that a policy's author chose, by name.
pub type Fields = BTreeMap<String, serde_json::Value>;

/// What its author says of a policy: a Rego rule's `METADATA`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    /// What the policy demands, in a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The same at length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Where to read more: its `related_resources`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// Anything else, such as a severity or an owner.
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub custom: Fields,
}

/// A page about a policy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// Its address.
    pub url: String,
    /// What it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// A place in a file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    /// The file, named as it was given.
    pub file: Arc<str>,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Where a block of the configuration starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// Its first character.
    #[serde(flatten)]
    pub position: Position,
    /// The characters that its keyword and its labels take.
    #[serde(skip)]
    pub(crate) width: u32,
}

/// One policy of a set: a Rego `deny` or `warn` rule, or an HCL `resource_policy` block.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Policy {
    /// The name that its findings carry.
    pub name: Arc<str>,
    /// Where it is defined.
    pub position: Position,
    /// What its author says of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Arc<Metadata>>,
}

/// A value that a condition read from the sanitized input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// The expression, as the policy spells it.
    pub expression: Arc<str>,
    /// What it came to, written for a person.
    pub value: String,
}

/// One thing that a policy says about a plan.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// The policy's name.
    pub policy: Arc<str>,
    /// What kind of finding this is.
    pub status: Status,
    /// What was found.
    pub message: String,
    /// The address of the resource, where it is known.
    pub address: Option<String>,
    /// The place in the policy's source, where there is one.
    pub position: Option<Position>,
    /// The level of its policy. Errors and undecided findings of an advisory policy do not block.
    pub enforcement: Enforcement,
    /// Why it does not block although its status would.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waiver: Option<Waiver>,
    /// For [`Waiver::Listed`], what the waiver says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub justification: Option<Arc<Justification>>,
    /// The resource's block, once a root module has been searched for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Block>,
    /// The source of the condition that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<Arc<str>>,
    /// The values that the condition read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Reading>,
    /// What to do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// What the author says of the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Arc<Metadata>>,
    /// The fields of a Rego result object beside its message and address.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub details: Fields,
}

impl Finding {
    /// A finding about no resource in particular, at the level that its status implies.
    pub fn new(policy: impl Into<Arc<str>>, status: Status, message: impl Into<String>) -> Self {
        let enforcement = match status {
            Status::Error | Status::Deny | Status::Undecided => Enforcement::Mandatory,
            Status::Overridable => Enforcement::Overridable,
            Status::Warn | Status::Info => Enforcement::Advisory,
        };
        Self {
            policy: policy.into(),
            status,
            message: message.into(),
            address: None,
            position: None,
            enforcement,
            waiver: None,
            justification: None,
            source: None,
            condition: None,
            values: Vec::new(),
            help: None,
            metadata: None,
            details: Fields::new(),
        }
    }

    /// Sets the level of the finding's policy.
    #[must_use]
    pub fn enforced(self, enforcement: Enforcement) -> Self {
        Self { enforcement, ..self }
    }

    /// Names the resource.
    #[must_use]
    pub fn about(self, address: impl Into<String>) -> Self {
        Self { address: Some(address.into()), ..self }
    }

    /// Names the place in the policy's source.
    #[must_use]
    pub fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Shows the condition and the values that it read.
    #[must_use]
    pub fn because(self, condition: impl Into<Arc<str>>, values: Vec<Reading>) -> Self {
        Self { condition: Some(condition.into()), values, ..self }
    }

    /// Says what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The verdict if this were the only finding.
    pub fn verdict(&self) -> Verdict {
        let advisory = self.enforcement == Enforcement::Advisory;
        let waives_denial = matches!(self.waiver, Some(Waiver::Exception | Waiver::Listed));
        match self.status {
            Status::Deny if !waives_denial => Verdict::Denied,
            Status::Error if !advisory => Verdict::NotEvaluated,
            Status::Overridable if self.waiver.is_none() => Verdict::NeedsReview,
            Status::Undecided if !advisory && self.waiver.is_none() => Verdict::NeedsReview,
            _ => Verdict::Allowed,
        }
    }

    /// Whether this finding keeps the plan from being allowed.
    pub fn blocks(&self) -> bool {
        self.verdict() != Verdict::Allowed
    }
}

/// What came of evaluating a policy set against one input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evaluation {
    verdict: Verdict,
    findings: Vec<Finding>,
    /// Not stored, since it may show any value of the input.
    #[serde(skip)]
    output: Vec<String>,
}

impl Evaluation {
    /// Adds up `findings`, and puts them in the order of reports: gravest first, then by policy.
    pub fn new(mut findings: Vec<Finding>) -> Self {
        // Stable, so that the findings of one condition stay in the order of the plan.
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
        let verdict = findings.iter().map(Finding::verdict).max().unwrap_or(Verdict::Allowed);
        Self { verdict, findings, output: Vec::new() }
    }

    /// Adds the lines that the policies printed.
    #[must_use]
    pub fn with_output(self, output: Vec<String>) -> Self {
        Self { output, ..self }
    }

    /// An evaluation that never took place. `code` stands where a policy's name would.
    pub fn failed(code: &str, message: impl Into<String>) -> Self {
        Self::new(vec![Finding::new(code, Status::Error, message)])
    }

    /// The worst outcome among the findings.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Every finding, gravest first, with those of one policy together.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings, for adding what changes neither their order nor the verdict.
    #[cfg(feature = "_eval")]
    pub(crate) fn findings_mut(&mut self) -> &mut [Finding] {
        &mut self.findings
    }

    /// The lines that Rego's `print` wrote. They are no part of a report or of a stored run.
    pub fn output(&self) -> &[String] {
        &self.output
    }
}

impl Finding {
    /// About the memory that it takes, and takes again twice over while a report is written.
    #[cfg(feature = "_eval")]
    pub(crate) fn footprint(&self) -> usize {
        let readings = self.values.iter().map(|read| read.expression.len() + read.value.len());
        let texts = [self.address.as_deref(), self.condition.as_deref(), self.help.as_deref()];
        let text: usize = texts.into_iter().flatten().map(str::len).chain(readings).sum();
        3 * (size_of::<Self>() + self.policy.len() + self.message.len() + text)
    }

    /// Sorts the gravest first, and what was let through after what merely does not block.
    pub(crate) fn gravity(&self) -> impl Ord + use<> {
        (std::cmp::Reverse(self.verdict()), self.waiver, self.status)
    }

    fn order(&self) -> impl Ord + '_ {
        (self.gravity(), &self.policy, &self.position, &self.justification)
    }
}

#[cfg(test)]
mod tests {
    use super::{Enforcement::*, Status::*, Verdict::*, *};

    #[test]
    fn status_level_and_waiver_decide_what_a_finding_costs() {
        let cases = [
            (Deny, Mandatory, None, Denied),
            (Deny, Mandatory, Some(Waiver::Overridden), Denied),
            (Deny, Mandatory, Some(Waiver::Exception), Allowed),
            (Deny, Mandatory, Some(Waiver::Listed), Allowed),
            (Error, Mandatory, Some(Waiver::Listed), NotEvaluated),
            (Error, Mandatory, None, NotEvaluated),
            (Error, Enforcement::Overridable, Some(Waiver::Overridden), NotEvaluated),
            (Error, Advisory, None, Allowed),
            (Status::Overridable, Enforcement::Overridable, None, NeedsReview),
            (Status::Overridable, Enforcement::Overridable, Some(Waiver::Overridden), Allowed),
            (Undecided, Mandatory, None, NeedsReview),
            (Undecided, Mandatory, Some(Waiver::UndecidedAllowed), Allowed),
            (Undecided, Advisory, None, Allowed),
            (Warn, Advisory, None, Allowed),
            (Info, Mandatory, None, Allowed),
        ];
        for (status, level, waiver, expected) in cases {
            let finding = Finding { waiver, ..Finding::new("p", status, "m").enforced(level) };
            assert_eq!(finding.verdict(), expected, "{finding:?}");
        }
    }

    #[test]
    fn the_worst_finding_decides_and_comes_first() {
        let of = |statuses: &[Status]| {
            Evaluation::new(statuses.iter().map(|&status| Finding::new("p", status, "m")).collect())
        };
        assert_eq!(of(&[]).verdict(), Allowed);
        assert_eq!(of(&[Warn, Undecided]).verdict(), NeedsReview);
        assert_eq!(of(&[Undecided, Deny]).verdict(), Denied);
        assert_eq!(of(&[Deny, Error]).verdict(), NotEvaluated);
        assert_eq!(of(&[Info, Deny, Warn]).findings()[0].status, Deny);
        assert_eq!(Verdict::worst([]), NotEvaluated);
    }
}
