//! Checks and indexes JSON with vector instructions, and writes it compact, pretty or canonical.
//!
//! Knows nothing of Terraform: what the values mean is for [`crate::plan`].

pub(crate) mod bits;
mod canonical;
mod compact;
mod compare;
mod document;
mod error;
mod index;
mod items;
mod node;
mod owned;
mod pretty;
mod punctuation;
mod samples;
mod scan;
mod search;
mod sink;
mod span;
pub(crate) mod string;
mod strings_at;
mod window;

pub(crate) use canonical::write_canonical;
pub(crate) use compare::common_len;
pub(crate) use document::Document;
pub use error::JsonError;
pub(crate) use items::{Items, Members};
pub(crate) use node::{Kind, Node};
pub(crate) use owned::OwnedDocument;
pub use pretty::write_indented;
pub(crate) use samples::Samples;
pub(crate) use scan::MAX_DEPTH;
pub(crate) use sink::{Length, Sink};
pub(crate) use span::Span;
pub(crate) use window::window;
