//! All the secrets that are sought, and finding exactly where a text quotes them.
//!
//! Most plans have thousands of secrets and few copies, so setting up must be cheap. At first only
//! the heads of the secrets are filed. Their forms are written out when a text has such a head.

use std::ops::Range;

use foldhash::HashMap;

use super::forms::{self, Head};
use super::heads::{Filing, Heads};
use super::patterns::Sought;
use super::sieve::Sieve;
use crate::json::Samples;
use crate::sanitize::budget::{ByteBudget, Unsearchable};
use crate::sanitize::reach::{LONG, SHORT, TINY};
use crate::sanitize::scope::Scope;
use crate::sanitize::secret_set::SecretSet;
use crate::tuning::Tuning;

/// Stands for the secrets that are sought in a value. Resources without secrets of their own all
/// have the same audience, and so share what is cached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Audience {
    scope: Scope,
    has_short: bool,
}

pub(super) struct Dictionary<'s> {
    sieves: Sieves,
    pub(super) heads: Heads<'s>,
}

/// What rules most text out.
struct Sieves {
    long: Option<Sieve<LONG, 8>>,
    short: Option<Sieve<SHORT, 4>>,
    tiny: Option<Sieve<TINY, 4>>,
    /// Whether short secrets are sought everywhere, and whether outside resources.
    has_short: [bool; 2],
    /// The resources in which secrets of their own are sought, and whether one of those is short.
    resources: HashMap<u32, bool>,
    has_html: bool,
}

impl Sieves {
    fn new(secrets: &[SecretSet], filings: &[Vec<Filing<'_>>]) -> Self {
        let (mut resources, mut has_short) = (HashMap::default(), [false; 2]);
        for (text, secret) in secrets.iter().flat_map(SecretSet::iter) {
            let is_short = forms::head_len(text) == SHORT;
            for (has_short, scope) in has_short.iter_mut().zip([Scope::Address, Scope::Outside]) {
                *has_short |= is_short && secret.is_sought_in(scope);
            }
            for &start in secret.own_resources() {
                *resources.entry(start).or_default() |= is_short;
            }
        }
        let [mut long, mut short, mut tiny] = [const { Vec::new() }; 3];
        for filing in filings.iter().flatten() {
            match filing.head_len() {
                LONG => long.push(filing.head),
                SHORT => short.push(filing.head),
                _ => tiny.push(filing.head),
            }
        }
        let or_html = |any, byte: &u8| any | matches!(byte, b'<' | b'>' | b'&');
        let has_html = |heads: &&Vec<Head>| heads.as_flattened().iter().fold(false, or_html);
        Self {
            has_html: [&long, &short, &tiny].iter().any(has_html),
            long: Sieve::new(&long),
            short: Sieve::new(&short),
            tiny: Sieve::new(&tiny),
            has_short,
            resources,
        }
    }
}

impl<'s> Dictionary<'s> {
    /// For work on `size` bytes of plan. `None` if there is nothing to seek.
    pub(super) fn new(
        secrets: &[SecretSet],
        filings: &[Vec<Filing<'s>>],
        size: usize,
        tuning: &Tuning,
    ) -> Option<Self> {
        filings.iter().flatten().next()?;
        let (sieves, heads) =
            tuning.join(size, || Sieves::new(secrets, filings), || Heads::new(filings));
        Some(Self { sieves, heads })
    }

    /// Whether some head has `<`, `>` or `&`, which Terraform spells with an escape.
    pub(super) fn has_html(&self) -> bool {
        self.sieves.has_html
    }

    #[inline]
    pub(super) fn audience(&self, scope: Scope) -> Audience {
        let [everywhere, outside] = self.sieves.has_short;
        // An address is searched for just the secrets that are sought everywhere.
        let general = Audience { scope: Scope::Address, has_short: everywhere };
        match scope {
            Scope::Address => general,
            Scope::Configuration | Scope::Outside => {
                Audience { scope: Scope::Outside, has_short: outside }
            }
            Scope::Resource(start) => (self.sieves.resources.get(&start))
                .map_or(general, |&own| Audience { scope, has_short: everywhere || own }),
        }
    }

    /// Visits the start of each stretch of `json` that has one of `samples` and may be a long head.
    pub(super) fn sift_for_long(
        &self,
        json: &[u8],
        samples: Samples<'_>,
        found: &mut impl FnMut(usize, &Head),
    ) {
        if let Some(sieve) = &self.sieves.long {
            sieve.sift_samples(json, samples, found);
        }
    }

    /// Whether some secret is too short to have a long head.
    pub(super) fn has_short(&self) -> bool {
        self.sieves.short.is_some() || self.sieves.tiny.is_some()
    }

    /// Visits the start of each stretch of `text` that may be a head, in order for each length.
    #[inline]
    fn sift(&self, text: &[u8], audience: Audience, found: &mut impl FnMut(usize, &Head)) {
        self.sieves.long.iter().for_each(|sieve| sieve.sift(text, found));
        self.sift_for_short(text, audience, found);
    }

    /// The same for all but the long heads.
    #[inline]
    pub(super) fn sift_for_short(
        &self,
        text: &[u8],
        audience: Audience,
        found: &mut impl FnMut(usize, &Head),
    ) {
        let short = self.sieves.short.iter().filter(|_| audience.has_short);
        short.for_each(|sieve| sieve.sift(text, found));
        self.sieves.tiny.iter().for_each(|sieve| sieve.sift(text, found));
    }

    /// Visits the longest copy that starts at each byte of `text`, with the text of its secret.
    pub(super) fn each_copy(
        &self,
        text: &str,
        audience: Audience,
        mut visit: impl FnMut(Range<usize>, &'s str),
    ) -> Result<(), Unsearchable> {
        let (text, budget, mut result) =
            (text.as_bytes(), ByteBudget::for_comparing(text.len()), Ok(()));
        self.sift(text, audience, &mut |start, head| {
            if result.is_ok() {
                result = self
                    .heads
                    .longest_start_of(&text[start..], head, audience.scope, &budget)
                    .map(|found| {
                        let Some((len, Sought { text: secret_text, secret })) = found else {
                            return;
                        };
                        if !(secret.is_only_a_line() && is_amid_base64(text, start..start + len)) {
                            visit(start..start + len, secret_text);
                        }
                    });
            }
        });
        result
    }
}

fn is_amid_base64(text: &[u8], range: Range<usize>) -> bool {
    let around = [text[..range.start].last(), text.get(range.end)];
    around
        .iter()
        .all(|byte| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)))
}
