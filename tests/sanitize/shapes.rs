//! Awkward shapes, large enough that work which grew faster than the plan would never finish.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

use crate::plans::{entry, list, plan_after, plan_of, token};
use crate::support::Scratch;

const MIB: usize = 1 << 20;

fn entries(plan: String) -> Vec<Value> {
    let mut input = Scratch::new().pipe(&[], plan).ok().json();
    serde_json::from_value(input["terraform"]["resource_changes"].take()).unwrap()
}

fn after(plan: String) -> Value {
    entries(plan).swap_remove(0)["change"]["after"].take()
}

#[test]
fn one_huge_string_marked_or_searched() {
    let huge = r#"é \"quoted\"\n"#.repeat(2 * MIB);
    assert_eq!(after(plan_after(&format!(r#""{huge}""#), "true")), token(&format!(r#""{huge}""#)));

    let copy = after(plan_after(&format!(r#"["Secret-1","{huge}Secret-1"]"#), "[true]"))[1].take();
    assert!(copy == "é \"quoted\"\n".repeat(2 * MIB) + &token(r#""Secret-1""#));
}

#[test]
fn one_huge_secret_and_its_copy() {
    let huge = format!("Start {}", "a ".repeat(4 * MIB));
    let after = after(plan_after(&format!(r#"["{huge}.","<{huge}.>"]"#), "[true]"));
    assert!(after[1] == format!("<{}>", token(&format!(r#""{huge}.""#))));
}

#[test]
fn a_string_that_nearly_quotes_a_huge_secret_at_every_byte_is_hidden_whole() {
    let [secret, text] = [8, 16].map(|mib| format!("\"{}-\"", "#".repeat(mib * MIB)));
    assert_eq!(after(plan_after(&format!("[{secret},{text}]"), "[true]"))[1], token(&text));
}

#[test]
fn a_gigabyte_of_zeros_in_gzip_is_hidden_whole() {
    let mut member = GzEncoder::new(Vec::new(), Compression::best());
    member.write_all(&vec![0; 16 * MIB]).unwrap();
    let packed = format!(r#""{}""#, BASE64_STANDARD.encode(member.finish().unwrap().repeat(64)));
    assert_eq!(after(plan_after(&packed, "false")), token(&packed));
}

/// What these become does not matter here, only that the search ends.
#[test]
fn names_and_formats_that_never_come_to_an_end() {
    for start in [
        "token=/",
        "password: \\\"",
        "a://b:",
        "-----BEGIN PRIVATE KEY-----",
        "ghp_",
        " token value: / #",
        "secret ",
    ] {
        let text = format!(r#""{}""#, start.repeat(4 * MIB / start.len()));
        assert!(after(plan_after(&text, "false")).is_string());
    }
}

#[test]
fn a_huge_secret_of_which_only_the_start_is_quoted() {
    let start = "a".repeat(20);
    let plan = plan_after(&format!(r#"["{start}{}","{start}"]"#, "<".repeat(30 * MIB)), "[true]");
    assert_eq!(after(plan)[1], start);
}

#[test]
fn a_secret_quoted_100_000_times_amid_other_text_on_each_side() {
    let [before, after] = ["-", "+"].map(|sign| format!("{sign} Secret-1 ").repeat(100_000));
    let change = format!(
        r#""before":[0,"{before}"],"after":["Secret-1","{after}"],"after_sensitive":[true]"#
    );
    let hidden = entries(plan_of(&entry("t", &change))).swap_remove(0)["change"]["after"][1].take();
    assert!(hidden == after.replace("Secret-1", &token(r#""Secret-1""#)));
}

#[test]
fn a_million_marks() {
    let (values, mask) =
        (list(1_000_000, |n| (n % 10).to_string()), list(1_000_000, |_| "true".into()));
    let after = after(plan_after(&format!("[{values}]"), &format!("[{mask}]")));
    let tokens: Vec<_> = (0..10).map(|n| token(&n.to_string())).collect();
    assert!(after.as_array().unwrap().iter().eq(tokens.iter().cycle().take(1_000_000)));
}

#[test]
fn a_mask_nested_200_deep_marks_only_its_own_place() {
    let nested = |inside: &str| format!("{}{inside}{}", "[0,".repeat(200), "]".repeat(200));
    let mask = nested("[false,true]").replace('0', "false");
    let output = Scratch::new().pipe(&[], plan_after(&nested("[1,2,3]"), &mask)).ok();
    assert!(output.text().contains(&nested(&format!(r#"[1,"{}",3]"#, token("2")))));
}

#[test]
fn a_mask_of_100_000_keys_in_another_order_than_its_value() {
    let value = list(100_000, |n| format!(r#""k{n}":0"#));
    let mask = list(100_000, |n| format!(r#""k{}":{}"#, 99_999 - n, n % 2 == 0));
    let (value, mask) = (
        format!(r#"{{"tags":{{{value}}},"tags_all":{{{value}}}}}"#),
        format!(r#"{{"tags":{{{mask}}}}}"#),
    );
    let (after, expected) = (after(plan_after(&value, &mask)), [Value::from(0), token("0").into()]);
    for name in ["tags", "tags_all"] {
        assert!((0..100_000).all(|n| after[name][format!("k{n}")] == expected[n % 2]), "{name}");
    }
}

#[test]
fn one_key_repeated_100_000_times_in_a_value_and_its_mask() {
    let value = list(100_000, |n| format!(r#""k":{{"k{n}":0}}"#));
    let mask = list(100_000, |n| format!(r#""k":{{"k{n}":true}}"#));
    let output =
        Scratch::new().pipe(&[], plan_after(&format!("{{{value}}}"), &format!("{{{mask}}}"))).ok();
    assert_eq!(output.text().matches(&token("0")).count(), 100_000);
}

#[test]
fn fifty_thousand_secrets_with_a_common_prefix() {
    let secret = |n: usize| format!("One long start that all of these have: {:05}", n % 50_000);
    let plan = plan_of(&list(50_000, |n| {
        let (own, next, near_miss) = (secret(n), secret(n + 1), secret(n).replace(": ", ":  "));
        entry(
            "t",
            &format!(r#""after":["{own}","<{next}>","{near_miss}"],"after_sensitive":[true]"#),
        )
    }));
    let entries = entries(plan);
    assert_eq!(entries.len(), 50_000);
    for (entry, next) in entries.iter().zip(entries.iter().cycle().skip(1)) {
        let after = &entry["change"]["after"];
        assert_eq!(after[1], format!("<{}>", next["change"]["after"][0].as_str().unwrap()));
        assert!(after[2].as_str().unwrap().starts_with("One long"));
    }
}

#[test]
fn many_short_secrets_in_one_resource() {
    let (secrets, copies) = (
        list(100_000, |n| format!(r#""pin {n:06}""#)),
        list(100_000, |n| format!(r#""pin {n:06}!""#)),
    );
    let after = after(plan_after(&format!("[[{secrets}],[{copies}]]"), "[true]"));
    let copies = after[1].as_array().unwrap().iter().map(|copy| copy.as_str().unwrap());
    assert_eq!(copies.filter(|copy| copy.starts_with("sanitized:v1:")).count(), 100_000);
}

#[test]
fn secrets_inside_each_other_that_match_at_every_byte() {
    let secrets = list(1000, |n| format!(r#""{}""#, "A".repeat(16 + n)));
    let after =
        after(plan_after(&format!(r#"[[{secrets}],"{}"]"#, "A".repeat(16 * MIB)), "[true]"));
    assert_eq!(after[1], token(&format!(r#""{}""#, "A".repeat(16 * MIB))));
}

#[test]
fn one_secret_repeated_everywhere() {
    let plan =
        |copies| plan_after(&format!(r#"["Secret-1","{}"]"#, "Secret-1".repeat(copies)), "[true]");
    assert!(after(plan(MIB))[1] == token(r#""Secret-1""#).repeat(MIB));
    // These tokens would come to 135 MiB.
    Scratch::new().pipe(&[], plan(3 * MIB)).refused("input_too_large");
}

#[test]
fn millions_of_tiny_entries_are_refused_for_their_size() {
    let plan = plan_of(&list(MIB, |_| r#"{"address":"a","change":{}}"#.into()));
    Scratch::new().pipe(&[], plan).refused("input_too_large");
}

#[test]
fn many_small_drifts_of_a_resource_with_a_huge_mask() {
    let change =
        |mask: &str| entry("t", &format!(r#""before":{{"k0":1}},"before_sensitive":{mask}"#));
    let own = change(&format!("{{{}}}", list(200_000, |n| format!(r#""k{n}":true"#))));
    let drifts = list(50_000, |_| change(r#"{"k0":true}"#));
    let plan = plan_of(&own).replacen('{', &format!(r#"{{"resource_drift":[{drifts}],"#), 1);
    assert_eq!(entries(plan)[0]["change"]["before"]["k0"], token("1"));
}
