//! A policy that fails, or runs out of something, is not evaluated. It never passes.

use std::time::Duration;

use plan_sanitize::policy::Options;
use plan_sanitize::verdict::{Status, Verdict};
use serde_json::json;

use crate::harness::{compile, corpus_input, creating, evaluate, messages};

/// `x40` is `step` applied forty times to `start`, where `X` is the value before.
fn repeated(start: &str, step: &str, last: &str) -> String {
    let steps = (0..40).map(|n| format!("x{} := {}\n", n + 1, step.replace('X', &format!("x{n}"))));
    format!("deny contains 1 if {{\nx0 := {start}\n{}{last}\n}}", steps.collect::<String>())
}

#[test]
fn a_conflict_or_a_limit_is_an_error() {
    let rule = |body: &str| format!("deny contains 1 if {body}");
    let chain = (0..700).map(|n| format!("f{n}(x) := f{}([x])\n", n + 1)).collect::<String>();
    let aliases: String = (0..40).map(|n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1)).collect();
    let cases = [
        (rule("not a\na := 1\na := 2"), "a rule has two different values"),
        (rule("not a\na := x if some x in [1, 2]"), "a rule has two different values"),
        (rule("not g(0)\ng(x) := f(x)\nf(_) := 1\nf(_) := 2"), "two different results"),
        (rule("not f([1, 2])\nf(xs) := xs[_]"), "two different results"),
        (rule("not a\na[1] := x if some x in [1, 2]"), "two different values"),
        (rule("not {1: x | some x in [1, 2]}"), "two different values"),
        (rule("numbers.range(1, 1e10)"), "512 MiB"),
        (rule("f(1e30)\nf(n) := numbers.range_step(1, n, 2)"), "512 MiB"),
        (rule(r#"net.cidr_expand("8.0.0.0/6")"#), "512 MiB"),
        (rule(r#"net.cidr_expand("::/0")"#), "512 MiB"),
        (rule("bits.lsh(1, 1e12)"), "too large"),
        (rule(r#"regex.match(`((a{1000}){1000}){1000}`, "a")"#), "too large"),
        (rule(&format!("f0(1)\n{chain}f700(x) := x")), "nests over 600 levels"),
        (rule(&format!("yaml.is_valid(`a0: &a0 1\n{aliases}`)")), "too large"),
        (repeated("3", "X * X", "true"), "too large"),
        (repeated(r#""ab""#, r#"concat("", [X, X])"#, "true"), "512 MiB"),
        (repeated(r#""ab""#, r#"replace(X, "", X)"#, "true"), "512 MiB"),
        (repeated("[1]", "[X, X]", "json.marshal(x40)"), "512 MiB"),
        (rule(r#"units.parse_bytes("1e999999999")"#), "too large"),
        (rule("[[a, b] | some a in n; some b in n]\nn := numbers.range(1, 1e5)"), "512 MiB"),
        (repeated("[1]", "array.concat(X, X)", "true"), "512 MiB"),
    ];
    let input = corpus_input("empty-tf115");
    for (rules, words) in cases {
        // On a busy machine, the default time could run out before the memory does.
        let options = Options { timeout: Duration::from_secs(600), ..Options::default() };
        let evaluation = compile(&rules, options).unwrap().evaluate(&input);
        let errors = messages(&evaluation, Status::Error);
        assert!(matches!(errors[..], [only] if only.contains(words)), "{rules}\n{errors:?}");
        assert_eq!(evaluation.verdict(), Verdict::NotEvaluated, "{rules}");
    }
}

#[test]
fn an_endless_evaluation_is_stopped() {
    let loops =
        "n := numbers.range(1, 100000); some a in n; some b in n; some c in n; a + b + c < 0";
    let cases = [
        format!("deny contains 1 if {{ {loops} }}"),
        format!("warn contains 1 if not f(1)\nf(_) if {{ {loops} }}"),
        format!("deny contains 1 if count([1 | {loops}]) > 0"),
        "deny contains 1 if { n := numbers.range(1, 1e6); some a in n; a - 2e6 in n }".to_owned(),
        repeated("{}", r#"{"a": X, "b": X}"#, "object.union(x40, x39)"),
        repeated("[1]", "[X, X]", "x40 == [x39, x39]"),
        repeated("[1]", "[X, X]", "sort([x40, x40, x39])"),
        repeated("[1]", "[X, X]", "walk(x40, [_, 2])"),
        "deny contains 1 if object.subset(n, array.concat(array.slice(n, 0, 5e4), [1]))\n\
            n := [0 | some _ in numbers.range(1, 1e5)]"
            .to_owned(),
    ];
    for rules in cases {
        let options = Options { timeout: Duration::from_millis(100), ..Options::default() };
        let evaluation = compile(&rules, options).unwrap().evaluate(&corpus_input("empty-tf115"));
        let policies: Vec<_> =
            evaluation.findings().iter().map(|finding| &*finding.policy).collect();
        assert_eq!(policies, ["time_budget_exceeded"], "{rules}");
    }
}

#[test]
fn a_thousand_rules_may_lie_within_one_another_on_a_small_stack() {
    let steps = [
        "default fA(_) := 0\nfA(x) := fB(x)",
        "fA(x) := [y | some y in [fB(x)]][0]",
        "fA(x) := x if not not_fA\nnot_fA if not fB(1)",
    ];
    for (step, length) in steps.into_iter().zip([1000, 1000, 500]) {
        let chain = (0..length)
            .map(|n| step.replace('A', &n.to_string()).replace('B', &(n + 1).to_string()) + "\n");
        let rules =
            format!("deny contains f0(\"deep\")\nf{length}(x) := x\n{}", chain.collect::<String>());
        let input = corpus_input("empty-tf115");
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        let evaluation = thread.spawn(move || evaluate(&rules, &input)).unwrap().join().unwrap();
        assert_eq!(messages(&evaluation, Status::Deny), ["deep"], "{step}");
    }
}

#[test]
fn values_that_are_no_longer_in_use_do_not_count_against_the_memory() {
    let rules = r#"text := concat("", ["0123456789" | some _ in numbers.range(1, 1e5)])
        deny contains "done" if every n in numbers.range(1, 700) { count([concat("", [text, "!"]), n]) == 2 }"#;
    assert_eq!(messages(&evaluate(rules, &corpus_input("empty-tf115")), Status::Deny), ["done"]);
}

/// Going through the set once for each resource would run out of time.
#[test]
fn a_set_with_doubtful_members_is_measured_and_searched_without_going_through_it() {
    let resource = |n| (format!("thing.n{n}"), json!({"size": n}), json!({"size": true}));
    let input = creating((0..100_000).map(resource));
    let rules = r#"changes := input.terraform.resource_changes
        large := {"thing": {r.name | some r in changes; r.change.after.size > 1}}
        deny contains "done" if every r in changes {
            count(large[r.type]) <= 100000
            count(large[r.type] & {r.name}) <= 1
        }"#;
    assert_eq!(messages(&evaluate(rules, &input), Status::Deny), ["done"]);
}

#[test]
fn what_an_earlier_with_worked_out_gives_way_when_memory_runs_short() {
    let rules = r#"megabyte := concat("", ["0123456789" | some _ in numbers.range(1, 1e5)])
        texts := [concat("", [megabyte]) | some _ in numbers.range(1, input.megabytes)]
        taken(megabytes) := n if n := count(texts) with input as {"megabytes": megabytes}
        deny contains taken(200) + taken(400)"#;
    assert_eq!(messages(&evaluate(rules, &corpus_input("empty-tf115")), Status::Deny), ["600"]);
}

#[test]
fn rules_and_calls_are_worked_out_once_unless_with_changes_them() {
    let rules = r#"
        costly(x) := count([1 | some _ in numbers.range(1, 100)]) + x + input.zenfra.input_version if print("call", x)
        shared := costly(1) if print("rule")
        deny contains costly(1) + shared
        deny contains costly(2) + shared
        deny contains n if n := shared with input.zenfra.input_version as 5"#;
    let evaluation = evaluate(rules, &corpus_input("empty-tf115"));
    assert_eq!(messages(&evaluation, Status::Deny), ["106", "204", "205"]);
    assert_eq!(evaluation.output(), ["call 1", "rule", "call 2", "rule", "call 1"]);
}

/// Working `total` out under each `with` would run far past the deadline.
#[test]
fn the_same_with_shares_its_rules_unless_they_print() {
    let rules = r#"
        total := count([1 | some _ in numbers.range(1, input.last)])
        loud := total if print("loud")
        deny contains n if { some _ in numbers.range(1, 1e5); n := total with input as {"last": 1e5} }
        deny contains n if { some _ in [1, 2]; n := loud with input as {"last": 999} }"#;
    let evaluation = evaluate(rules, &corpus_input("empty-tf115"));
    assert_eq!(messages(&evaluation, Status::Deny), ["100000", "999"]);
    assert_eq!(evaluation.output(), ["loud", "loud"]);
}

#[test]
fn an_error_names_its_place_quotes_no_value_and_stops_no_other_rule() {
    let rules = "deny contains name\ndeny contains \"next\"\n\
        name := x if some x in input.terraform.resource_changes[0].change.after";
    let evaluation =
        evaluate(rules, &creating([("a.b", json!({"x": "one", "y": "two"}), json!({}))]));
    let found: Vec<_> = evaluation.findings().iter().map(|finding| &*finding.message).collect();
    assert_eq!(found, ["a rule has two different values, at policy.rego:4:1", "next"]);
}

#[test]
fn a_built_in_error_is_undefined_unless_errors_are_strict() {
    let unguarded =
        r#"deny contains 1 if startswith(input.terraform.resource_changes[_].module_address, "m")"#;
    let guarded = r#"deny contains 1 if {
        some r in input.terraform.resource_changes
        nested(r)
        startswith(r.module_address, "m")
    }
    nested(r) if r.module_address != null"#;
    let input = creating([("a.b", json!({}), json!({}))]);
    for (rules, strict_builtin_errors, verdict) in [
        (unguarded, false, Verdict::Allowed),
        (unguarded, true, Verdict::NotEvaluated),
        (guarded, true, Verdict::Allowed),
    ] {
        let policies = compile(rules, Options { strict_builtin_errors, ..Options::default() });
        assert_eq!(policies.unwrap().evaluate(&input).verdict(), verdict, "{rules}");
    }
}

#[test]
fn values_as_deep_as_a_plan_may_nest_are_read() {
    let deep = (0..120).fold(json!("bottom"), |inner, _| json!({"a": [inner]}));
    let rules = r#"deny contains count(path) if walk(input.terraform.resource_changes[0].change.after, [path, "bottom"])
        warn contains "same" if json.unmarshal(json.marshal(input)) == input"#;
    let evaluation = evaluate(rules, &creating([("a.b", deep, json!({}))]));
    let found: Vec<_> = evaluation.findings().iter().map(|finding| &*finding.message).collect();
    assert_eq!(found, ["240", "same"]);
}
