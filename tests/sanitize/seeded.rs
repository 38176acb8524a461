//! Quick runs of the fuzz targets' properties, from a fixed seed.
//!
//! A property of accepted inputs holds trivially if all are refused, so each run counts its cases.

use fastrand::Rng;

use crate::properties::generate::Generator;
use crate::properties::{self, PlanOutcome};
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

/// Panics unless at least one case in `odds` was accepted, and as many were refused.
#[track_caller]
fn assert_both_outcomes(odds: usize, accepted: impl IntoIterator<Item = bool>) {
    let (accepted, refused): (Vec<_>, Vec<_>) = accepted.into_iter().partition(|&it| it);
    let (accepted, refused) = (accepted.len(), refused.len());
    assert!(
        accepted.min(refused) > (accepted + refused) / odds,
        "{accepted} accepted and {refused} refused cases test too little"
    );
}

#[test]
fn the_scanner_accepts_what_serde_json_and_struson_accept() {
    assert_both_outcomes(5, damaged_json(2000).map(|text| properties::scan(&text)));
}

#[test]
fn that_holds_where_the_two_parsers_have_limits_of_their_own() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let cases = [
        (nested(129), true),
        (nested(256), true),
        (nested(257), false),
        ("1e4000".into(), true),
        ("9".repeat(400), true),
        (r#"["\ud800", "\uDC00\ud800", "\\ud800"]"#.into(), true),
        (r#""\ud80""#.into(), false),
    ];
    for (text, valid) in cases {
        assert_eq!(properties::scan(text.as_bytes()), valid, "{text}");
    }
}

#[test]
fn every_token_is_judged_alike_on_every_boundary() {
    use plan_sanitize::testing::{Tuning, scan};

    let valid =
        ["true", "false", "null", "-0.5e+10", r#""\\""#, r#""\u00e9""#, "\"é😀\"", r#"{"a":{}}"#];
    let words = ["tru", "truee", "fals", "nul", "-", "01", "1.", "1.2.3", "1e", "1e1e1"];
    let others = [r#""\\\""#, r#""\u00g9""#, r#""\x""#, "\"\n\"", r#"{"a"}"#, "[{]}", "1 1", "1,"];
    let long_element = format!(r#","{}""#, "x".repeat(4096));
    let tunings = Tuning::all();
    assert!(!tunings.is_empty());
    for (token, padding) in (valid.iter().chain(&words).chain(&others))
        .flat_map(|token| (0..1100).map(move |padding| (token, padding)))
    {
        // Far from the end of a text without whitespace, the scanner takes a shorter path.
        for rest in ["", &long_element] {
            let text = format!(r#"["{}",{token}{rest}]"#, "x".repeat(padding));
            for &tuning in &tunings {
                assert_eq!(
                    scan(text.as_bytes(), tuning).is_ok(),
                    valid.contains(token),
                    "{token} after {padding} and before {} with {tuning:?}",
                    rest.len()
                );
            }
        }
    }
}

#[test]
fn the_canonical_form_is_the_reference_s() {
    let inputs = random_inputs(2000).chain(damaged_json(500));
    // Only a rare value, such as one with half a surrogate pair, has no canonical form.
    assert_both_outcomes(500, inputs.map(|bytes| properties::canonical(&bytes)));
}

#[test]
fn generated_plans_give_what_the_reference_gives() {
    let outcomes: Vec<_> = random_inputs(2000).map(|bytes| properties::plan(&bytes)).collect();
    for (kind, at_least) in [
        (PlanOutcome::SecretsRemoved, 800),
        (PlanOutcome::ValuesReplaced, 600),
        (PlanOutcome::NothingReplaced, 100),
        (PlanOutcome::Refused, 10),
    ] {
        let count = outcomes.iter().filter(|&&outcome| outcome == kind).count();
        assert!(count >= at_least, "only {count} plans were of the kind {kind:?}");
    }
}

#[test]
fn a_report_is_accepted_exactly_if_it_keeps_the_rules() {
    let (built, given): (Vec<_>, Vec<_>) =
        damaged_json(500).map(|text| properties::report(&text).into()).unzip();
    assert_both_outcomes(5, built);
    assert_both_outcomes(5, given);
}

#[test]
fn whatever_collection_is_accepted_keeps_the_rules() {
    let (stored, mut random) = (corpus::read("format-1/collection.json"), Rng::with_seed(0));
    let mut accepted_once_resealed = Vec::new();
    for _ in 0..4000 {
        let bytes = damaged(stored.clone(), &mut random);
        let accepted = properties::collection(&bytes);
        // A shell may change the line end, and nothing else may change.
        if bytes.trim_ascii_end() == stored.trim_ascii_end() {
            assert!(accepted.resealed && (accepted.as_given || bytes != stored));
        } else {
            assert!(!accepted.as_given, "{}", bytes.escape_ascii());
            accepted_once_resealed.push(accepted.resealed);
        }
    }
    assert_both_outcomes(20, accepted_once_resealed);
}

#[test]
fn a_collection_with_right_digests_is_accepted_exactly_if_its_report_keeps_the_rules() {
    assert_both_outcomes(5, damaged_json(500).map(|text| properties::collection(&text).as_report));
}
