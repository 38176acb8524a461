//! Each rule for scanner reports, on both sides of its boundary, on a real directory.

use serde_json::{Value, json};

use crate::plans::{list, plan_of, utf16};
use crate::support::{Outcome, Scratch, corpus};

const MIB: usize = 1 << 20;

fn write_report(scratch: &Scratch, key: &str, contents: impl AsRef<[u8]>) {
    scratch.write(&format!("project/{key}.custom.zenfra.json"), contents);
}

/// A compact report of exactly `size` bytes.
fn report_of(size: usize) -> String {
    format!(r#"{{"a":"{}"}}"#, "x".repeat(size - 8))
}

/// What a policy sees of `project/`, which must be the same in one step and in two.
struct Seen {
    status: Value,
    custom: Value,
    custom_status: Value,
    stderr: String,
}

fn collect(scratch: &Scratch) -> Seen {
    let sanitize = |args: &[&str]| -> Outcome { scratch.pipe(args, plan_of("")).ok() };
    let collected = scratch.run(&["collect", "project"]).ok();
    scratch.write("collection.json", &collected.stdout);
    let direct = sanitize(&["--reports", "project"]);
    assert!(direct.stdout == sanitize(&["--collection", "collection.json"]).stdout);
    assert_eq!(direct.stderr, collected.stderr);

    let mut input = direct.json();
    Seen {
        status: input["zenfra"]["input_status"]["custom_inputs"].take(),
        custom: input["third_party_metadata"]["custom"].take(),
        custom_status: input["third_party_metadata"]["custom_status"].take(),
        stderr: collected.stderr,
    }
}

#[track_caller]
fn assert_judged(seen: &Seen, key: &str, status: &str, reason: &str) {
    assert_eq!(seen.custom_status[key], status, "{key}: {}", seen.stderr);
    assert_eq!(seen.custom.get(key).is_some(), status == "ok", "{key}");
    let said = seen.stderr.lines().find(|line| line.contains(&format!("{key:?} ")));
    assert_eq!(said.is_some(), status != "ok", "{key}: {}", seen.stderr);
    assert!(said.unwrap_or_default().contains(reason), "{key}: {}", seen.stderr);
}

#[test]
fn contents_are_judged_by_every_rule() {
    let keys = |count| format!("{{{}}}", list(count, |n| format!(r#""k{n}":0"#))).into_bytes();
    let objects =
        |depth| format!("{}0{}", r#"{"a":"#.repeat(depth), "}".repeat(depth)).into_bytes();
    let lists =
        |inner| format!(r#"{{"a":{}{}}}"#, "[".repeat(inner), "]".repeat(inner)).into_bytes();
    let wide = |count| utf16(&format!(r#"{{"a":"{}"}}"#, "€".repeat(count)), u16::to_le_bytes);
    let cases: Vec<(&str, Vec<u8>, &str, &str)> = vec![
        // (key, contents, status, words of the reason)
        ("empty-object", b"{}".into(), "ok", ""),
        ("one-mib", report_of(MIB).into(), "ok", ""),
        ("over-one-mib", report_of(MIB + 1).into(), "too_large", "over 1 MiB"),
        ("over-by-whitespace", (report_of(MIB) + "\n").into(), "too_large", "over 1 MiB"),
        ("grows-to-one-mib", wide((MIB - 8) / 3), "ok", ""),
        ("grows-past-one-mib", wide((MIB - 8) / 3 + 1), "too_large", "over 1 MiB"),
        ("32-keys", keys(32), "ok", ""),
        ("33-keys", keys(33), "invalid", "32 top-level keys"),
        ("33-keys-further-in", [br#"{"a":"#, &keys(33)[..], b"}"].concat(), "ok", ""),
        ("32-objects-deep", objects(32), "ok", ""),
        ("33-objects-deep", objects(33), "invalid", "32 levels"),
        ("32-deep-in-lists", lists(31), "ok", ""),
        ("33-deep-in-lists", lists(32), "invalid", "32 levels"),
        ("very-deep", lists(100_000), "invalid", "nest"),
        ("duplicate", br#"{"a":1,"b":2,"a":3}"#.into(), "invalid", "duplicate key"),
        ("duplicate-inside", br#"{"a":[{"b":{"c":1,"c":1}}]}"#.into(), "invalid", "duplicate key"),
        ("duplicate-escaped", br#"{"a":1,"\u0061":2}"#.into(), "invalid", "duplicate key"),
        (
            "duplicate-escaped-twice",
            br#"{"\/\n":1,"\u002F\u000a":2}"#.into(),
            "invalid",
            "duplicate key",
        ),
        ("duplicate-emoji", r#"{"😀":1,"\ud83d\ude00":2}"#.into(), "invalid", "duplicate key"),
        ("same-key-elsewhere", br#"{"a":{"a":1},"b":{"a":1},"A":1}"#.into(), "ok", ""),
        ("trailing-whitespace", b"{} \r\n".into(), "ok", ""),
        ("trailing-object", b"{}\n{}".into(), "invalid", "not one JSON value"),
        ("trailing-text", b"{} done".into(), "invalid", "not one JSON value"),
        ("cut-short", br#"{"a":"#.into(), "invalid", "not one JSON value"),
        ("empty", b"".into(), "invalid", "not one JSON value"),
        ("latin-1", b"{\"a\":\"\xe9\"}".into(), "invalid", "UTF-8"),
        ("list", b"[{}]".into(), "invalid", "not a JSON object"),
        ("null", b"null".into(), "invalid", "not a JSON object"),
    ];
    let scratch = Scratch::new();
    for (key, contents, ..) in &cases {
        write_report(&scratch, key, contents);
    }
    let seen = collect(&scratch);
    assert_eq!(seen.status, "ok");
    for (key, _, status, reason) in cases {
        assert_judged(&seen, key, status, reason);
    }
}

#[test]
fn names_are_judged_as_keys() {
    let (longest, too_long) = ("k".repeat(64), "k".repeat(65));
    let cases = [
        (longest.as_str(), "ok"),
        (too_long.as_str(), "invalid_key"),
        ("0_a-b", "ok"),
        ("", "invalid_key"),
        ("_a", "invalid_key"),
        ("-a", "invalid_key"),
        ("Trivy", "invalid_key"),
        ("a.b", "invalid_key"),
        ("é", "invalid_key"),
        #[cfg(unix)]
        ("a\"\n\u{1b}[2J", "invalid_key"),
        ("cost", "reserved"),
        ("costs", "ok"),
    ];
    let scratch = Scratch::new();
    for (key, _) in cases {
        write_report(&scratch, key, "{}");
    }
    scratch.write("project/other.json", "{}");
    scratch.write("project/a.custom.zenfra.json.bak", "{}");
    write_report(&scratch, "subdirectory/nested", "{}");

    let seen = collect(&scratch);
    for (key, status) in cases {
        assert_judged(&seen, key, status, if status == "ok" { "" } else { "rename" });
    }
    assert_eq!(seen.custom_status.as_object().unwrap().len(), cases.len());
    assert!(!seen.stderr.contains('\u{1b}'));
}

#[test]
fn reports_share_five_mib_in_key_order_and_a_later_smaller_one_still_fits() {
    let scratch = Scratch::new();
    // By file name `a-4.` would come before `a.`; by key it comes after.
    for key in ["0", "1", "2", "3"] {
        write_report(&scratch, key, report_of(MIB));
    }
    write_report(&scratch, "a", report_of(MIB - 100));
    write_report(&scratch, "a-4", report_of(101));
    write_report(&scratch, "b", report_of(100) + &" ".repeat(1000));
    write_report(&scratch, "c", "{}");

    let seen = collect(&scratch);
    for key in ["0", "1", "2", "3", "a", "b"] {
        assert_judged(&seen, key, "ok", "");
    }
    for key in ["a-4", "c"] {
        assert_judged(&seen, key, "too_large", "5 MiB");
    }
}

#[test]
fn the_129th_file_makes_the_collection_incomplete() {
    let scratch = Scratch::new();
    scratch.write("project/main.tf", "");
    for n in 0..128 {
        write_report(&scratch, &format!("r{n}"), "{}");
    }
    let seen = collect(&scratch);
    assert_eq!((seen.status, seen.custom.as_object().unwrap().len()), (json!("ok"), 128));

    write_report(&scratch, "Refused-Files-Count-Too", "");
    let seen = collect(&scratch);
    assert_eq!(
        [seen.status, seen.custom, seen.custom_status],
        [json!("incomplete"), json!({}), json!({})]
    );
    assert!(seen.stderr.contains("128"), "{}", seen.stderr);
}

#[test]
fn a_directory_that_cannot_be_read_is_incomplete() {
    let seen = collect(&Scratch::new());
    assert_eq!(
        [seen.status, seen.custom, seen.custom_status],
        [json!("incomplete"), json!({}), json!({})]
    );
    assert!(seen.stderr.contains("cannot be read"), "{}", seen.stderr);
}

#[test]
fn without_an_accepted_report_the_status_is_none_and_without_a_scan_absent() {
    let scratch = Scratch::new();
    scratch.write("project/main.tf", "");
    let seen = collect(&scratch);
    assert_eq!(
        [seen.status, seen.custom, seen.custom_status],
        [json!("none"), json!({}), json!({})]
    );

    write_report(&scratch, "a", "[]");
    let seen = collect(&scratch);
    assert_eq!(
        [seen.status, seen.custom, seen.custom_status],
        [json!("none"), json!({}), json!({"a": "invalid"})]
    );

    let input = scratch.pipe(&[], plan_of("")).ok().json();
    assert_eq!(input["zenfra"]["input_status"]["custom_inputs"], "absent");
    assert_eq!(input["third_party_metadata"], json!({"custom": {}, "custom_status": {}}));
}

#[cfg(unix)]
#[test]
fn only_regular_files_are_read_and_a_pipe_does_not_hang() {
    let scratch = Scratch::new();
    let path = |key: &str| scratch.path(&format!("project/{key}.custom.zenfra.json"));
    write_report(&scratch, "regular", "{}");
    std::os::unix::fs::symlink(path("regular"), path("link")).unwrap();
    std::os::unix::fs::symlink("nowhere", path("dangling")).unwrap();
    std::fs::create_dir(path("directory")).unwrap();
    crate::support::run(scratch.program("mkfifo").arg(path("pipe"))).ok();

    let seen = collect(&scratch);
    assert_judged(&seen, "regular", "ok", "");
    for key in ["link", "dangling", "directory", "pipe"] {
        assert_judged(&seen, key, "invalid", "regular file");
    }
}

#[test]
fn a_report_reads_the_same_however_it_was_saved() {
    let report = "{\r\n  \"é 😀\": [1.50, \"a b\"]\r\n}\r\n";
    let scratch = Scratch::new();
    write_report(&scratch, "plain", report);
    write_report(&scratch, "bom", format!("\u{feff}{report}"));
    write_report(&scratch, "utf-16le", utf16(report, u16::to_le_bytes));
    write_report(&scratch, "utf-16be", utf16(report, u16::to_be_bytes));
    let output = scratch.pipe(&["--reports", "project"], plan_of("")).ok();
    assert_eq!(output.text().matches(r#":{"é 😀":[1.50,"a b"]}"#).count(), 4);
}

#[test]
fn a_checkov_report_arrives_intact_but_for_the_secrets_that_it_quotes() {
    let written: Value =
        serde_json::from_slice(&corpus::read("reports/checkov.custom.zenfra.json")).unwrap();
    let scratch = Scratch::new();
    let arrives = |plan: &str, flags: &[&str]| {
        let (plan, reports) = (corpus::plan(plan).path(), corpus::path("reports"));
        let mut input = scratch.run(&[&[&plan, "--reports", &reports], flags].concat()).ok().json();
        input["third_party_metadata"]["custom"]["checkov"].take()
    };
    assert!(arrives("aws-stack-tf115", &["--marked-only"]) == written);

    let (plan, hidden) = (corpus::plan("aws-stack-tf115"), arrives("aws-stack-tf115", &[]));
    assert_eq!(plan.secrets_in(&written.to_string()).len(), 4);
    assert_eq!(plan.secrets_in(&hidden.to_string()).len(), 0);
    assert_eq!(hidden["summary"], written["summary"]);
    assert_eq!(hidden["results"]["failed_checks"][0], written["results"]["failed_checks"][0]);
}

#[test]
fn a_file_name_gives_no_order_to_a_ci_runner() {
    let scratch = Scratch::new();
    scratch.write("##[error]x.custom.zenfra.json", "{}");
    let stderr = scratch.run(&["collect", "."]).ok().stderr;
    assert!(stderr.contains(r"##\[error]x"), "{stderr}");
}
