//! Policies that were written for a plan, as conftest and others hand it over, run unchanged.

use super::*;

const PLAN: &str = "sources/web-stack.json";
const UNENCRYPTED: &str = "input.resource_changes[_].change.after.storage_encrypted == false";
const PROVISIONED: &str = "input.configuration.root_module.resources[_].provisioners[_]";

fn policy(package: &str, body: &str) -> String {
    format!("package {package}\ndeny contains `no` if {{\n{body}\n}}\n")
}

/// A folder with the policies, the plan, its policy input and the plan sanitized.
fn stack(files: &[(&str, &str)]) -> Scratch {
    let scratch = with_policies(files);
    scratch.write("plan.json", corpus::read(PLAN));
    scratch.run(&["plan.json", "-o", "input.json.zst"]).ok();
    scratch.run(&["plan.json", "--shape", "plan", "-o", "safe.json"]).ok();
    scratch
}

fn run(scratch: &Scratch, args: &[&str]) -> Outcome {
    scratch.run(&[&["check", "-p", "policies", "-f", "json"], args].concat())
}

#[test]
fn each_package_sees_the_document_that_it_was_written_for() {
    let scratch = stack(&[]);
    let bodies = [
        UNENCRYPTED,
        PROVISIONED,
        "input.planned_values.root_module.resources[_].values.storage_encrypted == false",
        "input.variables.env.value == `prod`",
        "input.tfplan.resource_changes[_].type == `aws_instance`",
        "input.plan.configuration.root_module",
        "input.terraform.resource_changes[_].type == `aws_instance`",
        "object.get(input, [`variables`, `env`, `value`], ``) == `prod`",
        "some name in [`variables`]; input[name].env",
        "walk(input, [_, {`value`: `prod`}])",
        "helper(input)\n}\nhelper(plan) if {\nplan.variables.env",
        "tfplan.variables.env\n}\nimport input as tfplan\nunused if {\ntrue",
    ];
    for (body, package) in bodies.into_iter().zip(["main", "zenfra", "main"].into_iter().cycle()) {
        let package =
            if body.starts_with("some") || body.starts_with("walk") { "main" } else { package };
        scratch.write("policies/p.rego", policy(package, body));
        for plan in ["plan.json", "safe.json"] {
            let outcome = run(&scratch, &[plan]);
            assert_eq!(outcome.code, 1, "{package}, {body}, {plan}: {}", outcome.text());
        }
    }
}

#[test]
fn packages_of_every_shape_run_side_by_side() {
    let scratch = stack(&[
        ("a.rego", &policy("aws.rds", PROVISIONED)),
        ("b.rego", &policy("terraform", "input.tfplan.variables.env")),
        ("c.rego", &policy("zenfra", "`live` in input.zenfra.stack.labels")),
    ]);
    scratch.write("context.json", r#"{"stack": {"labels": ["live"]}}"#);
    for plan in ["plan.json", "safe.json"] {
        let report =
            run(&scratch, &[plan, "--all-namespaces", "--context", "context.json"]).exits(1).json();
        let denying =
            report["findings"].as_array().unwrap().iter().map(|finding| &finding["policy"]);
        assert_eq!(denying.collect::<Vec<_>>(), ["aws.rds.deny", "terraform.deny", "zenfra.deny"]);
    }
    assert_eq!(
        findings(&run(&scratch, &["plan.json"]).ok().json()),
        ["warn rule_not_evaluated"; 2]
    );
}

#[test]
fn a_flag_settles_a_shape_that_cannot_be_told() {
    let scratch = stack(&[("p.rego", &policy("main", "some name in [`zenfra`]; input[name]"))]);
    run(&scratch, &["plan.json"]).ok();
    run(&scratch, &["plan.json", "--shape", "input"]).exits(1);
}

#[test]
fn a_policy_input_serves_a_plans_policy_only_if_it_holds_all_that_is_read() {
    let scratch = stack(&[]);
    let absent_in_a_plan = "r := input.resource_changes[_]; not r.module_address; not r.index; not r.change.replace_paths";
    for body in [UNENCRYPTED, absent_in_a_plan] {
        scratch.write("policies/p.rego", policy("main", body));
        run(&scratch, &["input.json.zst"]).exits(1);
    }
    for (body, missing) in [
        (PROVISIONED, "`configuration`"),
        ("input.resource_changes[_].action_reason", "`action_reason`"),
        ("object.get(input.resource_changes[_], [`change`, `importing`], false)", "`importing`"),
        ("walk(input, [_, 1])", "`action_invocations`"),
    ] {
        scratch.write("policies/p.rego", policy("main", body));
        let outcome = run(&scratch, &["input.json.zst"]).exits(2);
        assert!(outcome.text().contains(missing), "{body}: {}", outcome.text());
    }
}

#[test]
fn hidden_and_pending_values_count_in_every_section() {
    let scratch = stack(&[]);
    let planned = "some r in input.planned_values.root_module.resources";
    for (body, code) in [
        (format!("{planned}; r.name == `admin_late`; contains(r.values.policy, `*`)"), 3),
        (
            format!("{planned}; r.name == `plain`; `0.0.0.0/0` in r.values.ingress[_].cidr_blocks"),
            0,
        ),
        (
            format!(
                "{planned}; r.type == `aws_security_group_rule`; `0.0.0.0/0` in r.values.cidr_blocks"
            ),
            3,
        ),
        ("input.variables[_].value == `never`".to_owned(), 3),
        (
            "input.configuration.provider_config[_].expressions.secret_key.constant_value == `x`"
                .to_owned(),
            3,
        ),
        ("input.planned_values.root_module.resources[_].value.acl".to_owned(), 2),
        ("input.configuration.root_module.resources[_].expression.acl".to_owned(), 2),
    ] {
        scratch.write("policies/p.rego", policy("main", &body));
        for plan in ["plan.json", "safe.json"] {
            let outcome = run(&scratch, &[plan]);
            assert_eq!(outcome.code, code, "{body}, {plan}: {}", outcome.text());
        }
    }
}

#[test]
fn what_a_plan_says_of_itself_counts_in_its_own_shape_too() {
    let scratch = with_policies(&[("p.rego", &policy("main", "input.variables.never"))]);
    assert_eq!(
        findings(&check(&scratch, "errored-tf115", &["-f", "json"]).exits(3).json()),
        ["undecided plan_errored"]
    );
    assert!(check(&scratch, "destroy-tf115", &["-f", "markdown"]).ok().text().contains("Destroy"));
}
