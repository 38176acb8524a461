//! Reads one string that has a clue in it, and keeps what the detectors find there.

use std::sync::Arc;

use fearless_simd::Level;

use super::detect::{self, Detection, Digest};
use super::edit::{self, Edit, FewEdits, Replacement};
use super::reach::Evidence;
use super::scope::Region;
use super::secrets::{Noted, Secrets};
use super::tokenizer::Tokenizer;
use crate::json::Node;

/// What is in a string, wherever it stands.
#[derive(Default)]
pub(super) struct Inspection {
    /// What hides its secrets, counted from its opening quote.
    pub(super) edits: FewEdits,
    pub(super) has_secret: bool,
    /// Those of its secrets that must be noted again for each resource that has the string.
    pub(super) scoped_secrets: Vec<String>,
    pub(super) encoded: Option<Arc<Encoded>>,
}

/// What in a string can be judged only once all secrets are known.
#[derive(Default)]
pub(super) struct Encoded {
    pub(super) digests: Vec<Digest>,
    /// The texts that it encodes, a line each.
    pub(super) decoded: String,
    /// `decoded` lacks some, since they were too much to keep.
    pub(super) is_partial: bool,
}

impl Inspection {
    /// Reads `string`, which is in `region`, and notes its secrets. Without a `tokenizer` the
    /// string is one that is not written, and nothing more is worked out.
    pub(super) fn of(
        string: Node<'_>,
        region: Region,
        secrets: &mut Secrets,
        mut tokenizer: Option<&mut Tokenizer>,
        level: Level,
    ) -> Self {
        let text = string.as_str().unwrap_or_default();
        let (mut found, mut encoded, mut is_searched) = (Self::default(), Encoded::default(), true);
        let mut edits = Vec::<Edit>::new();
        region.each_part(&text, |offset, part| {
            let searched = detect::inspect(level, part, &mut |range, detection| match detection {
                Detection::Secret { text: secret, reason, is_encoded } => {
                    found.has_secret = true;
                    if secrets.note(secret, Evidence::Recognized, region.scope) == Noted::InScope {
                        found.scoped_secrets.push(secret.to_owned());
                    }
                    let span = (offset + range.start..offset + range.end).into();
                    let is_new = edits.last().is_none_or(|last| last.span != span);
                    if let Some(tokenizer) = tokenizer.as_mut().filter(|_| is_new) {
                        let token =
                            tokenizer.of_text(if is_encoded { &part[range] } else { secret });
                        edits.push(Edit::new(span, Replacement::Part(token), reason));
                    }
                }
                _ if tokenizer.is_none() => {}
                Detection::Digest(digest) => encoded.digests.push(digest),
                Detection::Decoded(decoded) => encoded.keep(decoded, 2 * text.len()),
            });
            is_searched &= searched.is_ok();
        });
        if found.has_secret {
            secrets.note_holder(string);
        }
        if let Some(tokenizer) = tokenizer.filter(|_| !is_searched) {
            found.edits = [tokenizer.hide_unsearchable(string, &text)].into();
            return found;
        }
        found.edits = edit::respell(string, edits);
        found.encoded = (!encoded.is_empty()).then(|| Arc::new(encoded));
        found
    }

    /// Whether something in the string is replaced, or may yet be.
    pub(super) fn has_anything(&self) -> bool {
        self.has_secret || !self.edits.is_empty() || self.encoded.is_some()
    }
}

impl Encoded {
    fn keep(&mut self, decoded: &str, most: usize) {
        self.is_partial |= self.decoded.len() + decoded.len() >= most;
        if !self.is_partial {
            self.decoded.extend([decoded, "\n"]);
        }
    }

    fn is_empty(&self) -> bool {
        self.digests.is_empty() && self.decoded.is_empty() && !self.is_partial
    }
}
