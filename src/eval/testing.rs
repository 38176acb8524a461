//! The results of policies' own tests.

use std::sync::Arc;

use super::Problem;
use crate::verdict::Position;

/// One `test_` rule of a Rego file, or one mock of an HCL test file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TestResult {
    /// Its name, like `data.zenfra_test.test_delete_denied` or `resource.aws_sqs_queue.week`.
    pub name: String,
    /// Where it is defined.
    pub position: Position,
    /// How it ended.
    pub outcome: TestOutcome,
    /// The lines that Rego's `print` wrote.
    pub output: Vec<String>,
}

/// How a test ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TestOutcome {
    /// It passed.
    Passed,
    /// It failed, or could not be evaluated, for the reason given. That may span several lines.
    Failed(String),
    /// Its author marked it as not to be run.
    Skipped,
}

/// What came of running the tests of some [`Sources`](crate::policy::Sources).
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct TestRun {
    /// Each test, those of one file together.
    pub results: Vec<TestResult>,
    /// What was wrong with the files. The tests that an error did not touch have still run.
    pub problems: Vec<Problem>,
}

impl TestRun {
    /// How many tests passed.
    pub fn passed(&self) -> usize {
        self.count(|outcome| *outcome == TestOutcome::Passed)
    }

    /// How many tests failed.
    pub fn failed(&self) -> usize {
        self.count(|outcome| matches!(outcome, TestOutcome::Failed(_)))
    }

    /// How many tests were skipped.
    pub fn skipped(&self) -> usize {
        self.count(|outcome| *outcome == TestOutcome::Skipped)
    }

    /// Whether every file loaded, some test passed and none failed.
    pub fn is_success(&self) -> bool {
        self.passed() > 0 && self.failed() == 0 && !self.problems.iter().any(Problem::is_error)
    }

    /// The results, file by file.
    pub fn by_file(&self) -> impl Iterator<Item = (&Arc<str>, &[TestResult])> {
        let files = self.results.chunk_by(|a, b| a.position.file == b.position.file);
        files.map(|results| (&results[0].position.file, results))
    }

    fn count(&self, counts: impl Fn(&TestOutcome) -> bool) -> usize {
        self.results.iter().filter(|result| counts(&result.outcome)).count()
    }
}
