//! Finds known secrets inside other strings: as they are, escaped, encoded or as digests.
//!
//! Few plans hold many copies. So the JSON of what is still visible is first sifted for the heads
//! of secrets, and only the strings in which one turns up are read.

mod dictionary;
mod forms;
mod sieve;

use std::sync::OnceLock;

use foldhash::HashSet;

use super::appearance::is_attribute_name;
use super::detect::{self, Algorithms, Digest, Finding, Quote};
use super::edit::{self, Cursor, Edit, Edited, Replacement};
use super::notes::{Notes, Region, Revisit};
use super::secrets::{Evidence, Reach, Scope, Secrets};
use super::{Job, Reason};
use crate::json::{Node, Positions, Span, string};
use crate::tuning::prefetch_after;
use dictionary::{Dictionary, Entry};

/// Regions that lie closer together than this are sifted in one go.
const SMALL_GAP: usize = 64;

/// Seeks the sorted `secrets` in all that `notes` leave visible, and adds an edit for each copy.
/// Gives, for each of `notes`, the strings that turned out to hold one, and what `then` adds.
pub(super) fn hide(
    job: &Job<'_>,
    secrets: &[Secrets],
    notes: &mut [&mut Notes<'_>],
    then: impl Fn(&mut Notes<'_>, &mut Secrets) + Sync,
) -> Vec<Secrets> {
    let seen: HashSet<&Digest> = notes.iter().flat_map(|notes| &notes.digests).collect();
    let algorithms = Algorithms::of(seen.iter().copied());
    let prepared = job.tuning.run(job.size, secrets, |secrets| {
        let texts = secrets.list().iter().map(|secret| secrets.text(secret));
        let digests = texts.flat_map(|text| algorithms.digests(text));
        (Entry::all_of(secrets), digests.filter(|it| seen.contains(it)).collect::<Vec<_>>())
    });
    let (entries, digests): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();
    let search = Search {
        job,
        secrets,
        dictionary: Dictionary::new(&entries, job.key),
        digests: digests.into_iter().flatten().collect(),
        exact: OnceLock::new(),
        notes_holders: !seen.is_empty(),
    };
    job.tuning.run(job.size, notes, |notes| {
        let mut further = search.in_notes(notes);
        then(notes, &mut further);
        further
    })
}

struct Search<'s> {
    job: &'s Job<'s>,
    secrets: &'s [Secrets],
    dictionary: Option<Dictionary<'s>>,
    /// Those of the digests in the plan that are of a secret.
    digests: HashSet<Digest>,
    /// The secrets that are sought as whole strings.
    exact: OnceLock<HashSet<&'s str>>,
    /// The plan has digests, and one may be of a string that holds a copy.
    notes_holders: bool,
}

/// What one task has found.
#[derive(Default)]
struct Found {
    edits: Vec<Edit>,
    holders: Secrets,
}

impl<'s> Search<'s> {
    fn in_notes(&self, notes: &mut Notes<'_>) -> Secrets {
        let mut found = Found::default();
        if let Some(dictionary) = &self.dictionary {
            let is_next_to = |a: &Region, b: &Region| {
                a.scope == b.scope && b.span.start().wrapping_sub(a.span.end()) < SMALL_GAP
            };
            let (mut heads, mut edits) = (Vec::new(), Cursor::new(&notes.edits));
            for regions in notes.regions.chunk_by(is_next_to) {
                let span =
                    Span::from(regions[0].span.start()..regions[regions.len() - 1].span.end());
                let visible = Edited { document: notes.document, edits: edits.within(span) };
                sift(dictionary, visible, span, regions[0].scope, &mut heads);
                let mut positions = Positions::new(&heads);
                for &region in regions.iter().filter(|_| !heads.is_empty()) {
                    positions.each_string(
                        notes.document.node(region.span),
                        &mut |string, is_key| {
                            self.in_string(dictionary, string, is_key, region, &mut found);
                        },
                    );
                }
                heads.clear();
            }
        }
        for &Revisit { string, has_digest, decoded } in &notes.revisits {
            let may_have_copy =
                |kept: Span| self.has_copy(&notes.decoded[kept.range()], string.scope);
            if has_digest && !self.digests.is_empty()
                || decoded.map_or(self.dictionary.is_some(), may_have_copy)
            {
                self.in_encodings(notes.document.node(string.span), string, &mut found);
            }
        }
        for region in notes.regions.iter().filter(|region| region.scope == Scope::Outside) {
            self.as_whole_strings(notes.document.node(region.span), &mut found);
        }
        if !found.edits.is_empty() {
            notes.edits.append(&mut found.edits);
            edit::settle(&mut notes.edits);
        }
        found.holders
    }

    fn in_string(
        &self,
        dictionary: &Dictionary<'_>,
        string: Node<'_>,
        is_key: bool,
        region: Region,
        found: &mut Found,
    ) {
        let text = string.as_str().unwrap_or_default();
        // A rule that reads an attribute would not notice that it had gone.
        if is_key && is_attribute_name(&text) {
            return;
        }
        let (mut edits, mut is_searched) = (Vec::<Edit>::new(), true);
        region.each_part(&text, |offset, part| {
            let searched = dictionary.each_copy(part, region.scope, |copy, token| {
                let (start, end) = (offset + copy.start, offset + copy.end);
                match edits
                    .last_mut()
                    .filter(|last| last.span.start() < start && start < last.span.end())
                {
                    Some(last) => last.span = (last.span.start()..end.max(last.span.end())).into(),
                    None => {
                        edits.push(Edit::new(start..end, Replacement::Part(token), Reason::Copy))
                    }
                }
            });
            is_searched &= searched.is_ok();
        });
        self.keep(string, &text, is_searched.then_some(edits), region.scope, found);
    }

    /// Hides each digest of a secret in `string`, and each encoding that holds a copy or a digest.
    fn in_encodings(&self, string: Node<'_>, region: Region, found: &mut Found) {
        let text = string.as_str().unwrap_or_default();
        let mut edits = Vec::<Edit>::new();
        region.each_part(&text, |offset, part| {
            // This stayed within its budget when it was first read.
            let _ = detect::inspect(self.job.tuning.level, part, &mut |range, finding| {
                let span = Span::from(offset + range.start..offset + range.end);
                let reason = match finding {
                    _ if edits.last().is_some_and(|last| last.span == span) => return,
                    Finding::Digest(digest) if self.digests.contains(&digest) => Reason::Digest,
                    Finding::Decoded(decoded) if self.has_copy(decoded, region.scope) => {
                        Reason::Encoded
                    }
                    _ => return,
                };
                let token = self.job.key.token_of_text(&part[range]);
                edits.push(Edit::new(span, Replacement::Part(token), reason));
            });
        });
        self.keep(string, &text, Some(edits), region.scope, found);
    }

    fn has_copy(&self, text: &str, scope: Scope) -> bool {
        let mut has_copy = false;
        let search =
            |dictionary: &Dictionary<'_>| dictionary.each_copy(text, scope, |_, _| has_copy = true);
        self.dictionary.as_ref().map(search).is_some_and(|searched| searched.is_err()) || has_copy
    }

    /// Hides the strings in `value`, and those quoted in them, that are equal to a tiny secret.
    fn as_whole_strings(&self, value: Node<'_>, found: &mut Found) {
        let exact = self.exact.get_or_init(|| {
            let of = |all: &'s Secrets| {
                all.list().iter().filter(|it| it.reach == Reach::Exact).map(move |it| all.text(it))
            };
            self.secrets.iter().flat_map(of).collect()
        });
        if exact.is_empty() {
            return;
        }
        value.each_leaf(&mut |leaf| {
            let Some(text) = leaf.as_str() else { return };
            let mut edits = Vec::new();
            let mut compare = |range: std::ops::Range<usize>, quoted: &str| {
                if exact.contains(quoted) {
                    let token = self.job.key.token_of_text(quoted);
                    edits.push(Edit::new(range, Replacement::Part(token), Reason::Copy));
                }
            };
            compare(0..text.len(), &text);
            Quote::each_value(&text, compare);
            self.keep(leaf, &text, Some(edits), Scope::Outside, found);
        });
    }

    /// Takes the `edits` of the `text` of `string`, which are `None` if it could not be searched.
    fn keep(
        &self,
        string: Node<'_>,
        text: &str,
        edits: Option<Vec<Edit>>,
        scope: Scope,
        found: &mut Found,
    ) {
        match edits {
            Some(edits) if edits.is_empty() => return,
            Some(edits) => found.edits.extend(edit::in_document(string, edits)),
            None => found.edits.push(self.job.key.hide_string(string, text, Reason::Unsearchable)),
        }
        if self.notes_holders {
            found.holders.note(text, Evidence::HoldsOne, scope);
        }
    }
}

/// Lists, in order, where a head may stand in what the edits leave visible of `span`.
///
/// Keys and punctuation are sifted too: telling those from strings would cost more than the rare
/// false alarm. A rare escape could hide a head, and so counts as one.
fn sift(
    dictionary: &Dictionary<'_>,
    edited: Edited<'_>,
    span: Span,
    scope: Scope,
    heads: &mut Vec<usize>,
) {
    let (json, mut start) = (edited.document.text(), span.start());
    prefetch_after(json, span.range());
    let mut sift_to = |end: usize, next: usize| {
        dictionary.sift(&json.as_bytes()[start..end], scope, &mut |at, _| heads.push(start + at));
        string::each_rare_escape(json, start..end, dictionary.has_html, |at| heads.push(at));
        start = next.min(span.end());
    };
    for hidden in edited.edits.iter().filter(|edit| !edit.is_part()) {
        sift_to(hidden.span.start(), hidden.span.end());
    }
    sift_to(span.end(), 0);
    heads.sort_unstable();
}
