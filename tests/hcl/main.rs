//! HCL policies, from their expressions to their verdicts on real plans.

#![cfg(all(feature = "hcl", feature = "cli"))]

#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod expressions;
mod generated;
mod harness;
mod hidden;
mod inputs;
mod loading;
mod lookups;
mod policies;
mod policy_tests;
mod property;
mod table;
mod templates;
