//! A rule that looks inside a token is undecided. One that only compares or copies it is not.

use plan_sanitize::PolicyInput;
use plan_sanitize::verdict::{Evaluation, Status, Verdict};
use serde_json::json;

use crate::harness::{corpus_input, creating, evaluate};

/// In `vault.hidden`, `value` is a token and `text` quotes it. `vault.twin` and `other.hidden` have
/// the same token.
fn input() -> PolicyInput {
    let secret = "a-secret-of-over-sixteen-bytes";
    let after = json!({"value": secret, "text": json!({"key": secret}).to_string()});
    creating([
        ("vault.hidden", after, json!({"value": true})),
        ("vault.twin", json!({"elsewhere": secret}), json!({"elsewhere": true})),
        ("vault.plain", json!({"value": {"a": [1]}}), json!({})),
        ("other.hidden", json!({"value": secret}), json!({"value": true})),
    ])
}

fn undecided(evaluation: &Evaluation) -> Vec<Option<&str>> {
    let findings =
        evaluation.findings().iter().filter(|finding| finding.status == Status::Undecided);
    findings.map(|finding| finding.address.as_deref()).collect()
}

/// A rule that picks its resources only after `look`.
fn rule(look: &str) -> String {
    format!(
        "deny contains 1 if {{
            some r in input.terraform.resource_changes
            after := r.change.after
            {look}
            r.type == \"vault\"
            r.name != \"twin\"
            false
        }}
        inner(x) := x.a"
    )
}

#[test]
fn looking_inside_a_token_is_undecided_for_that_resource_alone() {
    let looks = [
        "after.value.a",
        "not after.value[0]",
        "some _ in after.value",
        "after.value[_]",
        "every x in after.value { x }",
        "1 in after.value",
        "[_, _] := after.value",
        "inner(after.value)",
        "[x | some v in [after.value]; x := v.a]",
        "count(after.value) == 0",
        "after.value > 5",
        "sum([after.value])",
        "is_array(after.value)",
        "json.unmarshal(after.value)",
        "json.unmarshal(after.text).key.a",
        r#"startswith(after.value, "a")"#,
        r#"regex.match("a", after.value)"#,
        r#"net.cidr_contains("10.0.0.0/8", after.value)"#,
        r#"object.get(r, ["change", "after", "value", "a"], 0)"#,
        "walk(after, [_, 1])",
        r#"walk(after, [["value", "a"], _])"#,
        r#"type_name(after.value) == "array""#,
        "sort([after.value, 1])",
        "1 in array.flatten([after.value])",
        r#"strings.any_prefix_match("a", [after.value])"#,
        r#"graph.reachable(after, ["value"])"#,
        r#"time.date([after.value, "UTC"])"#,
        r#"json.patch(after, [{"op": "remove", "path": "/value/a"}])"#,
        r#"contains(json.marshal(after), "x")"#,
        r#"contains(yaml.marshal(after), "x")"#,
        r#"contains(sprintf("%v", [after.value]), "x")"#,
        r#"regex.match("x", concat(",", ["a", $"{after.value}!"]))"#,
        r#"object.subset(after, {"value": {"a": [1]}})"#,
        r#"object.union(after, {"value": {"b": 1}})"#,
        r#"object.union_n([after.value, {}])"#,
        r#"json.filter(after, ["value/a"])"#,
        r#"json.remove(after, ["value/a"])"#,
    ];
    let input = input();
    for look in looks {
        let evaluation = evaluate(&rule(look), &input);
        assert_eq!(undecided(&evaluation), [Some("vault.hidden")], "{look}");
        assert_eq!(evaluation.verdict(), Verdict::NeedsReview, "{look}");
    }
}

#[test]
fn comparing_or_copying_a_token_is_decided() {
    let uses = [
        "after.value",
        r#"after.value == "x""#,
        "after.value != null",
        r#"after.value in {"x"}"#,
        r#"{"x": 1}[after.value]"#,
        "is_string(after.value)",
        "count(after) > 0",
        "some _ in after",
        r#"sprintf("%v", [after.value])"#,
        r#"startswith(after.value, "sanitized:v1:")"#,
        r#"contains(after.text, "key")"#,
        r#"contains(sprintf("%s", [after.text]), "key")"#,
        r#"contains(json.marshal(after), "sanitized:v1:")"#,
        "json.unmarshal(json.marshal(after)) == after",
        r#"object.subset(after, {"value": "x"})"#,
        r#"object.union(after, {"value": 1})"#,
        r#"json.remove(after, ["value"])"#,
        r#"[path, _] := walk(after); sought := split("value", "."); path == sought"#,
        "json.unmarshal(after.text).key == after.value",
        r#"_ := {"none": 1}[r.name]; after.value.a"#,
    ];
    let input = input();
    for used in uses {
        assert_eq!(evaluate(&rule(used), &input).findings(), [], "{used}");
    }
}

#[test]
fn what_a_resource_is_gets_asked_before_any_look() {
    let helpers = r#"
        types := {"other"}
        computed := [type | some type in types]
        is_other(r) if r.type == "other"
        looks_first(r) if { r.change.after.value.a; r.type == "other" }"#;
    let bodies = [
        r#"LOOK; not r.type in {"vault"}"#,
        "LOOK; types[r.type]",
        "LOOK; r.type == computed[_]",
        r#"LOOK; startswith(upper(r.type), "OTHER")"#,
        r#"LOOK; type := r.type; type == "other""#,
        "LOOK; some type in types; startswith(r.address, type)",
        "LOOK; is_other(r)",
        "looks_first(r)",
    ];
    let cases = bodies.map(|body| (body, &[Some("other.hidden")][..])).into_iter().chain([
        (r#"LOOK; r.change.actions[_] == "delete""#, &[][..]),
        (r#"LOOK; change := r.change; some a in change.actions; a in {"update"}"#, &[]),
    ]);
    for (body, expected) in cases {
        let body = body.replace("LOOK", "r.change.after.value.a");
        let each = "some r in input.terraform.resource_changes";
        let rules = format!("deny contains 1 if {{ {each}; {body} }}{helpers}");
        assert_eq!(undecided(&evaluate(&rules, &input())), expected, "{body}");
    }
}

#[test]
fn a_token_blocks_only_if_a_denial_depends_on_it() {
    let shared = "open contains r.address if { some r in input.terraform.resource_changes; r.change.after.value.b }";
    for (rules, verdict) in [
        ("warn contains m if some m in open", Verdict::Allowed),
        (
            "warn contains m if some m in open\ndeny contains m if some m in open",
            Verdict::NeedsReview,
        ),
    ] {
        let evaluation = evaluate(&format!("{shared}\n{rules}"), &input());
        assert!(undecided(&evaluation).contains(&Some("other.hidden")), "{rules}");
        assert_eq!(evaluation.verdict(), verdict, "{rules}");
    }
}

#[test]
fn the_security_group_whose_rules_are_a_token_is_undecided() {
    let rules = r#"deny contains group.address if {
        some group in input.terraform.resource_changes
        "0.0.0.0/0" in group.change.after.ingress[_].cidr_blocks
    }"#;
    for plan in ["aws-stack-tf115", "aws-stack-tofu111"] {
        let evaluation = evaluate(rules, &corpus_input(plan));
        assert_eq!(undecided(&evaluation), [Some("aws_security_group.partner")]);
        let finding = evaluation.findings().last().unwrap();
        assert!(finding.message.starts_with("`change.after.ingress` is sensitive"), "{finding:?}");
        assert_eq!(finding.position.as_ref().unwrap().to_string(), "policy.rego:4:24");
    }
}
