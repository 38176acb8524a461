//! Rego and HCL give the same status for the same question about a hidden value, but where they differ on purpose.

use serde_json::json;

use super::*;

const ALLOWED: i32 = 0;
const DENIED: i32 = 1;
const REVIEW: i32 = 3;

/// The exit status in each language, for a rule that denies if the question's answer is yes.
fn statuses(rego: &str, hcl: &str) -> [i32; 2] {
    let secret = "a-Secret-of-over-16-bytes";
    let change = json!({
        "actions": ["create"],
        "after": {"value": secret, "twin": secret, "other": 7, "flag": false, "list": [3, "seen"], "stage": "dev", "arn": format!("arn:{secret}")},
        "after_sensitive": {"value": true, "twin": true, "other": true, "flag": true, "list": [true, false]},
        "after_unknown": {"pending": true, "unset": true},
    });
    let block =
        json!({"address": "thing.a", "expressions": {"pending": {"references": ["other.b"]}}});
    let plan = json!({
        "format_version": "1.2",
        "resource_changes": [{"address": "thing.a", "type": "thing", "change": change}],
        "configuration": {"root_module": {"resources": [block]}},
    });
    let rego = format!(
        "package zenfra\ndeny contains 1 if {{\nattrs := input.terraform.resource_changes[0].change.after\n{rego}\n}}"
    );
    let hcl =
        format!("resource_policy \"thing\" \"p\" {{\n enforce {{ condition = !({hcl}) }}\n}}");
    [("p.rego", rego), ("p.policy.hcl", hcl)].map(|(name, text)| {
        with_policies(&[(name, &text)]).pipe(&["check", "-p", "policies"], plan.to_string()).code
    })
}

#[test]
fn both_languages_agree() {
    let cases = [
        (r#"attrs.value == "x""#, r#"attrs.value == "x""#, REVIEW),
        (r#"attrs.value != "x""#, r#"attrs.value != "x""#, REVIEW),
        ("attrs.other > 5", "attrs.other > 5", REVIEW),
        ("not attrs.flag", "!attrs.flag", REVIEW),
        ("attrs.value.inner == 1", "attrs.value.inner == 1", REVIEW),
        ("count(attrs.value) > 0", "core::length(attrs.value) > 0", REVIEW),
        (r#"lower(attrs.value) == "x""#, r#"core::lower(attrs.value) == "x""#, REVIEW),
        (r#""x" in attrs.list"#, r#"core::contains(attrs.list, "x")"#, REVIEW),
        (r#"attrs.arn == "arn:1""#, r#"attrs.arn == "arn:1""#, REVIEW),
        (r#"attrs.pending == "x""#, r#"attrs.pending == "x""#, REVIEW),
        ("attrs.value != null", "attrs.value != null", DENIED),
        ("attrs.value == attrs.twin", "attrs.value == attrs.twin", DENIED),
        (r#""seen" in attrs.list"#, r#"core::contains(attrs.list, "seen")"#, DENIED),
        ("count(attrs.list) == 2", "core::length(attrs.list) == 2", DENIED),
        (r#"startswith(attrs.arn, "arn:")"#, r#"core::startswith(attrs.arn, "arn:")"#, DENIED),
        ("attrs.value == null", "attrs.value == null", ALLOWED),
        ("attrs.value == attrs.other", "attrs.value == attrs.other", ALLOWED),
        (r#"attrs.arn == "other""#, r#"attrs.arn == "other""#, ALLOWED),
        (
            r#"attrs.value == "x"; attrs.stage == "prod""#,
            r#"attrs.value == "x" && attrs.stage == "prod""#,
            ALLOWED,
        ),
    ];
    for (rego, hcl, expected) in cases {
        assert_eq!(statuses(rego, hcl), [expected; 2], "{rego}");
    }
}

#[test]
fn where_they_differ_rego_follows_opa_and_hcl_follows_terraform() {
    let cases = [
        // What nobody sets is absent in Rego, and unknown in HCL.
        (r#"attrs.unset == "x""#, r#"attrs.unset == "x""#, [ALLOWED, REVIEW]),
        // What OPA denies while a value is absent stays denied.
        (r#"not attrs.pending == "x""#, r#"!(attrs.pending == "x")"#, [DENIED, REVIEW]),
        // In Rego a bare value asks whether it is set. In HCL it must be a boolean.
        ("attrs.value", "attrs.value", [DENIED, REVIEW]),
    ];
    for (rego, hcl, expected) in cases {
        assert_eq!(statuses(rego, hcl), expected, "{rego}");
    }
}
