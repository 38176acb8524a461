//! Runs `test_` rules as `opa test` does: each definition on its own, and with no input.

use std::sync::Arc;

use regorus::Value;

use super::dependencies::Uses;
use super::emit::Emitter;
use super::machine::{Failure, Machine};
use super::notation::{self, Notation};
use super::plain::{Definition, Kind, Rule};
use super::program::Program;
use super::value;
use crate::eval::clock::Clock;
use crate::eval::engine::Files;
use crate::eval::{Options, TestOutcome, TestResult, TestRun};

struct Test<'p> {
    name: String,
    rule: &'p Rule,
    definition: &'p Definition,
    is_skipped: bool,
}

pub(super) fn run(files: &Files, options: &Options) -> TestRun {
    let mut run = TestRun::default();
    let sources = [&files.policies[..], &files.tests].concat();
    let Some(program) = Program::compile(sources, &files.data, options, &mut run.problems) else {
        return run;
    };
    let tests = find(&program);
    let clauses = tests.iter().flat_map(|test| &test.definition.branches);
    let used = program.dependencies.closure(&Uses::of(clauses));
    let mut emitter = Emitter::new(&program.rules, &used, options.strict_builtin_errors);
    for (index, test) in tests.iter().enumerate() {
        let definition = std::slice::from_ref(test.definition);
        emitter.definitions(&format!("t{index}"), test.rule.kind, definition);
    }
    match program.machine(emitter.finish(), options) {
        Ok(machine) => run.results.extend(tests.into_iter().enumerate().map(|(index, test)| {
            let outcome = match test.is_skipped {
                true => TestOutcome::Skipped,
                false => outcome(&program, &machine, &format!("t{index}"), options),
            };
            let place = test.definition.place;
            TestResult {
                output: Vec::new(),
                name: test.name,
                position: program.files[place.file].position(place.start),
                outcome,
            }
        })),
        Err(problem) => run.problems.push(problem),
    }
    run
}

fn find(program: &Program) -> Vec<Test<'_>> {
    let mut tests = Vec::new();
    for rule in program.rules.iter().filter(|rule| !matches!(rule.kind, Kind::Function(_))) {
        let is_named =
            |prefix| rule.path[rule.package_len..].iter().any(|name| name.starts_with(prefix));
        let is_skipped = is_named("todo_test_");
        if is_skipped || is_named("test_") {
            tests.extend(rule.definitions.iter().enumerate().map(|(index, definition)| {
                let repeat = if index > 0 { format!("#{index:02}") } else { String::new() };
                Test {
                    name: format!("data.{}{repeat}", rule.path.join(".")),
                    rule,
                    definition,
                    is_skipped,
                }
            }));
        }
    }
    tests.sort_by_key(|test| test.definition.place);
    tests
}

fn outcome(program: &Program, machine: &Machine, rule: &str, options: &Options) -> TestOutcome {
    let clock = Clock::start(options.timeout, None);
    TestOutcome::Failed(match machine.start(Value::Undefined, clock, Arc::new([])).evaluate(rule) {
        Ok(Value::Bool(true)) => return TestOutcome::Passed,
        Ok(Value::Undefined) => "its body does not hold".to_owned(),
        Ok(cases @ Value::Object(_)) => match failed_case(&cases) {
            Some(case) => format!("the case {case} does not hold"),
            None => return TestOutcome::Passed,
        },
        Ok(_) => "its value is not `true`".to_owned(),
        Err(Failure { place: Some(place), message }) => {
            format!("{}: {message}", program.files[place.file].position(place.start))
        }
        Err(Failure { place: None, message }) => message,
    })
}

/// The keys of the first case of `test_name[case]` that is not `true`.
fn failed_case(cases: &Value) -> Option<String> {
    value::entries(cases).find_map(|(key, result)| {
        let inner = match result {
            Value::Bool(true) => return None,
            Value::Object(_) => failed_case(result)?,
            _ => String::new(),
        };
        Some(format!("[{}]{inner}", notation::to_text(&key, Notation::Rego).unwrap_or_default()))
    })
}
