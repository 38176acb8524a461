//! Recognises the files that `-o` gets by mistake, as in `check -o plans/*.json`, where the
//! report's name was forgotten and the shell has put the first plan in its place.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use encoding_rs::UTF_8;
use serde::de::IgnoredAny;

/// Enough to hold the first key of a plan, after any lines that a CI wrapper printed.
const HEAD_SIZE: u64 = 4 << 10;

/// JSON in an unusual order is read this far to find its keys.
const MAX_SIZE: u64 = 256 << 20;

/// How the names of policies and configurations end.
const CODE_ENDINGS: [&str; 8] =
    [".rego", ".hcl", ".tf", ".tf.json", ".tofu", ".tofu.json", ".tfvars", ".tfvars.json"];

/// What a file holds. Output may replace a file of its own kind, or of one further up this list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// Anything else, such as an earlier report.
    Other,
    PolicyInput,
    SanitizedPlan,
    Plan,
    /// A binary plan, which is a zip file, or a plan in gzip.
    PackedPlan,
    State,
    /// A policy or a configuration.
    Code,
}

impl Content {
    /// What the file at `path` holds. One that we may not read is none of our business.
    pub fn at(path: &Path) -> io::Result<Self> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        if CODE_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            return Ok(Self::Code);
        }
        File::open(path).map_or(Ok(Self::Other), |file| Self::of(&file))
    }

    pub fn of(mut file: &File) -> io::Result<Self> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(HEAD_SIZE).read_to_end(&mut bytes)?;
        if let Some(content) = Self::of_head(&bytes) {
            return Ok(content);
        }
        file.take(MAX_SIZE).read_to_end(&mut bytes)?;
        Ok(Self::of_json(&UTF_8.decode(&bytes).0))
    }

    /// Settles all but JSON objects that start otherwise than Terraform's and ours do.
    fn of_head(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => return Some(Self::PackedPlan),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => return Some(Self::PolicyInput),
            _ => {}
        }
        let text = UTF_8.decode(head).0;
        let Some(members) = text.trim_start().strip_prefix('{') else {
            let is_wrapped = text.contains("\n{\"format_version\"");
            return Some(if is_wrapped { Self::Plan } else { Self::Other });
        };
        members.split('"').nth(1).and_then(Self::with_key)
    }

    fn of_json(text: &str) -> Self {
        let members = serde_json::from_str::<HashMap<String, IgnoredAny>>(text).unwrap_or_default();
        members.keys().filter_map(|key| Self::with_key(key)).max().unwrap_or(Self::Other)
    }

    /// What a JSON object is that has `key` at its top.
    fn with_key(key: &str) -> Option<Self> {
        match key {
            "zenfra" => Some(Self::PolicyInput),
            "sanitizer" => Some(Self::SanitizedPlan),
            "format_version" => Some(Self::Plan),
            "lineage" => Some(Self::State),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Other => "another file",
            Self::PolicyInput => "a policy input",
            Self::SanitizedPlan => "a sanitized plan",
            Self::Plan => "a plan",
            Self::PackedPlan => "a binary plan or an archive",
            Self::State => "a state file",
            Self::Code => "a policy or a configuration",
        }
    }
}
