//! Decides what in a plan is secret, and what stands in its place.
//!
//! 1. [`survey`] finds each [`site`] where values stand, in any section.
//! 2. At each site, [`marks`] reads the masks, [`follow`] and [`mirrors`] hide what they say, and
//!    [`detect`] what a name or a format gives away. [`notes`] runs these, and adds what they find
//!    to the [`secrets`].
//! 3. [`copies`] seeks those secrets everywhere else, as far as their [`reach`] goes, and
//!    [`rotation`] hides the old value of each one that changes.
//!
//! [`redaction`] takes a plan through these steps.
//!
//! | Word | Meaning |
//! |---|---|
//! | mask, mark | `after_sensitive` is a mask, and each `true` in it is a mark |
//! | site | Values with their masks, such as one resource's `before` and `after` |
//! | twin | The entry of `resource_changes` for a resource that also stands in a state |
//! | echo | A value that repeats another byte for byte, and so gets the same edits unread |
//! | telling name | A name like `db_password`, which says that its value is a secret |
//! | clue | A few bytes that make a string worth reading, such as the end of a telling name |
//! | head | The first bytes of a secret, by which its copies are first sought |
//!
//! The result is a list of [`edit`]s to the plan's text. Writing the document belongs to
//! [`crate::input`].

mod appearance;
mod budget;
mod byte_set;
mod cache;
mod copies;
mod detect;
mod edit;
mod explain;
mod follow;
mod inspection;
mod job;
mod key;
mod marks;
mod mirrors;
mod notes;
mod place;
mod reach;
mod reason;
mod redaction;
mod rotation;
mod scope;
mod secret_set;
mod secrets;
mod site;
mod survey;
mod target;
mod token;
mod tokenizer;
mod workspace;

pub(crate) use edit::Edited;
pub(crate) use explain::Explanation;
pub use explain::Replaced;
pub(crate) use job::{Job, Room, Rules, Selection};
pub use key::{Key, KeyError};
pub use place::{Place, PlaceError};
pub use reason::Reason;
pub(crate) use redaction::Redaction;
pub(crate) use token::{TOKEN_LEN, TOKEN_PREFIX};
#[cfg(any(feature = "rego", feature = "hcl"))]
pub(crate) use token::{contains_token, is_token};
