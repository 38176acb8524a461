//! `input` blocks: their types, their sources, and the secrecy of sensitive ones.

use plan_sanitize::policy::{LoadError, Options, PolicySet};
use plan_sanitize::verdict::{Evaluation, Verdict};

use crate::harness::{one_thing, sources};
use crate::support::{Scratch, corpus, run};

/// A policy that always fails, with `input.x` as JSON for its message.
fn showing(declaration: &str) -> String {
    format!(
        r#"input "x" {{
          {declaration}
        }}
        resource_policy "*" "p" {{
          enforce {{
            condition     = [input.x] == []
            error_message = "is ${{core::jsonencode(input.x)}}"
          }}
        }}"#
    )
}

fn evaluate(policy: &str, given: Option<&str>) -> Result<Evaluation, LoadError> {
    let mut options = Options::default();
    options.inputs.explicit.extend(given.map(|text| ("x".to_owned(), text.to_owned())));
    Ok(PolicySet::compile(&sources(&[("a.policy.hcl", policy)]), options)?.evaluate(&one_thing()))
}

#[test]
fn a_value_takes_the_declared_type() {
    let object = "type = object({ a = number, b = optional(string, \"z\"), c = optional(bool) })";
    let cases = [
        ("type = string", Some("[1]"), r#"is "[1]""#),
        ("type = number", Some("1.50"), "is 1.5"),
        ("type = any", Some("[22]"), "is [22]"),
        ("type = any", Some("word"), "input_invalid"),
        ("type = bool", Some("true"), "is true"),
        ("type = list(string)", Some("[2, true]"), r#"is ["2","true"]"#),
        ("type = set(number)", Some(r#"[10, "2", 2]"#), "is [2,10]"),
        ("type = map(any)", Some("{ a = [] }"), r#"is {"a":[]}"#),
        ("type = tuple([string, number])", Some(r#"[1, "2"]"#), r#"is ["1",2]"#),
        (object, Some("{ a = 1, d = 2 }"), r#"is {"a":1,"b":"z","c":null}"#),
        ("type = string\ndefault = 60 * 60", None, r#"is "3600""#),
        ("type = string\nnullable = true", None, "is null"),
        ("type = string", None, "the input `x` has no value and no default"),
        ("type = number", Some("many"), "input_invalid"),
        ("type = list(string)", Some("a,b"), "input_invalid"),
        (object, Some("{}"), "input_invalid"),
        ("type = number\ndefault = []", None, "invalid_value"),
    ];
    for (declaration, given, expected) in cases {
        let found = evaluate(&showing(declaration), given);
        let found =
            found.as_ref().map_or_else(|error| error.code(), |found| &found.findings()[0].message);
        assert_eq!(found, expected, "{declaration} given {given:?}");
    }
}

#[test]
fn a_level_can_come_from_an_input() {
    let policy =
        showing("type = string").replace("enforce {", "enforcement_level = input.x\nenforce {");
    let verdict = |level| evaluate(&policy, Some(level)).unwrap().verdict();
    assert_eq!(
        ["advisory", "mandatory", "off"].map(verdict),
        [Verdict::Allowed, Verdict::Denied, Verdict::NotEvaluated]
    );
}

#[test]
fn a_sensitive_input_is_compared_and_never_shown() {
    let policy = r#"input "x" {
      type      = string
      sensitive = true
    }
    locals { loud = core::upper(input.x) }
    resource_policy "*" "p" {
      locals { parts = [for part in core::split("-", local.loud) : part] }
      enforce {
        condition     = local.parts[0] != "HUSH"
        error_message = "${meta.type}: ${local.parts[1]}"
        info_message  = core::format("%s", local.parts[1])
      }
      enforce { condition = attrs[input.x] }
      enforce { condition = core::regex(input.x, "") }
    }"#;
    let found = evaluate(policy, Some("hush-canary")).unwrap();
    assert!(
        found.findings().iter().any(|finding| finding.message == "thing: (sensitive value)"),
        "{found:?}"
    );
    assert!(!format!("{found:?}").to_lowercase().contains("canary"), "{found:?}");
    let refused =
        evaluate(&policy.replace("= string", "= list(string)"), Some("[canary")).unwrap_err();
    assert!(!refused.problems().iter().any(|problem| problem.render(false).contains("canary")));
}

#[test]
fn a_flag_outranks_the_environment_which_outranks_a_file() {
    let scratch = Scratch::new();
    scratch.write("a.policy.hcl", showing("type = string\ndefault = \"default\""));
    scratch.write("values", "x = \"file\"");
    let plan = corpus::plan("deposed-tf115").path();
    let message = |flags: &[&str], environment: Option<&str>| {
        let mut command = scratch.command(
            &[&["check", "-p", "a.policy.hcl", "--format", "json", &plan], flags].concat(),
        );
        command.envs(environment.map(|value| ("TFPOLICY_INPUT_x", value)));
        run(&mut command).json()["findings"][0]["message"].as_str().unwrap().to_owned()
    };
    assert_eq!(message(&[], None), r#"is "default""#);
    assert_eq!(message(&["--input-file", "values"], None), r#"is "file""#);
    assert_eq!(message(&["--input-file", "values"], Some("environment")), r#"is "environment""#);
    assert_eq!(message(&["--input", "x=flag"], Some("environment")), r#"is "flag""#);
    scratch.run(&["check", "-p", "a.policy.hcl", "--input", "y=1", &plan]).exits(2);
}
