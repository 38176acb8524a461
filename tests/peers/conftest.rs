//! conftest reads a sanitized plan as it does the raw one, and `check` stands in for it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Scratch, corpus, run};

const POLICY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/conftest");

type Said = BTreeSet<(&'static str, String)>;

fn conftest(scratch: &Scratch, plan: &str) -> Said {
    let report = run(scratch
        .program("conftest")
        .args(["test", "--output", "json", "--policy", POLICY, plan]))
    .json();
    let of_kind = |(status, list): (&'static str, &str)| {
        let results = report[0][list].as_array().into_iter().flatten();
        results
            .map(move |result| (status, result["msg"].as_str().unwrap().to_owned()))
            .collect::<Vec<_>>()
    };
    [("deny", "failures"), ("warn", "warnings")].into_iter().flat_map(of_kind).collect()
}

/// What the policies surely say, and the resources about which they are undecided.
fn check(scratch: &Scratch, plan: &str) -> (Said, Vec<String>) {
    let report = scratch.run(&["check", "--format", "json", "--policy", POLICY, plan]).json();
    let with = |status: &'static str, field: &'static str| {
        let findings = report["findings"].as_array().unwrap().iter();
        let findings = findings
            .filter(move |finding| finding["status"] == status && finding["waiver"] == Value::Null);
        findings.map(move |finding| (status, finding[field].as_str().unwrap().to_owned()))
    };
    let sure = with("deny", "message").chain(with("warn", "message")).collect();
    (sure, with("undecided", "address").map(|(_, address)| address).collect())
}

#[test]
#[ignore = "needs conftest"]
fn conftest_and_check_agree_but_for_hidden_values() {
    let (mut compared, mut hidden) = (0, 0);
    for plan in corpus::plans().into_iter().filter(|plan| plan.name.starts_with("aws-")) {
        let scratch = Scratch::new();
        scratch.write("raw.json", plan.bytes());
        scratch.run(&["raw.json", "--shape", "plan", "-o", "safe.json"]).ok();
        let (on_raw, on_safe) = (conftest(&scratch, "raw.json"), conftest(&scratch, "safe.json"));
        let (ours, undecided) = check(&scratch, "raw.json");
        assert_eq!(
            (ours.clone(), undecided.clone()),
            check(&scratch, "safe.json"),
            "{}",
            plan.name
        );

        let is_hidden = |(_, message): &&(&str, String)| {
            undecided.iter().any(|address| message.starts_with(address))
        };
        for other in [&on_safe, &ours] {
            let differences: Vec<_> =
                on_raw.symmetric_difference(other).filter(|said| !is_hidden(said)).collect();
            assert!(differences.is_empty(), "{}: {differences:?}", plan.name);
        }
        (compared, hidden) = (compared + on_raw.len(), hidden + on_raw.difference(&ours).count());
    }
    assert!(compared > 20 && hidden < compared / 5, "{hidden} of {compared} findings are hidden");
}
