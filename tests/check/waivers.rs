//! `--waivers`: what an entry lets through, until when, and which files are refused.

use super::*;

fn waiver(policy: &str, address: &str, expires: &str) -> String {
    format!(
        "- policy: {policy}\n  address: {address}\n  reason: being retired\n  expires: {expires}\n"
    )
}

/// Checks the plan that has `aws_ebs_volume.plain`, at noon in UTC on 2030-06-30.
fn waive(scratch: &Scratch, waivers: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    scratch.write("waivers.yaml", waivers);
    scratch.write("context.json", r#"{"run": {"triggered_at": "2030-07-01T01:00:00+13:00"}}"#);
    let common = ["--waivers=waivers.yaml", "--context=context.json"];
    check(scratch, "aws-stack-tf115", &[&common, flags].concat())
}

#[test]
fn a_waiver_covers_its_policy_and_addresses_through_its_last_day() {
    let policies = [
        ("p.rego", UNENCRYPTED.to_owned(), "deny", 1),
        ("p.policy.hcl", unencrypted_hcl("mandatory"), "encrypted", 1),
        ("p.policy.hcl", unencrypted_hcl("mandatory_overridable"), "p.policy.hcl:encrypted", 3),
    ];
    for (file, text, name, blocked) in &policies {
        let scratch = with_policies(&[(file, text)]);
        let with =
            |address, expires| waive(&scratch, waiver(name, address, expires), &["-f", "json"]);
        let waived = &with("aws_ebs_volume.*", "2030-06-30").ok().json()["findings"][0];
        assert_eq!(
            [&waived["waiver"], &waived["justification"]["reason"]],
            ["listed", "being retired"]
        );
        with("aws_ebs_volume.other", "2030-06-30").exits(*blocked);
        let expired = with("aws_ebs_volume.*", "2030-06-29").exits(*blocked).json();
        assert_eq!(findings(&expired)[1], "warn waiver_expired");
    }
}

#[test]
fn a_waiver_covers_what_is_undecided_but_never_an_error() {
    let policy = |condition| unencrypted_hcl("mandatory").replace("attrs.encrypted", condition);
    let all = waiver("encrypted", "'*'", "2031-01-01");
    waive(&with_policies(&[("p.policy.hcl", &policy("attrs.id == 1"))]), &all, &[]).ok();
    waive(&with_policies(&[("p.policy.hcl", &policy("attrs.absent"))]), &all, &[]).exits(2);

    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    scratch
        .write("w.json", r#"[{"policy": "plan_errored", "reason": "a", "expires": "2999-01-01"}]"#);
    check(&scratch, "errored-tf115", &["--waivers=w.json"]).ok();
}

#[test]
fn reports_say_what_was_waived_and_why_but_sarif_leaves_it_out() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    let report =
        |format| waive(&scratch, waiver("deny", "'*'", "2031-01-01"), &["-f", format]).ok();
    for format in ["text", "markdown", "github", "junit"] {
        let text = report(format).text().to_owned();
        assert!(text.contains("waived until 2031-01-01: being retired"), "{text}");
    }
    assert!(report("text").text().ends_with("Allowed: 1 waived (1 policy checked)\n"));
    assert_eq!(report("sarif").json()["runs"][0]["results"], serde_json::json!([]));
}

#[test]
fn a_slip_in_a_waiver_is_an_error_with_its_line() {
    let hcl = unencrypted_hcl("mandatory");
    let scratch =
        with_policies(&[("p.rego", UNENCRYPTED), ("a.policy.hcl", &hcl), ("b.policy.hcl", &hcl)]);
    let good = waiver("deny", "a.b", "2031-01-01");
    let cases = [
        (good.replace("address", "adress"), ":2:3", "did you mean `address`?"),
        (good.replace("a.b", ""), ":2:3", "`address` must be some text"),
        (good.replace("a.b", "[a.b]"), ":2:3", "`address` must be some text"),
        (good.replace("a.b", "*.b"), ":2:12", "not valid YAML"),
        (good.replace("reason", "address"), ":3:3", "given twice"),
        (good.replace("  reason: being retired\n", ""), ":1:3", "no `reason`"),
        (good.replace("  expires: 2031-01-01\n", ""), ":1:3", "no `expires`"),
        (good.replace("2031-01-01", "31-01-01"), ":4:12", "must be a date"),
        (good.replace("deny", "denny"), ":1:11", "did you mean `deny`?"),
        (good.replace("deny", "encrypted"), ":1:11", "policies/a.policy.hcl:encrypted, policies/b"),
        (format!("{good}---\n{good}"), ":6:1", "a second document"),
        (good.replacen('-', " ", 1), ":1:3", "must be a list"),
    ];
    for (waivers, place, words) in cases {
        let stderr = waive(&scratch, &waivers, &[]).refused(words).stderr;
        assert!(stderr.contains(&format!("waivers.yaml{place}")), "{waivers}{stderr}");
    }
    waive(&scratch, "\n", &[]).refused("waivers.yaml is empty");
    waive(&scratch, "# none today\n", &[]).exits(1);
}

#[test]
fn a_plan_given_as_waivers_is_not_quoted() {
    let scratch = with_policies(&[("p.rego", UNENCRYPTED)]);
    for plan in [r#"{"password": "hunter2"}"#, r#"{"password": "hunter2" "#] {
        assert!(!waive(&scratch, plan, &[]).refused("waivers.yaml:1:").stderr.contains("hunter2"));
    }
}

#[test]
fn waivers_mean_the_same_however_they_were_saved_and_are_no_data() {
    let test = "package zenfra_test\n\ntest_nothing if count(data.zenfra.deny) == 0\n";
    let scratch = with_policies(&[("p.rego", UNENCRYPTED), ("p_test.rego", test)]);
    let yaml = waiver("deny", "aws_ebs_volume.plain", "2031-01-01");
    let windows = format!("\u{feff}{}", yaml.replace('\n', "\r\n"));
    let json = "[\n\t{\n\t\t\"policy\":\"deny\",\n\t\t\"reason\": \"\\ud83d\\ude00 \\/\",\n\t\t\"expires\": \"2031-01-01\"\n\t}\n]";
    for saved in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        json.into(),
    ] {
        waive(&scratch, saved, &[]).ok();
    }
    scratch.write("policies/waivers.yaml", yaml);
    scratch.run(&["test", "-p", "policies", "--waivers", "policies/waivers.yaml"]).ok();
}
