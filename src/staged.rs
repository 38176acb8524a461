//! Writes a file whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

/// How the name of a file that is not yet in its place begins.
const PREFIX: &str = ".plan-sanitize-";

/// A new file that takes the place of its target in one step, once it is whole.
///
/// On Linux it has no name while it is written, so a process that is killed leaves nothing behind.
/// Where the system cannot do that, it is a hidden file beside the target, which a drop removes.
///
/// ```
/// use std::io::Write;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("plan.json");
/// let staged = plan_sanitize::StagedFile::private(&path)?;
/// staged.file().write_all(b"{}")?;
/// assert!(!path.exists());
/// staged.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"{}");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct StagedFile {
    file: File,
    target: PathBuf,
    /// Its own name, while it has one.
    name: Option<PathBuf>,
}

impl StagedFile {
    /// Starts a file for `target`, with the permissions that any new file gets.
    pub fn new(target: impl AsRef<Path>) -> io::Result<Self> {
        Self::create(target.as_ref(), File::options())
    }

    /// Starts a file for `target` that only its owner can read. On Windows it follows its folder.
    pub fn private(target: impl AsRef<Path>) -> io::Result<Self> {
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        Self::create(target.as_ref(), options)
    }

    fn create(target: &Path, mut options: OpenOptions) -> io::Result<Self> {
        let target = std::path::absolute(target)?;
        options.read(true).write(true);
        #[cfg(target_os = "linux")]
        if let Some(file) = unnamed::create(target.parent().unwrap_or(&target), options.clone()) {
            return Ok(Self { file, target, name: None });
        }
        let name = name_beside(&target)?;
        Ok(Self { file: options.create_new(true).open(&name)?, target, name: Some(name) })
    }

    /// The file, open for writing and reading.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Puts the file in its place. To have it survive a power cut, sync the [`file`](Self::file) first.
    pub fn commit(mut self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if self.name.is_none() {
            // Only a rename replaces a file, and only a file with a name can be renamed.
            if unnamed::link(&self.file, &self.target).is_ok() {
                return Ok(());
            }
            let name = name_beside(&self.target)?;
            unnamed::link(&self.file, &name)?;
            self.name = Some(name);
        }
        self.name.iter().try_for_each(|name| fs::rename(name, &self.target))?;
        self.name = None;
        Ok(())
    }

    /// Removes the staged files that killed processes left in `folder`.
    /// Call it only while nothing writes there, as when a server starts.
    pub fn sweep(folder: impl AsRef<Path>) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        if let Some(name) = &self.name {
            let _ = fs::remove_file(name);
        }
    }
}

fn name_beside(target: &Path) -> io::Result<PathBuf> {
    let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    Ok(target.with_file_name(format!("{PREFIX}{random:016x}")))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, linkat};

    use crate::source::path_of;

    /// A file in `folder` with no name, if the file system has those and it can be named later.
    pub(super) fn create(folder: &Path, mut options: OpenOptions) -> Option<File> {
        let file = options.custom_flags(libc::O_TMPFILE).open(folder).ok()?;
        path_of(&file).exists().then_some(file)
    }

    /// Gives `file` a name that no other file has.
    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, path_of(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}
