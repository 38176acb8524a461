//! Gathers the secrets that the tasks come upon, and takes each apart into those that it holds.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::appearance;
use super::budget::ByteBudget;
use super::byte_set::{ALPHANUMERIC, ByteSet};
use super::detect::{self, Quote};
use super::reach::{Evidence, Reach, SHORTEST};
use super::scope::Scope;
use super::secret_set::{Hash, SecretSet};
use crate::json::{Document, Node, Span};
use crate::tuning::prefetch;

/// How deep a secret is taken apart: JSON in base64 in JSON, say.
const MAX_DEPTH: usize = 4;

/// The bit of `Secret::noted` that comes after those for the kinds of evidence.
const PARTS: usize = Evidence::Recognized as usize + 1;
const _: () = assert!(PARTS < 8);

/// What noting a secret once more could add.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Noted {
    /// Another scope or other evidence could take it further.
    InScope,
    /// Only other evidence could.
    ForEvidence,
    /// Nothing could.
    InFull,
}

impl Noted {
    /// Going by the bits of `Secret::noted`.
    fn by(noted: u64) -> Self {
        if noted == u64::MAX { Self::InFull } else { Self::ForEvidence }
    }
}

/// The secrets that one thread has found so far, divided by their hashes. Other threads divide
/// theirs alike, so that each shard can be merged with its fellows in a task of its own.
pub(super) struct Secrets {
    shards: Vec<SecretSet>,
    hasher: RandomState,
    /// The strings that hold a secret. [`take`](Self::take) reads them all in one document.
    holders: Vec<Span>,
}

impl Secrets {
    /// For one of so many `threads`.
    pub(super) fn new(threads: usize, hasher: &RandomState) -> Self {
        let shards = (0..threads.next_power_of_two()).map(|_| SecretSet::default()).collect();
        Self { shards, hasher: hasher.clone(), holders: Vec::new() }
    }

    /// Notes a secret, and the secrets that it is made of.
    #[inline]
    pub(super) fn note(&mut self, text: &str, evidence: Evidence, scope: Scope) -> Noted {
        self.note_at(0, text, evidence, scope)
    }

    /// Notes a `string` that holds a secret, so that its digest would give that away.
    #[inline]
    pub(super) fn note_holder(&mut self, string: Node<'_>) {
        self.holders.push(string.span());
    }

    /// Takes out all that has been noted. The holders count only if their `document` is given.
    pub(super) fn take(&mut self, document: Option<&Document<'_>>) -> Vec<SecretSet> {
        let holders = std::mem::take(&mut self.holders);
        if let Some(document) = document {
            self.add_holders(&holders, document);
        }
        self.shards.iter_mut().map(std::mem::take).collect()
    }

    fn add_holders(&mut self, holders: &[Span], document: &Document<'_>) {
        // They lie all over the plan, so each is asked for a few turns early.
        let mut later = holders.iter().skip(8);
        for &string in holders {
            if let Some(&later) = later.next() {
                prefetch(document.node(later).bytes());
            }
            let text = document.node(string).as_str().unwrap_or_default();
            self.add(&text, Evidence::HoldsOne, Scope::Outside);
            self.add_trimmed(&text, Evidence::HoldsOne, Scope::Outside);
        }
    }

    fn note_at(&mut self, depth: usize, text: &str, evidence: Evidence, scope: Scope) -> Noted {
        if text.len() < SHORTEST {
            return Noted::InFull;
        }
        let (shard, hash) = self.place_of(text);
        let known = self.shards[shard].find(hash, text).map_or(0, |known| known.noted);
        let [mut noted, parts_noted] = [evidence as usize, PARTS].map(|bit| 1 << (8 * depth + bit));
        if known & noted != 0 {
            return Noted::by(known);
        }

        let (reach, trimmed) = (Reach::of(text, evidence), text.trim_ascii());
        let mut is_scoped = reach.depends_on_scope() | self.add_trimmed(text, evidence, scope);
        if depth == MAX_DEPTH {
            // It is not taken apart.
        } else if trimmed.starts_with(['{', '[']) && trimmed.ends_with(['}', ']']) {
            // The parts are the same whatever the evidence for the whole.
            if known & parts_noted == 0 {
                Quote::each_value(trimmed, |_, part| {
                    is_scoped |=
                        self.note_at(depth + 1, part, Evidence::Part, scope) == Noted::InScope;
                });
            }
            noted |= parts_noted;
        } else if let Some(decoded) = encoded_text(trimmed) {
            is_scoped |= self.note_at(depth + 1, &decoded, evidence, scope) == Noted::InScope;
        } else if reach == Reach::Everywhere {
            is_scoped |= self.note_keys_in(trimmed, scope);
            if trimmed.len() == text.len() {
                noted = u64::MAX; // No evidence could take it further.
            }
        }
        if is_worth_keeping(reach, evidence) {
            let secret = self.shards[shard].entry(hash, text);
            secret.widen(reach, evidence, scope);
            secret.noted |= if is_scoped { 0 } else { noted };
        }
        if is_scoped { Noted::InScope } else { Noted::by(noted) }
    }

    /// Notes the words of a secret `text` that look like keys, and the lines of a key file, by
    /// which that is known when it is indented again or has its lines joined.
    fn note_keys_in(&mut self, text: &str, scope: Scope) -> bool {
        static IN_WORD: ByteSet = ALPHANUMERIC.and(b"-_+");
        if IN_WORD.has_all(text) {
            return false;
        }
        let (mut joined, mut is_scoped) = (String::new(), false);
        for line in private_lines(text) {
            if line.len() < text.len() && is_key_line(line) {
                is_scoped |= self.add(line, Evidence::KeyLine, scope);
                joined += line;
            } else {
                let words = line.as_bytes().split(|&byte| !IN_WORD.has(byte));
                let keys = words.filter(|word| appearance::is_like_a_key(word));
                let keys = keys.filter_map(|key| str::from_utf8(key).ok());
                keys.for_each(|key| is_scoped |= self.add(key, Evidence::Part, scope));
            }
        }
        is_scoped | self.add(&joined, Evidence::Marked, scope)
    }

    /// Notes `text` alone, and not its parts.
    fn add(&mut self, text: &str, evidence: Evidence, scope: Scope) -> bool {
        if text.len() < SHORTEST {
            return false;
        }
        let ((shard, hash), reach) = (self.place_of(text), Reach::of(text, evidence));
        if is_worth_keeping(reach, evidence) {
            self.shards[shard].entry(hash, text).widen(reach, evidence, scope);
        }
        reach.depends_on_scope()
    }

    /// Notes `text` without the whitespace around it, if it has any.
    fn add_trimmed(&mut self, text: &str, evidence: Evidence, scope: Scope) -> bool {
        text.trim_ascii().len() < text.len() && self.add(text.trim_ascii(), evidence, scope)
    }

    /// The shard of `text`, and its hash within that.
    fn place_of(&self, text: &str) -> (usize, Hash) {
        let hash = self.hasher.hash_one(text);
        ((hash >> 32) as usize & (self.shards.len() - 1), Hash(hash as u32))
    }
}

/// An ordinary part of a secret is not even worth its digests.
fn is_worth_keeping(reach: Reach, evidence: Evidence) -> bool {
    (reach, evidence) != (Reach::Nowhere, Evidence::Part)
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
    line.len() >= 20
        && const { &ALPHANUMERIC.and(b"+/-_") }.has_all(line.trim_end_matches('='))
        && appearance::is_random(line)
}

/// The text that `secret` encodes. What gzip holds is left to the detectors, as it may be huge.
fn encoded_text(secret: &str) -> Option<String> {
    let digits = secret.trim_end_matches('=');
    let decoded = detect::decode_whole(
        digits,
        secret.len() - digits.len(),
        &ByteBudget::for_decoding(secret.len()),
    );
    decoded.ok().flatten().filter(|decoded| decoded.len() < secret.len())
}
