//! What people pass by mistake: exit 2, no output, and a message with the cause and the remedy.

use crate::plans::{entry, plan_after, plan_of, utf16};
use crate::support::{Scratch, corpus};

const SHOW: &str = "show -json";

fn real_plan() -> String {
    String::from_utf8(corpus::plan("copies-tf115").bytes()).unwrap()
}

#[test]
fn each_mistaken_file_has_its_own_message() {
    let scratch = Scratch::new();
    let sample = |name: &str| corpus::read(&format!("not-plans/{name}"));
    let plan = real_plan();
    let line = plan.trim_end();
    let with_version = |version: &str| plan.replacen(r#""1.2""#, version, 1).into_bytes();
    let cases: Vec<(&str, Vec<u8>, &str, &str)> = vec![
        // (case, file, code, remedy)
        ("state", sample("state-tf115.json"), "state_not_plan", SHOW),
        ("OpenTofu's state", sample("state-tofu111.json"), "state_not_plan", SHOW),
        ("no state", sample("no-state-tf115.json"), "state_not_plan", SHOW),
        ("pulled state", sample("state-pull-tf115.json"), "state_not_plan", "plan -out"),
        ("binary", sample("binary-tf115.tfplan"), "binary_plan", SHOW),
        ("OpenTofu's binary", sample("binary-tofu111.tfplan"), "binary_plan", SHOW),
        ("log", sample("log-stream-tf115.jsonl"), "log_stream", "plan -out"),
        ("OpenTofu's log", sample("log-stream-tofu111.jsonl"), "log_stream", "plan -out"),
        ("for people", sample("human-tf115.txt"), "human_readable_plan", SHOW),
        ("sanitized", scratch.pipe(&[], &plan).ok().stdout, "already_sanitized", "check"),
        ("stored", corpus::read("format-1/input.json.zst"), "already_sanitized", "check"),
        (
            "wrapper before",
            format!("[command]/opt/terraform-bin show -json tfplan\n{plan}").into(),
            "ci_wrapper",
            "terraform_wrapper: false",
        ),
        (
            "wrapper after",
            format!("{line}\n::debug::Terraform exited with code 0.\n::debug::stdout: {line}%0A\n")
                .into(),
            "ci_wrapper",
            "terraform_wrapper: false",
        ),
        (
            "Terragrunt",
            format!("12:00:01.123 STDOUT tofu: {plan}").into(),
            "text_before_plan",
            "terragrunt",
        ),
        ("empty", Vec::new(), "empty_input", "command before"),
        ("blank", "\u{feff}\r\n".into(), "empty_input", "command before"),
        ("cut short", plan[..plan.len() / 2].into(), "truncated", SHOW),
        ("two plans", plan.repeat(2).into(), "several_plans", "one plan at a time"),
        ("format 0.2", with_version(r#""0.2""#), "unsupported_format", "Terraform 1."),
        ("format 2.0", with_version(r#""2.0""#), "unsupported_format", "upgrade"),
        ("format 10.0", with_version(r#""10.0""#), "unsupported_format", "upgrade"),
        ("other JSON", br#"{"name":"CANARY"}"#.into(), "not_a_plan", SHOW),
        ("a list of plans", format!("[{plan}]").into(), "not_a_plan", SHOW),
        ("gzip", b"\x1f\x8b\x08\0".into(), "gzip_input", "gzip -dc"),
        ("Latin-1", b"{\"a\":\"CANARY\xe9\"}".into(), "invalid_encoding", "UTF-8"),
        (
            "UTF-16 with no mark",
            utf16(&plan, u16::to_le_bytes)[2..].into(),
            "invalid_encoding",
            "iconv",
        ),
        (
            "broken in a dropped section",
            plan.replacen(r#""variables":{"#, r#""variables":{CANARY"#, 1).into(),
            "invalid_json",
            "column",
        ),
    ];
    for (case, file, code, remedy) in cases {
        scratch.write("plan.json", &file);
        for outcome in [scratch.pipe(&[], &file), scratch.run(&["plan.json"])] {
            assert!(
                outcome.stderr.starts_with(&format!("error[{code}]")),
                "{case}: {}",
                outcome.stderr
            );
            assert!(!outcome.refused(remedy).stderr.contains("CANARY"), "{case}");
        }
    }
    scratch.run(&["."]).refused("is_directory").refused(SHOW);
    scratch.run(&["missing.json"]).refused("unreadable").refused("missing.json");
}

#[test]
fn a_plan_cut_anywhere_is_called_cut_short() {
    let plan = plan_after(r#"{"é😀\u00e9\n":[-1.5e+3,true,false,null]}"#, "{}");
    for length in 1..plan.len() {
        let cut =
            crate::plans::sanitizer().sanitize(&plan.as_bytes()[..length], &Default::default());
        assert_eq!(cut.unwrap_err().code(), "truncated", "after {length} bytes");
    }
}

#[test]
fn a_field_of_the_wrong_type_is_named_but_not_quoted() {
    let top =
        |member: &str| format!(r#"{{"format_version":"1.2","planned_values":{{}},{member}}}"#);
    let cases = [
        ("format_version", r#"{"format_version":1.2,"resource_changes":[]}"#.to_owned()),
        ("resource_changes", top(r#""resource_changes":{"CANARY":1}"#)),
        ("resource_changes[]", plan_of(r#""CANARY""#)),
        ("errored", top(r#""errored":"CANARY""#)),
        ("checks[]", top(r#""checks":["CANARY"]"#)),
        ("status", top(r#""checks":[{"status":{"message":"CANARY"}}]"#)),
        ("variables", top(r#""variables":["CANARY"]"#)),
        (
            "sensitive",
            top(r#""configuration":{"root_module":{"variables":{"v":{"sensitive":"true"}}}}"#),
        ),
        ("address", plan_of(r#"{"address":["CANARY"]}"#)),
        ("change", plan_of(r#"{"change":"CANARY"}"#)),
        ("actions", plan_of(r#"{"change":{"actions":"delete"}}"#)),
        ("actions[]", plan_of(r#"{"change":{"actions":[["delete"]]}}"#)),
        ("after_sensitive", plan_after(r#""CANARY""#, r#""true""#)),
        ("replace_paths", plan_of(&entry("t", r#""replace_paths":"CANARY""#))),
    ];
    let scratch = Scratch::new();
    for (field, plan) in cases {
        let outcome =
            scratch.pipe(&[], plan).refused("wrong_type").refused(&format!("`{field}` at byte"));
        assert!(!outcome.stderr.contains("CANARY"), "{field}");
    }
}

#[test]
fn a_repeated_key_among_the_plan_s_own_fields_is_refused() {
    let plans = [
        r#"{"format_version":"1.2","resource_changes":[],"resource_changes":[]}"#.to_owned(),
        plan_of(r#"{"change":{},"\u0063hange":{}}"#),
        plan_of(&entry("t", r#""after":1,"after_sensitive":true,"after_sensitive":false"#)),
        plan_of(&entry("t", r#""after":null,"after":1"#)),
    ];
    for plan in plans {
        Scratch::new().pipe(&[], plan).refused("repeated_key");
    }
}

#[test]
fn a_value_without_a_canonical_form_is_refused_only_where_it_must_become_a_token() {
    let scratch = Scratch::new();
    for (value, code) in [
        (r#"["\ud800"]"#, "lone_surrogate"),
        (r#"{"\udc00":0}"#, "lone_surrogate"),
        ("1e1000000000", "huge_exponent"),
    ] {
        scratch.pipe(&[], plan_after(value, "false")).ok();
        scratch.pipe(&[], plan_after(value, "true")).refused(code);
    }
    scratch.pipe(&[], plan_after("1e999999999", "true")).ok();
}
