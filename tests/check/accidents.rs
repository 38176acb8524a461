//! Each way in which a plan could pass by accident ends in exit 2 or a finding instead.

use super::*;

#[test]
fn a_policy_set_that_cannot_answer_is_not_evaluated() {
    let rego = |body: &str| format!("package zenfra\n\n{body}\n");
    let endless = "deny contains \"never\" if {\n\tall := numbers.range(1, 100000)\n\t\
                   some a in all\n\tsome b in all\n\ta + b < 0\n}";
    let cases = [
        ("an empty folder", "notes.txt", String::new()),
        ("an empty Rego file", "p.rego", String::new()),
        ("an empty HCL file", "p.policy.hcl", String::new()),
        ("only tests", "p_test.rego", "package t\n\ntest_a if true\n".to_owned()),
        ("the wrong package", "p.rego", UNENCRYPTED.replace("zenfra", "other")),
        ("no deny or warn rule", "p.rego", rego("allow := false")),
        ("a function for a set", "p.rego", rego("deny(msg) if { msg == \"no\" }")),
        ("Rego v0", "p.rego", rego("deny[msg] { msg := \"no\" }")),
        ("a missing function", "p.rego", rego("deny contains \"no\" if is_bad(input)")),
        (
            "a conflict",
            "p.rego",
            rego("n := x if some x in [1, 2]\n\ndeny contains \"no\" if n > 5"),
        ),
        ("an endless evaluation", "p.rego", rego(endless)),
        (
            "a huge range",
            "p.rego",
            rego("deny contains \"no\" if count(numbers.range(1, 10000000000)) > 0"),
        ),
        ("only HCL locals", "p.policy.hcl", "locals { a = 1 }\n".to_owned()),
        (
            "an HCL error",
            "p.policy.hcl",
            unencrypted_hcl("mandatory").replace("attrs.encrypted", "attrs.encripted"),
        ),
        ("a misspelt level", "p.policy.hcl", unencrypted_hcl("mandatori")),
    ];
    for (case, name, text) in cases {
        let scratch = with_policies(&[(name, &text)]);
        let timeout = if case == "an endless evaluation" { "200ms" } else { "30s" };
        let flags = ["--format", "json", "--timeout", timeout, "--allow-undecided"];
        let outcome = check(&scratch, "aws-stack-tf115", &flags);
        assert_eq!(outcome.code, 2, "{case}: {}", outcome.text());
        assert_eq!(outcome.json()["verdict"], "not_evaluated", "{case}");
        assert_eq!(outcome.json()["findings"][0]["status"], "error", "{case}");
    }
}

#[test]
fn a_runaway_warning_spends_the_budget_of_all() {
    let runaway = "package zenfra\n\nwarn contains \"never\" if {\n\tall := numbers.range(1, 100000)\n\t\
                   some a in all\n\tsome b in all\n\ta + b < 0\n}\n";
    let scratch = with_policies(&[("p.rego", runaway)]);
    let report =
        check(&scratch, "empty-tf115", &["--format=json", "--timeout=0.2"]).exits(2).json();
    assert_eq!(findings(&report), ["error time_budget_exceeded"]);
}

#[test]
fn one_language_does_not_cover_for_the_other() {
    let wrong_package = UNENCRYPTED.replace("zenfra", "other");
    let scratch = with_policies(&[
        ("p.rego", &wrong_package),
        ("p.policy.hcl", &unencrypted_hcl("advisory")),
    ]);
    check(&scratch, "aws-stack-tf115", &[]).refused("other");
    check(&scratch, "aws-stack-tf115", &["--namespace", "other"]).exits(1);
    check(&scratch, "empty-tf115", &["--namespace", "other,misspelt"]).refused("misspelt");
}

#[test]
fn an_empty_or_missing_folder_beside_a_good_one_is_an_error() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    check(&scratch, "empty-tf115", &["-p", "shared"]).refused("cannot read shared");
    scratch.write("shared/README.md", "");
    check(&scratch, "empty-tf115", &["-p", "shared"]).refused("no policy found in shared");
}

#[test]
fn an_errored_plan_needs_review_and_a_targeted_one_is_noted() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let cases: [(_, &[&str], _, _); 4] = [
        ("errored-tf115", &[], 3, "undecided plan_errored"),
        ("errored-tofu111", &[], 3, "undecided plan_errored"),
        ("errored-tf115", &["--allow-undecided"], 0, "undecided plan_errored"),
        ("targeted-tf115", &[], 0, "info plan_incomplete"),
    ];
    for (plan, flags, code, finding) in cases {
        let report =
            check(&scratch, plan, &[flags, &["--format=json"]].concat()).exits(code).json();
        assert_eq!(findings(&report), [finding], "{plan}");
    }
}

#[test]
fn an_open_port_inside_a_token_is_undecided() {
    let rego = r#"package zenfra

deny contains sprintf("%s is open", [rc.address]) if {
	some rc in input.terraform.resource_changes
	rc.type == "aws_security_group"
	some rule in rc.change.after.ingress
	"0.0.0.0/0" in rule.cidr_blocks
}
"#;
    let hcl = r#"resource_policy "aws_security_group" "closed" {
  enforce {
    condition = core::alltrue([for rule in attrs.ingress : !core::contains(rule.cidr_blocks, "0.0.0.0/0")])
  }
}
"#;
    for file in [("p.rego", rego), ("p.policy.hcl", hcl)] {
        let report =
            check(&with_policies(&[file]), "aws-stack-tf115", &["--format=json"]).exits(1).json();
        let expected = ["deny aws_security_group.open_ssh", "undecided aws_security_group.partner"];
        assert_eq!(findings(&report), expected, "{}", file.0);
    }
}

#[test]
fn what_is_not_a_plan_is_not_evaluated() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let state = corpus::read("not-plans/state-tf115.json");
    let hollow = br#"{"zenfra":{"input_version":1},"terraform":{}}"#;
    for input in [&b""[..], b"{}", b"null", &state, hollow] {
        let outcome = scratch.pipe(&["check", "-p", "policies", "--format=json"], input).exits(2);
        assert_eq!(outcome.json()["verdict"], "not_evaluated");
        assert!(!outcome.stderr.is_empty());
    }
}

#[test]
fn a_view_has_no_values_to_check_and_is_refused() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let input = scratch.pipe(&[], corpus::plan("aws-stack-tf115").bytes()).ok().stdout;
    let view = scratch.pipe(&["view"], input).ok().stdout;
    scratch.pipe(&["check", "-p", "policies"], view).exits(2);
}

#[test]
fn a_denial_stands_when_nobody_reads_the_report() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let plan = corpus::plan("aws-stack-tf115").path();
    let mut command = scratch.command(&["check", "-p", "policies", &plan, "-o", "json=r.json"]);
    let outcome = support::run(command.stdout(writer)).exits(1);
    assert_eq!(outcome.stderr, "");
    assert!(scratch.read("r.json").starts_with(br#"{"verdict":"denied""#));
}

#[test]
fn a_report_is_replaced_even_when_nothing_could_be_evaluated() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let flags = ["-o", "json=r.json", "-o", "junit=r.xml"];
    check(&scratch, "empty-tf115", &flags).ok();
    scratch.write("policies/p.rego", "package zenfra\n\ndeny contains\n");
    check(&scratch, "empty-tf115", &flags).exits(2);
    assert!(scratch.read("r.json").starts_with(br#"{"verdict":"not_evaluated""#));
    assert!(String::from_utf8(scratch.read("r.xml")).unwrap().contains("<error "));
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let outcome = check(&scratch, "empty-tf115", &["-o", "json=missing/r.json"]).exits(2);
    assert!(outcome.stderr.contains("missing/r.json"), "{}", outcome.stderr);
}

#[test]
fn reports_are_not_silently_left_out_of_a_finished_input() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let input = scratch.pipe(&[], corpus::plan("empty-tf115").bytes()).ok().stdout;
    scratch.pipe(&["check", "-p", "policies", "--reports", "."], input).refused("already");
}

#[test]
fn inputs_that_would_set_nothing_are_refused() {
    let scratch = with_policies(&[("p.policy.hcl", &unencrypted_hcl("advisory"))]);
    scratch.write("blank", "\n");
    scratch.write("comment", "# None yet.\n");
    check(&scratch, "empty-tf115", &["--input-file", "blank"]).refused("blank is empty");
    check(&scratch, "empty-tf115", &["--input-file", "comment"]).exits(0);
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    check(&scratch, "empty-tf115", &["--input", "level=mandatory"]).refused("no HCL policy");
}

#[test]
fn a_token_in_a_policy_is_undecided_without_a_key() {
    let token = "sanitized:v1:555c85bc46ab30391e5831cf9c761656";
    let condition = format!("\"{token}\" != null");
    let hcl = unencrypted_hcl("mandatory").replace("attrs.encrypted", &condition);
    let cases = [
        ("p.policy.hcl", hcl, 3),
        ("p.rego", format!("{UNENCRYPTED}\nbanned := \"{token}\"\n"), 3),
        ("p.rego", format!("{UNENCRYPTED}\n# Such as {token}.\n"), 0),
    ];
    for (name, text, without_key) in cases {
        let scratch = with_policies(&[(name, &text)]);
        scratch.write("key", support::KEY);
        check(&scratch, "empty-tf115", &["--key-file", "key"]).exits(0);
        let mut keyless = scratch.command(&["check", "-p", "policies", "plan.json"]);
        support::run(keyless.env_remove("PLAN_SANITIZE_KEY")).exits(without_key);
    }
}

#[test]
fn an_override_of_namesakes_in_one_file_is_refused() {
    let policy = unencrypted_hcl("mandatory_overridable");
    let twice = policy.replace("aws_ebs_volume", "aws_ebs_snapshot") + &policy;
    let scratch = with_policies(&[("p.policy.hcl", &twice)]);
    check(&scratch, "empty-tf115", &["--override", "encrypted"]).refused("they share a file");
}
