//! The `collect` command.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use plan_sanitize::custom::Collection;

use crate::failure::{Failure, tell};
use crate::files;

#[derive(clap::Args)]
pub struct Args {
    /// The directory that holds the KEY.custom.zenfra.json files
    #[arg(value_name = "DIR")]
    directory: PathBuf,

    /// Write to FILE, whole or not at all, for only its owner to read
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<ExitCode, Failure> {
    let stored = collect(&args.directory).to_bytes();
    files::write_secret(args.output.as_deref(), |out| out.write_all(&stored))?;
    Ok(ExitCode::SUCCESS)
}

/// Collects the reports in `directory`, and tells why any was refused.
pub fn collect(directory: &Path) -> Collection {
    let collection = Collection::collect(directory);
    collection.problems().iter().for_each(|problem| tell(format_args!("warning: {problem}")));
    collection
}
