//! A set of texts that are secret, each once, with where it is sought.

use std::ops::Range;

use hashbrown::HashTable;

use super::reach::{Evidence, Reach};
use super::scope::Scope;

#[derive(Default)]
pub(super) struct SecretSet {
    texts: String,
    list: Vec<Secret>,
    /// Positions in `list`, each with the hash of its text.
    by_text: HashTable<(u32, Hash)>,
}

/// The hash of a text.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Hash(pub(super) u32);

impl Hash {
    /// A table goes by the lowest and the highest bits of 64.
    fn widened(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.0)
    }
}

/// A text, and all that is known of it. Its digests are sought everywhere.
#[derive(Default)]
pub(super) struct Secret {
    text: Range<usize>,
    hash: Hash,
    /// A byte for each depth, with a bit for each kind of evidence with which it has been noted
    /// there. The last bit says that the strings within it, if it is JSON, have been noted too.
    pub(super) noted: u64,
    /// Its copies are sought everywhere.
    is_everywhere: bool,
    /// The same, as a line of a key file.
    is_key_line: bool,
    /// Its copies are sought outside resources.
    is_outside: bool,
    /// Outside resources, a string that is equal to it is a copy.
    pub(super) is_exact: bool,
    /// The starts of the resources in which its copies are sought.
    resources: Vec<u32>,
}

impl Secret {
    /// Whether its copies are sought anywhere.
    pub(super) fn is_sought(&self) -> bool {
        self.is_sought_in(Scope::Outside) || !self.resources.is_empty()
    }

    pub(super) fn is_sought_in(&self, scope: Scope) -> bool {
        self.is_everywhere
            || self.is_key_line
            || match scope {
                Scope::Address => false,
                Scope::Configuration | Scope::Outside => self.is_outside,
                Scope::Resource(start) => self.resources.binary_search(&start).is_ok(),
            }
    }

    /// The resources in which it is sought although it is not sought everywhere.
    pub(super) fn own_resources(&self) -> &[u32] {
        if self.is_sought_in(Scope::Address) { &[] } else { &self.resources }
    }

    /// Whether it is only a line of a key file. That is no copy in the middle of other base64,
    /// since a private key has lines that its public key has too.
    pub(super) fn is_only_a_line(&self) -> bool {
        self.is_key_line && !self.is_everywhere
    }

    /// Adds the places that `reach` stands for to those where it is sought. It was found in `scope`.
    #[inline]
    pub(super) fn widen(&mut self, reach: Reach, evidence: Evidence, scope: Scope) {
        match reach {
            Reach::Everywhere if evidence == Evidence::KeyLine => self.is_key_line = true,
            Reach::Everywhere => self.is_everywhere = true,
            Reach::Near => self.is_outside = true,
            Reach::Exact => self.is_exact = true,
            Reach::Own | Reach::Nowhere => {}
        }
        if let Scope::Resource(start) = scope
            && reach.depends_on_scope()
            && self.resources.last() != Some(&start)
        {
            self.resources.push(start);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.is_everywhere |= other.is_everywhere;
        self.is_key_line |= other.is_key_line;
        self.is_outside |= other.is_outside;
        self.is_exact |= other.is_exact;
        self.resources.extend(&other.resources);
    }

    /// Whether it is sought wherever `other` is.
    fn reaches_as_far_as(&self, other: &Self) -> bool {
        (self.is_exact || !other.is_exact)
            && (self.is_everywhere
                || !other.is_everywhere
                    && (self.is_key_line || !other.is_key_line)
                    && (self.is_outside || !other.is_outside)
                    && other.resources.iter().all(|it| self.resources.binary_search(it).is_ok()))
    }
}

impl SecretSet {
    /// All that `sets` hold, ready to be sought.
    pub(super) fn union(mut sets: impl Iterator<Item = Self>) -> Self {
        let mut all = sets.next().unwrap_or_default();
        for set in sets {
            all.by_text.reserve(set.list.len(), |(_, hash)| hash.widened());
            set.iter().for_each(|(text, secret)| all.entry(secret.hash, text).merge(secret));
        }
        all.list.iter_mut().for_each(|secret| secret.resources.sort_unstable());
        all
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &Secret)> {
        self.list.iter().map(|secret| (&self.texts[secret.text.clone()], secret))
    }

    /// Drops the secrets that have been sought already, as those of `earlier`.
    pub(super) fn drop_known(&mut self, earlier: &Self) {
        self.by_text.clear();
        self.list.retain(|secret| {
            let known = earlier.find(secret.hash, &self.texts[secret.text.clone()]);
            !known.is_some_and(|known| known.reaches_as_far_as(secret))
        });
    }

    #[inline]
    fn position(&self, hash: Hash, text: &str) -> Option<usize> {
        let text_at = |at: u32| &self.texts.as_bytes()[self.list[at as usize].text.clone()];
        let is_it = |&(at, other): &(u32, Hash)| other == hash && text_at(at) == text.as_bytes();
        self.by_text.find(hash.widened(), is_it).map(|&(at, _)| at as usize)
    }

    #[inline]
    pub(super) fn find(&self, hash: Hash, text: &str) -> Option<&Secret> {
        self.position(hash, text).map(|at| &self.list[at])
    }

    /// The secret that has `text`. A new one is not yet sought anywhere.
    #[inline]
    pub(super) fn entry(&mut self, hash: Hash, text: &str) -> &mut Secret {
        let at = self.position(hash, text).unwrap_or_else(|| {
            let (at, start) = (self.list.len(), self.texts.len());
            self.texts.push_str(text);
            self.list.push(Secret { text: start..self.texts.len(), hash, ..Secret::default() });
            self.by_text
                .insert_unique(hash.widened(), (at as u32, hash), |(_, hash)| hash.widened());
            at
        });
        &mut self.list[at]
    }
}
