//! Sanitizing, collecting and viewing, through the real binary and the public library.

mod plans;
mod properties;
mod reference;
#[path = "../support/mod.rs"]
mod support;

mod collect;
mod collection;
mod context;
mod detection;
mod document;
mod hiding;
mod keys;
mod leaks;
mod limits;
mod mistakes;
mod output;
mod repeats;
mod secrets;
mod seeded;
mod shapes;
mod view;
mod whole_plan;
