//! Loads Rego and HCL policies, and evaluates them against a sanitized input.
//!
//! Policies never see a plan, and reach no network, file, environment or clock.

mod caveats;
mod documents;
mod root_module;
mod set;
mod sources;
mod template;
mod waivers;
mod walk;

use crate::eval::engine::Language;
pub use crate::eval::{
    Inputs, LoadError, Options, Override, Problem, TestOutcome, TestResult, TestRun,
};
pub use root_module::RootModule;
pub use set::PolicySet;
pub use sources::Sources;
pub use template::Template;
pub use walk::{FolderError, find_plans};

/// The Rego engine, in a build that has it.
#[cfg(feature = "rego")]
const REGO: Option<Language> = Some(Language::of::<crate::rego::Rego>());
#[cfg(not(feature = "rego"))]
const REGO: Option<Language> = None;

/// The HCL engine, in a build that has it.
#[cfg(feature = "hcl")]
const HCL: Option<Language> = Some(Language::of::<crate::hcl::Hcl>());
#[cfg(not(feature = "hcl"))]
const HCL: Option<Language> = None;
