//! No file is lost, exposed or misread, whatever else goes on around a command.

#![cfg(target_os = "linux")]

mod changing;
mod limits;
mod overwriting;
mod permissions;
mod signals;
mod streams;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use support::{KEY, Outcome, Scratch, corpus};

const ALLOW: &str = r#"resource_policy "*" "allow" {
  enforce {
    condition = true
  }
}
"#;

/// A folder with two plans, a key, and a policy that allows everything.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("plans/a.json", corpus::plan("aws-stack-tf115").bytes());
    scratch.write("plans/b.json", corpus::plan("copies-tf115").bytes());
    scratch.write("policies/allow.policy.hcl", ALLOW);
    scratch.write("key", KEY);
    scratch
}

/// A plan of `megabytes`, each of whose resources has `word` for its value.
fn large_plan(megabytes: usize, word: &str) -> String {
    let entry = |n| {
        let after =
            format!(r#"{{"name":"{word}","text":"{}","password":"Pw-{n}"}}"#, "x ".repeat(400));
        let change = format!(
            r#"{{"actions":["create"],"after":{after},"after_sensitive":{{"password":true}}}}"#
        );
        format!(r#"{{"address":"a_b.n{n}","mode":"managed","type":"a_b","change":{change}}}"#)
    };
    let entries: Vec<_> = (0..megabytes * 1000).map(entry).collect();
    format!(r#"{{"format_version":"1.2","resource_changes":[{}]}}"#, entries.join(","))
}

/// A bash script, in which `$PS` is the binary.
fn script(scratch: &Scratch, script: &str) -> Command {
    let mut command = scratch.program("bash");
    command.args(["-c", script]).env("PS", env!("CARGO_BIN_EXE_plan-sanitize"));
    command.env("PLAN_SANITIZE_KEY", KEY);
    command
}

fn shell(scratch: &Scratch, text: &str) -> Outcome {
    support::run(&mut script(scratch, text))
}

/// The names in the scratch folder, hidden ones too, in order.
fn names(scratch: &Scratch) -> Vec<String> {
    let entries = scratch.dir().read_dir().unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
