//! Runs `*.policytest.hcl` files: each mock resource is one case.

use std::fmt::Write;

use super::compile::{self, Compiled, Mock, TestFile};
use super::configuration::Configuration;
use super::eval::Environment;
use super::findings::Findings;
use super::input_values;
use super::inventory::Inventory;
use super::ir::Program;
use super::judge::judge;
use super::resource::{Operation, Resource};
use super::stop::{Fault, Stop};
use super::subject::{Side, Subject};
use super::value::{RecentValues, Value};
use crate::eval::budget::{Budget, MAX_MEMORY};
use crate::eval::clock::Clock;
use crate::eval::engine::Files;
use crate::eval::file::PolicyFile;
use crate::eval::{Options, TestOutcome, TestResult, TestRun};
use crate::verdict::{Finding, Status};

/// The value of each `input` block, if it has one.
type InputValues = Vec<Option<Value<'static>>>;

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
            None => Suite { policies: &program, test: &test, options, budget: budget(options) }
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
        results.extend(test.skipped.iter().map(|(name, start)| TestResult {
            name: name.clone(),
            position: file.position(*start),
            outcome: TestOutcome::Skipped,
            output: Vec::new(),
        }));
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
    /// For computing the mocks. Each case has a budget of its own.
    budget: Budget,
}

impl Suite<'_> {
    /// The outcome of each resource mock. Any can look up any other, so one that is broken fails all.
    fn run(&self, inputs: &InputValues) -> Result<Vec<TestOutcome>, Stop> {
        let (program, nothing) = (&self.test.compiled.program, Inventory::default());
        let inputs = self.set_inputs(
            inputs,
            &self.test.inputs,
            &Environment::new(program, inputs, &nothing),
        )?;
        let mocks = Environment::new(program, &inputs, &nothing);
        let resources = self.test.resources.iter().map(|mock| self.resource(mock, &mocks));
        let resources = resources.collect::<Result<Vec<_>, _>>()?;
        let data_sources = self.test.data_sources.iter();
        let data_sources = data_sources
            .map(|mock| Ok((&*mock.resource_type, self.side(mock, Side::Attrs, &mocks)?)));
        let data_sources = data_sources.collect::<Result<Vec<_>, Stop>>()?;
        let case_inputs =
            self.test.resources.iter().map(|mock| self.set_inputs(&inputs, &mock.inputs, &mocks));
        let case_inputs = case_inputs.collect::<Result<Vec<_>, _>>()?;

        let inventory = Inventory::new(&resources, &data_sources, Configuration::default());
        let cases = self.test.resources.iter().zip(&resources).zip(&case_inputs);
        let cases = cases.map(|((mock, resource), inputs)| {
            self.case(mock, resource, &Environment::new(self.policies, inputs, &inventory))
        });
        Ok(cases.collect())
    }

    /// `inputs`, with those that an `inputs` block sets replaced.
    fn set_inputs(
        &self,
        inputs: &InputValues,
        block: &[(String, usize)],
        mocks: &Environment,
    ) -> Result<InputValues, Stop> {
        let mut inputs = inputs.clone();
        for (name, definition) in block {
            let value = mocks.shared(*definition, &self.budget).inner.clone()?;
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

    fn case<'a>(
        &self,
        mock: &Mock,
        resource: &Resource<'a>,
        environment: &Environment<'a>,
    ) -> TestOutcome {
        if mock.skip {
            return TestOutcome::Skipped;
        }
        if mock.sides[..2] == [None, None] {
            return TestOutcome::Failed("the mock needs `attrs` or `prior_attrs`".to_owned());
        }
        let (mut findings, no_tags, budget) =
            (Findings::default(), Value::object([]), budget(self.options));
        let rules = environment.program.rules_for(&mock.resource_type);
        let rules = rules.filter(|rule| self.test.targets.contains(&rule.span.file));
        for operation in resource.operations() {
            let recent = RecentValues::default();
            let subject = Subject::new(resource, operation, &no_tags, &recent);
            let mut rules = rules.clone();
            if let Err(exhausted) = rules
                .try_for_each(|rule| judge(environment, rule, &subject, &budget, &mut findings))
            {
                return TestOutcome::Failed(exhausted.to_string());
            }
        }
        let mut findings = findings.list;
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

    /// A mock's `attrs`, `prior_attrs` or `meta`: an object, or null if it is left out.
    fn side<'a>(
        &self,
        mock: &Mock,
        side: Side,
        mocks: &Environment<'a>,
    ) -> Result<Value<'a>, Stop> {
        let Some(definition) = mock.sides[side as usize] else { return Ok(Value::Null) };
        let value = mocks.shared(definition, &self.budget).inner.clone()?;
        if !value.is_null() {
            value
                .as_object()
                .map_err(|stop| stop.at(mocks.program.definitions[definition].span))?;
        }
        Ok(value)
    }

    fn resource<'a>(&self, mock: &'a Mock, mocks: &Environment<'a>) -> Result<Resource<'a>, Stop> {
        let sides = [
            self.side(mock, Side::Attrs, mocks)?,
            self.side(mock, Side::PriorAttrs, mocks)?,
            self.side(mock, Side::Meta, mocks)?,
        ];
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
}

fn budget(options: &Options) -> Budget {
    Budget::new(Clock::start(options.timeout, None), MAX_MEMORY)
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
