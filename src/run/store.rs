//! Where a host keeps the large parts of a run.

use std::collections::HashMap;
use std::io;

/// A large part of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Artifact {
    /// The binary plan that will be applied. **Holds secrets.**
    Plan,
    /// The plan's JSON form, from which inputs are built. **Holds secrets.**
    PlanJson,
    /// The collection of scanner reports, which may quote secrets.
    Reports,
    /// The sanitized input of the latest evaluation, in its stored form.
    Input,
}

impl Artifact {
    /// A name to keep it under.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Plan => "plan.tfplan",
            Self::PlanJson => "plan.json",
            Self::Reports => "reports.json",
            Self::Input => "input.json.zst",
        }
    }
}

/// The artifacts of one run: a folder, a prefix in a bucket, some rows of a table.
pub trait Store {
    /// The bytes last put, or `None` if there are none.
    fn get(&self, artifact: Artifact) -> io::Result<Option<Vec<u8>>>;

    /// Replaces an artifact, wholly or not at all.
    fn put(&mut self, artifact: Artifact, bytes: &[u8]) -> io::Result<()>;

    /// Removes an artifact, if it is there.
    fn remove(&mut self, artifact: Artifact) -> io::Result<()>;
}

/// Keeps them in memory.
impl Store for HashMap<Artifact, Vec<u8>> {
    fn get(&self, artifact: Artifact) -> io::Result<Option<Vec<u8>>> {
        Ok(HashMap::get(self, &artifact).cloned())
    }

    fn put(&mut self, artifact: Artifact, bytes: &[u8]) -> io::Result<()> {
        self.insert(artifact, bytes.to_vec());
        Ok(())
    }

    fn remove(&mut self, artifact: Artifact) -> io::Result<()> {
        HashMap::remove(self, &artifact);
        Ok(())
    }
}
