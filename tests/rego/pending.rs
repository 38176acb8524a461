//! An unknown that the configuration sets is pending. One that nobody sets is merely absent.

use std::time::Duration;

use plan_sanitize::policy::Options;
use plan_sanitize::verdict::{Finding, Status, Verdict};
use plan_sanitize::{Limits, PolicyInput};
use serde_json::{Value, json};

use crate::harness::{compile, evaluate, sanitize};
use crate::support::corpus;

/// The configuration sets `policy`, `tags`, `list` and the `cidr` of one `rule`, and has `dynamic "extra"`.
fn plan() -> Value {
    let after = json!({"name": "n", "tags": {"a": "b"}, "list": [null, "x"], "rule": [{"port": 1}], "extra": [{}]});
    let unknown = json!({
        "id": true, "policy": true, "tags": {"owner": true}, "list": [true, false],
        "rule": [{"cidr": true, "id": true}], "extra": [{"cidr": true}],
    });
    let set = json!({"references": ["other.thing"]});
    let block = json!({"address": "thing.a", "expressions": {"policy": set, "tags": set, "list": set, "rule": [{"cidr": set}]}});
    let address = r#"module.m["k[0]"].thing.a[0]"#;
    json!({
        "format_version": "1.2",
        "resource_changes": [{"address": address, "type": "thing", "change": {"actions": ["create"], "after": after, "after_unknown": unknown}}],
        "configuration": {"root_module": {"module_calls": {"m": {"module": {"resources": [block]}}}}},
    })
}

fn verdict(body: &str, input: &PolicyInput) -> Verdict {
    let each = "some r in input.terraform.resource_changes\na := r.change.after";
    evaluate(&format!("deny contains 1 if {{\n{each}\n{body}\n}}\npolicy(x) := x.policy"), input)
        .verdict()
}

#[test]
fn pending_values_only_add_undecided_findings() {
    let cases = [
        (
            Verdict::NeedsReview,
            &[
                "a.policy == `x`",
                "policy(a) != null",
                "contains(a.policy, `*`)",
                "a.tags.owner == ``",
                "`y` in a.list",
                "a.rule[_].cidr == `x`",
                "a.extra[_].cidr == `x`",
                "object.get(a, `policy`, ``) == `x`",
                "some v in a.tags; v == `x`",
                "count(a.tags) > 1",
                "walk(a, [_, `y`])",
                "contains(json.marshal(a), `*`)",
                "object.union(a, {}).policy == `x`",
            ][..],
        ),
        (
            Verdict::Denied,
            &[
                "not a.policy",
                "not a.id",
                "count(a.tags) == 1",
                "a.list[0] == null",
                "`x` in a.list",
            ],
        ),
        (
            Verdict::Allowed,
            &[
                "a.id == `x`",
                "a.rule[_].id == `x`",
                "a.missing",
                "a.policy == `x`; a.name == `other`",
                "not r.change.after_unknown.policy; a.policy == `x`",
            ],
        ),
    ];
    let input = sanitize(plan().to_string().as_bytes(), None);
    let stored = PolicyInput::open(&input.to_stored().unwrap(), &Limits::default()).unwrap();
    for (expected, bodies) in cases {
        for body in bodies {
            assert_eq!([verdict(body, &input), verdict(body, &stored)], [expected; 2], "{body}");
        }
    }
}

#[test]
fn with_nothing_to_tell_them_apart_every_unknown_is_pending_and_any_token_a_boolean() {
    let mut plan = plan();
    plan["resource_changes"][0]["change"]["after_sensitive"] = json!({"name": true});
    let mut older: Value =
        serde_json::from_slice(sanitize(plan.to_string().as_bytes(), None).as_bytes()).unwrap();
    older.as_object_mut().unwrap().remove("hidden");
    let older = PolicyInput::open(older.to_string().as_bytes(), &Limits::default()).unwrap();
    plan["configuration"].take();
    let unconfigured = sanitize(plan.to_string().as_bytes(), None);

    assert_eq!(
        [verdict("a.id == `x`", &older), verdict("a.id == `x`", &unconfigured)],
        [Verdict::NeedsReview; 2]
    );
    assert_eq!(
        [verdict("not a.name", &older), verdict("not a.name", &unconfigured)],
        [Verdict::NeedsReview, Verdict::Allowed]
    );
}

#[test]
fn dynamic_blocks_of_a_real_plan_are_pending_and_an_unset_attribute_is_not() {
    let rules = "deny contains r.address if {
        some r in input.terraform.resource_changes
        `0.0.0.0/0` in r.change.after.ingress[_].cidr_blocks
    }";
    let evaluation =
        evaluate(rules, &sanitize(&corpus::read("effects/dynamic-ingress.json"), None));
    let found: Vec<_> = evaluation
        .findings()
        .iter()
        .map(|f| (f.status, f.address.as_deref().unwrap(), &*f.message))
        .collect();
    let message = "`change.after.ingress[0].cidr_blocks` is known only after apply, so the rule cannot be decided";
    assert_eq!(
        found,
        ["aws_security_group.each_known", "aws_security_group.each_unknown"].map(|a| (
            Status::Undecided,
            a,
            message
        ))
    );
}

#[test]
fn a_second_pass_that_runs_away_is_stopped_once_its_rule_has_a_finding() {
    let change = json!({"actions": ["create"], "after": {}, "after_unknown": {"id": true}});
    let changes =
        (0..3000).map(|n| json!({"address": format!("a.r{n}"), "type": "a", "change": change}));
    let plan = json!({"format_version": "1.2", "resource_changes": changes.collect::<Vec<_>>()});
    // In the second pass, each pending `id` may be any value, and there are 27 billion triples.
    // Passing a long string costs many steps and little time.
    let rules = "ids := [r.change.after.id | some r in input.terraform.resource_changes]
        long := sprintf(`%100000s`, [``])
        deny contains `runs away` if { some a in ids; some b in ids; some c in ids; a + b == c; startswith(long, c) }
        deny contains r.address if { some r in input.terraform.resource_changes; r.change.after.id == 1 }";
    let options = Options { timeout: Duration::from_secs(600), ..Options::default() };
    let evaluation =
        compile(rules, options).unwrap().evaluate(&sanitize(plan.to_string().as_bytes(), None));
    let (placed, rest): (Vec<_>, Vec<_>) =
        evaluation.findings().iter().partition(|it| it.address.is_some());
    let rest: Vec<_> = rest.iter().map(|it| (it.status, &*it.message)).collect();
    let message = "a value is known only after apply, so the rule cannot be decided";
    assert_eq!(rest, [(Status::Undecided, message)]);
    // The next rule still runs to its end.
    let is_of_next_rule = |it: &&Finding| it.position.as_ref().is_some_and(|at| at.line == 5);
    assert_eq!(placed.into_iter().filter(is_of_next_rule).count(), 3000);
}

#[test]
fn a_second_pass_that_fills_the_memory_loses_no_denial() {
    let rules = "ids := [r.change.after.policy | some r in input.terraform.resource_changes]
        texts := [sprintf(`%1000000d`, [n]) | some _ in ids; some n in numbers.range(1, 1000)]
        deny contains `denied` if count(texts) >= 0";
    let evaluation = evaluate(rules, &sanitize(plan().to_string().as_bytes(), None));
    let found: Vec<_> = evaluation.findings().iter().map(|finding| finding.status).collect();
    assert_eq!(found, [Status::Deny, Status::Undecided]);
}

#[test]
fn each_rule_that_reads_a_pending_value_under_the_same_with_is_undecided() {
    let rules = r#"
        is_open if { count(numbers.range(1, 999)) > 0; input.change.after.policy == "*" }
        deny contains "one" if is_open with input as input.terraform.resource_changes[0]
        deny contains "two" if is_open with input as input.terraform.resource_changes[0]"#;
    let evaluation = evaluate(rules, &sanitize(plan().to_string().as_bytes(), None));
    let statuses: Vec<_> = evaluation.findings().iter().map(|finding| finding.status).collect();
    assert_eq!(statuses, [Status::Undecided; 2]);
}
