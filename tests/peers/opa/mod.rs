//! Holds that OPA gives the same answers as the Rego engine.

mod builtins;
mod generated;
#[path = "../../rego/grammar.rs"]
mod grammar;
#[allow(dead_code)]
#[path = "../../rego/harness.rs"]
mod harness;
#[allow(dead_code)]
#[path = "../../rego/property.rs"]
mod property;

use std::collections::BTreeMap;

use plan_sanitize::PolicyInput;
use plan_sanitize::policy::{Options, PolicySet, TestOutcome};
use plan_sanitize::verdict::Status;
use serde_json::Value;

use crate::support::{Scratch, corpus, run};

/// What `opa eval` makes of `query`, given one policy and an input.
fn eval(policy: &str, input: &[u8], query: &str) -> Value {
    let scratch = Scratch::new();
    scratch.write("policy.rego", policy);
    scratch.write("input.json", input);
    let args =
        ["eval", "--format", "json", "--data", "policy.rego", "--input", "input.json", query];
    run(scratch.program("opa").args(args)).ok().json()["result"][0]["expressions"][0]["value"]
        .take()
}

/// The strings of a set, sorted. An undefined one has none.
fn strings(set: &Value) -> Vec<&str> {
    let mut strings: Vec<_> =
        set.as_array().into_iter().flatten().map(|v| v.as_str().unwrap()).collect();
    strings.sort_unstable();
    strings
}

#[test]
#[ignore = "needs opa"]
fn every_template_gives_the_same_findings_on_every_plan() {
    let inputs: Vec<PolicyInput> = (corpus::plans().iter())
        .flat_map(|plan| {
            [None, harness::checkov()].map(|reports| harness::sanitize(&plan.bytes(), reports))
        })
        .collect();
    let list = inputs.iter().map(PolicyInput::as_bytes).collect::<Vec<_>>().join(&b',');
    let list = [b"[", &list[..], b"]"].concat();
    let mut findings = 0;
    for template in harness::templates() {
        let query = "[rules | some one in input; rules := data.zenfra with input as one]";
        let theirs = eval(&std::fs::read_to_string(&template).unwrap(), &list, query);
        let policies = PolicySet::load([&template], Options::default()).unwrap();
        assert_eq!(theirs.as_array().unwrap().len(), inputs.len());
        for (index, input) in inputs.iter().enumerate() {
            let ours = policies.evaluate(input);
            for (status, rule) in
                [(Status::Deny, "deny"), (Status::Warn, "warn"), (Status::Error, "")]
            {
                let expected = strings(&theirs[index][rule]);
                assert_eq!(harness::messages(&ours, status), expected, "{template}, input {index}");
                findings += expected.len();
            }
        }
    }
    assert!(findings > 100, "only {findings} findings were compared");
}

#[test]
#[ignore = "needs opa"]
fn tests_end_as_they_do_under_opa_test() {
    let failing = Scratch::new();
    failing.write(
        "a_test.rego",
        r#"package a
        test_false if false
        test_undefined if input.x
        test_number := 1
        test_twice if true
        test_twice if false
        test_cases[name] := name == "a" if some name in ["a", "b"]
        test_no_cases[name] if some name in input.x
        test_conflict if f(0)
        test_built_in_error if not 1 / 0
        nested.test_inner if true
        todo_test_later if false
        f(_) := 1
        f(_) := 2"#,
    );
    let folders = [
        harness::path("tests/rego/language"),
        harness::path("templates"),
        failing.dir().display().to_string(),
    ];
    for folder in folders {
        let theirs = run(failing.program("opa").args(["test", "--format", "json", &folder])).json();
        let theirs = theirs.as_array().unwrap().iter().map(|test| {
            let name =
                [&test["package"], &test["name"]].map(|part| part.as_str().unwrap()).join(".");
            (name, (test["fail"] == true || !test["error"].is_null(), test["skip"] == true))
        });
        let ours = harness::test(&folder)
            .results
            .into_iter()
            .filter(|test| test.name.starts_with("data."));
        let ours = ours.map(|test| {
            (
                test.name,
                (
                    matches!(test.outcome, TestOutcome::Failed(_)),
                    test.outcome == TestOutcome::Skipped,
                ),
            )
        });
        assert_eq!(ours.collect::<BTreeMap<_, _>>(), theirs.collect::<BTreeMap<_, _>>());
    }
}
