//! Under `ulimit`, a command gives its usual result or an error, and never aborts.

use super::*;

#[test]
fn many_threads_fit_into_a_small_address_space() {
    let scratch = project();
    scratch.write("plan.json", large_plan(8, "a"));
    for command in ["$PS plan.json", "$PS check -p policies plan.json"] {
        let expected = shell(&scratch, command).ok().stdout;
        for limit in ["-v 200000", "-v 1000000", "-d 200000"] {
            let limited = format!("ulimit {limit}; RAYON_NUM_THREADS=200 {command}");
            assert!(shell(&scratch, &limited).ok().stdout == expected, "{limited}");
        }
    }
}

#[test]
fn threads_that_cannot_be_started_are_done_without() {
    let scratch = project();
    scratch.write("plan.json", large_plan(2, "a"));
    // Policies of this size are parsed in parallel, before any plan is read.
    scratch.write("policies/long.policy.hcl", ALLOW.replace("allow", "b") + &"#\n".repeat(50_000));
    for command in ["$PS plan.json", "$PS check -p policies plans/a.json"] {
        // No thread can have a stack of this size.
        let starved = shell(&scratch, &format!("RUST_MIN_STACK=1000000000000000000 {command}"));
        assert!(starved.ok().stdout == shell(&scratch, command).ok().stdout, "{command}");
    }
}

#[test]
fn running_out_of_memory_is_an_error() {
    let scratch = Scratch::new();
    // Text in UTF-16 is copied to the heap as it is decoded.
    let plan = format!("\u{feff}{}", large_plan(14, "a"));
    scratch.write("plan.json", plan.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let outcome = shell(&scratch, "ulimit -d 12000; $PS plan.json").exits(2);
    assert!(outcome.stdout.is_empty() && outcome.stderr.contains("memory"), "{}", outcome.stderr);
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error_that_leaves_nothing() {
    let scratch = project();
    let before = names(&scratch);
    shell(&scratch, "ulimit -f 1; $PS plans/a.json -o out").refused("unwritable");
    assert_eq!(names(&scratch), before);
}
