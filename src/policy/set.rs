//! A compiled set of policies in either language, and the one verdict that they give.

use std::fmt;

use super::clock::Clock;
use super::engine::{Engine, Files, Language};
use super::sources::NAMING;
use super::{HCL, LoadError, Options, Problem, REGO, Sources, TestRun};
use crate::input::PolicyInput;
use crate::json::Node;
use crate::verdict::{Enforcement, Evaluation, Finding, Policy, Status, Waiver};

/// Policies that are compiled once, then evaluated against any number of inputs from any thread.
pub struct PolicySet {
    engines: Vec<Box<dyn Engine>>,
    policies: Vec<Policy>,
    warnings: Vec<Problem>,
    options: Options,
}

impl PolicySet {
    /// Reads and compiles the policies at `paths`, which are files or folders.
    pub fn load(
        paths: impl IntoIterator<Item: AsRef<std::path::Path>>,
        options: Options,
    ) -> Result<Self, LoadError> {
        let mut sources = Sources::new();
        for path in paths {
            sources.read(path)?;
        }
        Self::compile(&sources, options)
    }

    /// Compiles the policies among `sources`. A set without a policy is an error.
    pub fn compile(sources: &Sources, options: Options) -> Result<Self, LoadError> {
        let mut problems = Vec::new();
        let mut engines = Vec::new();
        for (language, files) in languages(sources).filter(|(_, files)| !files.policies.is_empty())
        {
            match language {
                Ok(language) => engines.extend((language.compile)(files, &options, &mut problems)),
                Err(problem) => problems.push(problem),
            }
        }
        let mut problems = LoadError::check(problems)?;
        let policies: Vec<_> = engines.iter().flat_map(|engine| engine.policies()).collect();
        if policies.is_empty() {
            problems.push(Problem::error("no_policies", "no policy found").with_help(NAMING));
        }
        problems.extend(check_overrides(&options, &policies));
        Ok(Self { engines, policies, warnings: LoadError::check(problems)?, options })
    }

    /// Runs the tests among `sources`. Finding none is an error among the run's problems.
    ///
    /// This takes sources rather than a set, so that one file that does not compile need not stop
    /// the tests of the others.
    pub fn test(sources: &Sources, options: &Options) -> TestRun {
        let mut all = TestRun::default();
        for (language, files) in languages(sources).filter(|(_, files)| !files.tests.is_empty()) {
            match language {
                Ok(language) => {
                    let run = (language.test)(files, options);
                    all.results.extend(run.results);
                    all.problems.extend(run.problems);
                }
                Err(problem) => all.problems.push(problem),
            }
        }
        if all.passed() + all.failed() == 0 && !all.problems.iter().any(Problem::is_error) {
            let help = "tests are `test_` rules in *_test.rego, and mocks in *.policytest.hcl";
            all.problems.push(Problem::error("no_tests", "no test found to run").with_help(help));
        }
        all
    }

    /// Every policy of the set.
    pub fn policies(&self) -> &[Policy] {
        &self.policies
    }

    /// What compiling found that the policies' authors should look at.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Evaluates every policy. Whatever goes wrong is an `error` finding, and never a pass.
    pub fn evaluate(&self, input: &PolicyInput) -> Evaluation {
        match input.document() {
            Ok(document) => self.evaluate_document(document.root()),
            Err(error) => Evaluation::failed("input_invalid", error.to_string()),
        }
    }

    fn evaluate_document(&self, input: Node<'_>) -> Evaluation {
        let triggered_at =
            at(input, ["zenfra", "run", "triggered_at"]).and_then(|time| time.as_str());
        let clock =
            Clock::start(self.options.timeout, triggered_at.and_then(|time| time.parse().ok()));
        let mut findings: Vec<_> =
            self.engines.iter().flat_map(|e| e.evaluate(input, &clock)).collect();
        if clock.expired() {
            let message = format!("the policies did not finish within {:?}", self.options.timeout);
            let help = "look for a rule that runs away, or raise --timeout";
            findings.push(Finding::new("time_budget_exceeded", Status::Error, message).help(help));
        }
        findings.extend(plan_findings(input));
        for finding in &mut findings {
            finding.waiver = self.waiver(finding);
        }
        Evaluation::new(findings)
    }

    fn waiver(&self, finding: &Finding) -> Option<Waiver> {
        let overridden =
            |position| self.options.overrides.iter().any(|o| o.names(&finding.policy, position));
        match (finding.status, finding.enforcement) {
            (Status::Overridable | Status::Undecided, Enforcement::Overridable)
                if finding.position.as_ref().is_some_and(overridden) =>
            {
                Some(Waiver::Overridden)
            }
            (Status::Undecided, Enforcement::Mandatory | Enforcement::Overridable) => {
                self.options.allow_undecided.then_some(Waiver::UndecidedAllowed)
            }
            _ => None,
        }
    }
}

impl fmt::Debug for PolicySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PolicySet").field("policies", &self.policies).finish_non_exhaustive()
    }
}

/// Each language's files, with its engine or the reason why there is none.
fn languages(sources: &Sources) -> impl Iterator<Item = (Result<Language, Problem>, &Files)> {
    [("rego", REGO, &sources.rego), ("hcl", HCL, &sources.hcl)].into_iter().map(
        |(feature, language, files)| {
            let missing = || {
                Problem::error(
                    "language_unavailable",
                    format!("this build cannot evaluate {feature} policies"),
                )
                .with_help(format!("build with the `{feature}` feature"))
            };
            (language.ok_or_else(missing), files)
        },
    )
}

/// An override must name exactly one policy, lest it let through more than its giver meant.
fn check_overrides<'a>(
    options: &'a Options,
    policies: &'a [Policy],
) -> impl Iterator<Item = Problem> + 'a {
    options.overrides.iter().filter_map(|given| {
        let named = policies.iter().filter(|policy| given.names(&policy.name, &policy.position));
        let named: Vec<_> =
            named.map(|policy| format!("{}:{}", policy.position.file, policy.name)).collect();
        match named.len() {
            0 => Some(Problem::error(
                "override_unknown",
                format!("the override `{given}` names no policy"),
            )),
            1 => None,
            _ => Some(
                Problem::error(
                    "override_ambiguous",
                    format!("the override `{given}` names several policies"),
                )
                .with_help(format!("give one of {}", named.join(", "))),
            ),
        }
    })
}

/// What the plan says of itself that no policy should have to ask.
fn plan_findings(input: Node<'_>) -> Option<Finding> {
    let flag = |name| at(input, ["terraform", name]).and_then(|flag| flag.as_bool());
    if flag("errored") == Some(true) {
        let message =
            "planning failed part of the way, so the policies saw only some of the changes";
        Some(
            Finding::new("plan_errored", Status::Undecided, message)
                .help("fix the error and plan again"),
        )
    } else if flag("complete") == Some(false) {
        let message = "the plan is targeted or defers changes, so a later plan will hold more";
        Some(Finding::new("plan_incomplete", Status::Info, message))
    } else {
        None
    }
}

fn at<'d, const N: usize>(root: Node<'d>, path: [&str; N]) -> Option<Node<'d>> {
    path.into_iter().try_fold(root, |node, key| node.get(key))
}
