//! `--source`: findings stand at their resources' blocks.

use serde_json::json;

use super::*;

const EVERYTHING: &str = "resource_policy \"*\" \"p\" {\n  enforce { condition = false }\n}\n";

/// A plan that creates each of `addresses`.
fn plan_of(addresses: &[&str]) -> String {
    let entry = |address| json!({"address": address, "type": "a", "change": {"actions": ["create"], "after": {}}});
    json!({"format_version": "1.2", "resource_changes": addresses.iter().map(entry).collect::<Vec<_>>()}).to_string()
}

/// `file:line:column` or `-` for each finding.
fn places(outcome: &Outcome) -> Vec<String> {
    let place = |finding: &Value| match finding.get("source") {
        Some(at) => format!("{}:{}:{}", at["file"].as_str().unwrap(), at["line"], at["column"]),
        None => "-".to_owned(),
    };
    outcome.json()["findings"].as_array().unwrap().iter().map(place).collect()
}

#[test]
fn each_resource_of_real_plans_is_found_at_its_block() {
    let scratch = with_policies(&[("p.policy.hcl", EVERYTHING)]);
    let cases = [
        ("sources/web-stack.json", "sources/web-stack"),
        ("sources/references.json", "sources/references"),
        ("plans/modules-tofu111.json", "configurations/modules"),
        ("plans/aws-stack-tf115.json", "configurations/aws-stack"),
    ];
    for (plan, folder) in cases.map(|(plan, folder)| (corpus::path(plan), corpus::path(folder))) {
        let args = ["check", "-p", "policies", "-f", "json", &plan, "--source", &folder];
        let report = scratch.run(&args).exits(1).json();
        for finding in report["findings"].as_array().unwrap() {
            let (file, line) =
                (finding["source"]["file"].as_str().unwrap(), &finding["source"]["line"]);
            let text = std::fs::read_to_string(file).unwrap();
            let header = text.lines().nth(line.as_u64().unwrap() as usize - 1).unwrap();
            let labels: Vec<_> = header.split('"').skip(1).step_by(2).take(2).collect();
            let address = finding["address"].as_str().unwrap();
            assert!(file.starts_with(&folder) && address.contains(&labels.join(".")), "{finding}");
        }
    }
}

#[test]
fn modules_overrides_and_other_kinds_of_file_are_followed() {
    let scratch = with_policies(&[("p.policy.hcl", EVERYTHING)]);
    let calls =
        "module \"near\" { source = \"./wrong\" }\nmodule \"far\" { source = \"acme/far/aws\" }\n";
    let manifest = r#"{"Modules": [{"Key": "far", "Source": "acme/far/aws", "Dir": ".terraform/modules/far"}]}"#;
    let files = [
        ("live/main.tf", calls),
        (
            "live/a_override.tf",
            "resource \"a\" \"plain\" {}\nmodule \"near\" { source = \"../shared\" }\n",
        ),
        ("live/b.tf", "\u{feff}# é\r\n  resource \"a\" \"plain\" {}\r\n"),
        ("live/c.tf", "resource \"a\" \"tofu\" {}\n"),
        ("live/c.tofu", "\nresource \"a\" \"tofu\" {}\n"),
        ("live/d.tf.json", r#"{"resource": {"a": {"json": {}}}}"#),
        ("shared/main.tf", "resource \"a\" \"b\" {}\n"),
        ("live/.terraform/modules/modules.json", manifest),
        ("live/.terraform/modules/far/main.tf", "module \"in\" { source = \"./in\" }\n"),
        ("live/.terraform/modules/far/in/main.tf", "resource \"a\" \"b\" {}\n"),
    ];
    files.iter().for_each(|(name, text)| _ = scratch.write(name, text));
    let cases = [
        ("a.plain[0]", "live/b.tf:2:3"),
        ("a.tofu", "live/c.tofu:2:1"),
        ("a.json", "live/d.tf.json:1:21"),
        (r#"module.near["x.y"].a.b"#, "live/../shared/main.tf:1:1"),
        ("module.far.module.in[1].a.b", "live/.terraform/modules/far/in/main.tf:1:1"),
        ("module.gone.a.b", "-"),
        ("a.gone", "-"),
    ];
    scratch.write("plan.json", plan_of(&cases.map(|(address, _)| address)));
    let run = |format| {
        scratch
            .run(&["check", "-p", "policies", "plan.json", "--source=live", "-f", format])
            .exits(1)
    };
    assert_eq!(places(&run("json")), cases.map(|(_, place)| place));

    // A forge knows a file only by its shortest path.
    let shown = [
        ("text", "at shared/main.tf:1:1"),
        ("markdown", "(`shared/main.tf:1`)"),
        ("junit", "at shared/main.tf:1:1"),
        ("github", "::error file=shared/main.tf,line=1,col=1,"),
        (
            "sarif",
            r#"{"uri":"shared/main.tf"},"region":{"startLine":1,"startColumn":1,"endLine":1,"endColumn":17}"#,
        ),
    ];
    for (format, words) in shown {
        assert!(run(format).text().contains(words), "{}", run(format).text());
    }
}

#[test]
fn a_folder_of_plans_mirrors_a_folder_of_root_modules() {
    let scratch = with_policies(&[("p.policy.hcl", EVERYTHING)]);
    for unit in ["one", "two"] {
        scratch.write(&format!("plans/{unit}/tfplan.json"), plan_of(&["a.b"]));
    }
    scratch.write("live/one/main.tf", "resource \"a\" \"b\" {}\n");
    scratch.write("live/main.tf", "\nresource \"a\" \"b\" {}\n");
    let outcome = scratch.run(&["check", "-p", "policies", "plans", "--source=live", "-f", "json"]);
    assert_eq!(places(&outcome), ["live/one/main.tf:1:1", "live/main.tf:2:1"]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_named_and_changes_no_verdict() {
    let scratch = with_policies(&[("p.policy.hcl", EVERYTHING)]);
    scratch.write("plan.json", plan_of(&["a.b", "module.far.a.b"]));
    let run =
        || scratch.run(&["check", "-p", "policies", "plan.json", "--source=live", "-f", "json"]);
    assert!(run().exits(2).stderr.contains("cannot read live"));

    scratch.write("live/main.tf", "resource \"a\" \"b\" {\n  password = \"hunter2\n");
    scratch.write("live/broken.tf.json", r#"{"password": "hunter2" }}"#);
    support::run(scratch.program("mkfifo").arg("live/pipe.tf")).ok();
    let outcome = run().exits(1);
    assert_eq!(places(&outcome), ["live/main.tf:1:1", "-"]);
    for name in ["broken.tf.json", "pipe.tf", "modules.json"] {
        assert!(outcome.stderr.contains(name), "{}", outcome.stderr);
    }
    assert!(!outcome.stderr.contains("hunter2") && !outcome.text().contains("hunter2"));
}
