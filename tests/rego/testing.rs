//! The runner of `*_test.rego`, and the tests that are written in Rego.

use plan_sanitize::policy::{Options, PolicySet, Sources, TestOutcome};

use crate::harness::{path, templates, test};

#[test]
fn the_tests_of_the_language_and_of_the_templates_pass() {
    for folder in ["tests/rego/language", "templates"] {
        let run = test(&path(folder));
        let failed =
            run.results.iter().filter(|test| matches!(test.outcome, TestOutcome::Failed(_)));
        assert!(run.is_success(), "{:#?}\n{:#?}", run.problems, failed.collect::<Vec<_>>());
    }
}

#[test]
fn each_template_passes_its_tests_alone() {
    for template in templates() {
        let mut sources = Sources::new();
        sources.read(&template).unwrap().read(template.replace(".rego", "_test.rego")).unwrap();
        assert!(PolicySet::test(&sources, &Options::default()).is_success(), "{template}");
    }
}

#[test]
fn a_test_that_does_not_hold_says_why() {
    let cases = [
        ("test_it if false", "its body does not hold"),
        ("test_it := false", "its value is not `true`"),
        ("test_it := 1", "its value is not `true`"),
        (
            r#"test_it[name] := name == "a" if some name in ["a", "b"]"#,
            r#"the case ["b"] does not hold"#,
        ),
        ("f(_) := 1\nf(_) := 2\ntest_it if f(0)", "two different results"),
        ("test_it if numbers.range(1, 1e9)", "a_test.rego:2:12: the evaluation needs more than"),
        ("test_it if {\nn := 20 + 21\nn == 42\n}", "a_test.rego:4:1: n == 42\n  n is 41"),
        (
            "test_it if count(input.a) == 1 with input.a as [1, {2}]",
            "  count(input.a) is 2\n  input.a is [1, {2}]",
        ),
        ("test_it if input.a.b == 1", "  input.a.b is undefined"),
        ("test_it if every n in [1, 5] {\nn < 3\n}", "3:1: n < 3\n  n is 5"),
        (
            "test_it[name] if {\nsome name, n in {`good`: 1, `bad`: 2}\nn == 1\n}",
            "the case [\"bad\"] does not hold\na_test.rego:4:1: n == 1\n  n is 2",
        ),
        ("p[k].r := {`s`: 1} if k := `q`\np.q.r.t := 2\ntest_it if p", "two different values"),
    ];
    for (rules, why) in cases {
        let mut sources = Sources::new();
        sources.add("a_test.rego", &format!("package a\n{rules}\ntest_next if true")).unwrap();
        let run = PolicySet::test(&sources, &Options::default());
        let outcomes: Vec<_> = run.results.iter().map(|result| &result.outcome).collect();
        let is_expected = matches!(outcomes[..], [TestOutcome::Failed(said), TestOutcome::Passed] if said.contains(why));
        assert!(is_expected, "{rules}: {outcomes:?}");
    }
}

#[test]
fn the_tests_of_rego_v0_pass() {
    let options = Options { v0_compatible: true, ..Options::default() };
    let run =
        PolicySet::test(Sources::new().read(path("tests/rego/language-v0")).unwrap(), &options);
    assert!(run.is_success() && run.passed() == 5, "{run:#?}");
}

#[test]
fn a_test_keeps_what_it_prints_and_may_have_lines_of_any_length() {
    let long = "x".repeat(100_000);
    let text = format!(
        "package a\ntest_it if {{ print(`got`, 1, [`a`], input.none); count(`{long}`) == 1e5 }}"
    );
    let run =
        PolicySet::test(Sources::new().add("a_test.rego", &text).unwrap(), &Options::default());
    assert!(run.is_success());
    assert_eq!(run.results[0].output, [r#"got 1 ["a"] <undefined>"#]);
}

#[test]
fn a_test_may_stand_in_a_file_of_any_name() {
    let run = PolicySet::test(
        Sources::new().add("a.test.rego", "package a\ntest_it if false").unwrap(),
        &Options::default(),
    );
    assert_eq!(run.failed(), 1);
}
