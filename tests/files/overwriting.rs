//! What `-o` refuses to replace, and what it replaces.

use super::*;

/// Asserts that `command` is refused for `cause`, and that no file has changed, come or gone.
#[track_caller]
fn assert_refused(scratch: &Scratch, command: &str, cause: &str) {
    let files = || shell(scratch, "find . -type f -exec cksum {} + | sort").ok().text().to_owned();
    let before = files();
    let outcome = shell(scratch, &format!("$PS {command}"));
    let is_named =
        outcome.stderr.contains("error[would_overwrite]") && outcome.stderr.contains(cause);
    assert!(outcome.code == 2 && is_named, "{command}: exit {}: {}", outcome.code, outcome.stderr);
    assert_eq!(files(), before, "{command}");
}

#[test]
fn no_file_that_the_run_reads_is_replaced_under_any_name() {
    let scratch = project();
    scratch.write("context.json", "{}");
    scratch.write("inputs.txt", "# none\n");
    scratch.write("policies/team/data.json", "{}");
    scratch.write("reports/lint.custom.zenfra.json", "{}");
    scratch.write("waivers.yaml", "[]");
    scratch.write("modules.json", corpus::plan("modules-tf115").bytes());
    scratch.write("root/main.tf", r#"module "service" { source = "a/b/c" }"#);
    scratch.write("root/.terraform/modules/modules.json", r#"{"Modules":[]}"#);
    scratch.write("deny.policy.hcl", ALLOW.replace("true", "false"));
    let setup = "ln -s key link; ln key twin; ln -s policies mirror
        $PS collect reports -o collection.json; $PS plans/a.json -o input.json";
    shell(&scratch, setup).ok();
    for command in [
        "plans/a.json -o plans/a.json",
        "plans/a.json -o policies/../plans/./a.json",
        "-o plans/a.json < plans/a.json",
        "-o /dev/stdin < plans/a.json",
        "plans/a.json -o /dev/stdout >> plans/a.json",
        "plans/a.json --key-file key -o key",
        "plans/a.json --key-file key -o link",
        "plans/a.json --key-file link -o twin",
        "plans/a.json --key-file /dev/fd/3 -o key 3< key",
        "plans/a.json --context context.json -o context.json",
        "plans/a.json --collection collection.json -o collection.json",
        "plans/a.json --reports reports -o reports/lint.custom.zenfra.json",
        "collect reports -o reports/lint.custom.zenfra.json",
        "view input.json -o input.json",
        "check -p policies plans/a.json -o policies/allow.policy.hcl",
        "check -p policies plans/a.json -o sarif=mirror/team/data.json",
        "check -p policies plans/a.json --input-file inputs.txt -o inputs.txt",
        "check -p policies plans/a.json --waivers waivers.yaml -o waivers.yaml",
        "check -p deny.policy.hcl modules.json --source root -o root/.terraform/modules/modules.json",
        // These fail before they come to read the file, and would write a report of that.
        "check -p missing plans/a.json --key-file key -o key",
        "check -p missing plans/a.json --reports reports -o reports/lint.custom.zenfra.json",
        "check -p missing input.json -o json=input.json",
    ] {
        assert_refused(&scratch, command, "this run reads it");
    }
}

#[test]
fn a_forgotten_name_does_not_cost_the_first_plan() {
    let scratch = project();
    assert_refused(&scratch, "check -p policies -o plans/*.json", "plans/a.json: it is a plan");
    assert_refused(&scratch, "check -p policies -o plans/a.json", "it is a plan");
    assert_refused(&scratch, "check -p policies -f json -o plans/*.json", "it is a plan");
    assert_refused(&scratch, "-o plans/*.json", "it is a plan");
    assert_refused(&scratch, "--shape plan -o plans/*.json", "it is a plan");
    assert_refused(&scratch, "collect . -o plans/a.json", "it is a plan");
}

#[test]
fn a_plan_is_recognised_however_it_was_saved() {
    let scratch = project();
    let plan = String::from_utf8(scratch.read("plans/a.json")).unwrap();
    let sorted = format!("{:#}", plan.parse::<serde_json::Value>().unwrap());
    let reordered = format!(r#"{{"applyable":true,"padding":"{:9000}",{}"#, "", &plan[1..]);
    let wide = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let saved = [
        sorted.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{plan}").into_bytes(),
        format!("[command]terraform show -json\n{plan}").into_bytes(),
        plan.as_bytes()[..1000].to_vec(),
        wide(&plan),
        wide(&reordered),
    ];
    for bytes in saved {
        scratch.write("saved", bytes);
        assert_refused(&scratch, "check -p policies -o saved plans/b.json", "it is a plan");
    }
}

#[test]
fn inputs_state_and_code_are_kept_from_a_report_too() {
    let scratch = project();
    shell(&scratch, "$PS plans/a.json --pretty -o plain; $PS plans/a.json -o stored.zst").ok();
    shell(&scratch, "$PS plans/a.json --shape plan -o sanitized").ok();
    scratch.write("tfplan", b"PK\x03\x04tfplan");
    scratch.write("terraform.tfstate", r#"{"version":4,"serial":1,"lineage":"a"}"#);
    scratch.write("main.tf.json", "{}");
    scratch.write("other.rego", "package other\n");
    for (name, kind) in [
        ("plain", "a policy input"),
        ("stored.zst", "a policy input"),
        ("sanitized", "a sanitized plan"),
        ("tfplan", "a binary plan"),
        ("terraform.tfstate", "a state file"),
        ("main.tf.json", "a configuration"),
        ("other.rego", "a policy"),
    ] {
        assert_refused(&scratch, &format!("check -p policies -o {name} plans/b.json"), kind);
    }
}

#[test]
fn two_reports_cannot_share_a_file() {
    let scratch = project();
    let outcome =
        shell(&scratch, "$PS check -p policies plans/a.json -o json=r -o sarif=./r").exits(2);
    assert!(outcome.stderr.contains("another -o names it too"), "{}", outcome.stderr);
}

#[test]
fn each_command_replaces_its_own_earlier_output() {
    let scratch = project();
    let reports = ["text", "json", "sarif", "junit", "github", "markdown"].map(|format| {
        format!("check -p policies plans/a.json -f {format} -o policies/{format}.json")
    });
    let others = [
        "plans/a.json --reports . -o input.json",
        "plans/b.json --pretty -o input.json",
        "plans/a.json -o input.json.zst",
        "plans/a.json --shape plan -o sanitized.json",
        "plans/b.json --shape plan --pretty -o sanitized.json",
        "view input.json -o view.json",
        "collect . -o collection.json",
    ];
    for command in reports.iter().map(String::as_str).chain(others) {
        shell(&scratch, &format!("$PS {command} && $PS {command}")).ok();
    }
}

#[test]
fn a_link_stays_and_the_file_behind_it_is_written() {
    let scratch = project();
    shell(&scratch, "ln -s ../new.json plans/link; ln -s loop loop").ok();
    for plan in ["plans/a.json", "plans/b.json"] {
        scratch.run(&[plan, "-o", "plans/link"]).ok();
        assert!(scratch.path("plans/link").is_symlink());
        assert!(scratch.read("new.json") == scratch.run(&[plan]).ok().stdout);
    }
    scratch.run(&["plans/a.json", "-o", "loop"]).refused("unwritable");
}
