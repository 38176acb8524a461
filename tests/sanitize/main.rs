//! Sanitizing, collecting and viewing, through the real binary and the public library.

#[path = "../support/mod.rs"]
mod support;

mod secrets;
