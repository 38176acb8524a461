//! Renders verdicts for a person or a CI system.
//!
//! Messages and addresses are someone else's text, so each format escapes them in its own way.

mod escape;
mod github;
mod json;
mod junit;
mod markdown;
mod sarif;
mod text;

use std::fmt;
use std::str::FromStr;

pub use escape::Printable;

use crate::Delta;
use crate::verdict::{Enforcement, Evaluation, Finding, Policy, Status, Verdict, Waiver};

/// A way to write a [`Report`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal or a log.
    Text,
    /// For programs: the verdict and every finding.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, with a test case for each policy.
    Junit,
    /// Workflow commands that GitHub Actions shows as annotations.
    Github,
    /// For a pull request comment, and short enough to be one.
    Markdown,
}

impl Format {
    /// Every format with its name.
    pub const ALL: [(&str, Self); 6] = [
        ("text", Self::Text),
        ("json", Self::Json),
        ("sarif", Self::Sarif),
        ("junit", Self::Junit),
        ("github", Self::Github),
        ("markdown", Self::Markdown),
    ];
}

/// A name that is none of [`Format::ALL`].
#[derive(Debug, thiserror::Error)]
#[error("the formats are {}", Format::ALL.map(|(name, _)| name).join(", "))]
pub struct UnknownFormat;

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let known = Self::ALL.into_iter().find(|&(known, _)| known == name);
        known.map(|(_, format)| format).ok_or(UnknownFormat)
    }
}

/// One plan or input, and what the policies said of it.
#[derive(Debug, Clone)]
pub struct Checked {
    /// What to call it, such as its path.
    pub name: String,
    /// Its changes, unless it could not be read.
    pub delta: Option<Delta>,
    /// Its findings.
    pub evaluation: Evaluation,
}

/// The outcome of one policy set on any number of inputs, ready to be written in any [`Format`].
#[derive(Debug, Clone, Copy)]
pub struct Report<'a> {
    policies: &'a [Policy],
    inputs: &'a [Checked],
    color: bool,
    in_full: bool,
}

impl<'a> Report<'a> {
    /// A report of `policies` on `inputs`.
    pub fn new(policies: &'a [Policy], inputs: &'a [Checked]) -> Self {
        Self { policies, inputs, color: false, in_full: false }
    }

    /// Colours the text format, for a terminal.
    #[must_use]
    pub fn color(self, color: bool) -> Self {
        Self { color, ..self }
    }

    /// Lists every finding in text and Markdown, which otherwise count those past a readable number.
    #[must_use]
    pub fn in_full(self, in_full: bool) -> Self {
        Self { in_full, ..self }
    }

    /// The worst verdict of any input.
    pub fn verdict(&self) -> Verdict {
        Verdict::worst(self.inputs.iter().map(|input| input.evaluation.verdict()))
    }

    /// The whole report, ending in a newline.
    pub fn render(&self, format: Format) -> String {
        let mut out = String::new();
        let written = match format {
            Format::Text => text::write(self, &mut out),
            Format::Json => return to_json(&json::document(self)),
            Format::Sarif => return to_json(&sarif::log(self)),
            Format::Junit => junit::write(self, &mut out),
            Format::Github => github::write(self, &mut out),
            Format::Markdown => markdown::write(self, &mut out),
        };
        written.expect("writing to a string cannot fail");
        out
    }

    /// Every finding, with the input that it is about.
    fn findings(&self) -> impl Iterator<Item = (&'a Checked, &'a Finding)> + use<'a> {
        let inputs = self.inputs.iter();
        inputs.flat_map(|input| input.evaluation.findings().iter().map(move |found| (input, found)))
    }

    /// What was found, and by what: `3 deny, 1 warn (5 policies checked on 2 plans)`.
    fn summary(&self) -> String {
        let mut counts = std::collections::BTreeMap::<Status, usize>::new();
        self.findings().for_each(|(_, finding)| *counts.entry(finding.status).or_default() += 1);
        let counts: Vec<_> = counts.iter().map(|(status, n)| format!("{n} {status}")).collect();
        let found = if counts.is_empty() { "no findings".to_owned() } else { counts.join(", ") };
        let policies = match self.policies.len() {
            1 => "1 policy".to_owned(),
            count => format!("{count} policies"),
        };
        match self.inputs.len() {
            0 | 1 => format!("{found} ({policies} checked)"),
            plans => format!("{found} ({policies} checked on {plans} plans)"),
        }
    }
}

fn to_json(document: &impl serde::Serialize) -> String {
    serde_json::to_string(document).expect("a report has only string keys") + "\n"
}

/// The runs of findings that one place in one policy gave, which read best under one heading.
fn groups(input: &Checked) -> impl Iterator<Item = &[Finding]> {
    fn place(finding: &Finding) -> impl PartialEq + '_ {
        (finding.status, finding.enforcement, finding.waiver, &finding.policy, &finding.position)
    }
    input.evaluation.findings().chunk_by(|a, b| place(a) == place(b))
}

/// Why a finding does not block although its status would.
fn excuse(finding: &Finding) -> Option<&'static str> {
    match (finding.waiver, finding.status, finding.enforcement) {
        (Some(Waiver::Overridden), ..) => Some("overridden"),
        (Some(Waiver::UndecidedAllowed), ..) => Some("allowed"),
        (Some(Waiver::Exception), ..) => Some("excepted"),
        (Some(Waiver::Listed), ..) => Some("waived"),
        (None, Status::Error | Status::Undecided, Enforcement::Advisory) => Some("advisory"),
        _ => None,
    }
}

/// A finding's status, with its excuse if it has one: `overridable (overridden)`.
fn label(finding: &Finding) -> impl fmt::Display + '_ {
    fmt::from_fn(|f| {
        f.write_str(finding.status.as_str())?;
        excuse(finding).map_or(Ok(()), |excuse| write!(f, " ({excuse})"))
    })
}

/// The policy's name, unless it is only Rego's `deny` or `warn`, which says nothing new.
fn telling_name(finding: &Finding) -> Option<&str> {
    Some(&*finding.policy)
        .filter(|name| finding.position.is_none() || !["deny", "warn"].contains(name))
}

/// The address to show before a message, unless that names it already, as Rego's mostly do.
fn subject(finding: &Finding) -> Option<&str> {
    let (address, message) = (finding.address.as_deref()?, &finding.message);
    let word_starts = memchr::memchr_iter(b' ', message.as_bytes()).map(|space| space + 1);
    let mut follows = word_starts.chain([0]).filter_map(|at| message[at..].strip_prefix(address));
    (!follows.any(|rest| rest.is_empty() || rest.starts_with([' ', ':', ',']))).then_some(address)
}

/// All that a finding says, as lines of unescaped text.
fn describe(finding: &Finding) -> String {
    let mut text = match subject(finding) {
        Some(address) => [address, ": ", &finding.message].concat(),
        None => finding.message.clone(),
    };
    if let Some(condition) = &finding.condition {
        text.extend(["\ncondition: ", condition]);
    }
    for reading in &finding.values {
        text.extend(["\n", &reading.expression, " = ", &reading.value]);
    }
    if let Some(help) = &finding.help {
        text.extend(["\nhelp: ", help]);
    }
    text
}

/// A plan's changes in Terraform's words: `2 to add, 0 to change, 1 to destroy, 1 to move`.
fn changes(delta: &Delta) -> impl fmt::Display + '_ {
    fmt::from_fn(|f| {
        write!(
            f,
            "{} to add, {} to change, {} to destroy",
            delta.add, delta.change, delta.destroy
        )?;
        let rare = [(delta.imported, "import"), (delta.moved, "move"), (delta.forgotten, "forget")];
        rare.iter().filter(|(n, _)| *n > 0).try_for_each(|(n, verb)| write!(f, ", {n} to {verb}"))
    })
}

/// Words of ours as they open a sentence.
fn capitalized(words: impl ToString) -> String {
    let mut words = words.to_string();
    words[..1].make_ascii_uppercase();
    words
}
