//! A rule whose answer depends on a token is undecided. Any other is decided.

use plan_sanitize::PolicyInput;
use plan_sanitize::verdict::{Evaluation, Status, Verdict};
use serde_json::json;

use crate::harness::{corpus_input, creating, evaluate, sanitize};

const HELPERS: &str = r#"
    inner(x) := x.a
    default is_open(_) := false
    is_open(x) if x.value == "open"
    kind(x) := "open" if x.value == "open" else := "closed"
    same(x) := "same" if x.value == "open" else := "same"
    either(x) if x.value == "open"
    either(x) if x.stage == "dev""#;

/// `value`, `twin`, `other`, `flag` and `list[0]` are tokens. `text` and `arn` quote `value`.
fn input() -> PolicyInput {
    let secret = "a-Secret-of-over-16-bytes";
    let after = json!({
        "value": secret, "twin": secret, "other": 7, "flag": false, "list": [3, "seen"], "stage": "dev",
        "text": json!({"key": secret, "port": 22}).to_string(), "arn": format!("arn:{secret}:root"),
    });
    let mask =
        json!({"value": true, "twin": true, "other": true, "flag": true, "list": [true, false]});
    creating([("vault.hidden", after, mask)])
}

fn rule(body: &str) -> String {
    format!(
        "deny contains 1 if {{\nsome r in input.terraform.resource_changes\na := r.change.after\n{body}\n}}{HELPERS}"
    )
}

#[track_caller]
fn expect(verdict: Verdict, bodies: &[&str]) {
    let input = input();
    for body in bodies {
        let evaluation = evaluate(&rule(body), &input);
        assert_eq!(evaluation.verdict(), verdict, "{body}: {evaluation:#?}");
        let about: Vec<_> =
            evaluation.findings().iter().map(|finding| finding.address.as_deref()).collect();
        assert_eq!(
            about,
            Vec::from_iter((verdict != Verdict::Allowed).then_some(Some("vault.hidden"))),
            "{body}"
        );
        // A condition that plainly fails settles the matter, wherever it stands.
        for ruled_out in
            [format!("{body}\na.stage == `prod`"), format!("a.stage == `prod`\n{body}")]
        {
            assert_eq!(evaluate(&rule(&ruled_out), &input).findings(), [], "{ruled_out}");
        }
    }
}

#[test]
fn comparing_a_token_with_a_plain_value_is_undecided() {
    expect(
        Verdict::NeedsReview,
        &[
            "a.value == `x`",
            "a.value != `x`",
            "not a.value == `x`",
            "a.value > 5",
            "a.value in {`x`}",
            "a.value in [`x`]",
            "{`x`: 1}[a.value]",
            "`x` in a.list",
            "a.list == [3, `seen`]",
            "a.flag",
            "not a.flag",
            "a.flag == false",
            "a.arn == `arn:1:root`",
            "a.arn == a.other",
            "is_string(a.value)",
        ],
    );
}

#[test]
fn looking_inside_a_token_is_undecided() {
    expect(
        Verdict::NeedsReview,
        &[
            "a.value.a",
            "not a.value[0]",
            "some _ in a.value",
            "a.value[_]",
            "every x in a.value { x }",
            "1 in a.value",
            "[_, _] := a.value",
            "inner(a.value)",
            "count(a.value) == 0",
            "sum([a.value])",
            "is_array(a.value)",
            "json.unmarshal(a.value)",
            "json.unmarshal(a.text).key.a",
            "startswith(a.value, `a`)",
            "regex.match(`^arn:\\d+:root$`, a.arn)",
            "contains(a.arn, `x`)",
            "split(a.arn, `:`)[2] == `x`",
            "net.cidr_contains(`10.0.0.0/8`, a.value)",
            "object.get(a, [`value`, `a`], 0) == 1",
            "walk(a, [_, 1])",
            "walk(a, [[`value`, `a`], _])",
            "type_name(a.value) == `array`",
            "sort([a.value, 1])[0] == 1",
            "1 in array.flatten([a.value])",
            "graph.reachable(a, [`value`])",
            "json.patch(a, [{`op`: `remove`, `path`: `/value/a`}])",
            "contains(json.marshal(a), `?`)",
            "contains(yaml.marshal(a), `?`)",
            "contains(sprintf(`%v`, [a.value]), `x`)",
            "contains(replace(`acl=X`, `X`, a.value), `public`)",
            "regex.match(`x`, concat(`,`, [`a`, $`{a.value}!`]))",
            "object.subset(a, {`value`: {`a`: [1]}})",
            "object.union(a, {`value`: {`b`: 1}}).value.c",
            "json.filter(a, [`value/a`])",
        ],
    );
}

#[test]
fn doubt_travels_through_helpers_and_collections() {
    expect(
        Verdict::NeedsReview,
        &[
            "is_open(a)",
            "not is_open(a)",
            "kind(a) == `closed`",
            "count([1 | is_open(a)]) > 0",
            "count([1 | is_open(a)]) == 0",
            "{x | some x in a.list; x == `y`} == set()",
            "every x in a.list { x != `y` }",
            "count({a.value, `x`}) == 2",
            "[x | some x in a.list; x != 4][0] == `seen`",
        ],
    );
}

#[test]
fn what_holds_whatever_a_token_stands_for_is_denied() {
    expect(
        Verdict::Denied,
        &[
            "a.value",
            "a.value != null",
            "a.value == a.twin",
            "a.value != a.other",
            "`seen` in a.list",
            "count(a) > 0",
            "count(a.list) == 2",
            "some _ in a",
            "sprintf(`%v`, [a.value])",
            "startswith(a.value, `sanitized:v1:`)",
            "is_string(a.value); startswith(a.value, `sanitized:`)",
            "contains(json.marshal(a), `sanitized:v1:`)",
            "startswith(a.arn, `arn:`)",
            "a.arn != `other`",
            "split(a.arn, `:`)[0] == `arn`",
            "contains(a.text, `key`)",
            "json.unmarshal(a.text).port == 22",
            "json.unmarshal(a.text).key == a.value",
            "json.unmarshal(json.marshal(a)) == a",
            "object.subset(a, {`stage`: `dev`})",
            "object.union(a, {`value`: 1}).value == 1",
            "json.remove(a, [`value`]).stage",
            "either(a)",
            "same(a) == `same`",
            "kind(a) != `other`",
            "sprintf(`is %s`, [kind(a)])",
            "count([x | some x in a.list; x != `y`]) > 0",
            "count({a.value, a.twin, a.other}) == 2",
        ],
    );
}

#[test]
fn what_fails_whatever_a_token_stands_for_is_allowed() {
    expect(
        Verdict::Allowed,
        &[
            "not a.value",
            "a.value == null",
            "is_null(a.flag)",
            "a.value == a.other",
            "a.arn == `other`",
            "endswith(a.arn, `:user`)",
            "is_number(a.arn)",
            "a.arn[_]",
            "not either(a)",
            "kind(a) == `other`",
            "a.list == [3, `other`]",
            "count([1 | is_open(a)]) > 1",
            "every x in a.list { x == `y` }",
        ],
    );
}

fn undecided(evaluation: &Evaluation) -> Vec<Option<&str>> {
    let findings =
        evaluation.findings().iter().filter(|finding| finding.status == Status::Undecided);
    findings.map(|finding| finding.address.as_deref()).collect()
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
        assert!(undecided(&evaluation).contains(&Some("vault.hidden")), "{rules}");
        assert_eq!(evaluation.verdict(), verdict, "{rules}");
    }
}

#[test]
fn an_undecided_finding_names_the_resource_the_attribute_and_the_expression() {
    let rules = r#"deny contains group.address if {
        some group in input.terraform.resource_changes
        "0.0.0.0/0" in group.change.after.ingress[_].cidr_blocks
    }"#;
    for plan in ["aws-stack-tf115", "aws-stack-tofu111"] {
        let evaluation = evaluate(rules, &corpus_input(plan));
        assert_eq!(undecided(&evaluation), [Some("aws_security_group.partner")]);
        let finding = evaluation.findings().last().unwrap();
        assert!(finding.message.starts_with("`change.after.ingress` is sensitive"), "{finding:?}");
        assert_eq!(finding.position.as_ref().unwrap().to_string(), "policy.rego:4:9");
        assert!(finding.condition.as_ref().unwrap().starts_with(r#""0.0.0.0/0" in group"#));
    }
}

#[test]
fn a_key_that_is_a_token_may_be_any_key() {
    let secret = "a-Secret-of-over-16-bytes";
    let input =
        creating([("a.b", json!({"value": secret, "map": {secret: 1}}), json!({"value": true}))]);
    for (body, verdict) in [
        ("a.map.admin", Verdict::NeedsReview),
        ("a.map[a.value]", Verdict::Denied),
        ("a.admin", Verdict::Allowed),
    ] {
        assert_eq!(evaluate(&rule(body), &input).verdict(), verdict, "{body}");
    }
}

#[test]
fn a_mask_or_a_path_that_was_folded_under_a_token_is_not_taken_at_its_word() {
    let change = json!({
        "actions": ["delete", "create"], "before": {"o": {"k": 1}}, "after": {"o": {"k": 1}, "known": [{}], "p": {}},
        "before_sensitive": {"o": true}, "after_sensitive": {"o": true, "known": true},
        "after_unknown": {"o": {"z": true}, "known": [{}], "p": {"z": true}}, "replace_paths": [["o", "k"], ["p"]],
    });
    let plan = json!({"format_version": "1.2", "resource_changes": [{"address": "a.b", "type": "a", "change": change}]});
    let input = sanitize(plan.to_string().as_bytes(), None);
    for (body, verdict) in [
        ("r.change.after_unknown.o.z == true", Verdict::NeedsReview),
        ("not r.change.after_unknown.o.z", Verdict::NeedsReview),
        ("r.change.after_unknown.known", Verdict::NeedsReview),
        ("[`o`, `k`] in r.change.replace_paths", Verdict::NeedsReview),
        ("a.o != r.change.before.o", Verdict::NeedsReview),
        ("r.change.after_unknown.o", Verdict::Denied),
        ("r.change.after_unknown.p.z; [`p`] in r.change.replace_paths", Verdict::Denied),
        ("r.change.replace_paths[_][0] == `o`", Verdict::Denied),
        ("r.change.after_unknown.o == true", Verdict::Allowed),
        ("r.change.after_unknown.known[_].z", Verdict::Allowed),
    ] {
        assert_eq!(evaluate(&rule(body), &input).verdict(), verdict, "{body}");
    }
}

#[test]
fn a_walk_for_the_plans_own_records_is_in_doubt_only_at_a_token_that_could_pass_for_one() {
    let search = "walk(input.terraform, [_, found]); found.mode == `data`";
    for (secret, verdict) in [
        (json!("text"), Verdict::Allowed),
        (json!({"user": ["name"]}), Verdict::Allowed),
        (json!([{"mode": "data"}]), Verdict::NeedsReview),
    ] {
        let input = creating([("a.b", json!({"value": secret}), json!({"value": true}))]);
        assert_eq!(evaluate(&rule(search), &input).verdict(), verdict, "{secret}");
        for anything in
            ["walk(a, [_, found]); found.user", "walk(a, [_, text]); json.unmarshal(text).mode"]
        {
            assert_eq!(
                evaluate(&rule(anything), &input).verdict(),
                Verdict::NeedsReview,
                "{secret}"
            );
        }
    }
}
