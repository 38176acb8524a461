//! How findings, levels, overrides and several plans add up to one verdict and exit status.

use super::*;

#[test]
fn the_level_and_the_flags_decide_the_verdict() {
    let overridable = "mandatory_overridable";
    let cases: [(_, &[&str], _, _, _); 7] = [
        ("mandatory", &[], 1, "denied", None),
        ("mandatory", &["--override", "encrypted"], 1, "denied", None),
        ("advisory", &[], 0, "allowed", None),
        (overridable, &[], 3, "needs_review", None),
        (overridable, &["--allow-undecided"], 3, "needs_review", None),
        (overridable, &["--override", "encrypted"], 0, "allowed", Some("overridden")),
        (
            overridable,
            &["--override", "ebs.policy.hcl:encrypted"],
            0,
            "allowed",
            Some("overridden"),
        ),
    ];
    for (level, flags, code, verdict, waiver) in cases {
        let scratch = with_policies(&[("ebs.policy.hcl", &unencrypted_hcl(level))]);
        let report = check(&scratch, "aws-stack-tofu111", &[flags, &["--format=json"]].concat())
            .exits(code)
            .json();
        assert_eq!(report["verdict"], verdict, "{level} {flags:?}");
        assert_eq!(report["findings"][0]["waiver"].as_str(), waiver, "{level} {flags:?}");
        assert_eq!(report["findings"][0]["blocking"], code != 0, "{level} {flags:?}");
    }
}

#[test]
fn an_override_must_name_exactly_one_policy() {
    let policy = unencrypted_hcl("mandatory_overridable");
    let scratch = with_policies(&[("a.policy.hcl", &policy), ("b.policy.hcl", &policy)]);
    let with = |flags: &[&str]| check(&scratch, "aws-stack-tf115", flags);
    with(&["--override", "encripted"]).refused("names no policy");
    with(&["--override", "encrypted"]).refused("policies/a.policy.hcl:encrypted, policies/b");
    with(&["--override", "a.policy.hcl:encrypted"]).exits(3);
    with(&["--override=a.policy.hcl:encrypted", "--override=./policies/b.policy.hcl:encrypted"])
        .ok();
}

#[test]
fn both_languages_give_one_verdict() {
    let scratch =
        with_policies(&[("p.rego", UNENCRYPTED), ("p.policy.hcl", &unencrypted_hcl("advisory"))]);
    let report = check(&scratch, "aws-stack-tf115", &["--format=json"]).exits(1).json();
    assert_eq!(findings(&report), ["deny aws_ebs_volume.plain", "warn aws_ebs_volume.plain"]);
    assert_eq!(report["policies"].as_array().unwrap().len(), 2);
}

#[test]
fn a_plan_and_its_plain_or_stored_input_give_the_same_findings() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let expected =
        findings(&check(&scratch, "aws-stack-tf115", &["--format=json"]).exits(1).json());
    let command = ["check", "-p", "policies", "--format=json"];
    for name in ["input.json", "input.zst"] {
        scratch.run(&["plan.json", "-o", name]).ok();
        let named = scratch.run(&[&command[..], &[name]].concat());
        for outcome in [named, scratch.pipe(&command, scratch.read(name))] {
            assert_eq!(findings(&outcome.exits(1).json()), expected, "{name}");
        }
    }
}

#[test]
fn the_worst_of_several_plans_wins_and_a_bad_one_stops_no_other() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    for (name, plan) in
        [("fine", "empty-tf115"), ("errored", "errored-tf115"), ("bad", "aws-stack-tf115")]
    {
        scratch.write(name, corpus::plan(plan).bytes());
    }
    let cases: [(&[&str], _, &[&str]); 3] = [
        (&["errored", "fine"], 3, &["needs_review", "allowed"]),
        (&["fine", "bad", "errored"], 1, &["allowed", "denied", "needs_review"]),
        (&["missing", "bad"], 2, &["not_evaluated", "denied"]),
    ];
    for (plans, code, verdicts) in cases {
        let report = scratch
            .run(&[&["check", "-p", "policies", "--format=json"], plans].concat())
            .exits(code)
            .json();
        let inputs = report["inputs"].as_array().unwrap();
        assert_eq!(
            inputs.iter().map(|input| &input["verdict"]).collect::<Vec<_>>(),
            verdicts.iter().collect::<Vec<_>>()
        );
    }
}

#[test]
fn policies_see_the_context_and_take_its_time_for_now() {
    let policy = r#"package zenfra

deny contains sprintf("%s in %d", [input.zenfra.stack.labels[0], time.date(time.now_ns())[0]])
"#;
    let scratch = with_policies(&[("p.rego", policy)]);
    scratch.write(
        "context.json",
        r#"{"run":{"triggered_at":"2001-02-03T04:05:06Z"},"stack":{"labels":["prod"]}}"#,
    );
    let report = check(&scratch, "empty-tf115", &["--context=context.json", "--format=json"])
        .exits(1)
        .json();
    assert_eq!(report["findings"][0]["message"], "prod in 2001");
}

#[test]
fn an_input_comes_from_the_flag_then_the_environment_then_the_file() {
    let policy = "input \"level\" {\n  type    = string\n  default = \"advisory\"\n}\n".to_owned()
        + &unencrypted_hcl("${input.level}");
    let scratch = with_policies(&[("p.policy.hcl", &policy)]);
    scratch.write("inputs.tfvars", "level = \"mandatory\"\n");
    check(&scratch, "aws-stack-tf115", &[]).ok();
    let mut command =
        scratch.command(&["check", "-p", "policies", "plan.json", "--input-file=inputs.tfvars"]);
    support::run(&mut command).exits(1);
    support::run(command.env("TFPOLICY_INPUT_level", "mandatory_overridable")).exits(3);
    support::run(command.arg("--input=level=advisory")).ok();
    let outcome = support::run(command.arg("--input=hunter2")).refused("NAME=VALUE");
    assert!(!outcome.stderr.contains("hunter2"));
}
