//! What does not compile, and where the problem points.

use plan_sanitize::policy::{Options, PolicySet, Sources};
use plan_sanitize::verdict::Status;

use crate::harness::{compile, corpus_input, messages};

#[test]
fn a_mistake_is_a_problem_at_its_line_and_column() {
    let cases = [
        ("deny(_) := 1", "rule_shape", "2:1"),
        (r#"warn.tags contains "x""#, "rule_shape", "2:1"),
        ("deny contains 1\ndeny := 2", "rule_conflict", "3:1"),
        ("deny contains a\na := 1\na.b := 2", "rule_conflict", "3:1"),
        ("deny contains a\ndefault a := 1\ndefault a := 2", "rule_conflict", "4:9"),
        (r#"deny[msg] { msg := "x" }"#, "rego_v0", "2:11"),
        (r#"deny contains 1 if re_match("a", "a")"#, "rego_v0", "2:20"),
        ("deny contains 1 if {\n\t\tinput.a ==\n}", "syntax_error", "4:1"),
        ("deny contains 1 if {\n\t\t\"é\" ? 1\n}", "syntax_error", "3:7"),
        (r#"deny contains $"{1"#, "syntax_error", "2:19"),
        ("deny contains 1e999999999", "syntax_error", "2:15"),
        ("deny contains 1 if input.a := 1", "syntax_error", "2:20"),
        ("deny contains 1 if {\n\tfalse\n\thttp.send({})\n}", "forbidden_function", "4:2"),
        ("deny contains opa.runtime()", "forbidden_function", "2:15"),
        (r#"deny contains rand.intn("a", 9)"#, "forbidden_function", "2:15"),
        (r#"deny contains $"é {startwith("a", "b")}""#, "unknown_function", "2:20"),
        ("deny contains 1\nunused if data.lib.helper(1)", "unknown_function", "3:11"),
        ("deny contains count(1, 2, 3)", "wrong_arity", "2:15"),
        ("deny contains f\nf(x) := x", "wrong_arity", "2:15"),
        ("deny contains msg if mgs := 1", "unsafe_variable", "2:15"),
        ("deny contains 1 if inptu.a", "unsafe_variable", "2:20"),
        ("deny contains 1 if not input.a[_] == 1", "unsafe_variable", "2:32"),
        ("deny contains x if { x := 1; x := 2 }", "variable_redeclared", "2:30"),
        ("deny contains a\na := b\nb := [x | x := a]", "recursion", "3:1"),
        ("deny contains f(1)\nf(x) := f(x)", "recursion", "3:1"),
        ("deny contains count(data)", "recursion", "2:1"),
        ("deny contains 1 if true with a.b as 1\na := {}", "invalid_with", "2:30"),
    ];
    for (rules, code, position) in cases {
        let error = compile(rules, Options::default()).expect_err(rules);
        let found = (error.code(), error.problems()[0].position().map(|at| at.to_string()));
        assert_eq!(found, (code, Some(format!("policy.rego:{position}"))), "{rules}\n{error}");
    }
}

#[test]
fn text_made_to_exhaust_the_compiler_is_refused() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(2000), close.repeat(2000));
    let chain = (0..5000).map(|n| format!("r{n} := r{}\n", n + 1)).collect::<String>();
    let cases = [
        format!("deny contains {}", nested("[", "]")),
        format!("deny contains {}", nested("(", ")")),
        format!("deny contains {}", nested("$\"{", "}\"")),
        format!("deny contains {}", nested("{a | ", " ? }")),
        format!("deny contains 1{}", "+1".repeat(5000)),
        format!("deny contains input{}", ".a".repeat(5000)),
        format!("deny contains \"{}\" ?", "a".repeat(100_000)),
        format!("deny contains r0\n{chain}r5000 := 1"),
    ];
    for rules in cases {
        assert!(compile(&rules, Options::default()).is_err(), "{}", &rules[..30]);
    }
}

#[test]
fn rules_in_another_package_are_never_passed_over_in_silence() {
    let load = |files: &[(&str, &str)], namespaces: &[&str]| {
        let mut sources = Sources::new();
        for (name, package) in files {
            sources.add(name, &format!("package {package}\ndeny contains \"{package}\"")).unwrap();
        }
        let namespaces = namespaces.iter().map(|&name| name.to_owned()).collect();
        PolicySet::compile(&sources, Options { namespaces, ..Options::default() })
    };
    let both = [("a.rego", "zenfra"), ("b.rego", "main")];

    let error = load(&both[1..], &["zenfra"]).unwrap_err();
    assert!(
        error.code() == "no_rules" && error.to_string().contains("--namespace main"),
        "{error}"
    );
    assert_eq!(load(&both, &["zenfra", "mian"]).unwrap_err().code(), "no_rules");
    assert_eq!(load(&both[1..], &["zenfra", "main"]).unwrap().policies().len(), 1);
    assert_eq!(load(&both, &["zenfra"]).unwrap().warnings()[0].code(), "rule_not_evaluated");

    let evaluation =
        load(&both, &["zenfra", "main"]).unwrap().evaluate(&corpus_input("empty-tf115"));
    let policies: Vec<_> = evaluation.findings().iter().map(|finding| &*finding.policy).collect();
    assert_eq!(policies, ["main.deny", "zenfra.deny"]);
}

#[test]
fn rego_v0_runs_when_asked_for() {
    let rules = r#"
        import future.keywords.contains
        deny contains "unreached" { false }
        every(items, wanted) { count({x | x := items[_]; x != wanted}) == 0 }
        size(x) = "small" { x < 2 } { x == 10 }
        deny[msg] { re_match("^a", "ab"); any([true]); every([1], 1); msg = size(10) }"#;
    let policies = compile(rules, Options { v0_compatible: true, ..Options::default() }).unwrap();
    assert_eq!(messages(&policies.evaluate(&corpus_input("empty-tf115")), Status::Deny), ["small"]);
}
