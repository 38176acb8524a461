//! A place in a plan where values stand, and what can be told of it without the rest of the plan.
//!
//! A change, a resource in a state, a variable, an output and a constant of the configuration are
//! all sites. Where they stand in a plan is for [`super::survey`].

use std::cmp::Reverse;

use super::detect::{self, Digest, Finding, Quote, Suspect, Telling};
use super::edit::{self, Edit, Replacement};
use super::marks::{self, Effect, Hit, Target};
use super::secrets::{Evidence, Scope, Secrets};
use super::{Job, Reason, mirrors};
use crate::json::{Document, JsonError, Node, Span};

/// Values, with all that says which parts of them are secret.
#[derive(Clone, Copy)]
pub(super) struct Site<'a, 'd> {
    pub(super) scope: Scope,
    /// What a mark here says of a string.
    pub(super) evidence: Evidence,
    pub(super) resource_type: Option<Node<'d>>,
    /// What the name of the site itself says, as a variable's does.
    pub(super) telling: Option<Telling>,
    /// Before and after. A site with one value has only the second.
    pub(super) values: [Option<Node<'d>>; 2],
    /// The mask of each value.
    pub(super) masks: [Option<Node<'d>>; 2],
    /// Masks that stand elsewhere in the plan and hold for these values too.
    pub(super) borrowed: [Option<Node<'d>>; 2],
    /// Which parts of the second value are not known yet.
    pub(super) unknown: Option<Node<'d>>,
    /// Attributes of the resource, repeated as its identity.
    pub(super) identities: [Option<Node<'d>>; 2],
    /// Paths into the values.
    pub(super) paths: &'a [Node<'d>],
    /// The values are an [`Echo`] of others, so only the masks here can add anything.
    pub(super) is_echo: bool,
}

impl<'d> Site<'_, 'd> {
    /// A site with one value and nothing else.
    pub(super) fn of(value: Option<Node<'d>>, scope: Scope) -> Self {
        Self {
            scope,
            evidence: Evidence::Marked,
            resource_type: None,
            telling: None,
            values: [None, value],
            masks: [None; 2],
            borrowed: [None; 2],
            unknown: None,
            identities: [None; 2],
            paths: &[],
            is_echo: false,
        }
    }

    /// Whether both sides are the same, masks too, as in a change that changes nothing.
    fn is_steady(&self) -> bool {
        let [values, masks] =
            [self.values, self.masks].map(|pair| pair.map(|it| it.map(Node::raw)));
        values[0].is_some() && masks[0] == masks[1] && values[0] == values[1]
    }

    fn targets(&self, reasons: [Reason; 2]) -> Vec<Target<'d>> {
        let sides = self.values.into_iter().chain(self.identities).zip(reasons.into_iter().cycle());
        let values = sides.filter_map(|(value, reason)| Some(Target::Value(value?, reason)));
        let masks = self.masks.into_iter().chain([self.unknown]).flatten().map(Target::Mask);
        let mut targets = Vec::with_capacity(7 + self.paths.len());
        targets.extend(values.chain(masks).chain(self.paths.iter().copied().map(Target::path)));
        targets
    }
}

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
    /// If not, it holds what may be a digest.
    pub(super) has_encoding: bool,
}

/// A value that is spelled just like another, and so gets the same edits without being read.
#[derive(Clone, Copy)]
pub(super) struct Echo {
    pub(super) of: Span,
    pub(super) at: Span,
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
    pub(super) digests: Vec<Digest>,
    pub(super) echoes: Vec<Echo>,
    /// The two sides of each site where they differ.
    pub(super) changed: Vec<([Span; 2], Scope)>,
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
            digests: Vec::new(),
            echoes: Vec::new(),
            changed: Vec::new(),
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
        for value in site.values.into_iter().filter(|_| !site.is_echo).flatten() {
            let region = self.search_later(value, site.scope, false);
            keys_are_suspect |= self.detect(region, site.telling, hidden.clone());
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
        if !self.job.rules.marked_only && memchr::memchr(b'\\', address.raw().as_bytes()).is_some()
        {
            let region = self.search_later(address, Scope::Address, true);
            self.detect(region, None, 0..0);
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
        if self.is_written && value.raw().len() > "false".len() {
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
            self.edit(value.span(), Replacement::Value(self.job.key.token_of(value)?), reason);
        }
        Ok(())
    }

    /// Takes the strings in `value` for secrets.
    fn note_strings(&mut self, value: Node<'d>, evidence: Evidence, scope: Scope) {
        let is_inside = evidence == Evidence::Variable && value.is_container();
        let evidence = if is_inside { Evidence::InVariable } else { evidence };
        value.each_leaf(&mut |leaf| {
            leaf.as_str().into_iter().for_each(|text| self.secrets.note(&text, evidence, scope));
        });
    }

    fn follow_marks(&mut self, site: &Site<'_, 'd>) -> Result<(), JsonError> {
        let marked = |mask: Option<Node<'d>>| mask.filter(|&mask| marks::may_hold_true(mask));
        let (own, borrowed) = (site.masks.map(marked), site.borrowed.map(marked));
        let rules = self.job.rules;
        // Most resources have no mark.
        if rules.also_hide.is_empty() && own.iter().chain(&borrowed).all(Option::is_none) {
            return Ok(());
        }

        let mut hits = Vec::new();
        let resource_type = site.resource_type.and_then(Node::as_str).unwrap_or_default();
        let mut masks: Vec<Node<'d>> = Vec::new();
        for mask in own.into_iter().chain(borrowed).flatten() {
            if masks.iter().all(|known| known.raw() != mask.raw()) {
                masks.push(mask);
            }
        }
        for &mask in &masks {
            let is_own = |side: usize| {
                [own[side], borrowed[0], borrowed[1]]
                    .iter()
                    .flatten()
                    .any(|it| it.raw() == mask.raw())
            };
            let reasons =
                [0, 1].map(|side| if is_own(side) { Reason::Marked } else { Reason::EitherSide });
            marks::follow(&[mask], &site.targets(reasons), &mut hits);
        }
        if rules.marked_only {
            hits.retain(|hit| hit.effect == Effect::Hide(Reason::Marked));
        } else {
            keep_outermost(&mut hits);
            for hit in hits.iter().filter(|hit| matches!(hit.effect, Effect::Hide(_))) {
                self.note_strings(self.document.node(hit.span), site.evidence, site.scope);
            }
        }
        if !self.is_written {
            return Ok(());
        }

        let targets = site.targets([Reason::Derived; 2]);
        if site.resource_type.is_some() && !rules.marked_only {
            mirrors::follow(&resource_type, &masks, &targets, &mut hits);
        }
        let places = rules.also_hide.iter().filter(|_| matches!(site.scope, Scope::Resource(_)));
        for steps in places.filter_map(|place| place.steps_in(&resource_type)) {
            let wanted =
                targets.iter().filter(|it| !rules.marked_only || matches!(it, Target::Value(..)));
            wanted.for_each(|&target| steps.find(target, &mut |found| found.hide(&mut hits)));
        }
        keep_outermost(&mut hits);
        self.apply(&hits)
    }

    fn apply(&mut self, hits: &[Hit]) -> Result<(), JsonError> {
        let tokens = hits.iter().filter(|hit| matches!(hit.effect, Effect::Hide(_))).count();
        if !self.job.room.take_tokens(tokens) {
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
    /// `hidden` are the site's edits so far. Tells whether anything was found in a key.
    fn detect(
        &mut self,
        region: Region,
        telling: Option<Telling>,
        hidden: std::ops::Range<usize>,
    ) -> bool {
        let mut found_in_key = false;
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
                Suspect::Named(..) => {}
                Suspect::Value(_) => _ = self.inspect(region, &text, is_shown),
                Suspect::Key(_) => found_in_key |= self.inspect(region, &text, is_shown),
            }
        });
        found_in_key
    }

    /// Reads the `text` of one string, and tells whether anything was found in it.
    fn inspect(&mut self, region: Region, text: &str, is_shown: bool) -> bool {
        let (key, string) = (self.job.key, self.document.node(region.span));
        let (mut edits, mut is_searched) = (Vec::new(), true);
        let (mut has_secret, mut has_digest, mut has_encoding) = (false, false, false);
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
                    Finding::Decoded(_) if is_shown => has_encoding = true,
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
        if is_searched && (has_digest || has_encoding) {
            self.revisits.push(Revisit { string: region, has_encoding });
        }
        has_secret || has_digest || has_encoding || !is_searched
    }
}

/// Sorts `hits`, and drops those that lie in another. Of equal ones the plainest reason stays.
fn keep_outermost(hits: &mut Vec<Hit>) {
    hits.sort_unstable_by_key(|hit| (hit.span.start(), Reverse(hit.span.end()), hit.effect));
    hits.dedup_by(|later, first| later.span.start() < first.span.end());
}
