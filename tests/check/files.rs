//! Which files make up a policy set, and how they may be saved.

use super::*;

#[test]
fn policies_are_found_below_the_folder_and_read_once() {
    let hcl = unencrypted_hcl("mandatory");
    let scratch = with_policies(&[
        ("aws/ebs/p.rego", UNENCRYPTED),
        ("misnamed.hcl", &hcl),
        ("terragrunt.hcl", "include \"root\" {}\n"),
        (".git/broken.rego", "{"),
        ("p_test.rego", "{"),
        ("fixture.json", "{"),
    ]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", scratch.path("policies/aws/loop")).unwrap();
    let flags = ["-p", "./policies/aws", "policies/misnamed.hcl", "--format=json"];
    let report = check(&scratch, "aws-stack-tf115", &flags).exits(1).json();
    let files: Vec<_> =
        report["policies"].as_array().unwrap().iter().map(|p| &p["position"]["file"]).collect();
    assert_eq!(files, ["policies/aws/ebs/p.rego", "policies/misnamed.hcl"]);
    assert_eq!(report["inputs"].as_array().unwrap().len(), 1);
}

#[test]
fn a_policy_means_the_same_however_it_was_saved() {
    let hcl =
        unencrypted_hcl("mandatory").replace("\"Encrypt the volume.\"", "<<EOT\nEncrypt\nit.\nEOT");
    for (name, text) in [("p.rego", UNENCRYPTED), ("p.policy.hcl", &hcl)] {
        let scratch = with_policies(&[(name, text)]);
        let expected = check(&scratch, "aws-stack-tf115", &["--format=json"]).exits(1).json();
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let little = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let old_mac = text.replace('\n', "\r").into_bytes();
        for saved in [windows.into_bytes(), little, big, old_mac] {
            scratch.write(&format!("policies/{name}"), saved);
            assert_eq!(
                check(&scratch, "aws-stack-tf115", &["--format=json"]).json(),
                expected,
                "{name}"
            );
        }
    }
}

#[test]
fn a_file_that_cannot_be_a_policy_is_refused_by_name() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    check(&scratch, "empty-tf115", &["-p", "plan.json"])
        .refused("plan.json is not named like a policy");
    scratch.write("policies/latin.rego", b"package zenfra # caf\xe9\n");
    check(&scratch, "empty-tf115", &[]).refused("latin.rego");
    scratch.write("policies/latin.rego", vec![b' '; (16 << 20) + 1]);
    check(&scratch, "empty-tf115", &[]).refused("latin.rego");
}

#[test]
fn data_comes_from_bundle_files_and_the_flag() {
    let policy = "package zenfra\n\ndeny contains concat(\" \", [data.aws.region, data.team])\n";
    let scratch = with_policies(&[("p.rego", policy), ("aws/data.json", r#"{"region":"north"}"#)]);
    scratch.write("team.yaml", "team: core\n");
    let report =
        check(&scratch, "empty-tf115", &["--data=team.yaml", "--format=json"]).exits(1).json();
    assert_eq!(report["findings"][0]["message"], "north core");
}

#[test]
fn data_that_tests_see_and_a_check_would_not_is_an_error() {
    let policy = "package zenfra\n\ndeny contains \"frozen\" if data.freeze\n";
    let test = "package zenfra_test\n\ntest_frozen if count(data.zenfra.deny) == 1\n";
    let scratch = with_policies(&[
        ("p.rego", policy),
        ("p_test.rego", test),
        ("settings.json", r#"{"freeze":true}"#),
    ]);
    scratch.run(&["test", "-p", "policies"]).ok();
    check(&scratch, "empty-tf115", &[]).refused("--data");
    check(&scratch, "empty-tf115", &["--data", "policies"]).exits(1);
}

#[cfg(unix)]
#[test]
fn policies_or_data_that_are_partly_missing_are_refused() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    scratch.write("data/a.json", "{}");
    let refused = |entry: &str, words: &str| {
        check(&scratch, "empty-tf115", &["--data", "data"]).refused(words);
        std::fs::remove_file(scratch.path(entry)).unwrap();
    };
    for link in ["policies/common", "policies/q.rego", "data/more"] {
        std::os::unix::fs::symlink("../gone", scratch.path(link)).unwrap();
        refused(link, "a link to ../gone, which does not exist");
    }
    for pipe in ["policies/q.rego", "policies/q.hcl", "policies/data.json", "data/b.yaml"] {
        support::run(scratch.program("mkfifo").arg(pipe)).ok();
        refused(pipe, "a pipe or a device");
    }
    scratch.write("policies/a.policy.hcl", unencrypted_hcl("mandatory"));
    scratch.write("policies/b.policy.hcl", "\n");
    refused("policies/b.policy.hcl", "b.policy.hcl is empty");
    check(&scratch, "empty-tf115", &["--data", "data"]).ok();
}
