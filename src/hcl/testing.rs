//! Runs `*.policytest.hcl` files: each mock resource is one case.

use std::fmt::Write;

use super::compile::{self, Compiled, Mock, TestFile};
use super::eval::Run;
use super::input_values;
use super::inventory::Inventory;
use super::judge::judge;
use super::program::Program;
use super::resource::{Operation, Resource, Subject};
use super::stop::{Fault, Stop};
use super::value::Value;
use crate::eval::clock::Clock;
use crate::eval::engine::Files;
use crate::eval::file::PolicyFile;
use crate::eval::{Options, TestOutcome, TestResult, TestRun};
use crate::verdict::{Finding, Status};

type Inputs = Vec<Option<Value<'static>>>;

pub(crate) fn run(files: &Files, options: &Options) -> TestRun {
    let Compiled { program, mut problems, broken } = compile::policies(&files.policies, options);
    let inputs = input_values::resolve(&program, &files.data, options, &mut problems);
    let mut results = Vec::new();
    for file in &files.tests {
        let mut test = TestFile::compile(file, &program, options);
        problems.append(&mut test.compiled.problems);
        let broken_target = test
            .targets
            .iter()
            .find(|&&target| broken[target])
            .map(|&target| &program.files[target]);
        let outcomes = match test.compiled.broken[0].then_some(file).or(broken_target) {
            Some(culprit) => Err(format!("{} does not load", culprit.name())),
            None => Suite { policies: &program, test: &test, options }
                .run(&inputs)
                .map_err(|stop| describe_fault(stop, &test)),
        };
        if test.resources.is_empty() && test.compiled.broken[0] {
            results.extend(unparsed_cases(file));
        }
        for (number, mock) in test.resources.iter().enumerate().filter(|(_, mock)| !mock.skip) {
            let outcome = outcomes.as_ref().map_or_else(
                |reason| TestOutcome::Failed(reason.clone()),
                |outcomes| outcomes[number].clone(),
            );
            results.push(TestResult {
                name: format!("resource.{}", mock.address),
                position: file.position(mock.span.start),
                outcome,
                output: Vec::new(),
            });
        }
    }
    TestRun { results, problems }
}

/// The cases of a file with a syntax error, as far as its lines show them, all failed.
fn unparsed_cases(file: &PolicyFile) -> impl Iterator<Item = TestResult> {
    memchr::memmem::find_iter(file.text().as_bytes(), "resource \"").filter_map(|start| {
        let position = file.position(start);
        let mut labels = file.text()[start..].split('"').skip(1).step_by(2);
        let name = format!("resource.{}.{}", labels.next()?, labels.next()?);
        let outcome = TestOutcome::Failed(format!("{} does not load", file.name()));
        (position.column == 1).then_some(TestResult { name, position, outcome, output: Vec::new() })
    })
}

/// One test file and the policies that it runs against.
struct Suite<'s> {
    policies: &'s Program,
    test: &'s TestFile,
    options: &'s Options,
}

impl Suite<'_> {
    /// The outcome of each resource mock. Any can look up any other, so one that is broken fails all.
    fn run(&self, inputs: &Inputs) -> Result<Vec<TestOutcome>, Stop> {
        let (program, nothing) = (&self.test.compiled.program, Inventory::default());
        let inputs = self.set_inputs(
            inputs,
            &self.test.inputs,
            &Run::new(program, inputs, &nothing, self.clock()),
        )?;
        let mocks = Run::new(program, &inputs, &nothing, self.clock());
        let resources = self
            .test
            .resources
            .iter()
            .map(|mock| resource(mock, &mocks))
            .collect::<Result<Vec<_>, _>>()?;
        let data_sources = self
            .test
            .data_sources
            .iter()
            .map(|mock| Ok((&*mock.resource_type, side(mock, 0, &mocks)?)));
        let data_sources = data_sources.collect::<Result<Vec<_>, Stop>>()?;
        let case_inputs =
            self.test.resources.iter().map(|mock| self.set_inputs(&inputs, &mock.inputs, &mocks));
        let case_inputs = case_inputs.collect::<Result<Vec<_>, _>>()?;

        let inventory = Inventory::new(&resources, &data_sources);
        let cases = self.test.resources.iter().zip(&resources).zip(&case_inputs);
        Ok(cases
            .map(|((mock, resource), inputs)| {
                self.case(
                    mock,
                    resource,
                    &Run::new(self.policies, inputs, &inventory, self.clock()),
                )
            })
            .collect())
    }

    fn clock(&self) -> Clock {
        Clock::start(self.options.timeout, None)
    }

    /// `inputs`, with those that an `inputs` block sets replaced.
    fn set_inputs(
        &self,
        inputs: &Inputs,
        block: &[(String, usize)],
        mocks: &Run,
    ) -> Result<Inputs, Stop> {
        let mut inputs = inputs.clone();
        for (name, definition) in block {
            let value = mocks.shared(*definition).inner.clone()?;
            for (slot, input) in inputs
                .iter_mut()
                .zip(&self.policies.inputs)
                .filter(|(_, input)| input.name == *name)
            {
                *slot = input
                    .accept(&value)
                    .map_err(|stop| stop.at(mocks.program.definitions[*definition].span))?;
            }
        }
        Ok(inputs)
    }

    fn case<'a>(&self, mock: &Mock, resource: &Resource<'a>, run: &Run<'a>) -> TestOutcome {
        if mock.skip {
            return TestOutcome::Skipped;
        }
        if mock.sides[..2] == [None, None] {
            return TestOutcome::Failed("the mock needs `attrs` or `prior_attrs`".to_owned());
        }
        let (mut findings, no_tags) = (Vec::new(), Value::object([]));
        let rules = run.program.rules.iter().filter(|rule| {
            rule.targets(&mock.resource_type) && self.test.targets.contains(&rule.span.file)
        });
        for operation in resource.operations() {
            let subject = Subject::new(resource, operation, &no_tags);
            rules.clone().for_each(|rule| judge(run, rule, &subject, &mut findings));
        }
        findings.retain(|finding| finding.status != Status::Info);
        let erred = findings.iter().any(|finding| finding.status == Status::Error);
        let denied = findings.iter().any(|finding| finding.status != Status::Undecided);
        match (mock.expects_failure, findings.is_empty()) {
            (false, true) => TestOutcome::Passed,
            (true, false) if denied && !erred => TestOutcome::Passed,
            (true, true) => {
                TestOutcome::Failed("expected a failure, but no policy denies it".to_owned())
            }
            _ => TestOutcome::Failed(
                findings.iter().map(describe_finding).collect::<Vec<_>>().join("\n"),
            ),
        }
    }
}

/// A mock's `attrs`, `prior_attrs` or `meta`: an object, or null if it is left out.
fn side<'a>(mock: &Mock, number: usize, mocks: &Run<'a>) -> Result<Value<'a>, Stop> {
    let Some(definition) = mock.sides[number] else { return Ok(Value::Null) };
    let value = mocks.shared(definition).inner.clone()?;
    if !value.is_null() {
        value.as_object().map_err(|stop| stop.at(mocks.program.definitions[definition].span))?;
    }
    Ok(value)
}

fn resource<'a>(mock: &'a Mock, mocks: &Run<'a>) -> Result<Resource<'a>, Stop> {
    let sides = [side(mock, 0, mocks)?, side(mock, 1, mocks)?, side(mock, 2, mocks)?];
    let [attrs, prior_attrs, meta] = &sides;
    let operation = match meta.as_object().ok().and_then(|meta| meta.get("operation")) {
        Some(name) => name.to_text().ok().and_then(|name| Operation::named(&name)),
        None if prior_attrs.is_null() => Some(Operation::Create),
        None if attrs.is_null() => Some(Operation::Delete),
        None => Some(Operation::Update),
    };
    let operation = operation.ok_or_else(|| {
        Fault::new(r#"`meta.operation` must be "create", "update", "delete" or "no-op""#)
            .at(mock.span)
    })?;
    Ok(Resource::mock(&mock.address, &mock.resource_type, operation, sides))
}

fn describe_fault(stop: Stop, test: &TestFile) -> String {
    let Fault { message, span, .. } = stop.into_fault();
    span.map_or_else(
        || message.to_string(),
        |span| format!("{}: {message}", test.compiled.program.position(span)),
    )
}

fn describe_finding(finding: &Finding) -> String {
    let mut text = format!("{} {}: {}", finding.status, finding.policy, finding.message);
    if let (Some(position), Some(condition)) = (&finding.position, &finding.condition) {
        _ = write!(text, "\n  {position}: {condition}");
    }
    for reading in &finding.values {
        _ = write!(text, "\n  {} = {}", reading.expression, reading.value);
    }
    if let Some(help) = &finding.help {
        _ = write!(text, "\n  help: {help}");
    }
    text
}
