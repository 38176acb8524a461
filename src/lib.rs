//! Turns a Terraform or OpenTofu plan into a policy input that holds no secrets.

pub mod custom;
mod json;
mod source;
mod tuning;
pub mod verdict;

pub use json::JsonError;
pub use source::{Source, SourceError};
