//! All the secrets that are sought, and finding exactly where a text quotes them.
//!
//! Most plans have thousands of secrets and few copies, so setting up must be cheap. At first only
//! the heads of the secrets are filed. Their forms are written out when a text has such a head.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashSet;

use super::forms::{self, Forms, Head};
use super::sieve::{self, Sieve};
use crate::sanitize::Key;
use crate::sanitize::budget::{Budget, Exhausted};
use crate::sanitize::secrets::{LONG, Reach, SHORT, Scope, Secret, Secrets, TINY};
use crate::sanitize::token::Token;

const NO_ENTRY: u32 = u32::MAX;

/// Secrets whose `forms` start with one head.
pub(super) struct Entry<'s> {
    head: Head,
    head_len: usize,
    forms: Forms,
    from: &'s Secrets,
    secrets: &'s [Secret],
}

impl<'s> Entry<'s> {
    /// The entries for sorted `secrets`.
    pub(super) fn all_of(from: &'s Secrets) -> Vec<Self> {
        let start = |secret: &Secret| is_sought(secret).then(|| forms::start(from.text(secret)));
        let mut entries = Vec::with_capacity(from.list().len());
        for secrets in
            from.list().chunk_by(|a, b| start(a) == start(b)).filter(|it| is_sought(&it[0]))
        {
            let text = from.text(&secrets[0]);
            let head_len = forms::head_len(text);
            forms::each_head(text, |head, forms| {
                entries.push(Self { head, head_len, forms, from, secrets })
            });
        }
        entries
    }
}

fn is_sought(secret: &Secret) -> bool {
    secret.reach <= Reach::Own
}

/// Who is searched for a pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Audience {
    All,
    OutsideResources,
    Resource(u32),
}

impl Audience {
    /// The one besides [`Audience::All`] that `scope` belongs to.
    fn of(scope: Scope) -> Self {
        match scope {
            Scope::Address => Self::All,
            Scope::Configuration | Scope::Outside => Self::OutsideResources,
            Scope::Resource(start) => Self::Resource(start),
        }
    }

    fn each_of(secret: &Secret) -> impl Iterator<Item = Self> {
        let own = Some(Self::of(secret.scope)).filter(|own| matches!(own, Self::Resource(_)));
        let audiences = match secret.reach {
            Reach::Everywhere => [Some(Self::All), None],
            Reach::Near => [Some(Self::OutsideResources), own],
            _ => [None, own],
        };
        audiences.into_iter().flatten()
    }
}

/// A text that counts as a copy of `secret`.
struct Pattern<'s> {
    text: Vec<u8>,
    audience: Audience,
    secret: &'s str,
    is_line: bool,
    token: OnceLock<Token>,
}

pub(super) struct Dictionary<'s> {
    key: &'s Key,
    long: Option<Sieve<LONG, 8>>,
    short: Option<Sieve<SHORT, 4>>,
    tiny: Option<Sieve<TINY, 4>>,
    /// The audiences of the short secrets.
    has_short: HashSet<Option<u32>>,
    has_short_for_all: bool,
    /// Some head has `<`, `>` or `&`, which Terraform spells with an escape.
    pub(super) has_html: bool,
    /// Each with the number of the next in its bucket.
    entries: Vec<(&'s Entry<'s>, u32)>,
    /// By the hash of a head: the first entry, and the sorted patterns of all its entries.
    buckets: Vec<(u32, OnceLock<Box<[Pattern<'s>]>>)>,
}

impl<'s> Dictionary<'s> {
    /// `None` if there is nothing to seek.
    pub(super) fn new(entries: &'s [Vec<Entry<'s>>], key: &'s Key) -> Option<Self> {
        let all = || entries.iter().flatten();
        let heads = |len| all().filter(move |entry| entry.head_len == len).map(|entry| &entry.head);
        let count = entries.iter().map(Vec::len).sum::<usize>();
        let mut dictionary = (count > 0).then(|| Self {
            key,
            long: Sieve::new(heads(LONG)),
            short: Sieve::new(heads(SHORT)),
            tiny: Sieve::new(heads(TINY)),
            has_short: HashSet::default(),
            has_short_for_all: false,
            has_html: false,
            entries: Vec::with_capacity(count),
            buckets: (0..count.next_power_of_two()).map(|_| (NO_ENTRY, OnceLock::new())).collect(),
        })?;
        all().for_each(|entry| dictionary.file(entry));
        Some(dictionary)
    }

    fn file(&mut self, entry: &'s Entry<'s>) {
        let bucket = self.bucket_of(&entry.head);
        let next = std::mem::replace(&mut self.buckets[bucket].0, self.entries.len() as u32);
        self.entries.push((entry, next));
        self.has_html |=
            entry.head.iter().fold(false, |any, byte| any | matches!(byte, b'<' | b'>' | b'&'));
        for audience in
            entry.secrets.iter().filter(|_| entry.head_len == SHORT).flat_map(Audience::each_of)
        {
            match audience {
                Audience::All => self.has_short_for_all = true,
                Audience::OutsideResources => _ = self.has_short.insert(None),
                Audience::Resource(start) => _ = self.has_short.insert(Some(start)),
            }
        }
    }

    /// Visits the start of each stretch of `text` that may be a head, in order for each length.
    #[inline]
    pub(super) fn sift(&self, text: &[u8], scope: Scope, found: &mut impl FnMut(usize, &Head)) {
        let seeks_short = || {
            self.has_short_for_all
                || match Audience::of(scope) {
                    Audience::All => false,
                    Audience::OutsideResources => self.has_short.contains(&None),
                    Audience::Resource(start) => self.has_short.contains(&Some(start)),
                }
        };
        self.long.iter().for_each(|sieve| sieve.sift(text, found));
        self.short.iter().filter(|_| seeks_short()).for_each(|sieve| sieve.sift(text, found));
        self.tiny.iter().for_each(|sieve| sieve.sift(text, found));
    }

    /// Visits the longest copy that starts at each byte of `text`, with the token of its secret.
    pub(super) fn each_copy(
        &self,
        text: &str,
        scope: Scope,
        mut visit: impl FnMut(Range<usize>, Token),
    ) -> Result<(), Exhausted> {
        let (budget, mut result) = (Budget::for_comparing(text.len()), Ok(()));
        self.sift(text.as_bytes(), scope, &mut |start, head| {
            if result.is_ok() {
                let search = Search {
                    patterns: self.patterns(head),
                    audience: Audience::of(scope),
                    budget: &budget,
                };
                result = search.longest_start_of(&text.as_bytes()[start..]).map(|found| {
                    let Some(pattern) = found else { return };
                    let copy = start..start + pattern.text.len();
                    if pattern.is_line && is_amid_base64(text.as_bytes(), &copy) {
                        return;
                    }
                    let token =
                        pattern.token.get_or_init(|| self.key.token_of_text(pattern.secret));
                    visit(copy, *token);
                });
            }
        });
        result
    }

    fn bucket_of(&self, head: &Head) -> usize {
        sieve::hash(head) as usize & (self.buckets.len() - 1)
    }

    fn patterns(&self, head: &Head) -> &[Pattern<'s>] {
        let (first, patterns) = &self.buckets[self.bucket_of(head)];
        patterns.get_or_init(|| {
            let mut patterns = Vec::new();
            let mut next = *first;
            while let Some(&(entry, after)) = self.entries.get(next as usize) {
                next = after;
                for sought in entry.secrets {
                    let secret = entry.from.text(sought);
                    for audience in Audience::each_of(sought) {
                        entry.forms.each_text(secret, |text| {
                            patterns.push(Pattern {
                                text,
                                audience,
                                secret,
                                is_line: sought.is_line,
                                token: OnceLock::new(),
                            });
                        });
                    }
                }
            }
            patterns.sort_unstable_by(|a, b| {
                (&a.text, a.audience, a.rank()).cmp(&(&b.text, b.audience, b.rank()))
            });
            patterns.dedup_by(|a, b| a.audience == b.audience && a.text == b.text);
            patterns.into()
        })
    }
}

impl Pattern<'_> {
    /// One text can be a form of two secrets, and the choice between those must not depend on
    /// their order in the plan.
    fn rank(&self) -> (bool, &str) {
        (self.text != self.secret.as_bytes(), self.secret)
    }
}

/// A search among sorted patterns.
struct Search<'a, 's> {
    patterns: &'a [Pattern<'s>],
    audience: Audience,
    budget: &'a Budget,
}

impl<'a, 's> Search<'a, 's> {
    /// The longest pattern that `text` starts with.
    ///
    /// Any such pattern sorts before the text, and so does no later than the last one that does.
    /// If that one is not it, the text can be cut to what the two have in common.
    fn longest_start_of(&self, mut text: &[u8]) -> Result<Option<&'a Pattern<'s>>, Exhausted> {
        loop {
            let before = self.patterns.partition_point(|it| self.compare(&it.text, text).is_le());
            self.budget.spend(1)?;
            let Some(last) = self.patterns[..before].last() else { return Ok(None) };
            let common = common_len(&last.text, text);
            if common < last.text.len() {
                text = &text[..common];
            } else if let Some(found) = self.among_equals(&self.patterns[..before], &last.text) {
                return Ok(Some(found));
            } else {
                text = &text[..common - 1];
            }
        }
    }

    /// The pattern for this search's audience among those, at the end of `patterns`, that are `text`.
    fn among_equals(&self, patterns: &'a [Pattern<'s>], text: &[u8]) -> Option<&'a Pattern<'s>> {
        let equals =
            &patterns[patterns.partition_point(|it| self.compare(&it.text, text).is_lt())..];
        let of = |audience| equals.binary_search_by_key(&audience, |it| it.audience).ok();
        let found = [Audience::All, self.audience].into_iter().filter_map(of).map(|at| &equals[at]);
        found.min_by_key(|pattern| pattern.rank())
    }

    fn compare(&self, a: &[u8], b: &[u8]) -> Ordering {
        let common = common_len(a, b);
        // Running out is noticed when the binary search is over.
        let _ = self.budget.spend(common + 8);
        a.get(common).cmp(&b.get(common))
    }
}

fn is_amid_base64(text: &[u8], range: &Range<usize>) -> bool {
    let around = [text[..range.start].last(), text.get(range.end)];
    around
        .iter()
        .all(|byte| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)))
}

fn common_len(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0);
    let whole = 16 * blocks.take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}
