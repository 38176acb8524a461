//! What a rule's values become, and which resource each is about.

use plan_sanitize::PolicyInput;
use plan_sanitize::verdict::Status;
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
        let after = json!({"n": n, "inner": {"a": n}, "padding": "x".repeat(400)});
        (format!("a.r{n}"), after, json!({"inner": n % 1000 == 0}))
    });
    let input = creating(resources);
    let rules = "
        shared contains r if { some r in input.terraform.resource_changes; r.change.after.inner.a % 7 == 0 }
        deny contains r.address if { some r in shared; r.change.after.n % 2 == 0 }
        deny contains r.address if { some r in shared; r.change.after.n % 3 == 0 }
        deny_many contains count(shared)
        deny_failing contains numbers.range(1, 1e9)
        warn contains r.name if some r in shared";
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| evaluate(rules, &input))
    });
    assert_eq!(messages(&one, Status::Undecided).len(), 3);
    assert_eq!(messages(&one, Status::Warn).len(), 428);
    assert_eq!(one, four);
}
