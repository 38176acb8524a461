//! Quick runs of the fuzz targets' properties, from a fixed seed.

use fastrand::Rng;

use crate::properties::{self, generate::Generator};
use crate::support::corpus;

fn random_inputs(count: u64) -> impl Iterator<Item = Vec<u8>> {
    (0..count).map(|seed| {
        let mut bytes = vec![0; 4096];
        Rng::with_seed(seed).fill(&mut bytes);
        bytes
    })
}

/// `text` with up to three small edits, of the kinds that break or nearly break JSON.
fn damaged(mut text: Vec<u8>, random: &mut Rng) -> Vec<u8> {
    const BYTES: &[u8] = b"{}[]:,\"\\ \n\t\x00\x1f01-+.eEtfnu/a\x7f\x80\xc3\xed\xf0\xff";
    for _ in 0..random.usize(..4) {
        let at = random.usize(..=text.len());
        let removed = at..text.len().min(at + random.usize(..2));
        let inserted = random.bool().then(|| BYTES[random.usize(..BYTES.len())]);
        text.splice(removed, inserted);
    }
    text
}

fn damaged_json(count: u64) -> impl Iterator<Item = Vec<u8>> {
    let mut random = Rng::with_seed(0);
    random_inputs(count).map(move |bytes| {
        let mut generator = Generator::new(&bytes);
        let value = if generator.one_in(8) { generator.plan() } else { generator.members(4, 3) };
        damaged(generator.text(&value).trim_start().into(), &mut random)
    })
}

#[test]
fn the_scanner_accepts_what_serde_json_accepts() {
    damaged_json(2000).for_each(|text| properties::scan(&text));
}

#[test]
fn every_token_is_judged_alike_on_every_boundary() {
    use plan_sanitize::testing::{Tuning, scan};

    let tokens = [
        "true",
        "tru",
        "truee",
        "false",
        "fals",
        "null",
        "nul",
        "-0.5e+10",
        "-",
        "01",
        "1.",
        "1.2.3",
        "1e",
        "1e1e1",
        r#""\\""#,
        r#""\\\""#,
        r#""\u00e9""#,
        r#""\u00g9""#,
        r#""\x""#,
        "\"é😀\"",
        "\"\n\"",
        r#"{"a":{}}"#,
        r#"{"a"}"#,
        "[{]}",
        "1 1",
        "1,",
    ];
    for (token, padding) in
        tokens.iter().flat_map(|token| (0..1100).map(move |padding| (token, padding)))
    {
        let text = format!(r#"["{}",{token}]"#, "x".repeat(padding));
        let valid = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        for tuning in Tuning::all() {
            assert_eq!(
                scan(text.as_bytes(), tuning).is_ok(),
                valid,
                "{token} after {padding} with {tuning:?}"
            );
        }
    }
}

#[test]
fn the_canonical_form_is_the_reference_s() {
    random_inputs(2000).chain(damaged_json(500)).for_each(|bytes| properties::canonical(&bytes));
}

#[test]
fn generated_plans_give_what_the_reference_gives() {
    random_inputs(2000).for_each(|bytes| properties::plan(&bytes));
}

#[test]
fn a_report_is_accepted_exactly_if_it_keeps_the_rules() {
    damaged_json(500).for_each(|text| properties::report(&text));
}

#[test]
fn whatever_collection_is_accepted_keeps_the_rules() {
    let (stored, mut random) = (corpus::read("format-1/collection.json"), Rng::with_seed(0));
    let collections = (0..2000).map(|_| damaged(stored.clone(), &mut random));
    collections.chain(damaged_json(500)).for_each(|bytes| properties::collection(&bytes));
}
