//! What a rule's values become, and which resource each is about.

use plan_sanitize::PolicyInput;
use plan_sanitize::verdict::{Status, Verdict};
use serde_json::json;

use crate::harness::{corpus_input, creating, evaluate, messages};

fn two_resources() -> PolicyInput {
    creating([("a.one", json!({"n": 1}), json!({})), ("a.two", json!({"n": 2}), json!({}))])
}

#[test]
fn every_spelling_of_a_rule_and_every_shape_of_a_value_is_a_finding() {
    let rules = r#"
        deny contains "plain"
        deny contains "plain"
        deny_named contains {"msg": "in an object", "severity": "high"}
        violation contains {"code": 7}
        violation_named contains false
        warn contains "advice"
        warn_named contains ["a list"]
        denylist := ["not a rule"]
        deny_reason(x) := x"#;
    let evaluation = evaluate(rules, &two_resources());
    assert_eq!(
        messages(&evaluation, Status::Deny),
        ["false", "in an object", "plain", r#"{"code": 7}"#]
    );
    assert_eq!(messages(&evaluation, Status::Warn), [r#"["a list"]"#, "advice"]);
}

#[test]
fn a_finding_is_about_a_resource_where_that_can_be_told() {
    let cases = [
        (r#""m" if { some r in all; r.change.after.n == 2 }"#, Some("a.two")),
        (r#""m" if all[_].change.after.n == 2"#, Some("a.two")),
        (r#""m" if { some r in {r | some r in all}; r.name == "one" }"#, Some("a.one")),
        (r#"sprintf("see '%s'.", [a]) if some a in {all[1].address}"#, Some("a.two")),
        (r#"{"msg": "m", "address": "a.two"} if all[0]"#, Some("a.two")),
        (
            r#"b.address if { some a in all; some b in all; a.change.after.n < b.change.after.n }"#,
            Some("a.two"),
        ),
        (r#""m" if some r in all"#, None),
        (r#""a.one and a.two""#, None),
        (r#""m" if { some r in [{"address": "a.three"}] }"#, None),
    ];
    for (rule, address) in cases {
        let rules = format!("import input.terraform.resource_changes as all\ndeny contains {rule}");
        let evaluation = evaluate(&rules, &two_resources());
        let [finding] = evaluation.findings() else { panic!("{rule}: {evaluation:?}") };
        assert_eq!(finding.address.as_deref(), address, "{rule}");
        assert_eq!(finding.position.as_ref().unwrap().to_string(), "policy.rego:3:1");
    }
}

#[test]
fn a_deposed_object_is_its_own_member_of_a_set() {
    let rules = "all := input.terraform.resource_changes\n\
        deny contains [count({r | some r in all}) == count(all), count({r.address | some r in all}) < count(all)]";
    assert_eq!(
        messages(&evaluate(rules, &corpus_input("deposed-tf115")), Status::Deny),
        ["[true, true]"]
    );
}

#[test]
fn threads_do_not_change_the_findings() {
    let resources = (0..3000).map(|n| {
        let after = json!({"n": n, "inner": {"a": n}, "padding": "x".repeat(2400)});
        (format!("a.r{n}"), after, json!({"inner": n % 1000 == 0}))
    });
    let input = creating(resources);
    let rules = "
        shared contains r if { some r in input.terraform.resource_changes; r.change.after.inner.a % 7 == 0 }
        deny contains r.address if { some r in shared; r.change.after.n % 2 == 0 }
        deny contains r.address if { some r in shared; r.change.after.n % 3 == 0 }
        deny_many contains count(shared)
        deny_failing contains {1: n | some n in [1, 2]}
        deny_each contains r.change.after.n % 1500 if { some r in input.terraform.resource_changes; r.type == `a` }
        warn contains r.name if some r in shared";
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| evaluate(rules, &input))
    });
    // Three resources are in doubt for `warn`, and of those, three and one for the two `deny`s.
    assert_eq!(messages(&one, Status::Undecided).len(), 7);
    assert_eq!(messages(&one, Status::Warn).len(), 428);
    let each = one.findings().iter().filter(|finding| *finding.policy == *"deny_each");
    let each: Vec<_> =
        each.map(|finding| (finding.message.clone(), finding.address.clone())).collect();
    assert_eq!(each, (0..1500).map(|n| (n.to_string(), None)).collect::<Vec<_>>());
    assert_eq!(one, four);
}

#[test]
fn a_rule_may_be_a_set_a_list_an_object_or_a_boolean() {
    let cases: [(&str, &[&str]); 11] = [
        ("deny[msg] if some msg in [`a`, `b`]", &["a", "b"]),
        ("deny[msg] := msg == `a` if some msg in [`a`, `b`]", &["a"]),
        ("deny[`fixed`] if true", &["fixed"]),
        ("deny := [r.address | some r in input.terraform.resource_changes]", &["a.one", "a.two"]),
        ("deny := []", &[]),
        ("deny := {`a`: true, `b`: false}", &["a"]),
        ("deny := {`msg`: `whole`}", &["whole"]),
        ("deny := `text`", &["text"]),
        ("default deny := false\ndeny if input.terraform", &["the rule `deny` holds"]),
        ("default deny := false", &[]),
        ("deny_list := [`x`]\ndeny contains 1 if `a` in deny_list", &[]),
    ];
    for (rules, expected) in cases {
        let evaluation = evaluate(rules, &two_resources());
        assert_eq!(messages(&evaluation, Status::Deny), expected, "{rules}");
        assert_eq!(evaluation.findings().len(), expected.len(), "{rules}");
    }
}

#[test]
fn a_finding_carries_its_metadata_and_the_further_fields_of_its_value() {
    let rules = "# METADATA\n# title: Closed\n# related_resources: [https://example.com]\n# custom:\n#   level: 3\n\
        deny contains {`msg`: `open`, `ports`: {22}}";
    let evaluation = evaluate(rules, &two_resources());
    let finding = &evaluation.findings()[0];
    let metadata = json!({"title": "Closed", "links": [{"url": "https://example.com"}], "custom": {"level": 3}});
    assert_eq!(json!([finding.metadata, finding.details]), json!([metadata, {"ports": [22]}]));
}

#[test]
fn an_exception_waives_only_the_rules_that_it_surely_names() {
    let input = creating([("a.b", json!({"stage": "dev"}), json!({"stage": true}))]);
    let stage = "input.terraform.resource_changes[0].change.after.stage";
    for (exception, verdict) in [
        ("[`open`]".to_owned(), Verdict::Allowed),
        ("[`other`, ``]".to_owned(), Verdict::Denied),
        ("[`open`] if false".to_owned(), Verdict::Denied),
        (format!("[`open`] if {stage} == `dev`"), Verdict::NeedsReview),
    ] {
        let rules = format!("deny_open contains `no`\nexception contains {exception}");
        assert_eq!(evaluate(&rules, &input).verdict(), verdict, "{exception}");
    }
}

#[test]
fn a_loop_over_an_index_finds_what_a_plain_loop_does() {
    let resources = (0..60).map(|n| {
        let after = json!({"id": format!("id{}", n % 20), "peer": format!("id{}", n % 7), "n": n});
        (format!("a.r{n}"), after, json!({"id": n == 59}))
    });
    let input = creating(resources);
    let [indexed, plain] =
        ["o.change.after.id == peer", "[o.change.after.id] == [peer]"].map(|test| {
            let rules = format!(
                "all := input.terraform.resource_changes
            deny contains r.address if {{ some r in all; peer := r.change.after.peer
                count([1 | some o in all; {test}]) > 2 + r.change.after.n % 2 }}"
            );
            let evaluation = evaluate(&rules, &input);
            [Status::Deny, Status::Undecided].map(|status| messages(&evaluation, status).len())
        });
    assert_eq!((indexed, plain), ([30, 30], [30, 30]));
}
