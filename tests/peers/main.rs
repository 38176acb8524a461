//! Tests that need other programs on `PATH`. Run them with `cargo test -- --include-ignored`.

mod action;
mod conftest;
mod end_to_end;
mod manual;
mod opa;
mod openssl;
mod reports;
#[path = "../support/mod.rs"]
mod support;
mod tofu_console;
mod zstd;
