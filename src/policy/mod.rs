//! Loads Rego and HCL policies, and evaluates them against a sanitized input.
//!
//! Policies never see a plan, and reach no network, file, environment or clock.

mod caveats;
mod clock;
mod engine;
mod file;
mod go_regex;
#[cfg(feature = "hcl")]
mod hcl;
mod options;
mod problem;
#[cfg(feature = "rego")]
mod rego;
mod set;
mod sources;
mod template;
mod testing;

use engine::Language;
pub use options::{Inputs, Options, Override};
pub use problem::{LoadError, Problem};
pub use set::PolicySet;
pub use sources::Sources;
pub use template::Template;
pub use testing::{TestOutcome, TestResult, TestRun};

/// The Rego engine, in a build that has it.
const REGO: Option<Language> = cfg_select! {
    feature = "rego" => Some(Language::of::<rego::Rego>()),
    _ => None,
};

/// The HCL engine, in a build that has it.
const HCL: Option<Language> = cfg_select! {
    feature = "hcl" => Some(Language::of::<hcl::Hcl>()),
    _ => None,
};
