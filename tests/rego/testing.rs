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
        (
            "test_it if numbers.range(1, 1e9)",
            "a_test.rego:2:12: a built-in function would give over",
        ),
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
