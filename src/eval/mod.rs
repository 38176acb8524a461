//! What both policy languages stand on. Neither language is known here.

pub(crate) mod budget;
pub(crate) mod clock;
pub(crate) mod engine;
pub(crate) mod file;
pub(crate) mod go_regex;
pub(crate) mod hidden;
mod options;
mod problem;
mod testing;

pub use options::{Inputs, Options, Override};
pub use problem::{LoadError, Problem};
pub use testing::{TestOutcome, TestResult, TestRun};
