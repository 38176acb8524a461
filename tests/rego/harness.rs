//! Compiles and evaluates Rego through the library. The comparisons with OPA use it too.

use plan_sanitize::custom::Collection;
use plan_sanitize::policy::{LoadError, Options, PolicySet, Sources, TestRun};
use plan_sanitize::verdict::{Evaluation, Status};
use plan_sanitize::{Attachments, Key, PolicyInput, Sanitizer};
use serde_json::{Value, json};

use crate::support::{KEY, corpus};

/// The full path of a file or folder of the repository.
pub fn path(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn sanitize(plan: &[u8], collection: Option<Collection>) -> PolicyInput {
    let attachments = Attachments { collection, ..Attachments::default() };
    Sanitizer::new(Key::new(KEY).unwrap()).sanitize(plan, &attachments).unwrap()
}

pub fn corpus_input(name: &str) -> PolicyInput {
    sanitize(&corpus::plan(name).bytes(), None)
}

/// The real Checkov report of the corpus.
pub fn checkov() -> Option<Collection> {
    Some(Collection::collect(corpus::path("reports")))
}

/// The input for a plan that creates each `(address, after, after_sensitive)`.
pub fn creating(
    resources: impl IntoIterator<Item = (impl AsRef<str>, Value, Value)>,
) -> PolicyInput {
    let changes = resources.into_iter().map(|(address, after, sensitive)| {
        let (kind, name) = address.as_ref().split_once('.').unwrap();
        json!({"address": address.as_ref(), "mode": "managed", "type": kind, "name": name, "change": {
            "actions": ["create"], "before": null, "after": after, "after_sensitive": sensitive,
        }})
    });
    let plan = json!({"format_version": "1.2", "resource_changes": changes.collect::<Vec<_>>()});
    sanitize(plan.to_string().as_bytes(), None)
}

/// Compiles `rules` as `policy.rego`, where they start on line 2.
pub fn compile(rules: &str, options: Options) -> Result<PolicySet, LoadError> {
    PolicySet::compile(
        Sources::new().add("policy.rego", &format!("package zenfra\n{rules}"))?,
        options,
    )
}

#[track_caller]
pub fn evaluate(rules: &str, input: &PolicyInput) -> Evaluation {
    match compile(rules, Options::default()) {
        Ok(policies) => policies.evaluate(input),
        Err(error) => panic!("{error}\n{rules}"),
    }
}

/// The messages of the findings with this status, sorted.
pub fn messages(evaluation: &Evaluation, status: Status) -> Vec<&str> {
    let findings = evaluation.findings().iter().filter(|finding| finding.status == status);
    let mut messages: Vec<_> = findings.map(|finding| finding.message.as_str()).collect();
    messages.sort_unstable();
    messages
}

/// Runs the tests in a folder.
pub fn test(folder: &str) -> TestRun {
    PolicySet::test(Sources::new().read(folder).unwrap(), &Options::default())
}

/// The full path of each Rego template.
pub fn templates() -> Vec<String> {
    let entries = std::fs::read_dir(path("templates")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path().to_string_lossy().into_owned());
    paths.filter(|path| path.ends_with(".rego") && !path.ends_with("_test.rego")).collect()
}
