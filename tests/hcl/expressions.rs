//! Operators, templates and functions on values that can be seen.

use crate::harness::{assert_values, one_thing};
use crate::table::shared_expressions;

/// Puts `core::` before the name of each call. A call inside a string would get one too.
fn with_prefixes(expression: &str) -> String {
    let prefix = |piece: &str| match piece.strip_suffix('(') {
        Some(before) if before.ends_with(|last: char| last.is_ascii_lowercase()) => {
            let (start, name) = piece.split_at(
                before.trim_end_matches(|letter: char| letter.is_ascii_lowercase()).len(),
            );
            // The shortest function has three letters. Anything less is part of a pattern.
            if name.len() > 3 { format!("{start}core::{name}") } else { piece.to_owned() }
        }
        _ => piece.to_owned(),
    };
    expression.split_inclusive('(').map(prefix).collect()
}

#[test]
fn expressions_mean_what_they_do_in_terraform() {
    let cases: Vec<_> = shared_expressions()
        .into_iter()
        .map(|(text, value)| (with_prefixes(&text), value))
        .collect();
    assert!(cases.len() > 400);
    assert_values(&one_thing(), &cases);
}

#[test]
fn functions_that_only_policies_have() {
    assert_values(
        &one_thing(),
        &[
            (r#"core::contains_substring("abc", "bc")"#, "true"),
            (r#"core::contains_substring("abc", "B")"#, "false"),
            (r#"core::regex_match("a1", "\\d")"#, "true"),
            (r#"core::regex_match("\\d", "a1")"#, "false"),
            (r#"core::regex_match("a", "(")"#, "error"),
            (r#"core::semvercmp("1.10.0", "1.9")"#, "1"),
            (r#"core::semvercmp("v1.2", "1.2.0+build")"#, "0"),
            (r#"core::semvercmp("1.0.0-rc.2", "1.0.0-rc.10")"#, "-1"),
            (r#"core::semvercmp("1.0.0-rc.1", "1.0.0")"#, "-1"),
            (r#"core::semvercmp("latest", "1")"#, "error"),
            (r#"core::semverconstraint("7.1", ">= 6.0, < 8, != 7.2")"#, "true"),
            (r#"core::semverconstraint("1.9.0", "~> 1.2")"#, "true"),
            (r#"core::semverconstraint("2.0.0", "~> 1.2")"#, "false"),
            (r#"core::semverconstraint("1.3.0", "~> 1.2.0")"#, "false"),
            (r#"core::semverconstraint("1.2.0", "1.2")"#, "true"),
            (r#"core::semverconstraint("2.0.0-beta", ">= 1")"#, "false"),
            (r#"core::semverconstraint("1.0.0", "> 2, about 3")"#, "error"),
            (r#"core::semverconstraint("", ">= 1")"#, "error"),
            ("core::valuetostring(null)", r#""(null)""#),
            ("core::valuetostring(1.50)", r#""1.5""#),
            (
                "core::valuetostring({ a = [1], b = {} })",
                r#""{\n  \"a\": [\n    1\n  ],\n  \"b\": {}\n}""#,
            ),
            (
                r#"[for x in [1, "a", true, [], {}, core::toset([])] : core::type(x)]"#,
                r#"["number","string","bool","list","object","set"]"#,
            ),
        ],
    );
}

#[test]
fn documented_differences_from_terraform() {
    assert_values(
        &one_thing(),
        &[
            ("core::tolist([1]) == [1]", "true"),
            ("core::toset([2, 1])[0]", "1"),
            ("1 / 0", "error"),
            ("true ? 1 : []", "1"),
            ("{ a = 1 }.b == null", "true"),
            (r#"null != { a = 1 }["b"]"#, "false"),
            ("{ a = 1 }.b.c == null", "error"),
            (r#"core::try({ a = 1 }.b == null, "absent")"#, r#""absent""#),
            ("core::can({ a = 1 }.b == null)", "false"),
        ],
    );
}

#[test]
fn what_cannot_run_offline_or_does_not_exist_is_an_error_that_try_lets_through() {
    let calls = [
        r#"core::gethttprequest("")"#,
        r#"core::getdatasource("a", {})"#,
        "plugin::a::b()",
        "core::lookup({}, 1, 1)",
        "length([])",
    ];
    for call in calls {
        let cases = [
            (format!("core::try({call}, 1)"), "error"),
            (format!("core::can({call})"), "error"),
            (format!("{call} || true"), "error"),
            (format!("true ? 1 : {call}"), "1"),
        ];
        assert_values(&one_thing(), &cases);
    }
}
