//! The Rego engine, driven through the library. `tests/peers` compares it with OPA.
#![cfg(all(feature = "rego", feature = "cli"))]

#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod findings;
mod harness;
mod policies;
mod problems;
mod testing;
mod tokens;
