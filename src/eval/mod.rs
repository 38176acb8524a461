//! What both policy languages stand on. Neither language is known here.

// A build with one language leaves unused what only the other needs.
#![cfg_attr(not(all(feature = "rego", feature = "hcl")), allow(dead_code, unused_imports))]

pub(crate) mod address;
pub(crate) mod budget;
pub(crate) mod clock;
pub(crate) mod duration;
pub(crate) mod engine;
pub(crate) mod file;
pub(crate) mod hidden;
pub(crate) mod json;
pub(crate) mod number;
mod options;
mod problem;
pub(crate) mod regex;
pub(crate) mod spelling;
mod testing;
pub(crate) mod yaml;

pub use options::{Inputs, Options, Override};
pub use problem::{LoadError, Problem};
pub use testing::{TestOutcome, TestResult, TestRun};
