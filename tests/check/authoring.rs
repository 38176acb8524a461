//! `validate`, `test` and `template`, and the help that comes with the binary.

use super::*;

const TEST: &str = r#"package zenfra_test

test_allows_nothing_planned if count(data.zenfra.deny) == 0 with input as {}
"#;

const MOCKS: &str = r#"resource "aws_ebs_volume" "plain" {
  expect_failure = true
  attrs          = { encrypted = false }
}
"#;

#[test]
fn validate_shows_each_problem_in_its_source() {
    let hcl = unencrypted_hcl("mandatory");
    let scratch = with_policies(&[("a.rego", UNENCRYPTED), ("b.policy.hcl", &hcl)]);
    assert_eq!(scratch.run(&["validate", "-p", "policies"]).ok().text(), "2 policies compile\n");

    scratch.write("policies/a.rego", UNENCRYPTED.replace("sprintf", "sprint"));
    scratch.write("policies/b.policy.hcl", hcl.replace("attrs.", "var."));
    let outcome =
        scratch.run(&["validate", "-p", "policies/a.rego", "policies/b.policy.hcl"]).exits(2);
    for words in [
        "policies/a.rego:7:9",
        "msg := sprint(",
        "policies/b.policy.hcl:4:21",
        "= var.encrypted",
        "^^^",
    ] {
        assert!(outcome.stderr.contains(words), "no {words:?} in {}", outcome.stderr);
    }
    assert!(!outcome.stderr.contains('\x1b'), "colour without a terminal");
}

#[test]
fn test_runs_both_languages_and_its_status_says_how_it_went() {
    let hcl = unencrypted_hcl("mandatory");
    let scratch = with_policies(&[("p.rego", UNENCRYPTED), ("p.policy.hcl", &hcl)]);
    let last_line = |code| {
        let outcome = scratch.run(&["test", "-p", "policies", "--tests", "tests"]).exits(code);
        outcome.text().lines().last().unwrap().to_owned()
    };
    let outcome = scratch.run(&["test", "-p", "policies"]).exits(2);
    assert!(outcome.stderr.contains("no test found"), "{}", outcome.stderr);

    scratch.write("tests/p_test.rego", TEST);
    scratch.write("tests/p.policytest.hcl", MOCKS);
    assert_eq!(last_line(0), "2 passed, 0 failed");

    scratch.write("tests/p.policytest.hcl", MOCKS.replace("false", "true"));
    assert_eq!(last_line(1), "1 passed, 1 failed");

    scratch.write("tests/p.policytest.hcl", MOCKS);
    scratch.write("tests/broken.policytest.hcl", "resource {");
    assert!(last_line(2).starts_with("2 passed, "));
}

#[test]
fn every_template_is_listed_and_compiles_as_printed() {
    let scratch = Scratch::new();
    let listing = scratch.run(&["template"]).ok();
    let mut count = 0;
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/templates")).unwrap() {
        let (path, file) = entry.map(|entry| (entry.path(), entry.file_name())).unwrap();
        let file = file.to_str().unwrap();
        if file.ends_with("_test.rego") || file.ends_with(".policytest.hcl") {
            continue;
        }
        assert!(listing.text().contains(file), "{file} is not in the catalogue");
        let printed = scratch.run(&["template", file]).ok().stdout;
        assert_eq!(printed, std::fs::read(path).unwrap(), "{file}");
        scratch.write(&format!("all/{file}"), printed);
        scratch.run(&["validate", "-p", &format!("all/{file}")]).ok();
        count += 1;
    }
    assert_eq!(listing.text().lines().count(), count);
    scratch.run(&["validate", "-p", "all"]).ok();
    scratch.run(&["template", "nothing-like-it"]).refused("plan-sanitize template");
}

#[test]
fn completions_and_the_man_page_know_every_command() {
    let scratch = Scratch::new();
    let commands: [&[&str]; 5] = [
        &["completions", "bash"],
        &["completions", "zsh"],
        &["completions", "fish"],
        &["completions", "powershell"],
        &["man"],
    ];
    for command in commands {
        let text = scratch.run(command).ok().text().replace("\\-", "-");
        for word in ["keygen", "collect", "validate", "allow-undecided", "marked-only"] {
            assert!(text.contains(word), "no {word} in {command:?}");
        }
    }
}
