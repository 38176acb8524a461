//! The two steps of `action.yml`, with a folder standing in for GitHub's releases.

use std::path::Path;

use crate::support::{self, Outcome, Scratch, corpus};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const RELEASE: &str = concat!("owner/name/releases/download/v", env!("CARGO_PKG_VERSION"));

/// Publishes an archive of the binary under test, and gives the archive's path.
fn publish(scratch: &Scratch) -> String {
    let script = r#"here=$PWD; source "$3/.ci/common.sh"; name=$(archive_name "$(native_target)")
        mkdir -p "$here/$1/$name" && cd "$here/$1" && ln -s "$2" "$name/plan-sanitize"
        tar -czf "$name.tar.gz" "$name" && sha256 "$name.tar.gz" > "$name.tar.gz.sha256"
        printf %s "$1/$name.tar.gz""#;
    let args = ["-c", script, "publish", RELEASE, env!("CARGO_BIN_EXE_plan-sanitize"), ROOT];
    support::run(scratch.program("bash").args(args)).ok().text().to_owned()
}

/// Runs a step as a runner would, with what earlier steps have added to `PATH`.
fn step(scratch: &Scratch, name: &str, inputs: &[(&str, &str)]) -> Outcome {
    let added = std::fs::read_to_string(scratch.path("path")).unwrap_or_default();
    let mut command = scratch.program("bash");
    command.arg(Path::new(ROOT).join(".ci/action")).arg(name).envs(inputs.iter().copied());
    command.env("PATH", added.replace('\n', ":") + &std::env::var("PATH").unwrap());
    command.env("GITHUB_SERVER_URL", format!("file://{}", scratch.dir().display()));
    command.env("ACTION_REPOSITORY", "owner/name").env("RUNNER_TEMP", scratch.path("temp"));
    command.env("GITHUB_PATH", scratch.path("path")).env("GITHUB_OUTPUT", scratch.path("output"));
    support::run(&mut command)
}

#[test]
#[ignore = "needs bash, curl and tar"]
fn the_action_installs_its_release_and_fails_with_the_verdict() {
    let scratch = Scratch::new();
    publish(&scratch);
    step(&scratch, "install", &[]).ok();

    let template = scratch.run(&["template", "protect-from-deletion"]).ok();
    scratch.write("our policies/p.rego", template.stdout);
    scratch.write("our plans/a.json", corpus::plan("empty-tf115").bytes());
    scratch.write("our plans/b.json", corpus::plan("aws-stack-tf115").bytes());
    scratch.write("deny.rego", "package zenfra\n\ndeny contains \"no\"\n");
    let check = |plan, policy| {
        let args = "--output\njunit=$(a report).xml\n";
        step(
            &scratch,
            "check",
            &[("PLAN", plan), ("POLICY", policy), ("FORMAT", "json"), ("ARGS", args)],
        )
    };
    let report = check("our plans/*.json", "our policies").ok().json();
    assert_eq!(report["inputs"].as_array().unwrap().len(), 2);
    assert!(scratch.path("$(a report).xml").exists());
    check("our plans/a.json\n", "our policies\ndeny.rego\n").exits(1);
    check("none/*.json", "our policies").exits(2);
    assert_eq!(scratch.read("output"), b"exit-code=0\nexit-code=1\nexit-code=2\n");
}

#[test]
#[ignore = "needs bash, curl and tar"]
fn an_archive_that_fails_its_checksum_is_not_installed() {
    let scratch = Scratch::new();
    let archive = publish(&scratch);
    scratch.write(&archive, [scratch.read(&archive), vec![0]].concat());
    assert!(step(&scratch, "install", &[]).exits(1).text().contains("FAILED"));
    assert!(!scratch.path("temp").exists() && !scratch.path("path").exists());
}
