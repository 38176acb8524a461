//! Reads a path or standard input, and writes a path or standard output.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;
use plan_sanitize::{Source, SourceError, write_indented};

use crate::failure::Failure;

/// A file to read, or standard input.
#[derive(Clone, Copy)]
pub struct Input<'a>(Option<&'a Path>);

impl<'a> Input<'a> {
    /// `-`, like no path at all, is standard input.
    pub fn new(path: Option<&'a Path>) -> Self {
        Self(path.filter(|path| *path != "-"))
    }

    /// All of it, mapped where that is possible.
    #[allow(unsafe_code)]
    pub fn read(self, limit: usize) -> Result<Source, SourceError> {
        let file = self.0.map_or_else(standard_input, File::open)?;
        // SAFETY: nothing can stop another process from changing the file meanwhile. A command
        // that exits at once takes that risk, as the manual says, to save copying a large plan.
        let source = unsafe { Source::map(&file, limit) }?;
        #[cfg(target_os = "linux")]
        crate::heap::prepare_for(source.len());
        if source.len() >= 1 << 20 {
            // This thread would only wait for the pool, so it joins. A later call changes nothing.
            let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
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

fn standard_input() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}

/// Shows the help of `subcommand`, or of the program, if it has been given no file and would sit
/// waiting on a terminal.
pub fn help_at_terminal(path: Option<&Path>, subcommand: Option<&str>) -> Option<ExitCode> {
    (path.is_none() && io::stdin().is_terminal()).then(|| {
        let mut program = crate::Cli::command();
        program.build();
        let command = subcommand.and_then(|name| program.find_subcommand(name)).unwrap_or(&program);
        let _ = write!(io::stderr(), "{}", command.clone().render_help());
        ExitCode::from(2)
    })
}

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

/// Writes to `path`, or to standard output, where a reader that has gone away is no error.
pub fn write(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let unwritable = |error| Failure::new("unwritable", format_args!("cannot write it: {error}"));
    if let Some(path) = path.filter(|path| *path != "-") {
        return replace(path, fill).map_err(|error| unwritable(error).about(path.display()));
    }
    let mut out = io::stdout().lock();
    match fill(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(unwritable(error).about("standard output"))
        }
        _ => Ok(()),
    }
}

/// Puts a new file in the place of `path` in one step.
fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A device or a named pipe is written to, never replaced.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&mut File::options().write(true).open(path)?);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut new = tempfile::Builder::new()
        .prefix(".plan-sanitize-")
        .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
    if let Some(existing) = existing {
        new.as_file().set_permissions(existing.permissions())?;
    }
    fill(new.as_file_mut())?;
    new.persist(target)?;
    Ok(())
}
