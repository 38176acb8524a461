//! Sifts the JSON that one task has left visible, for the places where a copy may start.
//!
//! Keys are sifted too: telling those from other strings would cost more than the rare false alarm.

use std::ops::Range;

use super::dictionary::Dictionary;
use super::forms::Head;
use crate::json::{Samples, Span};
use crate::sanitize::edit::{Cursor, Edit};
use crate::sanitize::notes::Notes;
use crate::sanitize::scope::{Region, Scope};
use crate::tuning::prefetch_ahead;

/// Regions that lie closer together than this are sifted in one go.
const SMALL_GAP: usize = 64;

/// So many possible heads are looked up together, so that their waits for memory overlap.
const LOOKUPS: usize = 64;

/// Where a head stands in what the edits of `notes` leave visible of its regions, which must be in
/// order. An optional escape could hide a head, and so counts as one.
pub(super) fn positions(dictionary: &Dictionary<'_>, notes: &Notes<'_>) -> Vec<usize> {
    let (document, json) = (notes.document, notes.document.text().as_bytes());
    let start = notes.regions.first().map_or(0, |first| first.span.start());
    let end = notes.regions.iter().map(|region| region.span.end()).max().unwrap_or(0);
    let mut samples = Samples::none(document, start..end);
    let mut heads = Lookups {
        dictionary,
        json,
        edits: &notes.edits,
        waiting: Vec::new(),
        positions: Vec::new(),
    };
    let has_html = dictionary.has_html();
    let needs_every_byte = dictionary.has_short() || document.has_optional_escapes(has_html);

    each_visible(notes, |range, scope| {
        samples.add(range.clone());
        if needs_every_byte {
            prefetch_ahead(json, range.clone());
            let (text, audience) = (&json[range.clone()], dictionary.audience(scope));
            dictionary
                .sift_for_short(text, audience, &mut |at, head| heads.add(range.start + at, head));
            document.find_optional_escapes(range, has_html, &mut heads.positions);
        }
    });
    dictionary.sift_for_long(json, samples, &mut |at, head| heads.add(at, head));
    heads.look_up();
    heads.positions.sort_unstable();
    heads.positions
}

/// Visits the stretches of the regions that are no part of a value which is hidden whole.
#[inline]
fn each_visible(notes: &Notes<'_>, mut visit: impl FnMut(Range<usize>, Scope)) {
    let is_next_to = |a: &Region, b: &Region| {
        a.scope == b.scope && b.span.start().wrapping_sub(a.span.end()) < SMALL_GAP
    };
    let mut edits = Cursor::new(&notes.edits);
    for regions in notes.regions.chunk_by(is_next_to) {
        let span = Span::from(regions[0].span.start()..regions[regions.len() - 1].span.end());
        let mut start = span.start();
        for hidden in edits.within(span).iter().filter(|edit| !edit.leaves_a_rest()) {
            visit(start..hidden.span.start(), regions[0].scope);
            start = hidden.span.end().min(span.end());
        }
        visit(start..span.end(), regions[0].scope);
    }
}

/// Tells which of the stretches that pass the sieves are heads.
struct Lookups<'a, 's> {
    dictionary: &'a Dictionary<'s>,
    json: &'a [u8],
    edits: &'a [Edit],
    waiting: Vec<(usize, Head)>,
    positions: Vec<usize>,
}

impl Lookups<'_, '_> {
    fn add(&mut self, at: usize, head: &Head) {
        self.waiting.push((at, *head));
        if self.waiting.len() == LOOKUPS {
            self.look_up();
        }
    }

    fn look_up(&mut self) {
        let mut lengths = [None; LOOKUPS];
        for (longest, (_, head)) in lengths.iter_mut().zip(&self.waiting) {
            *longest = self.dictionary.heads.longest_with(head);
        }
        for (&(at, _), longest) in self.waiting.iter().zip(lengths) {
            if longest.is_some_and(|longest| !self.is_hidden(at, longest)) {
                self.positions.push(at);
            }
        }
        self.waiting.clear();
    }

    /// A password in a URL is hidden already, and is often a known secret too. A copy of at most
    /// `len` bytes that ends within what is hidden would add nothing.
    fn is_hidden(&self, at: usize, len: usize) -> bool {
        let last = self.edits[..self.edits.partition_point(|edit| edit.span.start() <= at)].last();
        let rest = last.and_then(|edit| self.json.get(at..edit.span.end())).unwrap_or_default();
        rest.get(..len).is_some_and(|copy| !copy.contains(&b'\\'))
    }
}
