//! The report as a SARIF 2.1.0 log, for code scanning.
//!
//! A plan does not say where a resource is written, so a result stands at the policy that gave it,
//! and names the resource as its logical location.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Checked, Report, describe, excuse, groups};
use crate::verdict::{Finding, Position, Status, Verdict};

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
    partial_fingerprints: Fingerprints,
    #[serde(skip_serializing_if = "Option::is_none")]
    suppressions: Option<Value>,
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
}

pub(super) fn log<'a>(report: &Report<'a>) -> Log<'a> {
    let declared =
        report.policies.iter().map(|policy| rule_id(&policy.name, Some(&policy.position)));
    let found = report.inputs.iter().flat_map(groups).map(|group| &group[0]);
    let ids: BTreeSet<_> =
        declared.chain(found.map(|f| rule_id(&f.policy, f.position.as_ref()))).collect();
    let rules = ids.iter().map(|id| json!({"id": id, "shortDescription": {"text": literal(id)}}));
    let verdict = report.verdict();
    let run = Run {
        tool: json!({"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": rules.collect::<Value>(),
        }}),
        invocations: json!([{"executionSuccessful": verdict != Verdict::NotEvaluated}]),
        column_kind: "unicodeCodePoints",
        results: report.findings().map(|(input, finding)| entry(input, finding)).collect(),
        properties: json!({"verdict": verdict}),
    };
    Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }
}

fn entry<'a>(input: &'a Checked, finding: &'a Finding) -> Entry<'a> {
    let (file, start_line, start_column) = match &finding.position {
        Some(at) => (&*at.file, at.line, at.column),
        None => (&*input.name, 1, 1),
    };
    let address = finding.address.as_deref();
    // GitHub would otherwise hash the policy's line, which all of its findings share.
    let identity = [&input.name, file, &finding.policy, address.unwrap_or(""), &finding.message];
    let hash = blake3::hash(identity.join("\0").as_bytes()).to_hex();
    Entry {
        rule_id: rule_id(&finding.policy, finding.position.as_ref()),
        level: match (finding.blocks(), finding.status) {
            (true, _) => "error",
            (false, Status::Info) => "note",
            (false, _) => "warning",
        },
        message: Message { text: literal(&describe(finding)) },
        locations: [Location {
            physical_location: PhysicalLocation {
                artifact_location: Artifact { uri: uri(file) },
                region: Region { start_line, start_column },
            },
            logical_locations: address
                .map(|name| [LogicalLocation { fully_qualified_name: name, kind: "resource" }]),
        }],
        partial_fingerprints: Fingerprints {
            primary_location_line_hash: [&hash[..16], ":1"].concat(),
        },
        suppressions: finding
            .waiver
            .map(|_| json!([{"kind": "external", "justification": excuse(finding)}])),
        properties: Properties { status: finding.status, input: &input.name },
    }
}

/// `FILE:NAME`, since a name is unique only within its file.
fn rule_id(name: &str, position: Option<&Position>) -> String {
    position.map_or_else(|| name.to_owned(), |at| [&at.file, ":", name].concat())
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
