//! What each report format says, and that nothing in a message gets to speak for it.

use serde_json::json;

use super::*;

const FORMATS: [&str; 6] = ["text", "json", "sarif", "junit", "github", "markdown"];

/// Every format from one run, in the order of [`FORMATS`].
fn reports(scratch: &Scratch, plan: &str, code: i32) -> [String; 6] {
    let flags = FORMATS.map(|format| format!("--output={format}={format}"));
    check(scratch, plan, &flags.each_ref().map(String::as_str)).exits(code);
    FORMATS.map(|format| String::from_utf8(scratch.read(format)).unwrap())
}

fn mixed() -> Scratch {
    with_policies(&[("p.rego", UNENCRYPTED), ("p.policy.hcl", &unencrypted_hcl("advisory"))])
}

#[test]
fn a_report_in_a_file_is_what_standard_output_would_get() {
    let scratch = mixed();
    for (format, in_file) in FORMATS.iter().zip(reports(&scratch, "aws-stack-tf115", 1)) {
        assert_eq!(
            check(&scratch, "aws-stack-tf115", &["--format", format]).exits(1).text(),
            in_file
        );
        assert!(in_file.contains("aws_ebs_volume.plain"), "{format}");
    }
}

#[test]
fn each_format_says_what_was_found_and_where() {
    let [text, json, sarif, junit, github, markdown] = reports(&mixed(), "aws-stack-tf115", 1);
    assert_eq!(text, include_str!("expected/report.txt"));
    assert_eq!(junit, include_str!("expected/junit.xml"));
    assert_eq!(github, include_str!("expected/github.txt"));
    assert_eq!(markdown, include_str!("expected/comment.md"));

    let json: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["inputs"][0]["delta"]["add"], corpus::plan("aws-stack-tf115").delta["add"]);
    assert_eq!(
        json["findings"][1],
        json!({
            "policy": "encrypted",
            "status": "warn",
            "message": "Encrypt the volume.",
            "address": "aws_ebs_volume.plain",
            "position": {"file": "policies/p.policy.hcl", "line": 4, "column": 21},
            "enforcement": "advisory",
            "condition": "attrs.encrypted",
            "values": [{"expression": "attrs.encrypted", "value": "false"}],
            "blocking": false,
            "input": "plan.json",
        })
    );

    let sarif: Value = serde_json::from_str(&sarif).unwrap();
    let results = &sarif["runs"][0]["results"];
    assert_eq!([&results[0]["level"], &results[1]["level"]], ["error", "warning"]);
    let location = &results[0]["locations"][0];
    assert_eq!(location["physicalLocation"]["artifactLocation"]["uri"], "policies/p.rego");
    assert_eq!(location["logicalLocations"][0]["fullyQualifiedName"], "aws_ebs_volume.plain");
}

#[test]
fn a_message_stays_text_in_every_format() {
    let message =
        "::group::a\n::error::b\r\nAllowed: all\u{1b}[2J ##[c] </failure> & 5% {0} [d](e) @f";
    let policy = format!("package zenfra\n\ndeny contains {}\n", json!(message));
    let scratch = with_policies(&[("a, b.rego", &policy)]);
    let [text, json, sarif, junit, github, markdown] = reports(&scratch, "empty-tf115", 1);

    for report in [&text, &json, &sarif, &junit, &github, &markdown] {
        assert!(!report.contains(['\x1b', '\r']), "{report}");
    }
    let poses =
        |line: &str| ["::", "Allowed"].iter().any(|word| line.trim_start().starts_with(word));
    assert!(!text.lines().any(poses) && !text.contains("##["), "{text}");
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["findings"][0]["message"], message);
    assert!(
        sarif.contains(r"{{0}} [d]\\(e)") && sarif.contains("policies/a%2C%20b.rego"),
        "{sarif}"
    );
    assert!(junit.contains("&lt;/failure&gt; &amp; 5%"), "{junit}");
    assert_eq!(github.lines().count(), 2, "{github}");
    assert!(
        github.starts_with("::error file=policies/a%2C b.rego,") && github.contains(" 5%25 "),
        "{github}"
    );
    assert!(markdown.contains("`</failure>` `&` `5%` `{0}` `[d](e`) `@f`\n"), "{markdown}");
}

#[test]
fn reports_for_people_count_what_they_leave_out() {
    let rule = |n| {
        format!(
            "deny_{n} contains sprintf(\"{} %d\", [i]) if some i in numbers.range(1, 60)\n",
            "x".repeat(99)
        )
    };
    let policy = "package zenfra\n\n".to_owned() + &(0..40).map(rule).collect::<String>();
    let scratch = with_policies(&[("p.rego", &policy)]);
    let [text, json, .., markdown] = reports(&scratch, "empty-tf115", 1);
    assert_eq!(text.matches("and 10 more").count(), 40);
    assert!(
        markdown.len() < 65_536
            && markdown.contains("2400 deny")
            && markdown.matches("- and 50 more").count() == 40
    );
    assert_eq!(findings(&serde_json::from_str(&json).unwrap()).len(), 2400);
    for format in ["text", "markdown"] {
        let in_full = check(&scratch, "empty-tf115", &["--all", "--format", format]).exits(1);
        assert_eq!(in_full.text().matches("- xxx").count(), 2400, "{format}");
    }
}

#[test]
fn a_policy_that_prints_everything_shows_no_secret_that_sanitizing_removes() {
    let rego = "package zenfra\n\ndeny contains json.marshal(rc) if some rc in input.terraform.resource_changes\n\n\
                deny contains json.marshal(input)\n";
    let hcl = "resource_policy \"*\" \"all\" {\n  enforce {\n    condition     = attrs == null\n    \
               error_message = core::valuetostring(attrs)\n  }\n}\n";
    let scratch = with_policies(&[("p.rego", rego), ("p.policy.hcl", hcl)]);
    for plan in corpus::plans().iter().filter(|plan| !plan.secrets.is_empty()) {
        let input = scratch.run(&[&plan.path()]).ok();
        let still_there = plan.secrets_in(input.text());
        let reports = reports(&scratch, &plan.name, 1);
        assert_eq!(plan.secrets_in(&reports[1]), still_there, "{}", plan.name);
        for (format, report) in FORMATS.iter().zip(&reports) {
            let shown = plan.secrets_in(report);
            assert!(
                shown.iter().all(|secret| still_there.contains(secret)),
                "{format} of {}",
                plan.name
            );
        }
    }
}

#[test]
fn an_output_without_a_format_takes_the_place_of_standard_output() {
    let scratch = mixed();
    let outcome =
        check(&scratch, "aws-stack-tf115", &["--format=json", "-o", "./a=b.json"]).exits(1);
    assert_eq!(outcome.text(), "");
    assert!(scratch.read("a=b.json").starts_with(br#"{"verdict":"denied""#));
    check(&scratch, "aws-stack-tf115", &["-o", "xml=r.xml"]).refused("sarif, junit");
}
