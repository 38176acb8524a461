//! The facts that `--context` adds.

use serde_json::{Value, json};

use crate::plans::{plan_of, utf16};
use crate::support::{Outcome, Scratch};

fn with_context(context: impl AsRef<[u8]>) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("context.json", context);
    scratch.pipe(&["--context", "context.json"], plan_of(""))
}

#[test]
fn every_fact_arrives_and_the_time_is_in_utc() {
    let mut context = json!({
        "run": {
            "id": "r-1", "type": "PROPOSED", "status": "any \"text\"", "trigger": "vcs",
            "trigger_source": "pull_request", "triggered_by": {"id": "u-1", "email": ""},
            "triggered_at": "2026-03-01T01:30:00+02:00",
        },
        "stack": {
            "id": "s-1", "name": "Réseau", "slug": "network", "space_id": "root",
            "iac": {"engine": "opentofu", "version": "1.11.0"}, "labels": ["prod", "team-a"],
        },
        "commit": {"sha": "0a1b2c3", "ref": "refs/heads/main", "pr_number": 17},
    });
    let text = format!("{context:#}\n").replace('\n', "\r\n");
    let output = with_context(&text).ok();
    assert_eq!(with_context(utf16(&text, u16::to_le_bytes)).ok().text(), output.text());

    context["run"]["triggered_at"] = json!("2026-02-28T23:30:00Z");
    let mut facts = output.json()["zenfra"].take();
    facts["run"]
        .as_object_mut()
        .unwrap()
        .retain(|name, _| name != "delta" && name != "plan_has_changes");
    for part in ["run", "stack", "commit"] {
        assert_eq!(facts[part], context[part]);
    }
}

#[test]
fn a_fact_that_is_left_out_or_null_keeps_its_path() {
    let bare: Value = Scratch::new().pipe(&[], plan_of("")).ok().json();
    let nulls = r#"{"run":{"trigger":null,"triggered_by":null},"stack":{"iac":null,"labels":null},"commit":null}"#;
    for context in ["{}", nulls] {
        assert_eq!(with_context(context).ok().json(), bare, "{context}");
    }
}

#[test]
fn a_mistaken_context_is_refused() {
    let cases = [
        // (context, words of the message)
        (r#"{"stack":{"lables":["prod"]}}"#, "lables"),
        (r#"{"zenfra":{}}"#, "zenfra"),
        (r#"{"run":{"delta":{"total":0}}}"#, "delta"),
        (r#"{"run":{"type":"tracked"}}"#, "TRACKED"),
        (r#"{"run":{"trigger":"push"}}"#, "vcs"),
        (r#"{"run":{"triggered_at":"2026-03-01T01:30:00"}}"#, "offset"),
        (r#"{"stack":{"labels":"prod"}}"#, "column"),
        (r#"{"stack":{"labels":["prod"],"labels":[]}}"#, "duplicate"),
        (r#"{"commit":{"pr_number":"17"}}"#, "column"),
        (r#"{"stack":["prod"]}"#, "object"),
        ("[]", "object"),
        ("", "context"),
    ];
    for (context, words) in cases {
        with_context(context).refused("invalid_context").refused(words);
    }
}
