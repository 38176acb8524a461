//! Files secrets by the first bytes of their forms, and tells which of them a text starts with.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::forms::{self, Forms, Head};
use super::patterns::{Patterns, Sought};
use crate::sanitize::budget::{ByteBudget, Unsearchable};
use crate::sanitize::scope::Scope;
use crate::sanitize::secret_set::SecretSet;

const NOT_PLAIN: u8 = u8::MAX;

/// Secrets whose `forms` start with `head`. Their heads are of one length.
pub(super) struct Filing<'s> {
    pub(super) head: Head,
    forms: Forms,
    /// The length of the secret if it is short and has one form, and otherwise [`NOT_PLAIN`].
    plain_len: u8,
    secrets: Alike<'s>,
}

/// Secrets that start alike.
#[derive(Clone)]
enum Alike<'s> {
    One(Sought<'s>),
    Many(Arc<[Sought<'s>]>),
}

impl<'s> Filing<'s> {
    pub(super) fn all_of(secrets: &'s SecretSet) -> Vec<Self> {
        let mut filings = Vec::with_capacity(secrets.len());
        // A secret with signs at its start has several heads. Many such start alike, as JSON and
        // URLs do, and those are filed together.
        let mut by_start = HashMap::<_, Vec<_>>::default();
        for (text, secret) in secrets.iter().filter(|(_, secret)| secret.is_sought()) {
            let sought = Sought { text, secret };
            if let Some((head, forms)) = forms::only_head(text) {
                let plain_len =
                    u8::try_from(text.len()).ok().filter(|_| Forms::are_all_alike(text));
                let plain_len = plain_len.unwrap_or(NOT_PLAIN);
                filings.push(Self { head, forms, plain_len, secrets: Alike::One(sought) });
            } else {
                by_start
                    .entry((forms::start(text), forms::head_len(text)))
                    .or_default()
                    .push(sought);
            }
        }
        for alike in by_start.into_values() {
            let (heads, secrets) = (forms::heads(alike[0].text), Alike::Many(alike.into()));
            let filing = |(head, forms)| Self {
                head,
                forms,
                plain_len: NOT_PLAIN,
                secrets: secrets.clone(),
            };
            filings.extend(heads.into_iter().map(filing));
        }
        filings
    }

    pub(super) fn head_len(&self) -> usize {
        forms::head_len(self.secrets.all()[0].text)
    }
}

impl<'s> Alike<'s> {
    fn all(&self) -> &[Sought<'s>] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// A filing, as one of those that have the same head.
struct Link<'s> {
    secrets: Alike<'s>,
    forms: Forms,
    next: Option<u32>,
    /// Only in the first link: all their forms, written out when a text first has the head.
    patterns: OnceLock<Box<Patterns<'s>>>,
}

pub(super) struct Heads<'s> {
    links: Vec<Link<'s>>,
    /// The first link of each head, and the greatest [`Filing::plain_len`] among its links.
    first_links: HashMap<Head, (u32, u8)>,
}

impl<'s> Heads<'s> {
    pub(super) fn new(filings: &[Vec<Filing<'s>>]) -> Self {
        let count = filings.iter().map(Vec::len).sum();
        let mut links = Vec::with_capacity(count);
        let mut first_links = HashMap::with_capacity_and_hasher(count, Default::default());
        for (&Filing { head, forms, plain_len, ref secrets }, link) in
            filings.iter().flatten().zip(0..)
        {
            let (first, longest) = first_links.entry(head).or_insert((link, plain_len));
            let next = Some(std::mem::replace(first, link)).filter(|&next| next != link);
            *longest = plain_len.max(*longest);
            links.push(Link { secrets: secrets.clone(), forms, next, patterns: OnceLock::new() });
        }
        Self { links, first_links }
    }

    /// A length that no copy with this `head` exceeds, or `None` if no secret has that head.
    #[inline]
    pub(super) fn longest_with(&self, head: &Head) -> Option<usize> {
        let &(_, len) = self.first_links.get(head)?;
        Some(if len == NOT_PLAIN { usize::MAX } else { len.into() })
    }

    /// The length and the secret of the longest copy that `text`, which has `head`, starts with.
    pub(super) fn longest_start_of(
        &self,
        text: &[u8],
        head: &Head,
        scope: Scope,
        budget: &ByteBudget,
    ) -> Result<Option<(usize, Sought<'s>)>, Unsearchable> {
        let link = |at: u32| &self.links[at as usize];
        let Some(&(first, plain_len)) = self.first_links.get(head) else { return Ok(None) };
        let first = link(first);
        // A lone secret with one form, as most generated passwords are, needs no patterns.
        let sought = first.secrets.all()[0];
        if first.next.is_none() && plain_len != NOT_PLAIN {
            let is_copy =
                text.starts_with(sought.text.as_bytes()) && sought.secret.is_sought_in(scope);
            return Ok(is_copy.then_some((sought.text.len(), sought)));
        }
        let patterns = first.patterns.get_or_init(|| {
            let links = std::iter::successors(Some(first), |last| last.next.map(link));
            let secrets =
                links.flat_map(|link| link.secrets.all().iter().map(|&it| (it, link.forms)));
            Box::new(Patterns::of(secrets))
        });
        patterns.longest_start_of(text, scope, budget)
    }
}
