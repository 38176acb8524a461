//! Keeps each run in a folder of its own.
//!
//! A change locks its own run only, as a database would lock one row. A reader takes no lock: each
//! file is replaced in one step, and `run.json` is saved after the files that it speaks of.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use plan_sanitize::StagedFile;
use plan_sanitize::context::Context;
use plan_sanitize::run::{Artifact, Run, Store};
use serde::{Deserialize, Serialize};

use crate::failure::Failure;

const RUN_FILE: &str = "run.json";

/// A run's `run.json`. A real server would look up `context` afresh for each request.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub run: Run,
    pub context: Context,
}

/// The folder of all runs.
pub struct Runs(PathBuf);

impl Runs {
    /// Opens the folder, and removes what a server that was killed had half written there.
    pub fn open(path: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&path)?;
        for entry in fs::read_dir(&path)? {
            let folder = Folder(entry?.path());
            if folder.0.join(RUN_FILE).exists() {
                let _lock = folder.lock()?;
                StagedFile::sweep(&folder.0)?;
            }
        }
        Ok(Self(path))
    }

    pub fn create(&self, id: &str, saved: &Saved) -> Result<(), Failure> {
        let folder = self.folder(id)?;
        fs::create_dir_all(&folder.0)?;
        let _lock = folder.lock()?;
        if folder.0.join(RUN_FILE).try_exists()? {
            return Err(Failure::new(409, "run_exists", "there is a run with this id"));
        }
        Ok(folder.save(saved)?)
    }

    pub fn read(&self, id: &str) -> Result<(Saved, Folder), Failure> {
        let folder = self.folder(id)?;
        let json = folder.read(RUN_FILE)?.ok_or_else(no_such_run)?;
        Ok((serde_json::from_slice(&json).map_err(io::Error::from)?, folder))
    }

    /// Applies `change` to a run that nobody else is changing, saves it, and gives it as it now is.
    pub fn change(
        &self,
        id: &str,
        change: impl FnOnce(&mut Saved, &mut Folder) -> Result<(), Failure>,
    ) -> Result<Run, Failure> {
        let _lock = self.folder(id)?.lock().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => no_such_run(),
            _ => error.into(),
        })?;
        let (mut saved, mut folder) = self.read(id)?;
        change(&mut saved, &mut folder)?;
        folder.save(&saved)?;
        Ok(saved.run)
    }

    fn folder(&self, id: &str) -> Result<Folder, Failure> {
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if is_plain && (1..=64).contains(&id.len()) {
            Ok(Folder(self.0.join(id)))
        } else {
            Err(Failure::new(404, "not_found", "a run's id is up to 64 letters, digits and dashes"))
        }
    }
}

fn no_such_run() -> Failure {
    Failure::new(404, "not_found", "there is no run with this id")
}

/// The folder of one run.
pub struct Folder(PathBuf);

impl Folder {
    /// Waits for the run's lock, which lasts until the file is dropped or the process dies.
    fn lock(&self) -> io::Result<File> {
        let folder = File::open(&self.0)?;
        folder.lock()?;
        Ok(folder)
    }

    fn save(&self, saved: &Saved) -> io::Result<()> {
        self.write(RUN_FILE, &serde_json::to_vec(saved)?)
    }

    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        if_present(fs::read(self.0.join(name)))
    }

    /// Writes all or nothing, to a file that only its owner can read, since plans hold secrets.
    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let staged = StagedFile::private(self.0.join(name))?;
        staged.file().write_all(bytes)?;
        // First the bytes reach the disk and then their name, so a power cut leaves no empty file.
        staged.file().sync_all()?;
        staged.commit()?;
        File::open(&self.0)?.sync_all()
    }
}

impl Store for Folder {
    fn get(&self, artifact: Artifact) -> io::Result<Option<Vec<u8>>> {
        self.read(artifact.file_name())
    }

    fn put(&mut self, artifact: Artifact, bytes: &[u8]) -> io::Result<()> {
        self.write(artifact.file_name(), bytes)
    }

    fn remove(&mut self, artifact: Artifact) -> io::Result<()> {
        if_present(fs::remove_file(self.0.join(artifact.file_name()))).map(drop)
    }
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
