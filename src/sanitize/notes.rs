//! What can be told of each site without the rest of the plan, and what is left for later.

use std::ops::Range;

use super::detect::{self, Digest, Finding, Quote, Suspect, Telling};
use super::edit::{self, Edit, Replacement};
use super::marks::{self, Effect, Hit, Step};
use super::secrets::{Evidence, Scope, Secrets};
use super::site::Site;
use super::token::Token;
use super::{Job, Reason, appearance};
use crate::json::{Document, JsonError, Node, Span};
use crate::plan::format::RECORD_KEYS;

/// A value whose strings and keys are to be searched for copies.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) span: Span,
    pub(super) scope: Scope,
    /// Its strings are addresses, of which only the instance keys can hold a secret.
    pub(super) is_address: bool,
}

impl Region {
    /// Visits the parts of `text` that may be replaced, each with its offset.
    pub(super) fn each_part(self, text: &str, mut visit: impl FnMut(usize, &str)) {
        match self.is_address {
            true => Quote::each_value(text, |key, _| visit(key.start, &text[key])),
            false => visit(0, text),
        }
    }
}

/// A string to read again once all secrets are known.
#[derive(Clone, Copy)]
pub(super) struct Revisit {
    pub(super) string: Region,
    pub(super) has_digest: bool,
    /// Where [`Notes::decoded`] has what is encoded in it, unless that is too much to keep.
    pub(super) decoded: Option<Span>,
}

/// A value that is spelled just like another, and so gets the same edits without being read.
#[derive(Clone, Copy)]
pub(super) struct Echo {
    pub(super) of: Span,
    pub(super) at: Span,
}

/// Where the text of a value had something that is replaced, or may yet be.
#[derive(Default)]
struct Found {
    anywhere: bool,
    in_key: bool,
}

/// What has been found in some sites of one document, and what is left to search there.
pub(super) struct Notes<'d> {
    job: &'d Job<'d>,
    pub(super) document: &'d Document<'d>,
    /// If not, the sites are read only for the secrets that they know of.
    pub(super) is_written: bool,
    pub(super) secrets: Secrets,
    pub(super) edits: Vec<Edit>,
    pub(super) regions: Vec<Region>,
    pub(super) revisits: Vec<Revisit>,
    pub(super) decoded: String,
    pub(super) digests: Vec<Digest>,
    pub(super) echoes: Vec<Echo>,
    /// The tokens of values in which a policy could take something for one of the plan's records.
    pub(super) lookalikes: Vec<Token>,
    /// The two sides of each site where they differ.
    pub(super) changed: Vec<([Span; 2], Scope)>,
    /// The last address, up to its last instance key, if nothing was found in it.
    dull_address: &'d [u8],
}

impl<'d> Notes<'d> {
    pub(super) fn new(job: &'d Job<'d>, document: &'d Document<'d>, is_written: bool) -> Self {
        Self {
            job,
            document,
            is_written,
            secrets: Secrets::default(),
            edits: Vec::new(),
            regions: Vec::new(),
            revisits: Vec::new(),
            decoded: String::new(),
            digests: Vec::new(),
            echoes: Vec::new(),
            lookalikes: Vec::new(),
            changed: Vec::new(),
            dull_address: &[],
        }
    }

    /// Hides what is marked, named or known by its format in `site`, and notes the rest for later.
    /// Tells whether its second value is an echo of the first.
    pub(super) fn read(&mut self, mut site: Site<'_, 'd>) -> Result<bool, JsonError> {
        let is_steady = site.is_steady();
        match site.values {
            [Some(before), Some(after)] if is_steady => {
                self.echo(before.span(), after);
                site.values[1] = None;
            }
            [Some(before), Some(after)] if self.is_written => {
                self.changed.push(([before.span(), after.span()], site.scope));
            }
            _ => {}
        }
        let first = self.edits.len();
        self.follow_marks(&site)?;
        if self.job.rules.marked_only {
            return Ok(is_steady);
        }

        let hidden = first..self.edits.len();
        let mut keys_are_suspect = false;
        let [before, after] = site.values;
        for value in before.into_iter().chain(after.filter(|_| !site.is_echo)) {
            let region = self.search_later(value, site.scope, false);
            keys_are_suspect |= self.detect(region, site.telling, hidden.clone()).in_key;
        }
        let masks = [site.unknown].into_iter().chain(site.masks).flatten();
        for repeat in masks.chain(site.paths.iter().copied()) {
            let region = self.search_later(repeat, site.scope, false);
            if keys_are_suspect || site.is_echo && self.is_written {
                self.detect(region, None, hidden.clone());
            }
        }
        for identity in site.identities.into_iter().flatten() {
            let region = self.search_later(identity, site.scope, false);
            self.detect(region, None, hidden.clone());
        }
        Ok(is_steady)
    }

    /// Reads an address or a list of them.
    pub(super) fn read_address(&mut self, address: Node<'d>) {
        // An instance key is quoted, which takes an escape.
        let last_quote =
            memchr::memrchr(b'\\', address.bytes()).filter(|_| !self.job.rules.marked_only);
        let Some(to_last_key) = last_quote.map(|at| &address.bytes()[..=at]) else { return };
        let region = self.search_later(address, Scope::Address, true);
        // The resources of one module instance come one after the other.
        if !address.is_string()
            || !address.bytes()[to_last_key.len()..].starts_with(b"\"")
            || !self.dull_address.starts_with(to_last_key)
        {
            let is_dull = !self.detect(region, None, 0..0).anywhere;
            self.dull_address = if is_dull { to_last_key } else { &[] };
        }
    }

    /// Has `value` searched for copies, if it is written.
    pub(super) fn search_later(
        &mut self,
        value: Node<'d>,
        scope: Scope,
        is_address: bool,
    ) -> Region {
        let region = Region { span: value.span(), scope, is_address };
        if self.is_written && value.span().len() > "false".len() {
            self.regions.push(region);
        }
        region
    }

    pub(super) fn echo(&mut self, of: Span, value: Node<'d>) {
        if self.is_written {
            self.echoes.push(Echo { of, at: value.span() });
        }
    }

    /// Adds an edit, if the text is written.
    pub(super) fn edit(&mut self, span: impl Into<Span>, with: Replacement, reason: Reason) {
        if self.is_written {
            self.edits.push(Edit::new(span, with, reason));
        }
    }

    /// Replaces `value` by its token, unless it is null.
    pub(super) fn hide(&mut self, value: Node<'d>, reason: Reason) -> Result<(), JsonError> {
        if self.is_written && !value.is_null() {
            let token = self.job.key.token_of(value)?;
            self.edit(value.span(), Replacement::Value(token), reason);
            if has_record_key(value) {
                self.lookalikes.push(token);
            }
        }
        Ok(())
    }

    /// Takes the strings in `value` for secrets.
    fn note_strings(&mut self, value: Node<'d>, evidence: Evidence, scope: Scope) {
        let is_inside = evidence == Evidence::Variable && value.is_container();
        let evidence = if is_inside { Evidence::InVariable } else { evidence };
        if let Some(text) = value.as_str() {
            self.secrets.note(&text, evidence, scope);
        }
        for (step, inner) in Step::each(value) {
            // The keys of a sensitive map are mostly names, but may be the secret.
            if let Step::Key(key) = step
                && appearance::is_like_a_key(&key)
            {
                self.secrets.note(&key, Evidence::Part, scope);
            }
            self.note_strings(inner, evidence, scope);
        }
    }

    fn follow_marks(&mut self, site: &Site<'_, 'd>) -> Result<(), JsonError> {
        let (masks, rules) = (site.marking_masks(), self.job.rules);
        if masks.is_empty() && rules.also_hide.is_empty() {
            return Ok(());
        }
        let mut hits = site.marked(&masks, rules);
        for hit in
            hits.iter().filter(|hit| matches!(hit.effect, Effect::Hide(_)) && !rules.marked_only)
        {
            self.note_strings(self.document.node(hit.span), site.evidence, site.scope);
        }
        if !self.is_written {
            return Ok(());
        }
        site.add_derived(&masks, rules, &mut hits);
        self.apply(&hits)
    }

    fn apply(&mut self, hits: &[Hit]) -> Result<(), JsonError> {
        let tokens = hits.iter().filter(|hit| matches!(hit.effect, Effect::Hide(_))).count();
        if tokens > 0 && !self.job.room.take_tokens(tokens) {
            return Ok(());
        }
        for &Hit { span, effect } in hits {
            match effect {
                Effect::Hide(reason) => self.hide(self.document.node(span), reason)?,
                Effect::Collapse => {
                    let held_true = marks::holds_true(self.document.node(span));
                    self.edit(span, Replacement::Bool(held_true), Reason::MapKeys);
                }
                Effect::Cut => self.edit(span, Replacement::Nothing, Reason::MapKeys),
            }
        }
        Ok(())
    }

    /// Finds secrets by name and format, in what is hidden too, since those may have copies.
    /// `hidden` are the site's edits so far.
    fn detect(&mut self, region: Region, telling: Option<Telling>, hidden: Range<usize>) -> Found {
        let mut found = Found::default();
        let value = self.document.node(region.span);
        detect::each_suspect(self.job.tuning.level, value, telling, &mut |suspect| {
            let (Suspect::Named(string, _) | Suspect::Value(string) | Suspect::Key(string)) =
                suspect;
            let edits = &self.edits[hidden.clone()];
            let before = edits.partition_point(|edit| edit.span.start() <= string.span().start());
            let is_hidden = before > 0 && edits[before - 1].span.end() >= string.span().end();
            let is_shown = self.is_written && !is_hidden;
            let (text, region) =
                (string.as_str().unwrap_or_default(), Region { span: string.span(), ..region });
            match suspect {
                Suspect::Named(_, telling) if telling.is_secret(&text) => {
                    self.secrets.note(&text, Evidence::Recognized, region.scope);
                    if is_shown {
                        self.edits.push(self.job.key.hide_string(string, &text, Reason::Name));
                    }
                }
                Suspect::Value(_) | Suspect::Key(_) if self.inspect(region, &text, is_shown) => {
                    found.anywhere = true;
                    found.in_key |= matches!(suspect, Suspect::Key(_));
                }
                _ => {}
            }
        });
        found
    }

    /// Reads the `text` of one string, and tells whether anything was found in it.
    fn inspect(&mut self, region: Region, text: &str, is_shown: bool) -> bool {
        let (key, string) = (self.job.key, self.document.node(region.span));
        let (mut edits, mut is_searched) = (Vec::new(), true);
        let (mut has_secret, mut has_digest) = (false, false);
        let (kept_from, mut decoded_len, most_kept) = (self.decoded.len(), 0, 2 * text.len());
        region.each_part(text, |offset, part| {
            let inspected =
                detect::inspect(self.job.tuning.level, part, &mut |range, finding| match finding {
                    Finding::Secret { text: secret, reason, is_encoded } => {
                        has_secret = true;
                        self.secrets.note(secret, Evidence::Recognized, region.scope);
                        let span = Span::from(offset + range.start..offset + range.end);
                        if is_shown && edits.last().is_none_or(|last: &Edit| last.span != span) {
                            let token =
                                key.token_of_text(if is_encoded { &part[range] } else { secret });
                            edits.push(Edit::new(span, Replacement::Part(token), reason));
                        }
                    }
                    Finding::Digest(digest) if is_shown => {
                        has_digest = true;
                        self.digests.push(digest);
                    }
                    Finding::Decoded(decoded) if is_shown => {
                        decoded_len += decoded.len() + 1;
                        if decoded_len <= most_kept {
                            self.decoded.extend([decoded, "\n"]);
                        }
                    }
                    Finding::Digest(_) | Finding::Decoded(_) => {}
                });
            is_searched &= inspected.is_ok();
        });
        if has_secret {
            self.secrets.note(text, Evidence::HoldsOne, region.scope);
        }
        if is_shown && !is_searched {
            self.edits.push(key.hide_string(string, text, Reason::Unsearchable));
        } else if !edits.is_empty() {
            self.edits.extend(edit::in_document(string, edits));
        }
        let is_to_revisit = has_digest || decoded_len > 0;
        if is_searched && is_to_revisit {
            let decoded =
                (decoded_len <= most_kept).then(|| (kept_from..self.decoded.len()).into());
            self.revisits.push(Revisit { string: region, has_digest, decoded });
        }
        has_secret || is_to_revisit || !is_searched
    }
}

/// Whether an object in `value` has one of the [`RECORD_KEYS`].
fn has_record_key(value: Node<'_>) -> bool {
    Step::each(value).any(|(step, inner)| {
        matches!(step, Step::Key(key) if RECORD_KEYS.contains(&&*key)) || has_record_key(inner)
    })
}
