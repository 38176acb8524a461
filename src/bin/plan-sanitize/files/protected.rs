//! The one list of files that output must not replace.
//!
//! No command adds its inputs by hand, so a new flag cannot be forgotten. The list takes each
//! argument that is a `PathBuf`, and each file that the library opens, as it does within a folder
//! of policies.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::ArgMatches;
use plan_sanitize::Source;

use super::identity::Identity;
use super::stream::duplicate;

/// What this run does with a file.
#[derive(Clone, Copy)]
pub enum Use {
    Read,
    Written,
}

/// Protects what the arguments name, and from now on whatever the library reads.
pub fn protect_inputs(arguments: &ArgMatches) {
    let arguments = arguments.subcommand().map_or(arguments, |(_, of_command)| of_command);
    // A run that fails early writes its report without having opened all of these.
    for id in arguments.ids().filter(|&id| id != "output") {
        let paths = arguments.try_get_many::<PathBuf>(id.as_str()).ok().flatten();
        paths.into_iter().flatten().for_each(|path| protect(path, Use::Read));
    }
    Source::observe(|path| protect(path, Use::Read));
}

pub fn protect(path: &Path, usage: Use) {
    list().push((path.to_owned(), usage));
}

/// What this run does with the file at `path`, under that name or another.
pub fn use_of(path: &Path) -> Option<Use> {
    let identity = Some(Identity::of_path(path)?);
    if duplicate(io::stdin()).is_ok_and(|input| Identity::of_file(&input) == identity) {
        return Some(Use::Read);
    }
    list().iter().find(|(path, _)| Identity::of_path(path) == identity).map(|&(_, usage)| usage)
}

fn list() -> MutexGuard<'static, Vec<(PathBuf, Use)>> {
    static LIST: Mutex<Vec<(PathBuf, Use)>> = Mutex::new(Vec::new());
    LIST.lock().unwrap_or_else(PoisonError::into_inner)
}
