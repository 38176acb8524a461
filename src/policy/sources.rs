//! Finds and reads the files of a policy set. Compiling them belongs to [`super::PolicySet`].

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::engine::{DataFile, Files};
use super::file::PolicyFile;
use super::{LoadError, Problem};
use crate::source::{self, Source};

/// The size of the largest policy, test or data file.
const MAX_FILE_SIZE: usize = 16 << 20;

/// The text of policies, their tests and their data, from disk or from memory.
///
/// A name's ending says what a file is: `.rego`, `_test.rego`, `.policy.hcl` or `.policytest.hcl`.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    pub(super) rego: Files,
    pub(super) hcl: Files,
    pub(super) warnings: Vec<Problem>,
    /// Real paths, so that a file reached twice is read once and a loop of links ends.
    seen: HashSet<PathBuf>,
}

/// What a file is, by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Rego,
    RegoTest,
    Hcl,
    HclTest,
    /// `data.json` or `data.yaml`, the names that an OPA bundle gives its data.
    BundleData,
    OtherData,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.')?;
        Some(match extension {
            "rego" if stem.ends_with("_test") => Self::RegoTest,
            "rego" => Self::Rego,
            "hcl" if stem == "policytest" || stem.ends_with(".policytest") => Self::HclTest,
            "hcl" if stem == "policy" || stem.ends_with(".policy") => Self::Hcl,
            "json" | "yaml" | "yml" if stem == "data" => Self::BundleData,
            "json" | "yaml" | "yml" => Self::OtherData,
            _ => return None,
        })
    }

    fn is_code(self) -> bool {
        !matches!(self, Self::BundleData | Self::OtherData)
    }
}

impl Sources {
    /// No files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a policy, a test, or a JSON or YAML document for Rego's `data`, from memory.
    pub fn add(&mut self, name: &str, text: &str) -> Result<&mut Self, LoadError> {
        let kind = Kind::of(Path::new(name)).ok_or_else(|| unknown_kind(Path::new(name)))?;
        if text.len() > MAX_FILE_SIZE {
            return Err(unreadable(Path::new(name), "it is over 16 MiB").into());
        }
        self.push(kind, PolicyFile::new(name, text.trim_start_matches('\u{feff}')), Vec::new());
        Ok(self)
    }

    /// Reads a file, or every policy, test, `data.json` and `data.yaml` in a folder and below it.
    /// Names that start with a dot are left out. A folder with no policy or test is an error.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        let path = path.as_ref();
        let found = find(path)?;
        if !path.is_dir() && found.is_empty() {
            return Err(unknown_kind(path).into());
        }
        if path.is_dir() && !found.iter().any(|(kind, _)| kind.is_code()) {
            let problem =
                Problem::error("no_policies", format!("no policy found in {}", path.display()));
            return Err(problem.with_help(NAMING).into());
        }
        self.read_all(path, found, |kind| kind != Kind::OtherData || !path.is_dir())
    }

    /// Reads a JSON or YAML file, or all of those in a folder and below it, into Rego's `data`.
    pub fn read_data(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        let path = path.as_ref();
        self.read_all(path, find(path)?, |kind| !kind.is_code())
    }

    /// Reads `name = value` lines for HCL's `input` blocks. A later file outranks an earlier one.
    pub fn read_input_file(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        self.hcl.data.push(DataFile { file: read_file(path.as_ref())?, mount: Vec::new() });
        Ok(self)
    }

    fn read_all(
        &mut self,
        root: &Path,
        found: Vec<(Kind, PathBuf)>,
        wanted: impl Fn(Kind) -> bool,
    ) -> Result<&mut Self, LoadError> {
        for (kind, path) in found.into_iter().filter(|&(kind, _)| wanted(kind)) {
            if self.seen.insert(fs::canonicalize(&path).map_err(|error| unreadable(&path, error))?)
            {
                let folders =
                    path.strip_prefix(root).ok().and_then(Path::parent).into_iter().flatten();
                let mount = folders.map(|folder| folder.to_string_lossy().into_owned()).collect();
                self.push(kind, read_file(&path)?, mount);
            }
        }
        Ok(self)
    }

    fn push(&mut self, kind: Kind, file: PolicyFile, mount: Vec<String>) {
        let list = match kind {
            Kind::Rego => &mut self.rego.policies,
            Kind::RegoTest => &mut self.rego.tests,
            Kind::Hcl => &mut self.hcl.policies,
            Kind::HclTest => &mut self.hcl.tests,
            Kind::BundleData | Kind::OtherData => {
                return self.rego.data.push(DataFile { file, mount });
            }
        };
        list.insert(list.partition_point(|other| other.name() <= file.name()), file);
    }
}

pub(super) const NAMING: &str = "policies are files named *.rego or *.policy.hcl";

/// The files of a known kind at or below `root`.
fn find(root: &Path) -> Result<Vec<(Kind, PathBuf)>, Problem> {
    let (mut found, mut visited, mut pending) = (Vec::new(), HashSet::new(), vec![root.to_owned()]);
    fs::metadata(root).map_err(|error| unreadable(root, error))?;
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            found.extend(Kind::of(&path).map(|kind| (kind, path)));
        } else if visited.insert(fs::canonicalize(&path).map_err(|error| unreadable(&path, error))?)
        {
            let list = fs::read_dir(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
            let mut entries = list.map_err(|error| unreadable(&path, error))?;
            entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            entries.sort_by_key(|entry| std::cmp::Reverse(entry.file_name()));
            pending.extend(entries.iter().map(fs::DirEntry::path));
        }
    }
    Ok(found)
}

fn read_file(path: &Path) -> Result<PolicyFile, Problem> {
    let bytes = Source::open(path, MAX_FILE_SIZE).map_err(|error| unreadable(path, error))?;
    let text = source::decode_text(&bytes).map_err(|error| unreadable(path, error))?;
    Ok(PolicyFile::new(&path.strip_prefix(".").unwrap_or(path).to_string_lossy(), &text))
}

fn unreadable(path: &Path, cause: impl fmt::Display) -> Problem {
    Problem::error("policy_unreadable", format!("cannot read {}: {cause}", path.display()))
}

fn unknown_kind(path: &Path) -> Problem {
    Problem::error("not_a_policy", format!("{} is not named like a policy", path.display()))
        .with_help(NAMING)
}
