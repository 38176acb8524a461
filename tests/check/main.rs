//! The `check`, `validate`, `test` and `template` commands, through the real binary.

mod accidents;
mod authoring;
mod caveats;
mod every_form;
mod files;
mod formats;
mod memory;
mod places;
mod review;
mod same_question;
mod shapes;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
mod waivers;

use serde_json::Value;
use support::{Outcome, Scratch, corpus};

/// Denies `aws_ebs_volume.plain` in the `aws-stack` plans, and nothing else in the corpus.
const UNENCRYPTED: &str = r#"package zenfra

deny contains msg if {
	some rc in input.terraform.resource_changes
	rc.type == "aws_ebs_volume"
	rc.change.after.encrypted == false
	msg := sprintf("%s is not encrypted", [rc.address])
}
"#;

/// The same in HCL, at an enforcement level.
fn unencrypted_hcl(level: &str) -> String {
    format!(
        r#"resource_policy "aws_ebs_volume" "encrypted" {{
  enforcement_level = "{level}"
  enforce {{
    condition     = attrs.encrypted
    error_message = "Encrypt the volume."
  }}
}}
"#
    )
}

/// A scratch directory with `files` in its folder `policies`.
fn with_policies(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("policies")).unwrap();
    for (name, text) in files {
        scratch.write(&format!("policies/{name}"), text);
    }
    scratch
}

/// Checks a plan of the corpus, saved as `plan.json`, against the folder `policies`.
fn check(scratch: &Scratch, plan: &str, flags: &[&str]) -> Outcome {
    scratch.write("plan.json", corpus::plan(plan).bytes());
    scratch.run(&[&["check", "-p", "policies", "plan.json"], flags].concat())
}

/// The status and address of each finding in a JSON report, like `deny aws_ebs_volume.plain`.
fn findings(report: &Value) -> Vec<String> {
    let brief = |finding: &Value| {
        let about = finding["address"].as_str().or(finding["policy"].as_str());
        format!("{} {}", finding["status"].as_str().unwrap(), about.unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(brief).collect()
}
