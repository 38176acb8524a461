//! Reads a plan or a policy input, from a path or standard input.

use std::fmt::{self, Display};
use std::fs::File;
use std::io;
use std::path::Path;

use plan_sanitize::{Source, SourceError};

use super::stream::duplicate;
use crate::threads;

/// From this size on the library spreads its work, and would start a slower pool if it found none.
const WORTH_THREADS: usize = 1 << 20;

/// A file to read, or standard input.
#[derive(Clone, Copy)]
pub struct Input<'a>(Option<&'a Path>);

impl<'a> Input<'a> {
    /// `-`, like no path at all, is standard input.
    pub fn new(path: Option<&'a Path>) -> Self {
        Self(path.filter(|path| *path != "-"))
    }

    /// All of it, mapped where that is sound. Whoever wants to write to a mapped file has to wait,
    /// so drop the bytes before running policies or writing to anything that can keep us waiting.
    #[allow(unsafe_code)]
    pub fn read(self, limit: usize) -> Result<Source, SourceError> {
        let file = self.0.map_or_else(|| duplicate(io::stdin()), File::open)?;
        // SAFETY: each command drops the bytes once it has copied them or written their sanitized
        // form to a file. That takes far less time than the kernel holds a writer off for.
        let source = unsafe { Source::map(&file, limit) }?;
        if source.len() >= WORTH_THREADS {
            threads::start();
            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            crate::heap::prepare_for(source.len());
        }
        Ok(source)
    }
}

impl Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(path) => path.display().fmt(f),
            None => f.write_str("standard input"),
        }
    }
}
