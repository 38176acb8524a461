//! The strings that are known to be secret, and how far each is sought.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;

use super::appearance::{self, Ordinary};
use super::budget::Budget;
use super::detect::{self, Quote, names};

/// A shorter secret is sought in no way.
const SHORTEST: usize = 4;
/// A shorter secret is sought only as a whole string, and only outside resources.
pub(super) const TINY: usize = 6;
/// From this length a secret is sought even if it does not look like a password.
pub(super) const SHORT: usize = 8;
/// From this length a secret is sought in every resource.
pub(super) const LONG: usize = 16;

/// How deep a secret is taken apart: JSON in base64 in JSON, say.
const MAX_DEPTH: usize = 4;

/// Where a value stands, as far as the search for copies cares.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Scope {
    /// In an address, which must read alike wherever it appears.
    Address,
    /// In the configuration of a resource.
    Configuration,
    /// In no resource: a variable, an output, a provider's settings, a message or a report.
    Outside,
    /// In the resource that starts at this byte.
    Resource(u32),
}

/// Why a string is taken for a secret.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// It holds a secret, so that its digest would give that away.
    HoldsOne,
    /// It stands inside a secret that is JSON.
    InJson,
    /// It is a line of a key file.
    KeyLine,
    /// It lies in a marked value.
    Marked,
    /// It lies in an object or a list that is declared sensitive.
    InVariable,
    /// It is itself declared sensitive.
    Variable,
    /// It has a telling name or a known format.
    Recognized,
}

/// Where copies of a secret are sought. Its digests are sought everywhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Everywhere,
    /// In its own resource and outside resources.
    Near,
    /// In its own resource.
    Own,
    /// Outside resources, where a whole string is equal to it.
    Exact,
    Nowhere,
}

impl Reach {
    /// Being marked is weak evidence: sensitive objects hold regions, and AWS marks the value of
    /// every parameter. So a string that is plainly ordinary needs more to be sought elsewhere.
    fn of(text: &str, evidence: Evidence) -> Self {
        use Evidence::{HoldsOne, InJson, InVariable, Marked, Recognized, Variable};

        if evidence == HoldsOne {
            return Self::Nowhere;
        }
        let is_word = || text.bytes().all(|byte| byte.is_ascii_lowercase());
        match (Ordinary::of(text), evidence) {
            (None, InJson) if is_word() => return Self::Nowhere,
            (Some(Ordinary::Commonplace), Recognized) if is_word() => return Self::Exact,
            (Some(Ordinary::Commonplace), _) => return Self::Nowhere,
            (None, _) | (_, Recognized) | (Some(Ordinary::Name), Variable) => {}
            (Some(Ordinary::Name), Marked | InVariable) if is_secret_in_words(text) => {}
            (Some(_), Marked) if text.len() >= SHORT => return Self::Own,
            (Some(_), _) => return Self::Nowhere,
        }
        match text.len() {
            LONG.. => Self::Everywhere,
            TINY.. if appearance::is_like_a_password(text) => Self::Everywhere,
            SHORT.. if matches!(evidence, Variable | InVariable) => Self::Everywhere,
            SHORT.. => Self::Near,
            _ if evidence == InJson => Self::Nowhere,
            _ => Self::Exact,
        }
    }
}

/// `my-secret-password`, but not the path `prod/db/password`.
fn is_secret_in_words(name: &str) -> bool {
    !name.contains('/') && names::speaks_of_a_secret(name)
}

#[derive(Clone)]
pub(super) struct Secret {
    text: Range<usize>,
    pub(super) reach: Reach,
    /// Where it was found.
    pub(super) scope: Scope,
    /// It is a line of a key file, and no copy in the middle of other base64: a private key has
    /// lines that its public key has too.
    pub(super) is_line: bool,
}

/// The secrets of a part of a plan.
#[derive(Default)]
pub(super) struct Secrets {
    texts: String,
    list: Vec<Secret>,
    /// By the hash of its text, where `list` has each secret that is sought everywhere.
    widespread: HashMap<u64, usize>,
}

impl Secrets {
    /// Notes a secret, and the secrets that it is made of.
    pub(super) fn note(&mut self, text: &str, evidence: Evidence, scope: Scope) {
        self.note_at(0, text, evidence, scope);
    }

    fn note_at(&mut self, depth: usize, text: &str, evidence: Evidence, scope: Scope) {
        // A secret mostly stands several times in a resource, and is found by several rules.
        let hash = self.widespread.hasher().hash_one(text);
        if text.len() < SHORTEST
            || self.widespread.get(&hash).is_some_and(|&at| self.text(&self.list[at]) == text)
        {
            return;
        }
        self.add(text, evidence, scope);
        if self.list[self.list.len() - 1].reach == Reach::Everywhere {
            self.widespread.insert(hash, self.list.len() - 1);
        }
        let trimmed = text.trim_ascii();
        if trimmed.len() < text.len() {
            self.add(trimmed, evidence, scope);
        }
        if depth == MAX_DEPTH || evidence == Evidence::HoldsOne {
            return;
        }
        if trimmed.starts_with(['{', '[']) && trimmed.ends_with(['}', ']']) {
            Quote::each_value(trimmed, |_, part| {
                self.note_at(depth + 1, part, Evidence::InJson, scope)
            });
        } else if memchr::memchr(b'\n', trimmed.as_bytes()).is_some() {
            let lines: Vec<_> = key_lines(trimmed).collect();
            lines.iter().for_each(|line| self.add(line, Evidence::KeyLine, scope));
            self.add(&lines.concat(), Evidence::Marked, scope);
        } else if let Some(decoded) = from_base64(trimmed) {
            self.note_at(depth + 1, &decoded, evidence, scope);
        }
    }

    fn add(&mut self, text: &str, evidence: Evidence, scope: Scope) {
        if text.len() >= SHORTEST {
            let start = self.texts.len();
            self.texts.push_str(text);
            let reach = Reach::of(text, evidence);
            self.list.push(Secret {
                text: start..self.texts.len(),
                reach,
                scope,
                is_line: evidence == Evidence::KeyLine,
            });
        }
    }

    /// Puts the secrets in the order of their texts, and drops those that add nothing.
    pub(super) fn sort(&mut self) {
        self.widespread = HashMap::default();
        let text = |secret: &Secret| &self.texts.as_bytes()[secret.text.clone()];
        self.list
            .sort_unstable_by(|a, b| (text(a), a.reach, a.scope).cmp(&(text(b), b.reach, b.scope)));
        self.list.dedup_by(|later, first| {
            let is_as_wide = (first.reach, first.scope) == (later.reach, later.scope);
            (first.reach == Reach::Everywhere || is_as_wide) && text(first) == text(later)
        });
    }

    pub(super) fn list(&self) -> &[Secret] {
        &self.list
    }

    pub(super) fn text(&self, secret: &Secret) -> &str {
        &self.texts[secret.text.clone()]
    }
}

/// The lines of a key file that hold its key, by which it is known when it is indented again.
fn key_lines(file: &str) -> impl Iterator<Item = &str> {
    let mut is_public = false;
    file.lines().map(str::trim_ascii).filter(move |line| {
        if line.starts_with("-----") {
            is_public = line.starts_with("-----BEGIN")
                && (line.contains("CERTIFICATE") || line.contains("PUBLIC"));
        }
        let digits = line.trim_end_matches('=');
        !is_public
            && line.len() >= 20
            && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/-_".contains(&byte))
            && appearance::is_random(line)
    })
}

/// The text that `secret` encodes. What gzip holds is left to the detectors, as it may be huge.
fn from_base64(secret: &str) -> Option<String> {
    let digits = secret.trim_end_matches('=');
    let decoded = detect::decode_whole(
        digits,
        secret.len() - digits.len(),
        &Budget::for_decoding(secret.len()),
    );
    decoded.ok().flatten().filter(|decoded| decoded.len() < secret.len())
}
