//! Seeded rules that combine the common idioms, over missing, null and wrongly typed values.

use fastrand::Rng;
use plan_sanitize::verdict::Status;
use serde_json::json;

use super::grammar::{Generator, HELPERS, LOOPS, STATEMENTS};
use super::property::Case;
use super::{eval, harness, strings};

const RULES: usize = 1500;

fn rule(generator: &mut Generator<impl FnMut(usize) -> usize>, index: usize) -> String {
    let mut body = vec![generator.expand(LOOPS, 0)];
    body.extend((0..=generator.below(2)).map(|_| generator.expand(STATEMENTS, 0)));
    let shown = generator.expand(&["0", "V"], 0);
    format!(
        "deny_{index} contains sprintf(\"%s %v\", [r.address, {shown}]) if {{\n{}\n}}\n",
        body.join("\n")
    )
}

#[test]
#[ignore = "needs opa"]
fn generated_rules_give_the_same_findings() {
    // Set SEED to try other rules.
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Rng::with_seed(seed);
    let mut generator = Generator::new(|bound| random.usize(..bound));
    let input = harness::creating((0..48).map(|n| {
        (format!("t{}.r{n}", n % 3), generator.object(4, &["", "x", "a", "Xx"]), json!({}))
    }));
    let rules: Vec<_> = (0..RULES).map(|index| rule(&mut generator, index)).collect();
    let theirs = eval(
        &format!("package zenfra\n{HELPERS}{}", rules.concat()),
        input.as_bytes(),
        "data.zenfra",
    );

    let mut firing = 0;
    for (index, rule) in rules.iter().enumerate() {
        let expected = strings(&theirs[format!("deny_{index}")]);
        let ours = match harness::compile(&format!("{HELPERS}{rule}"), Default::default()) {
            Ok(policies) => policies.evaluate(&input),
            Err(error) => {
                // A rule may be refused only for what keeps it from firing under OPA too.
                assert!(
                    error.code().starts_with("impossible_") && expected.is_empty(),
                    "{error}\n{rule}"
                );
                continue;
            }
        };
        assert_eq!(harness::messages(&ours, Status::Error), [""; 0], "{rule}");
        assert_eq!(harness::messages(&ours, Status::Deny), expected, "{rule}");
        firing += usize::from(!expected.is_empty());
    }
    assert!(firing > RULES / 5, "only {firing} rules fire");
}

#[test]
#[ignore = "needs opa"]
fn what_opa_denies_on_the_raw_plan_is_never_allowed_once_values_are_hidden() {
    let mut random = Rng::with_seed(12);
    let cases = std::iter::repeat_with(|| Case::new(|bound| random.usize(..bound), None));
    let is_v1 = |case: &Case| {
        harness::compile(&case.policy["package zenfra".len()..], Default::default()).is_ok()
    };
    let cases: Vec<_> = cases.filter(is_v1).take(1200).collect();
    let scratch = crate::support::Scratch::new();
    let mut query = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        scratch
            .write(&format!("p{index}.rego"), case.policy.replace("zenfra", &format!("p{index}")));
        query.push(format!(
            "[x | one := input[{index}]; x := data.p{index}.deny[_] with input as one]"
        ));
    }
    let inputs: Vec<_> = cases.iter().map(|case| json!({"terraform": case.raw})).collect();
    scratch.write("input.txt", json!(inputs).to_string());
    let args =
        ["eval", "-f", "raw", "-d", ".", "-i", "input.txt", &format!("[{}]", query.join(","))];
    let theirs = crate::support::run(scratch.program("opa").args(args)).ok().json();

    let mut denials = 0;
    for (case, denied) in cases.iter().zip(theirs.as_array().unwrap()) {
        case.check_against(&strings(denied));
        denials += strings(denied).len();
    }
    assert!(denials > 500, "only {denials} denials were compared");
}
