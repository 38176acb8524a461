//! Reports, waivers and places work alike whichever document a policy reads, and whichever is given.

use serde_json::json;

use super::*;

const MAIN: &str = r#"package main

# METADATA
# title: Databases are encrypted
# related_resources: ["https://example.com/standard"]
# custom: {severity: grave}
deny_plain contains {"msg": sprintf("%s is plain", [rc.address]), "ticket": "SEC-1"} if {
	some rc in input.resource_changes
	rc.change.after.storage_encrypted == false
	print("saw ##[", rc.name)
}

deny_any contains "anything" if input.resource_changes[_]

exception contains ["any"] if input.resource_changes[_]
"#;

/// The web stack as a raw plan, a policy input and a sanitized plan.
fn every_form(scratch: &Scratch) -> [&'static str; 3] {
    scratch.write("raw.json", corpus::read("sources/web-stack.json"));
    scratch.run(&["raw.json", "-o", "input.zst"]).ok();
    scratch.run(&["raw.json", "--shape=plan", "-o", "safe.json"]).ok();
    ["raw.json", "input.zst", "safe.json"]
}

#[test]
fn a_comment_holds_the_changes_the_place_the_metadata_and_the_exception() {
    let scratch = with_policies(&[("main.rego", MAIN)]);
    let source = corpus::path("sources/web-stack");
    for plan in every_form(&scratch) {
        let args = ["check", "-p", "policies", plan, "-f", "markdown", "--source", &source];
        let outcome = scratch.run(&args).exits(1);
        let parts = [
            "1 deny, 1 waived",
            "Create (14)",
            "Databases are encrypted",
            "severity: `grave` · <https://example.com/standard>",
            "main.tf:52`",
            "ticket: `SEC-1`",
            "**deny (waived by an exception rule)**",
        ];
        for part in parts {
            assert!(outcome.text().contains(part), "{plan} lacks {part}:\n{}", outcome.text());
        }
        assert_eq!(outcome.stderr, "print: saw ##\\[ main\n", "{plan}");
    }
}

#[test]
fn a_waiver_expires_by_the_context_s_time() {
    let scratch = with_policies(&[("main.rego", MAIN)]);
    let [raw, ..] = every_form(&scratch);
    let waiver = json!([{"policy": "deny_plain", "address": "aws_db_instance.main", "reason": "a", "expires": "2001-01-01"}]);
    scratch.write("waivers.json", waiver.to_string());
    scratch.write("context.json", r#"{"run": {"triggered_at": "2001-01-01T23:59:59Z"}}"#);
    let args = ["check", "-p", "policies", raw, "--waivers=waivers.json"];
    scratch.run(&args).exits(1);
    scratch.run(&[&args[..], &["--context=context.json"]].concat()).ok();
}

#[test]
fn hcl_gives_one_verdict_on_every_form() {
    let template = include_str!("../../templates/hcl-block-public-buckets.policy.hcl");
    let scratch = with_policies(&[("p.policy.hcl", template)]);
    for plan in every_form(&scratch) {
        let report = scratch.run(&["check", "-p", "policies", plan, "-f", "json"]).exits(1).json();
        assert_eq!(findings(&report), ["deny aws_s3_bucket.logs"], "{plan}");
    }
}
