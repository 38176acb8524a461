//! Finds and reads the files of a policy set. Compiling them belongs to [`super::PolicySet`].

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::{LoadError, Problem, walk};
use crate::eval::engine::{DataFile, Files};
use crate::eval::file::PolicyFile;
use crate::source::{self, Source};

/// The size of the largest policy, test or data file.
const MAX_FILE_SIZE: usize = 16 << 20;

pub(super) const NAMING: &str = "policies are files named *.rego or *.policy.hcl";

/// The text of policies, their tests and their data, from disk or from memory.
///
/// A name's ending says what a file is: `.rego`, `_test.rego`, `.policy.hcl` or `.policytest.hcl`.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    pub(super) rego: Files,
    pub(super) hcl: Files,
    pub(super) waivers: Vec<PolicyFile>,
    /// Real paths, so that a file that is reached twice is read once.
    seen: HashSet<PathBuf>,
}

/// What a file is, by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Rego,
    RegoTest,
    Hcl,
    HclTest,
    /// Another tool's HCL, or a policy whose name lacks `.policy`.
    OtherHcl,
    /// `data.json` or `data.yaml`, the names that an OPA bundle gives its data.
    BundleData,
    /// Any other JSON or YAML. It could be a plan, which no policy may see, so it must be asked for.
    OtherData,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.')?;
        Some(match (stem.rsplit('.').next()?, extension) {
            (_, "rego") if stem.ends_with("_test") => Self::RegoTest,
            (_, "rego") => Self::Rego,
            ("policytest", "hcl") => Self::HclTest,
            ("policy", "hcl") => Self::Hcl,
            (_, "hcl") => Self::OtherHcl,
            (_, "json" | "yaml" | "yml") if stem == "data" => Self::BundleData,
            (_, "json" | "yaml" | "yml") => Self::OtherData,
            _ => return None,
        })
    }

    fn is_data(self) -> bool {
        matches!(self, Self::BundleData | Self::OtherData)
    }
}

impl Sources {
    /// No files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a policy, a test, or a JSON or YAML document for Rego's `data`, from memory.
    pub fn add(&mut self, name: &str, text: &str) -> Result<&mut Self, LoadError> {
        let kind = Kind::of(Path::new(name)).ok_or_else(|| not_a_policy(Path::new(name)))?;
        self.push(kind, from_memory(name, text)?, Vec::new());
        Ok(self)
    }

    /// Reads a file, or every policy, test, `data.json` and `data.yaml` in a folder and below it,
    /// but for names that start with a dot. A folder with no policy or test is an error.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        let root = path.as_ref();
        let mut found = Vec::new();
        for (kind, path) in find(root)? {
            match kind {
                Kind::OtherData => {
                    let real = Some(real_path(&path)?).filter(|real| !self.seen.contains(real));
                    self.rego.unread.extend(real.map(|real| (real, path)));
                }
                // Leaving a policy out because of its name would let plans pass by accident.
                Kind::OtherHcl if path != root && !declares_policy(&read_regular(&path)?) => {}
                _ => found.push((kind, path)),
            }
        }
        if !root.is_dir() && found.is_empty() {
            return Err(not_a_policy(root).into());
        }
        if root.is_dir() && found.iter().all(|(kind, _)| kind.is_data()) {
            let message = format!("no policy found in {}", root.display());
            return Err(Problem::error("no_policies", message).with_help(NAMING).into());
        }
        self.read_all(root, found)
    }

    /// Reads a JSON or YAML file, or all of those in a folder and below it, into Rego's `data`.
    pub fn read_data(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        let root = path.as_ref();
        let mut found = find(root)?;
        found.retain(|(kind, _)| kind.is_data());
        if found.is_empty() {
            let message = format!("no *.json or *.yaml file found at {}", root.display());
            return Err(Problem::error("no_data", message).into());
        }
        self.read_all(root, found)
    }

    /// Reads the JSON and YAML files beside Rego tests into `data`, as `opa test` does.
    /// Call it after [`read`](Self::read), with the same path.
    pub fn read_fixtures(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        let root = path.as_ref();
        let mut found = find(root)?;
        found.retain(|(kind, _)| kind.is_data() && self.rego.have_tests());
        self.read_all(root, found)
    }

    /// Reads `name = value` lines for HCL's `input` blocks. A later file outranks an earlier one.
    /// A blank file is an error, since that is what a failed command leaves.
    pub fn read_input_file(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        self.hcl.data.push(DataFile { file: read_not_blank(path.as_ref())?, mount: Vec::new() });
        Ok(self)
    }

    /// Reads a list of waivers, in YAML or JSON. A blank file is an error. Call this before reading
    /// a folder that the file lies in, so that it is not taken for data.
    pub fn read_waivers(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, LoadError> {
        self.waivers.push(read_not_blank(path.as_ref())?);
        // A pipe has no real path.
        self.seen.extend(real_path(path.as_ref()).ok());
        Ok(self)
    }

    /// Adds a list of waivers, in YAML or JSON, from memory.
    pub fn add_waivers(&mut self, name: &str, text: &str) -> Result<&mut Self, LoadError> {
        self.waivers.push(from_memory(name, text)?);
        Ok(self)
    }

    fn read_all(
        &mut self,
        root: &Path,
        found: Vec<(Kind, PathBuf)>,
    ) -> Result<&mut Self, LoadError> {
        for (kind, path) in found {
            let real = real_path(&path)?;
            self.rego.unread.remove(&real);
            if self.seen.insert(real) {
                let folders = path.strip_prefix(root).ok().and_then(Path::parent);
                let mount = folders.into_iter().flatten().map(|key| key.to_string_lossy().into());
                self.push(kind, read_regular(&path)?, mount.collect());
            }
        }
        Ok(self)
    }

    fn push(&mut self, kind: Kind, file: PolicyFile, mount: Vec<String>) {
        let list = match kind {
            Kind::Rego => &mut self.rego.policies,
            Kind::RegoTest => &mut self.rego.tests,
            Kind::Hcl | Kind::OtherHcl => &mut self.hcl.policies,
            Kind::HclTest => &mut self.hcl.tests,
            Kind::BundleData | Kind::OtherData => {
                return self.rego.data.push(DataFile { file, mount });
            }
        };
        list.insert(list.partition_point(|other| other.name() <= file.name()), file);
    }
}

/// The files of a known kind at or below `root`, but for names that start with a dot.
fn find(root: &Path) -> Result<Vec<(Kind, PathBuf)>, Problem> {
    let files = walk::files(root, |name| !name.starts_with(b"."));
    let files = files.map_err(|error| unreadable(&error.path, &error.cause))?;
    Ok(files.into_iter().filter_map(|path| Some((Kind::of(&path)?, path))).collect())
}

fn declares_policy(file: &PolicyFile) -> bool {
    file.text().lines().any(|line| line.trim_start().starts_with("resource_policy"))
}

fn from_memory(name: &str, text: &str) -> Result<PolicyFile, Problem> {
    if text.len() > MAX_FILE_SIZE {
        return Err(unreadable(Path::new(name), "it is over 16 MiB"));
    }
    Ok(PolicyFile::new(name, text.trim_start_matches('\u{feff}')))
}

fn read_not_blank(path: &Path) -> Result<PolicyFile, Problem> {
    let file = read_file(path)?;
    if file.text().trim().is_empty() {
        let help = "check what wrote it; if it is meant to hold nothing, put a comment in it";
        return Err(Problem::error("no_data", format!("{} is empty", file.name())).with_help(help));
    }
    Ok(file)
}

fn read_regular(path: &Path) -> Result<PolicyFile, Problem> {
    walk::require_regular(path).map_err(|cause| unreadable(path, cause))?;
    read_file(path)
}

fn read_file(path: &Path) -> Result<PolicyFile, Problem> {
    let bytes = Source::open(path, MAX_FILE_SIZE).map_err(|error| unreadable(path, error))?;
    let text = source::decode_text(&bytes).map_err(|error| unreadable(path, error))?;
    Ok(PolicyFile::new(&path.strip_prefix(".").unwrap_or(path).to_string_lossy(), &text))
}

fn real_path(path: &Path) -> Result<PathBuf, Problem> {
    fs::canonicalize(path).map_err(|error| unreadable(path, error))
}

fn unreadable(path: &Path, cause: impl fmt::Display) -> Problem {
    Problem::error("policy_unreadable", format!("cannot read {}: {cause}", path.display()))
}

fn not_a_policy(path: &Path) -> Problem {
    let message = format!("{} is not named like a policy", path.display());
    Problem::error("not_a_policy", message)
        .with_help(format!("{NAMING}, and --data takes JSON and YAML"))
}
