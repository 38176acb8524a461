//! What seems to repeat something that has been read is passed over. No evidence may be lost by that.

use serde_json::{Value, json};

use crate::plans::{change, sanitize};

const SECRET: &str = "Zq7hT2xLw9Rk4Vn8Bm3c";

/// Whether `secret` is hidden where a resource quotes it, given another's `own` change and `drift`.
fn is_sought(secret: &str, own: &Value, drift: &Value) -> bool {
    let entry =
        |address, change: &Value| json!({"address": address, "type": "t", "change": change});
    let quoting = json!({"after": {"text": format!("say {secret} now")}});
    let plan = json!({
        "format_version": "1.2",
        "resource_drift": [entry("t.a", drift)],
        "resource_changes": [entry("t.a", own), entry("t.b", &quoting)],
    });
    !change(&sanitize(plan.to_string()), "t.b").to_string().contains(secret)
}

#[test]
fn a_drift_counts_wherever_it_tells_of_more_than_its_change() {
    let now = json!({"a": SECRET, "b": {}, "c": ""});
    let own = json!({"before": now, "after": now, "before_sensitive": {"c": true}});
    let earlier = json!({"a": SECRET, "b": null, "c": null});
    let cases = [
        // (case, the drift's `before`, its two masks, whether that makes a secret)
        ("nothing new", &earlier, [json!({"c": true}), json!({"b": {}, "c": true})], false),
        ("no masks", &earlier, [Value::Null, Value::Null], false),
        ("marked before", &earlier, [json!({"a": true, "c": true}), json!({"c": true})], true),
        ("marked after", &earlier, [json!({"c": true}), json!({"a": true})], true),
        ("marked whole", &earlier, [json!(true), json!(false)], true),
        ("emptied", &json!({"a": SECRET, "b": {}, "c": SECRET}), [Value::Null, Value::Null], true),
        (
            "named",
            &json!({"a": SECRET, "b": {"token": SECRET}, "c": ""}),
            [Value::Null, Value::Null],
            true,
        ),
    ];
    for (case, before, [before_mask, after_mask], expected) in cases {
        let drift = json!({
            "before": before, "after": now, "before_sensitive": before_mask, "after_sensitive": after_mask,
        });
        assert_eq!(is_sought(SECRET, &own, &drift), expected, "{case}");
    }
}

#[test]
fn a_telling_name_takes_a_marked_secret_further_than_its_mark_does() {
    // For all that a mark says, this is the name of a bucket.
    let secret = "orange-river-window";
    for (key, expected) in [("value", false), ("password", true)] {
        let own = json!({"after": {key: secret}, "after_sensitive": {key: true}});
        assert_eq!(is_sought(secret, &own, &json!({})), expected, "{key}");
    }
}

#[test]
fn each_of_many_secrets_that_start_alike_is_found_in_each_form() {
    let secret = |number: usize| format!("a secret/that starts alike {number}!");
    let marked: Vec<_> = (0..40).map(secret).collect();
    let own = json!({"after": {"all": marked}, "after_sensitive": {"all": true}});
    for (number, expected) in [(0, true), (17, true), (39, true), (40, false)] {
        let in_url = secret(number).replace(' ', "+").replace('/', "%2F").replace('!', "%21");
        for copy in [secret(number), in_url] {
            assert_eq!(is_sought(&copy, &own, &json!({})), expected, "{copy}");
        }
    }
}
