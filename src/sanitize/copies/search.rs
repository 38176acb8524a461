//! One search of all that is written, for one set of secrets.

use std::ops::Range;

use fearless_simd::Level;
use foldhash::HashSet;

use super::dictionary::{Audience, Dictionary};
use super::heads::Filing;
use super::sifting;
use crate::json::Node;
use crate::sanitize::appearance::is_attribute_name;
use crate::sanitize::cache::Cache;
use crate::sanitize::detect::{self, Algorithms, Detection, Digest, Quote};
use crate::sanitize::edit::{self, Edit, FewEdits, Replacement};
use crate::sanitize::inspection::Encoded;
use crate::sanitize::job::Job;
use crate::sanitize::notes::Notes;
use crate::sanitize::reason::Reason;
use crate::sanitize::scope::{Region, Scope};
use crate::sanitize::secret_set::SecretSet;
use crate::sanitize::secrets::Secrets;
use crate::sanitize::tokenizer::Tokenizer;
use crate::tuning::PerThread;

/// What is sought.
pub(in crate::sanitize) struct Copies<'s> {
    level: Level,
    dictionary: Option<Dictionary<'s>>,
    /// Those of the digests in the plan that are of a secret.
    digests: HashSet<Digest>,
    /// The plan has digests, and one may be of a string that holds a copy.
    has_digests: bool,
    /// The secrets that are sought as whole strings.
    exact: HashSet<&'s str>,
    searched: PerThread<Searched>,
}

/// The edits of recent strings, counted from the opening quote. They also depend on whether the
/// string is an address, and on whether holders are noted.
type Searched = Cache<(Way, Option<Audience>, bool, bool), FewEdits>;

/// How a string is searched.
#[derive(Clone, Copy, PartialEq, Hash)]
enum Way {
    Verbatim,
    InEncodings,
    AsWhole,
}

/// One task's search.
struct Search<'a, 's> {
    copies: &'a Copies<'s>,
    tokenizer: &'a mut Tokenizer,
    searched: &'a mut Searched,
    edits: Vec<Edit>,
    /// Takes the strings that turn out to hold a copy.
    holders: Option<&'a mut Secrets>,
}

impl<'s> Copies<'s> {
    /// Prepares to seek `secrets` in `notes`.
    pub(in crate::sanitize) fn of<'n, 'd: 'n>(
        job: &Job<'_>,
        secrets: &'s [SecretSet],
        notes: impl Iterator<Item = &'n Notes<'d>>,
    ) -> Self {
        let encoded = notes.flat_map(|notes| &notes.revisits).map(|(_, encoded)| encoded);
        let seen: HashSet<&Digest> = encoded.flat_map(|encoded| &encoded.digests).collect();
        let algorithms = Algorithms::of(seen.iter().copied());
        let prepared = job.tuning.run(job.size, secrets, |set| {
            let digests = set.iter().flat_map(|(text, _)| algorithms.digests(text));
            let digests: Vec<_> = digests.filter(|digest| seen.contains(digest)).collect();
            let exact = set.iter().filter(|(_, secret)| secret.is_exact).map(|(text, _)| text);
            (Filing::all_of(set), (digests, exact.collect::<Vec<_>>()))
        });
        let (filings, (digests, exact)): (Vec<_>, (Vec<_>, Vec<_>)) = prepared.into_iter().unzip();
        Self {
            level: job.tuning.level,
            dictionary: Dictionary::new(secrets, &filings, job.size, job.tuning),
            digests: digests.into_iter().flatten().collect(),
            has_digests: !seen.is_empty(),
            exact: exact.into_iter().flatten().collect(),
            searched: PerThread::new(job.tuning, job.size, Cache::default),
        }
    }

    /// Adds an edit for each copy in what `notes` leave visible, and tells whether there was one.
    /// The strings that hold one go into `holders`, if their digests may be in the plan.
    pub(in crate::sanitize) fn hide(
        &self,
        notes: &mut Notes<'_>,
        tokenizer: &mut Tokenizer,
        holders: Option<&mut Secrets>,
    ) -> bool {
        let holders = holders.filter(|_| self.has_digests);
        let searched = &mut *self.searched.own();
        let mut search = Search { copies: self, tokenizer, searched, edits: Vec::new(), holders };
        if let Some(dictionary) = &self.dictionary {
            notes.regions.sort_by_key(|region| region.span);
            search.in_regions(dictionary, notes);
        }
        for (region, encoded) in &notes.revisits {
            search.in_encodings(notes.document.node(region.span), *region, encoded);
        }
        let outside = notes.regions.iter().filter(|region| region.scope == Scope::Outside);
        for &region in outside.filter(|_| !self.exact.is_empty()) {
            notes.document.node(region.span).each_leaf(&mut |leaf| search.as_whole(leaf, region));
        }
        let has_found = !search.edits.is_empty();
        if has_found {
            notes.edits.append(&mut search.edits);
            edit::settle(&mut notes.edits);
        }
        has_found
    }

    fn is_in(&self, text: &str, scope: Scope) -> bool {
        let Some(dictionary) = &self.dictionary else { return false };
        let mut has_copy = false;
        dictionary.each_copy(text, dictionary.audience(scope), |_, _| has_copy = true).is_err()
            || has_copy
    }
}

/// The edit that replaces `range` of a string by the token of `secret`.
fn replace(tokenizer: &mut Tokenizer, range: Range<usize>, secret: &str, reason: Reason) -> Edit {
    Edit::new(range, Replacement::Part(tokenizer.of_text(secret)), reason)
}

impl Search<'_, '_> {
    fn in_regions(&mut self, dictionary: &Dictionary<'_>, notes: &Notes<'_>) {
        let mut regions = &notes.regions[..];
        for (_, string) in notes.document.strings_at(&sifting::positions(dictionary, notes)) {
            while regions.first().is_some_and(|it| it.span.end() <= string.span().start()) {
                regions = &regions[1..];
            }
            // An attribute's name stays, or a rule that reads it would silently find nothing.
            let is_attribute =
                || string.is_key() && string.as_str().is_some_and(|it| is_attribute_name(&it));
            match regions.first() {
                Some(&region)
                    if region.span.start() <= string.span().start() && !is_attribute() =>
                {
                    self.verbatim(dictionary, string, region);
                }
                _ => {}
            }
        }
    }

    /// Hides each copy that stands in `string`, as it is or escaped.
    fn verbatim(&mut self, dictionary: &Dictionary<'_>, string: Node<'_>, region: Region) {
        let audience = dictionary.audience(region.scope);
        self.string(string, region, Way::Verbatim, |text, tokenizer| {
            let (mut edits, mut is_searched) = (Vec::<Edit>::new(), true);
            region.each_part(text, |offset, part| {
                let searched = dictionary.each_copy(part, audience, |copy, secret| {
                    let (start, end) = (offset + copy.start, offset + copy.end);
                    match edits.last_mut().map(|last| &mut last.span) {
                        Some(last) if last.start() < start && start < last.end() => {
                            *last = (last.start()..end.max(last.end())).into();
                        }
                        _ => edits.push(replace(tokenizer, start..end, secret, Reason::Copy)),
                    }
                });
                is_searched &= searched.is_ok();
            });
            is_searched.then_some(edits)
        });
    }

    /// Hides each digest of a secret in `string`, and each encoding that holds a copy or a digest.
    fn in_encodings(&mut self, string: Node<'_>, region: Region, encoded: &Encoded) {
        let copies = self.copies;
        let has_digest = encoded.digests.iter().any(|digest| copies.digests.contains(digest));
        if !has_digest && encoded.decoded.is_empty() && !encoded.is_partial {
            return;
        }
        self.string(string, region, Way::InEncodings, |text, tokenizer| {
            let mut edits = Vec::<Edit>::new();
            if !has_digest && !encoded.is_partial && !copies.is_in(&encoded.decoded, region.scope) {
                return Some(edits);
            }
            region.each_part(text, |offset, part| {
                // This stayed within its budget when it was first read.
                let _ = detect::inspect(copies.level, part, &mut |range, detection| {
                    let in_text = offset + range.start..offset + range.end;
                    let reason = match detection {
                        _ if edits.last().is_some_and(|last| last.span.range() == in_text) => {
                            return;
                        }
                        Detection::Digest(digest) if copies.digests.contains(&digest) => {
                            Reason::Digest
                        }
                        Detection::Decoded(decoded) if copies.is_in(decoded, region.scope) => {
                            Reason::Encoded
                        }
                        _ => return,
                    };
                    edits.push(replace(tokenizer, in_text, &part[range], reason));
                });
            });
            Some(edits)
        });
    }

    /// Hides `leaf`, or the strings quoted in it, if they are equal to a tiny secret.
    fn as_whole(&mut self, leaf: Node<'_>, region: Region) {
        let copies = self.copies;
        if !leaf.is_string() {
            return;
        }
        self.string(leaf, region, Way::AsWhole, |text, tokenizer| {
            let mut edits = Vec::new();
            let mut compare = |range: Range<usize>, quoted: &str| {
                if copies.exact.contains(quoted) {
                    edits.push(replace(tokenizer, range, quoted, Reason::Copy));
                }
            };
            compare(0..text.len(), text);
            Quote::each_value(text, compare);
            Some(edits)
        });
    }

    /// Takes the edits that `search` gives for the text of `string`. If it gives `None`, the text
    /// was too much to search, and is hidden whole.
    fn string(
        &mut self,
        string: Node<'_>,
        region: Region,
        way: Way,
        search: impl FnOnce(&str, &mut Tokenizer) -> Option<Vec<Edit>>,
    ) {
        let Self { copies, tokenizer, searched, holders, .. } = self;
        let audience = copies.dictionary.as_ref().map(|it| it.audience(region.scope));
        let context = (way, audience, region.is_address, holders.is_some());
        let make = || {
            let text = string.as_str().unwrap_or_default();
            let edits = match search(&text, tokenizer) {
                Some(edits) => edit::respell(string, edits),
                None => [tokenizer.hide_unsearchable(string, &text)].into(),
            };
            if let Some(holders) = holders.as_mut().filter(|_| !edits.is_empty()) {
                holders.note_holder(string);
            }
            edits
        };
        let edits = searched.get(string.bytes(), context, make);
        self.edits.extend(edits.iter().map(|edit| edit.moved(0, string.span().start())));
    }
}
