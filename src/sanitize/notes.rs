//! Reads one site after another. Hides what a site itself shows to be secret, and lists what must
//! be searched once all secrets are known.

use std::ops::Range;
use std::sync::Arc;

use super::appearance;
use super::detect::{self, Glance, Suspect, Telling};
use super::edit::{self, Edit, Replacement};
use super::inspection::{Encoded, Inspection};
use super::job::{COUNT_EVERY, Job};
use super::marks;
use super::reach::Evidence;
use super::reason::Reason;
use super::scope::{Region, Scope};
use super::secrets::{Noted, Secrets};
use super::site::Site;
use super::target::{Effect, Hit};
use super::token::Token;
use super::tokenizer::Tokenizer;
use super::workspace::Workspace;
use crate::json::{Document, JsonError, Node, Span};
use crate::plan::format::RECORD_KEYS;

/// A value that is spelled just like another, and so gets the same edits without being read.
#[derive(Clone, Copy)]
pub(super) struct Echo {
    pub(super) of: Span,
    pub(super) at: Span,
}

/// What reading a site has shown of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// Its second value is an echo of the first.
    pub(super) is_steady: bool,
    pub(super) has_marks: bool,
}

/// Whether the detectors found something in a value that is replaced, or may yet be.
#[derive(Default)]
struct Found {
    anywhere: bool,
    in_key: bool,
}

/// What has been found in some sites of one document, and what is left to search there.
pub(super) struct Notes<'d> {
    job: &'d Job<'d>,
    pub(super) document: &'d Document<'d>,
    /// Whether the sites go into the output. If not, they are read only to learn their secrets.
    pub(super) is_written: bool,
    pub(super) edits: Vec<Edit>,
    pub(super) regions: Vec<Region>,
    /// The strings to read again once all secrets are known.
    pub(super) revisits: Vec<(Region, Arc<Encoded>)>,
    pub(super) echoes: Vec<Echo>,
    /// The tokens of hidden values that have a key like `type` or `change`. A policy that walks
    /// the plan for resources could have found one in there.
    pub(super) lookalikes: Vec<Token>,
    /// The two sides of each site where they differ.
    pub(super) changed: Vec<([Span; 2], Scope)>,
    /// The last address, up to its last instance key, if nothing was found in it.
    dull_address: &'d [u8],
    glance: Option<Box<Glance<'d>>>,
    /// How many tokens have not yet been counted against the room that is left.
    uncounted: usize,
}

impl<'d> Notes<'d> {
    pub(super) fn new(job: &'d Job<'d>, document: &'d Document<'d>, is_written: bool) -> Self {
        Self {
            job,
            document,
            is_written,
            edits: Vec::new(),
            regions: Vec::new(),
            revisits: Vec::new(),
            echoes: Vec::new(),
            lookalikes: Vec::new(),
            changed: Vec::new(),
            dull_address: &[],
            glance: None,
            uncounted: 0,
        }
    }

    /// Hides what is marked, named or known by its format in `site`, and notes the rest for later.
    pub(super) fn read(&mut self, mut site: Site<'_, 'd>) -> Result<Traits, JsonError> {
        if !self.is_written && site.values.iter().all(Option::is_none) {
            return Ok(Traits::default());
        }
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
        let (first, work) = (self.edits.len(), &mut *self.job.workspace());
        let traits = Traits { is_steady, has_marks: self.follow_marks(work, &site)? };
        if self.job.rules.marked_only {
            return Ok(traits);
        }

        let hidden = first..self.edits.len();
        let mut keys_are_suspect = false;
        let [before, after] = site.values;
        for value in before.into_iter().chain(after.filter(|_| !site.is_echo)) {
            let region = self.search_later(value, site.scope, false);
            keys_are_suspect |= self.detect(work, region, site.telling, hidden.clone()).in_key;
        }
        // Masks and paths repeat the keys of the values.
        let masks = [site.unknown, site.masks[0], site.masks[1]];
        masks.iter().flatten().chain(site.paths).for_each(|&repeat| {
            let region = self.search_later(repeat, site.scope, false);
            if keys_are_suspect || site.is_echo && self.is_written {
                self.detect(work, region, None, hidden.clone());
            }
        });
        for identity in site.identities.into_iter().flatten() {
            let region = self.search_later(identity, site.scope, false);
            self.detect(work, region, None, hidden.clone());
        }
        if self.edits.len() > hidden.end {
            edit::sort(&mut self.edits[first..]);
        }
        Ok(traits)
    }

    /// Reads an address or a list of them.
    pub(super) fn read_address(&mut self, address: Node<'d>) {
        // Only an instance key like `["a"]` can hold a secret, and its quotes are escaped in JSON.
        let last_quote =
            memchr::memrchr(b'\\', address.bytes()).filter(|_| !self.job.rules.marked_only);
        let Some(to_last_key) = last_quote.map(|at| &address.bytes()[..=at]) else { return };
        let region = self.search_later(address, Scope::Address, true);
        // The resources of one module instance come one after the other, and share its keys.
        if !address.is_string()
            || !address.bytes()[to_last_key.len()..].starts_with(b"\"")
            || !self.dull_address.starts_with(to_last_key)
        {
            let is_dull = !self.detect(&mut self.job.workspace(), region, None, 0..0).anywhere;
            self.dull_address = if is_dull { to_last_key } else { &[] };
        }
    }

    /// Has `value` searched for copies, if it is written.
    #[inline]
    pub(super) fn search_later(
        &mut self,
        value: Node<'d>,
        scope: Scope,
        is_address: bool,
    ) -> Region {
        let region = Region { span: value.span(), scope, is_address };
        if self.is_written && value.span().len() > "false".len() {
            match self.regions.last_mut() {
                Some(last) if last.runs_into(region) => {
                    last.span = (last.span.start()..region.span.end()).into()
                }
                _ => self.regions.push(region),
            }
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
        self.hide_with(&mut self.job.workspace().tokenizer, value, reason)
    }

    fn hide_with(
        &mut self,
        tokenizer: &mut Tokenizer,
        value: Node<'d>,
        reason: Reason,
    ) -> Result<(), JsonError> {
        if self.is_written && !value.is_null() {
            let token = tokenizer.of_value(value)?;
            self.edit(value.span(), Replacement::Value(token), reason);
            if has_record_key(value) {
                self.lookalikes.push(token);
            }
        }
        Ok(())
    }

    /// Tells whether the site may have a mark.
    fn follow_marks(
        &mut self,
        work: &mut Workspace,
        site: &Site<'_, 'd>,
    ) -> Result<bool, JsonError> {
        work.known.clear();
        let (masks, rules) = (site.marking_masks(|mask| work.marks_of(mask)), self.job.rules);
        if masks.is_empty() && rules.also_hide.is_empty() {
            return Ok(false);
        }
        let Workspace { hits, known, secrets, tokenizer, .. } = work;
        hits.clear();
        site.add_marked(&masks, rules, hits);
        for hit in
            hits.iter().filter(|hit| matches!(hit.effect, Effect::Hide(_)) && !rules.marked_only)
        {
            let value = self.document.node(hit.span);
            if note_strings(secrets, value, site.evidence, site.scope) == Some(Noted::InFull) {
                known.push(hit.span.start());
            }
        }
        if self.is_written {
            site.add_derived(&masks, rules, hits);
            self.apply(tokenizer, hits)?;
        }
        Ok(!masks.is_empty())
    }

    fn apply(&mut self, tokenizer: &mut Tokenizer, hits: &[Hit]) -> Result<(), JsonError> {
        self.uncounted += hits.iter().filter(|hit| matches!(hit.effect, Effect::Hide(_))).count();
        if self.uncounted >= COUNT_EVERY {
            if !self.job.room.take_tokens(self.uncounted) {
                return Ok(());
            }
            self.uncounted = 0;
        }
        for &Hit { span, effect } in hits {
            match effect {
                Effect::Hide(reason) => {
                    self.hide_with(tokenizer, self.document.node(span), reason)?
                }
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
    fn detect(
        &mut self,
        work: &mut Workspace,
        region: Region,
        telling: Option<Telling>,
        hidden: Range<usize>,
    ) -> Found {
        let mut found = Found::default();
        let value = self.document.node(region.span);
        let level = self.job.tuning.level;
        let mut glance = self.glance.take().unwrap_or_else(|| Box::new(Glance::new(level)));
        let clues = glance.clues_in(value, &work.known);
        detect::each_suspect(value, telling, clues, &mut |suspect| {
            let (Suspect::Named(string, _) | Suspect::Value(string) | Suspect::Key(string)) =
                suspect;
            let edits = &self.edits[hidden.clone()];
            let before = edits.partition_point(|edit| edit.span.start() <= string.span().start());
            let is_hidden = before > 0 && edits[before - 1].span.end() >= string.span().end();
            let is_shown = self.is_written && !is_hidden;
            match suspect {
                Suspect::Named(_, telling) => {
                    let Some(text) = string.as_str().filter(|text| telling.is_secret(text)) else {
                        return;
                    };
                    work.secrets.note(&text, Evidence::Recognized, region.scope);
                    if is_shown {
                        self.edits.push(work.tokenizer.hide_string(string, &text, Reason::Name));
                    }
                }
                _ if self.inspect(work, Region { span: string.span(), ..region }, is_shown) => {
                    found.anywhere = true;
                    found.in_key |= matches!(suspect, Suspect::Key(_));
                }
                _ => {}
            }
        });
        self.glance = Some(glance);
        found
    }

    /// Reads the one string that `region` is, and tells whether anything was found in it.
    fn inspect(&mut self, work: &mut Workspace, region: Region, is_shown: bool) -> bool {
        let Workspace { inspections, secrets, tokenizer, .. } = work;
        let (string, level) = (self.document.node(region.span), self.job.tuning.level);
        let inspection = inspections.get(string.bytes(), (region.is_address, is_shown), || {
            Inspection::of(string, region, secrets, is_shown.then_some(tokenizer), level)
        });
        for secret in &inspection.scoped_secrets {
            secrets.note(secret, Evidence::Recognized, region.scope);
        }
        self.edits.extend(inspection.edits.iter().map(|it| it.moved(0, region.span.start())));
        self.revisits.extend(inspection.encoded.clone().map(|encoded| (region, encoded)));
        inspection.has_anything()
    }
}

/// Takes the strings in `value` for secrets. If it is one string, tells how far that is noted.
fn note_strings(
    secrets: &mut Secrets,
    value: Node<'_>,
    evidence: Evidence,
    scope: Scope,
) -> Option<Noted> {
    if let Some(text) = value.as_str() {
        return Some(secrets.note(&text, evidence, scope));
    }
    let evidence = if evidence == Evidence::Variable { Evidence::InVariable } else { evidence };
    for (key, member) in value.members() {
        // The keys of a sensitive map are mostly names, but may be the secret.
        if let Some(key) = key.as_str().filter(|key| appearance::is_like_a_key(key.as_bytes())) {
            secrets.note(&key, Evidence::Part, scope);
        }
        note_strings(secrets, member, evidence, scope);
    }
    for element in value.elements() {
        note_strings(secrets, element, evidence, scope);
    }
    None
}

/// Whether an object in `value` has one of the [`RECORD_KEYS`].
fn has_record_key(value: Node<'_>) -> bool {
    let is_record_key = |key: Node<'_>| RECORD_KEYS.iter().any(|name| key.is_str(name));
    value.members().any(|(key, member)| is_record_key(key) || has_record_key(member))
        || value.elements().any(has_record_key)
}
