//! Reading a policy input back, and its view without values.

use plan_sanitize::custom::Collection;
use plan_sanitize::{Limits, PolicyInput};
use serde_json::{Value, json};

use crate::plans::{plan_of, utf16};
use crate::support::{Scratch, corpus};

/// The view of `input`, by taking away what it must not show.
fn expected_view(mut input: Value) -> Value {
    input.as_object_mut().unwrap().remove("hidden");
    let terraform = input["terraform"].as_object_mut().unwrap();
    terraform.remove("checks");
    for entry in terraform["resource_changes"].as_array_mut().unwrap() {
        entry["change"] = json!({"actions": entry["change"]["actions"]});
        entry.as_object_mut().unwrap().retain(|name, _| name != "index" && name != "deposed");
    }
    for (key, report) in input["third_party_metadata"]["custom"].as_object_mut().unwrap() {
        *report = json!(key);
    }
    input
}

#[test]
fn the_view_keeps_the_shape_and_nothing_else_in_either_form() {
    let scratch = Scratch::new();
    scratch.write("scan.custom.zenfra.json", r#"{"quote":"CANARY"}"#);
    scratch.write("cost.custom.zenfra.json", "{}");
    for name in
        ["aws-update-tf115", "checks-tofu111", "deposed-tf115", "lifecycle-tf115", "empty-tf115"]
    {
        let plan = corpus::plan(name).path();
        let input = scratch.run(&[&plan, "--reports", ".", "--marked-only"]).ok();
        let view = scratch.pipe(&["view"], &input.stdout).ok();
        assert_eq!(view.json(), expected_view(input.json()), "{name}");
        assert!(!view.text().contains("CANARY") && !view.text().contains("sanitized:"), "{name}");

        for flags in [&["-o", "input.zst"][..], &["-o", "input.json", "--pretty"]] {
            scratch.run(&[&[&plan, "--reports", ".", "--marked-only"], flags].concat()).ok();
            assert_eq!(
                scratch.run(&["view", flags[1]]).ok().text(),
                view.text(),
                "{name} {flags:?}"
            );
        }
        assert_eq!(
            scratch.pipe(&["view"], utf16(input.text(), u16::to_le_bytes)).ok().text(),
            view.text()
        );
    }
}

#[test]
fn only_an_intact_input_can_be_viewed() {
    let scratch = Scratch::new();
    let input = scratch.pipe(&[], plan_of("")).ok().stdout;
    let stored = corpus::read("format-1/input.json.zst");
    let mut flipped = stored.clone();
    flipped[stored.len() / 2] ^= 1;
    let cases = [
        corpus::plan("copies-tf115").bytes(),
        input[..input.len() - 2].into(),
        stored[..stored.len() - 1].into(),
        flipped,
        zstd::encode_all(&corpus::plan("copies-tf115").bytes()[..], 1).unwrap(),
        Vec::new(),
    ];
    for bytes in cases {
        assert!(!scratch.pipe(&["view"], bytes).refused("not_an_input").stderr.contains("CANARY"));
    }
    let later =
        String::from_utf8(input).unwrap().replace(r#""input_version":1"#, r#""input_version":2"#);
    scratch.pipe(&["view"], later).refused("unsupported_input_version");
}

#[test]
fn a_stored_input_that_would_expand_past_the_limit_is_refused_on_the_way() {
    let scratch = Scratch::new();
    let mut input = scratch.pipe(&[], plan_of("")).ok().stdout;
    input.resize(64 << 20, b' ');
    let largest = zstd::encode_all(&input[..], 1).unwrap();
    scratch.pipe(&["view"], &largest).ok();
    scratch
        .pipe(&["view"], [&largest[..], &zstd::encode_all(&b" "[..], 1).unwrap()].concat())
        .refused("input_too_large");
    // A few MiB that stand for 125 GiB.
    scratch.pipe(&["view"], largest.repeat(2000)).refused("input_too_large");
}

#[test]
fn the_files_of_format_1_still_open() {
    let plain = corpus::read("format-1/input.json");
    let opened =
        PolicyInput::open(&corpus::read("format-1/input.json.zst"), &Limits::default()).unwrap();
    assert!(opened.as_bytes() == plain);

    let input: Value = serde_json::from_slice(&plain).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&opened.view().unwrap()).unwrap(),
        expected_view(input.clone())
    );

    let collection = Collection::from_bytes(&corpus::read("format-1/collection.json")).unwrap();
    let statuses = collection.files().map(|(key, status)| (key, status.as_str()));
    let reports =
        collection.reports().map(|(key, json)| (key, serde_json::from_str::<Value>(json).unwrap()));
    assert_eq!(Value::from_iter(statuses), input["third_party_metadata"]["custom_status"]);
    assert_eq!(Value::from_iter(reports), input["third_party_metadata"]["custom"]);
}
