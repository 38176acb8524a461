//! Each limit at its real size, on both sides.

use std::io::Write;
use std::process::Stdio;

use crate::plans::{list, plan_after, plan_of, utf16};
use crate::support::{Scratch, run};

const MIB: usize = 1 << 20;

/// `plan` with spaces after it, `size` bytes in all.
fn padded(plan: &str, size: usize) -> String {
    plan.to_owned() + &" ".repeat(size - plan.len())
}

#[test]
fn a_plan_may_be_32_mib_from_any_source() {
    let scratch = Scratch::new();
    let from_each_source = |plan: String| {
        let file = std::fs::File::open(scratch.write("plan.json", &plan)).unwrap();
        [
            scratch.run(&["plan.json"]),
            run(scratch.command(&[]).stdin(file)),
            scratch.pipe(&[], plan),
        ]
    };
    for outcome in from_each_source(padded(&plan_of(""), 32 * MIB)) {
        outcome.ok();
    }
    for outcome in from_each_source(padded(&plan_of(""), 32 * MIB + 1)) {
        outcome.refused("plan_too_large");
    }
}

#[test]
fn the_plan_limit_counts_the_bytes_as_given() {
    let scratch = Scratch::new();
    let plan = |units: usize| utf16(&padded(&plan_of(""), units - 1), u16::to_le_bytes);
    scratch.pipe(&[], plan(16 * MIB)).ok();
    scratch.pipe(&[], plan(16 * MIB + 1)).refused("plan_too_large");
}

#[test]
fn an_endless_pipe_is_refused_without_reading_it_all() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&[]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, block) = (child.stdin.take().unwrap(), vec![b' '; MIB]);
    let written = (0..128).take_while(|_| stdin.write_all(&block).is_ok()).count();
    drop(stdin);

    let output = child.wait_with_output().unwrap();
    assert!((32..40).contains(&written), "{written} MiB were taken");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("plan_too_large"));
}

#[test]
fn the_input_may_be_64_mib() {
    // Each `0,` grows into a token of 48 bytes with its quotes and comma, and has a `true,` in the mask.
    let count = 64 * MIB / 53 - 100;
    let (values, mask) = (list(count, |_| "0".into()), list(count, |_| "true".into()));
    let plan = |padding| {
        plan_after(
            &format!(r#"{{"v":[{values}],"p":"{}"}}"#, "x".repeat(padding)),
            &format!(r#"{{"v":[{mask}]}}"#),
        )
    };
    let scratch = Scratch::new();
    let room = 64 * MIB - scratch.pipe(&[], plan(0)).ok().stdout.len();

    let largest = scratch.pipe(&[], plan(room)).ok().stdout;
    assert_eq!(largest.len(), 64 * MIB);
    scratch.pipe(&["view"], largest).ok();
    scratch.pipe(&[], plan(room + 1)).refused("input_too_large");
}

/// A plan with `length` characters that hardly compress.
fn noise(length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(8);
    // Letters would be read as base64, which is slow without optimisation.
    let signs = b"0123456789!#$%&'()*,;<>?@[]^{|}~";
    let text: String = (0..length).map(|_| char::from(signs[random.usize(..32)])).collect();
    plan_after(&format!(r#""{text}""#), "false")
}

#[test]
fn the_stored_input_may_be_8_mib_even_when_written_plain() {
    let scratch = Scratch::new();
    let stored_size = |length| {
        scratch.pipe(&["-o", "input.zst", "--max-stored-size", "16MiB"], noise(length)).ok();
        scratch.read("input.zst").len()
    };
    // Stored size is all but proportional to length, so this lands within a few KiB of the limit.
    let at_limit = (10 * MIB) as u64 * (8 * MIB) as u64 / stored_size(10 * MIB) as u64;
    let (under, over) = (at_limit as usize - 8192, at_limit as usize + 8192);
    assert!(stored_size(under) <= 8 * MIB && stored_size(over) > 8 * MIB);

    for flags in [&[][..], &["--pretty"], &["-o", "other.zst"]] {
        scratch.pipe(flags, noise(under)).ok();
        scratch.pipe(flags, noise(over)).refused("stored_too_large");
    }
}

#[test]
fn each_limit_can_be_moved_and_is_inclusive() {
    let (scratch, plan) = (Scratch::new(), noise(3 * MIB));
    let input = scratch.pipe(&[], &plan).ok().stdout;
    scratch.pipe(&["-o", "input.zst"], &plan).ok();
    let cases = [
        ("--max-plan-size", plan.len(), "plan_too_large"),
        ("--max-input-size", input.len(), "input_too_large"),
        ("--max-stored-size", scratch.read("input.zst").len(), "stored_too_large"),
    ];
    for (flag, size, code) in cases {
        assert!(scratch.pipe(&[flag, &size.to_string()], &plan).ok().stdout == input, "{flag}");
        scratch.pipe(&[flag, &(size - 1).to_string()], &plan).refused(code).refused(flag);
    }
    scratch.pipe(&["--max-plan-size", "33MiB"], padded(&plan_of(""), 33 * MIB)).ok();
    scratch.pipe(&["--max-plan-size", "lots"], &plan).refused("--max-plan-size");
}

#[test]
fn json_may_nest_256_deep() {
    let nested =
        |depth: usize, inside: &str| format!("{}{inside}{}", "[".repeat(depth), "]".repeat(depth));
    let scratch = Scratch::new();
    // The plan, `resource_changes`, the entry and its `change` take four levels.
    for mask in ["false", "true", &nested(252, "true")] {
        scratch.pipe(&[], plan_after(&nested(252, "0"), mask)).ok();
        scratch.pipe(&[], plan_after(&nested(253, "0"), mask)).refused("256");
    }
    scratch.pipe(&[], plan_after(&nested(MIB, "0"), "true")).refused("256");
}

#[test]
fn the_deepest_plan_gives_an_input_that_can_be_read_back() {
    let (scratch, value) = (Scratch::new(), format!("{}{}", "[".repeat(252), "]".repeat(252)));
    let input = scratch.pipe(&[], plan_after(&value, "false")).ok().stdout;
    scratch.pipe(&["view"], input).ok();
    scratch.pipe(&["--pretty"], plan_after(&value, "false")).ok();
}
