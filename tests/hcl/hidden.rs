//! Values that are known only after apply, and values that are sensitive.

use plan_sanitize::PolicyInput;
use serde_json::json;

use crate::harness::{assert_values, check, real_plan, requiring, summary, things};

const ID: &str = "attrs.id is known only after apply";
const PASSWORD: &str = "attrs.password is sensitive";
const SCRIPT: &str = "attrs.script holds a sensitive value";

fn thing() -> PolicyInput {
    things([json!({
        "after": {
            "name": "a", "ports": [80, null], "disks": [{"size": 1}], "tags": {"env": "prod", "pin": "12"},
            "password": "a-long-secret-password", "again": "a-long-secret-password", "other": "b", "unset": null,
            "script": "login a-long-secret-password", "document": r#"{"user":"a","key":"a-long-secret-password"}"#,
        },
        "after_unknown": {"id": true, "ports": [false, true], "disks": [{"id": true}], "tags": {}},
        "after_sensitive": {"password": true, "again": true, "other": true, "unset": true, "tags": {"pin": true}},
    })])
}

#[test]
fn an_unknown_spreads_unless_a_known_part_decides() {
    assert_values(
        &thing(),
        &[
            ("attrs.id == null", ID),
            ("attrs.id == attrs.id", ID),
            ("attrs.id.a[0]", ID),
            ("attrs.id[*]", ID),
            ("-attrs.id + 1 > 2", ID),
            ("attrs.id + null", "error"),
            (r#""a${attrs.id}""#, ID),
            ("attrs.id ? 1 : 1", ID),
            ("[for x in attrs.id : 1]", ID),
            ("[for x in [1] : x if attrs.id]", ID),
            ("{ (attrs.id) = 1 }", ID),
            ("core::upper(attrs.id)", ID),
            ("core::try(attrs.id, 1)", ID),
            ("core::can(attrs.id)", ID),
            ("attrs.id && true", ID),
            ("attrs.id && false", "false"),
            ("false && attrs.id", "false"),
            ("attrs.id || true", "true"),
            ("attrs.id != null && attrs.absent", ID),
            ("core::try(attrs.absent && attrs.id, true)", ID),
            ("attrs.ports[1]", "attrs.ports[1] is known only after apply"),
            ("attrs.disks[0].size", "1"),
            ("attrs.disks[*].size", "[1]"),
            ("core::keys(attrs.disks[0])", r#"["id","size"]"#),
            ("core::try(attrs.disks, [])", "attrs.disks[0].id is known only after apply"),
            ("core::length([for port in attrs.ports : port + 1])", "2"),
            ("core::contains(attrs.ports, 80)", "true"),
            ("core::contains(attrs.ports, 22)", "attrs.ports[1] is known only after apply"),
            ("attrs.ports == [81, 1]", "false"),
            ("core::length(core::toset([1, attrs.id]))", ID),
            ("core::length(core::flatten([attrs.id]))", ID),
            ("core::anytrue([attrs.id, true])", "true"),
            ("core::anytrue([attrs.id, false])", ID),
            ("core::alltrue([attrs.id, false])", "false"),
            ("core::valuetostring(attrs.id)", r#""(unknown)""#),
        ],
    );
}

#[test]
fn a_token_is_not_null_and_equals_only_itself() {
    assert_values(
        &thing(),
        &[
            ("attrs.password != null", "true"),
            ("attrs.unset == null", "true"),
            ("attrs.password == attrs.again", "true"),
            ("attrs.password == attrs.other", "false"),
            (r#"attrs.password == "guess""#, PASSWORD),
            (r#"attrs.password != """#, PASSWORD),
            ("attrs.password.a", PASSWORD),
            ("core::try(attrs.password[0], 1)", PASSWORD),
            ("core::length(attrs.password)", PASSWORD),
            ("core::type(attrs.password)", PASSWORD),
            (r#"core::startswith(attrs.password, "sanitized")"#, PASSWORD),
            (r#"core::length("a${attrs.password}")"#, "attrs.password holds a sensitive value"),
            (r#"core::jsonencode([attrs.password]) == "[1]""#, PASSWORD),
            (r#"core::startswith(attrs.password, "sanitized:v1:")"#, "true"),
            ("core::length(core::nonsensitive(attrs.password))", PASSWORD),
            ("core::jsondecode(attrs.password)", PASSWORD),
            (r#"core::try(attrs.absent || attrs.password == "guess", false)"#, PASSWORD),
            (r#"core::valuetostring(core::lower(attrs.password)) != "guess""#, PASSWORD),
            (r#"core::valuetostring([attrs.id, core::lower(attrs.password)]) != """#, PASSWORD),
            ("[core::issensitive(attrs.password), core::issensitive(attrs.name)]", "[true,false]"),
            ("core::length(core::distinct([attrs.password, attrs.again, attrs.other]))", "2"),
            (r#"core::length(core::distinct([attrs.password, "guess"]))"#, PASSWORD),
            ("core::keys(core::try(attrs.tags, {}))", r#"["env","pin"]"#),
            (r#"core::contains(core::values(attrs.tags), "prod")"#, "true"),
            (r#"core::contains(core::values(attrs.tags), "dev")"#, "attrs.tags.pin is sensitive"),
        ],
    );
}

#[test]
fn the_text_around_a_token_is_known() {
    assert_values(
        &thing(),
        &[
            ("attrs.script != null", "true"),
            (r#"attrs.script == "login guess""#, SCRIPT),
            (r#"attrs.script == "logout guess""#, "false"),
            (r#"core::startswith(attrs.script, "log")"#, "true"),
            (r#"core::endswith(attrs.script, "word")"#, SCRIPT),
            (r#"core::contains_substring(attrs.script, "gin")"#, "true"),
            (r#"core::contains_substring(attrs.script, "out")"#, SCRIPT),
            ("core::issensitive(attrs.script)", SCRIPT),
            (r#"core::regex_match(attrs.script, "login")"#, SCRIPT),
            ("core::try(core::jsondecode(attrs.script), 1)", SCRIPT),
            ("core::jsondecode(attrs.document).user", r#""a""#),
            ("core::jsondecode(attrs.document).key == attrs.password", "true"),
            (
                r#"core::jsondecode(attrs.document).key == "b""#,
                "core::jsondecode(attrs.document).key is sensitive",
            ),
        ],
    );
}

#[test]
fn a_resource_that_is_hidden_whole_is_undecided() {
    let changes = [
        json!({"after": {"a": 1}, "after_sensitive": true}),
        json!({"after": null, "after_unknown": true}),
    ];
    let found = check(&requiring("thing", "core::try(attrs.a, 0) == 0"), &things(changes));
    assert_eq!(summary(&found), ["undecided thing.n0", "undecided thing.n1"]);
}

#[test]
fn a_message_names_its_gaps() {
    let policy = r#"resource_policy "thing" "p" {
      locals { which = "${attrs.name}/${attrs.id}" }
      enforce {
        condition     = false
        error_message = "${local.which} is wrong"
      }
    }"#;
    assert_eq!(check(policy, &thing()).findings()[0].message, "a/(known after apply) is wrong");
}

#[test]
fn rules_behind_a_token_are_undecided_in_real_plans() {
    let policy = requiring(
        "aws_security_group",
        r#"!core::contains(core::flatten(attrs.ingress[*].cidr_blocks), "0.0.0.0/0")"#,
    );
    for plan in ["aws-stack-tf115", "aws-stack-tofu111"] {
        let found = check(&policy, &real_plan(plan));
        assert_eq!(
            summary(&found),
            ["deny aws_security_group.open_ssh", "undecided aws_security_group.partner"]
        );
        assert!(found.findings()[1].message.ends_with("attrs.ingress is sensitive"), "{found:?}");
    }
}

#[test]
fn an_undecided_filter_matters_only_to_a_resource_that_fails() {
    let policy =
        |condition| requiring("thing", condition).replacen('\n', "\nfilter = attrs.id == 1\n", 1);
    assert_eq!(summary(&check(&policy(r#"attrs.name == "a""#), &thing())), [""; 0]);
    assert_eq!(summary(&check(&policy(r#"attrs.name == "b""#), &thing())), ["undecided thing.n0"]);
}

#[test]
fn an_object_with_a_token_in_a_key_could_have_any_key() {
    let token = format!("sanitized:v1:{}", "0".repeat(32));
    assert_values(
        &things([json!({"after": {"users": {token: "admin"}}})]),
        &[("core::try(attrs.users.root, null)", "attrs.users holds a sensitive value")],
    );
}

#[test]
fn equal_attributes_each_have_their_own_hidden_parts() {
    let (tags, secret) = (json!({"env": "prod"}), json!({"pin": "1234"}));
    let input = things([
        json!({"after": {"a": tags}}),
        json!({"after": {"a": tags}, "after_unknown": {"a": {"pin": true}}}),
        json!({"after": {"a": secret}, "after_sensitive": {"a": {"pin": true}}}),
        json!({"after": {"b": secret}, "after_sensitive": {"b": {"pin": true}}}),
        json!({"after": {"a": tags}}),
    ]);
    let condition = r#"core::try(attrs.a.pin, attrs.b.pin, "none") == "none""#;
    let evaluation = check(&requiring("*", condition), &input);
    let causes = evaluation.findings().iter().map(|it| it.message.rsplit(": ").next().unwrap());
    assert_eq!(
        causes.collect::<Vec<_>>(),
        [
            "attrs.a.pin is known only after apply",
            "attrs.a.pin is sensitive",
            "attrs.b.pin is sensitive"
        ]
    );
}
