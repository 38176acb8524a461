//! Writes to standard output, to another stream, or to a file, which is replaced in one step.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use plan_sanitize::{StagedFile, write_indented};

use super::content::Content;
use super::protected::{self, Use};
use super::stream;
use crate::failure::Failure;

/// Where and how a command writes its JSON.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Write to FILE, whole or not at all; a policy input's name may end in .zst for the stored form
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Indent the JSON
    #[arg(long)]
    pub pretty: bool,
}

impl OutputFlags {
    pub fn write_json(&self, json: &[u8]) -> Result<(), Failure> {
        write(self.output.as_deref(), |out| {
            if self.pretty { write_indented(json, out) } else { out.write_all(json) }
        })
    }
}

/// Writes what `fill` gives to `path`. No path, like `-`, is standard output.
pub fn write(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    write_for(Readers::Usual, path, fill)
}

/// Whether [`write`] to `path` needs no reader to go on: it is a file, a new one, or the null device.
pub fn never_waits(path: Option<&Path>) -> bool {
    let metadata = match path.filter(|path| *path != "-") {
        Some(path) => fs::metadata(path),
        None => stream::duplicate(io::stdout()).and_then(|stream| stream.metadata()),
    };
    // Elsewhere a file takes one slice at a time, which would be slower than building the output.
    cfg!(unix) && metadata.map_or(true, |found| found.is_file() || stream::is_null(&found))
}

/// Like [`write`], for what holds secrets: a file that gets it is its owner's alone.
pub fn write_secret(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    write_for(Readers::Owner, path, fill)
}

/// Who may read a file that we write.
#[derive(Clone, Copy, PartialEq)]
enum Readers {
    /// Those who could read the file that it replaces, or else those whom the umask allows.
    Usual,
    Owner,
}

impl Readers {
    /// Keeps others out of `stream`, if it is an empty file such as the shell has just made for
    /// `keygen > key`. A file with something in it is a log, which is not ours to lock.
    fn admitted_to(self, stream: fs::File) -> fs::File {
        #[cfg(unix)]
        if self == Self::Owner && stream.metadata().is_ok_and(|it| it.is_file() && it.len() == 0) {
            // This fails for another user's file, which was handed to us on purpose.
            let _ = stream.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
        }
        stream
    }
}

#[derive(Debug, thiserror::Error)]
enum WriteError {
    #[error("cannot write it: {0}")]
    Io(#[from] io::Error),
    #[error("this run reads it, so it was not overwritten; give -o another name")]
    IsRead,
    #[error("another -o names it too; give each report a file of its own")]
    IsWritten,
    #[error("it is {0}, so it was not overwritten; give -o a name of its own, or remove the file")]
    Holds(&'static str),
}

impl From<WriteError> for Failure {
    fn from(error: WriteError) -> Self {
        let is_refusal = !matches!(error, WriteError::Io(_));
        Self::new(if is_refusal { "would_overwrite" } else { "unwritable" }, error)
    }
}

fn write_for(
    readers: Readers,
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let Some(path) = path.filter(|path| *path != "-") else {
        // The standard library's own handle would search all that is written for line ends.
        let written = match stream::duplicate(io::stdout()) {
            Ok(stream) if cfg!(unix) => send(readers.admitted_to(stream), fill),
            _ => send(io::stdout().lock(), fill),
        };
        return written.map_err(|error| Failure::from(error).about("standard output"));
    };
    write_to(path, readers, fill).map_err(|error| Failure::from(error).about(path.display()))
}

fn write_to(
    path: &Path,
    readers: Readers,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), WriteError> {
    // A terminal is often both read and written, and loses nothing by that.
    match path.is_file().then(|| protected::use_of(path)).flatten() {
        Some(Use::Read) => return Err(WriteError::IsRead),
        Some(Use::Written) => return Err(WriteError::IsWritten),
        None => {}
    }
    if let Some(stream) = stream::open(path)? {
        return send(readers.admitted_to(stream), fill);
    }
    replace(&stream::links(path).last().unwrap_or_default(), readers, fill)?;
    protected::protect(path, Use::Written);
    Ok(())
}

/// Writes to a stream, where a reader that has gone away is no error.
fn send(
    mut stream: impl Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), WriteError> {
    match fill(&mut stream).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Puts a new file in the place of `target`, unless that holds something of more worth.
fn replace(
    target: &Path,
    readers: Readers,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), WriteError> {
    let existing = match fs::metadata(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    // Declared first, so that a signal takes effect only once the staged file is in place or gone.
    #[cfg(unix)]
    let _signals = crate::signals::Postponed::begin();
    let staged = match (readers, &existing) {
        (Readers::Usual, None) => StagedFile::new(target)?,
        _ => StagedFile::private(target)?,
    };
    fill(&mut staged.file())?;

    if let Some(existing) = existing {
        let old = Content::at(target)?;
        if old != Content::Other && old > Content::of(staged.file())? {
            return Err(WriteError::Holds(old.name()));
        }
        if readers == Readers::Usual {
            staged.file().set_permissions(existing.permissions())?;
        }
    }
    Ok(staged.commit()?)
}
