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
    /// It is a part of a secret, such as a string of one that is JSON.
    Part,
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
        use Evidence::{HoldsOne, InVariable, Marked, Part, Recognized, Variable};

        if evidence == HoldsOne {
            return Self::Nowhere;
        }
        let is_word = || text.bytes().all(|byte| byte.is_ascii_lowercase());
        match (Ordinary::of(text), evidence) {
            (None, Part) if is_word() => return Self::Nowhere,
            (Some(Ordinary::Commonplace), Recognized) if is_word() => return Self::Exact,
            (None, _) | (_, Recognized) | (Some(Ordinary::Name), Variable) => {}
            (Some(Ordinary::Commonplace), _) => return Self::Nowhere,
            (Some(Ordinary::Name), Marked | InVariable) if is_secret_in_words(text) => {}
            (Some(_), Marked) if text.len() >= SHORT => return Self::Own,
            (Some(_), _) => return Self::Nowhere,
        }
        match text.len() {
            LONG.. => Self::Everywhere,
            TINY.. if appearance::is_like_a_password(text) => Self::Everywhere,
            SHORT.. if matches!(evidence, Variable | InVariable) => Self::Everywhere,
            SHORT.. => Self::Near,
            _ if evidence == Part => Self::Nowhere,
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
        let index = self.list.len();
        self.add(text, evidence, scope);
        if self.list.len() > index && self.list[index].reach == Reach::Everywhere {
            self.widespread.insert(hash, index);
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
                self.note_at(depth + 1, part, Evidence::Part, scope)
            });
        } else if let Some(decoded) = from_base64(trimmed) {
            // Another rule may have better evidence, by which what it encodes is sought further.
            self.widespread.remove(&hash);
            self.note_at(depth + 1, &decoded, evidence, scope);
        } else if self.list.get(index).is_some_and(|secret| secret.reach == Reach::Everywhere) {
            self.note_keys_in(trimmed, scope);
        }
    }

    /// Notes the words of a secret `text` that look like keys, and the lines of a key file, by
    /// which that is known when it is indented again or has its lines joined.
    fn note_keys_in(&mut self, text: &str, scope: Scope) {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '+');
        if text.chars().all(is_in_word) {
            return;
        }
        let mut joined = String::new();
        for line in private_lines(text) {
            if line.len() < text.len() && is_key_line(line) {
                self.add(line, Evidence::KeyLine, scope);
                joined += line;
            } else {
                let keys =
                    line.split(|c| !is_in_word(c)).filter(|word| appearance::is_like_a_key(word));
                keys.for_each(|key| self.add(key, Evidence::Part, scope));
            }
        }
        self.add(&joined, Evidence::Marked, scope);
    }

    fn add(&mut self, text: &str, evidence: Evidence, scope: Scope) {
        let reach =
            Some(text).filter(|text| text.len() >= SHORTEST).map(|it| Reach::of(it, evidence));
        // An ordinary part of a secret is not even worth its digests.
        if let Some(reach) = reach.filter(|&it| it != Reach::Nowhere || evidence != Evidence::Part)
        {
            self.texts.push_str(text);
            let text = self.texts.len() - text.len()..self.texts.len();
            self.list.push(Secret { text, reach, scope, is_line: evidence == Evidence::KeyLine });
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

/// The lines of `text` but for those of certificates and public keys.
fn private_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_public = false;
    text.lines().map(str::trim_ascii).filter(move |line| {
        if line.starts_with("-----") {
            is_public = line.starts_with("-----BEGIN")
                && (line.contains("CERTIFICATE") || line.contains("PUBLIC"));
        }
        // An SSH public key starts so, after the name of its algorithm.
        !is_public && !line.contains(" AAAA")
    })
}

fn is_key_line(line: &str) -> bool {
    let is_digit =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
    line.len() >= 20
        && line.trim_end_matches('=').bytes().all(is_digit)
        && appearance::is_random(line)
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
