//! The report as a SARIF 2.1.0 log, within what GitHub's code scanning takes.
//!
//! A result stands at its resource's block if that is known, and otherwise at its policy.

mod rules;

use std::collections::HashMap;
use std::fmt::Write;

use serde::Serialize;
use serde_json::{Value, json};

use self::rules::{Rule, Rules};
use super::wording::{describe, source};
use super::{Checked, Report};
use crate::sanitize::{TOKEN_LEN, TOKEN_PREFIX};
use crate::verdict::{Fields, Finding, Position, Status, Verdict};

/// GitHub refuses a log that has more.
const MAX_RESULTS: usize = 25_000;

#[derive(Serialize)]
pub(super) struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    invocations: Value,
    column_kind: &'static str,
    results: Vec<Entry<'a>>,
    properties: Value,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    rule_id: String,
    level: &'static str,
    message: Message,
    locations: [Location<'a>; 1],
    /// The policy, if the result stands elsewhere.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_locations: Vec<Location<'a>>,
    partial_fingerprints: Fingerprints,
    properties: Properties<'a>,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location<'a> {
    physical_location: PhysicalLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    logical_locations: Option<[LogicalLocation<'a>; 1]>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
    start_column: u32,
    end_line: u32,
    end_column: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LogicalLocation<'a> {
    fully_qualified_name: &'a str,
    kind: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Fingerprints {
    primary_location_line_hash: String,
}

#[derive(Serialize)]
struct Properties<'a> {
    status: Status,
    input: &'a str,
    #[serde(skip_serializing_if = "Fields::is_empty")]
    details: &'a Fields,
}

pub(super) fn log<'a>(report: &Report<'a>) -> Log<'a> {
    // GitHub ignores `suppressions`, and would open an alert for what was let through.
    let mut findings = report.gravest_first();
    findings.retain(|(_, finding)| finding.waiver.is_none());
    let omitted = findings.len().saturating_sub(MAX_RESULTS);
    findings.truncate(MAX_RESULTS);

    let (rules, verdict) = (Rules::new(report.policies), report.verdict());
    let mut invocation = json!({"executionSuccessful": verdict != Verdict::NotEvaluated});
    if omitted > 0 {
        let text = format!("{omitted} results were left out: only the {MAX_RESULTS} gravest fit.");
        invocation["toolExecutionNotifications"] =
            json!([{"level": "warning", "message": {"text": text}}]);
    }
    let mut occurrences = HashMap::new();
    let results = findings.iter().map(|&(input, finding)| {
        entry(input, finding, rules.id(Rule::of(finding)), &mut occurrences)
    });
    let run = Run {
        tool: json!({"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": rules.describe(findings.iter().map(|&(_, finding)| finding)),
        }}),
        invocations: json!([invocation]),
        column_kind: "unicodeCodePoints",
        results: results.collect(),
        properties: json!({"verdict": verdict, "omittedResults": omitted}),
    };
    Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }
}

/// `occurrences` counts the results so far that have each fingerprint.
fn entry<'a>(
    input: &'a Checked,
    finding: &'a Finding,
    rule_id: String,
    occurrences: &mut HashMap<String, usize>,
) -> Entry<'a> {
    let at_policy = finding.position.as_ref().map(|position| {
        let written = finding.condition.as_deref().unwrap_or(&finding.policy);
        PhysicalLocation::new(
            position,
            written.lines().next().map_or(0, |it| it.chars().count() as u32),
        )
    });
    let at_block = source(finding).zip(finding.source.as_ref());
    let at_block = at_block.map(|(position, block)| PhysicalLocation::new(&position, block.width));
    let mut places = at_block.into_iter().chain(at_policy);
    let physical_location = places.next().unwrap_or_else(|| {
        PhysicalLocation::new(&Position { file: input.name.as_str().into(), line: 1, column: 1 }, 1)
    });
    let address = finding.address.as_deref();
    let logical_locations =
        address.map(|name| [LogicalLocation { fully_qualified_name: name, kind: "resource" }]);

    let hash = fingerprint(input, finding);
    let occurrence = *occurrences.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
    // GitHub takes no empty text.
    let text = Some(describe(finding)).filter(|text| !text.trim().is_empty());
    Entry {
        level: match (finding.blocks(), finding.status) {
            (true, _) => "error",
            (false, Status::Info) => "note",
            (false, _) => "warning",
        },
        message: Message { text: literal(text.as_ref().unwrap_or(&rule_id)) },
        rule_id,
        locations: [Location { physical_location, logical_locations }],
        related_locations: places
            .map(|physical_location| Location { physical_location, logical_locations: None })
            .collect(),
        partial_fingerprints: Fingerprints {
            primary_location_line_hash: format!("{hash}:{occurrence}"),
        },
        properties: Properties {
            status: finding.status,
            input: &input.name,
            details: &finding.details,
        },
    }
}

/// What makes an alert the same from run to run. GitHub would otherwise hash a line, which many
/// findings share. The digits of tokens are left out, since they change with the key.
fn fingerprint(input: &Checked, finding: &Finding) -> String {
    let file = finding.position.as_ref().map_or(&*input.name, |position| &position.file);
    let address = finding.address.as_deref().unwrap_or_default();
    let identity = [&input.name, file, &finding.policy, address, &finding.message].join("\0");
    let mut hasher = blake3::Hasher::new();
    for (index, part) in identity.split(TOKEN_PREFIX).enumerate() {
        let most = if index == 0 { 0 } else { TOKEN_LEN - TOKEN_PREFIX.len() };
        let digits = part.bytes().take(most).take_while(u8::is_ascii_hexdigit).count();
        hasher.update(&part.as_bytes()[digits..]);
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

impl PhysicalLocation {
    /// So many characters from `start` on.
    fn new(start: &Position, width: u32) -> Self {
        let (line, column) = (start.line, start.column);
        let end_column = column + width.max(1);
        let region = Region { start_line: line, start_column: column, end_line: line, end_column };
        Self { artifact_location: Artifact { uri: uri(&start.file) }, region }
    }
}

/// Even SARIF's plain text has `{0}` placeholders and `[text](target)` links.
fn literal(text: &str) -> String {
    let mut literal = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '{' | '}' => literal.push(c),
            '(' if literal.ends_with(']') => literal.push('\\'),
            _ => {}
        }
        literal.push(c);
    }
    literal
}

/// A path as a URI reference, which stays relative if the path is.
fn uri(path: &str) -> String {
    let mut uri = String::with_capacity(path.len());
    if std::path::Path::new(path).is_absolute() {
        uri.push_str(if path.starts_with('/') { "file://" } else { "file:///" });
    }
    for byte in path.bytes() {
        match byte {
            _ if std::path::is_separator(byte.into()) => uri.push('/'),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' | b'_' | b'~' => {
                uri.push(byte.into())
            }
            _ => write!(uri, "%{byte:02X}").expect("writing to a string cannot fail"),
        }
    }
    uri
}
