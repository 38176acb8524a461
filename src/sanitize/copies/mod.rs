//! Finds known secrets inside other strings: as they are, escaped, encoded or as digests.
//!
//! Few plans hold many copies. So the JSON of what is still visible is first sifted for the heads
//! of secrets, and only the strings in which one turns up are read.

mod dictionary;
mod forms;
mod heads;
mod patterns;
mod search;
mod sieve;
mod sifting;

pub(super) use search::Copies;
