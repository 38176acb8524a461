//! An organization's key, and the keys that it had before.

use crate::{Limits, Sanitizer};

/// One sanitizer for new runs, and those of retired keys for the runs that began under them.
#[derive(Debug)]
pub struct Keyring {
    current: Sanitizer,
    retired: Vec<Sanitizer>,
}

impl Keyring {
    /// A keyring that has never been rotated.
    pub fn new(current: Sanitizer) -> Self {
        Self { current, retired: Vec::new() }
    }

    /// Retires the current key in favour of that of `next`, which needs an id of its own.
    pub fn rotate(&mut self, next: Sanitizer) {
        self.retired.push(std::mem::replace(&mut self.current, next));
    }

    pub(super) fn limits(&self) -> &Limits {
        self.current.current_limits()
    }

    /// The sanitizer of the key named `id`, or the current one for a run that has no key yet.
    pub(super) fn get(&self, id: Option<&str>) -> Option<&Sanitizer> {
        let Some(id) = id else { return Some(&self.current) };
        self.retired.iter().chain([&self.current]).find(|sanitizer| sanitizer.key().id() == id)
    }
}
