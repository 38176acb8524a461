//! The starter policies, on configurations as people write them.

use plan_sanitize::policy::{Options, PolicySet, Template};
use plan_sanitize::{Attachments, PolicyInput};
use serde_json::{Value, json};

use crate::harness::{sanitize, sources, summary};
use crate::support::corpus;

fn findings(template: &str, input: &PolicyInput) -> Vec<String> {
    let template = Template::named(template).unwrap();
    let sources = sources(&[(template.file_name(), template.source())]);
    summary(&PolicySet::compile(&sources, Options::default()).unwrap().evaluate(input))
}

fn web_stack() -> PolicyInput {
    sanitize(&corpus::read("sources/web-stack.json"), &Attachments::default())
}

/// A plan with a change to each address, and no configuration. Without `actions`, it is created.
fn plan<const N: usize>(changes: [(&str, Value); N]) -> PolicyInput {
    let entries = changes.map(|(address, mut change)| {
        change.as_object_mut().unwrap().entry("actions").or_insert(json!(["create"]));
        json!({"address": address, "type": address.split('.').next(), "change": change})
    });
    let plan = json!({"format_version": "1.2", "resource_changes": entries[..]});
    sanitize(plan.to_string().as_bytes(), &Attachments::default())
}

#[test]
fn a_new_bucket_is_tied_to_its_block_by_the_configuration() {
    assert_eq!(findings("hcl-block-public-buckets", &web_stack()), ["deny aws_s3_bucket.logs"]);
}

#[test]
fn a_bucket_cannot_lose_its_block_nor_borrow_one() {
    let on = json!({
        "block_public_acls": true, "block_public_policy": true,
        "ignore_public_acls": true, "restrict_public_buckets": true,
    });
    let mut named = on.clone();
    named["bucket"] = json!("a");
    let bucket = ("aws_s3_bucket.a", json!({"actions": ["no-op"], "after": {"bucket": "a"}}));
    let block = |change| ("aws_s3_bucket_public_access_block.a", change);
    let unplaced = block(json!({"after": on, "after_unknown": {"bucket": true}}));

    let removed = plan([bucket.clone(), block(json!({"actions": ["delete"], "before": named}))]);
    assert_eq!(findings("hcl-block-public-buckets", &removed), ["deny aws_s3_bucket.a"]);
    let doubtful = plan([bucket.clone(), unplaced.clone()]);
    assert_eq!(findings("hcl-block-public-buckets", &doubtful), ["undecided aws_s3_bucket.a"]);
    let certain = plan([bucket, unplaced, block(json!({"after": named}))]);
    assert_eq!(findings("hcl-block-public-buckets", &certain), [""; 0]);
}

#[test]
fn a_group_without_inline_rules_passes_and_a_hidden_range_does_not() {
    assert_eq!(
        findings("hcl-limit-public-ports", &web_stack()),
        [
            "deny aws_security_group.ssh",
            "undecided aws_security_group_rule.office",
            "undecided aws_vpc_security_group_ingress_rule.office"
        ]
    );
}

#[test]
fn a_computed_range_hides_no_open_one_and_blocks_no_listed_port() {
    let group = |port: u16, ranges: Value, unknown: Value| {
        let rule =
            json!({"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": ranges});
        json!({"after": {"ingress": [rule]}, "after_unknown": {"ingress": [{"cidr_blocks": unknown}]}})
    };
    let input = plan([
        (
            "aws_default_security_group.a",
            group(22, json!([null, "0.0.0.0/0"]), json!([true, false])),
        ),
        ("aws_security_group.b", group(22, json!(null), json!(true))),
        ("aws_security_group.c", group(443, json!(null), json!(true))),
    ]);
    assert_eq!(
        findings("hcl-limit-public-ports", &input),
        ["deny aws_default_security_group.a", "undecided aws_security_group.b"]
    );
}

#[test]
fn tags_are_judged_although_the_provider_leaves_their_sum_unknown() {
    let tagged = |tags: Value, unknown: Value| json!({"after": {"tags": tags}, "after_unknown": {"tags": unknown, "tags_all": true}});
    let input = plan([
        ("aws_vpc.untagged", tagged(json!(null), json!(false))),
        ("aws_vpc.computed_value", tagged(json!({"env": "a"}), json!({"owner": true}))),
        ("aws_vpc.computed_map", tagged(json!(null), json!(true))),
    ]);
    assert_eq!(
        findings("hcl-require-tags", &input),
        ["deny aws_vpc.untagged", "undecided aws_vpc.computed_map"]
    );
}
