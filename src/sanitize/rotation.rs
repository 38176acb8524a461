//! Hides the other value of a secret that changes.
//!
//! A plan knows the present value of a sensitive variable, and so finds its copy in `after`. Of the
//! old value in `before` it knows nothing, except that it stands in the same place.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;
use memchr::memmem;

use super::appearance;
use super::detect::names;
use super::edit::{self, Cursor, Edit, Replacement, within};
use super::notes::Notes;
use super::reach::Evidence;
use super::reason::Reason;
use super::scope::Scope;
use super::secrets::Secrets;
use super::tokenizer::Tokenizer;
use crate::json::{Kind, Node, string};

/// How much of the text before a secret, and after it, says where it stands in a string.
const LEAD: usize = 24;
const TAIL: usize = 2;
/// How much further on that may stand on the other side, which keeps the search for it linear.
const SHIFT: usize = 8 << 10;

/// Adds an edit for each value that stands opposite a secret, and adds those values to `secrets`.
pub(super) fn hide(
    notes: &mut Notes<'_>,
    tokenizer: &mut Tokenizer,
    mut secrets: Option<&mut Secrets>,
) {
    let (mut found, mut cursor) = (Vec::new(), Cursor::new(&notes.edits));
    for &(sides @ [before, after], scope) in &notes.changed {
        let edits = cursor.within((before.min(after).start()..before.max(after).end()).into());
        let secrets = secrets.as_deref_mut();
        let mut rotation = Rotation { tokenizer, scope, edits, found: &mut found, secrets };
        rotation.compare(sides.map(|side| notes.document.node(side)));
    }
    if !found.is_empty() {
        notes.edits.append(&mut found);
        edit::settle(&mut notes.edits);
    }
}

struct Rotation<'a> {
    tokenizer: &'a mut Tokenizer,
    scope: Scope,
    edits: &'a [Edit],
    found: &'a mut Vec<Edit>,
    secrets: Option<&'a mut Secrets>,
}

impl<'a> Rotation<'a> {
    /// The edits in `value` of what no mask marks. A mark holds for both sides already.
    fn unmarked(&self, value: Node<'_>) -> impl Iterator<Item = &'a Edit> + use<'a> {
        use Reason::{Copy, Digest, Encoded, Format, Name};
        let edits = within(self.edits, value.span()).iter();
        edits.filter(|edit| matches!(edit.reason, Copy | Encoded | Digest | Format | Name))
    }

    fn compare(&mut self, [before, after]: [Node<'_>; 2]) {
        let has_secret = self.unmarked(before).chain(self.unmarked(after)).next().is_some();
        if !has_secret || before.raw() == after.raw() {
            return;
        }
        if let (Some(old), Some(new)) = (before.as_str(), after.as_str()) {
            return self.compare_strings([before, after], [&old, &new]);
        }
        if before.kind() == Kind::Array {
            let moved = not_in(before, after).zip(not_in(after, before));
            return moved.for_each(|(old, new)| self.compare([old, new]));
        }
        let pairs = common_members(before, after);
        // Where a list of `{name, value}` has shifted, these are two settings and not one.
        let is_other_pair = pairs.iter().any(|(key, _)| names::is_value_of_pair(key))
            && pairs.iter().any(|(key, [old, new])| {
                matches!(&**key, "name" | "key") && old.as_str() != new.as_str()
            });
        pairs.into_iter().filter(|_| !is_other_pair).for_each(|(_, sides)| self.compare(sides));
    }

    fn compare_strings(&mut self, [before, after]: [Node<'_>; 2], [old, new]: [&str; 2]) {
        if old == new {
            return;
        }
        self.align(before, after, new);
        // If it is unclear where the old string had its secret, all of it is hidden. The new one is
        // spared that, because policies read it.
        if !self.align(after, before, old) && !old.is_empty() {
            self.found.push(self.tokenizer.hide_string(before, old, Reason::Rotated));
        }
    }

    /// Hides what `other`, whose text is `text`, has in the place of each secret in `known`.
    /// Tells whether it has all those places.
    fn align(&mut self, known: Node<'_>, other: Node<'_>, text: &str) -> bool {
        let (json, content) =
            (known.document().text(), known.span().start() + 1..known.span().end() - 1);
        let secrets: Vec<_> = (self.unmarked(known))
            .map(|edit| {
                (
                    edit.span.start().max(content.start)..edit.span.end().min(content.end),
                    edit.reason,
                )
            })
            .collect();
        let read = |range: Range<usize>| string::unescape(&json[range]);

        let (mut edits, mut at, mut done) = (Vec::new(), 0, content.start);
        let is_aligned = secrets.iter().enumerate().all(|(index, (secret, reason))| {
            let next = secrets.get(index + 1).map_or(content.end, |(next, _)| next.start);
            let [lead, own, tail] =
                [done..secret.start, secret.clone(), secret.end..next].map(read);
            let Some(place) = place_of(&own, [&lead, &tail], next == content.end, text, at) else {
                return false;
            };
            (at, done) = (place.end, secret.end);
            let value = &text[place.clone()];
            // A hard-coded secret is often replaced by a reference to one.
            let is_reference = *reason == Reason::Name && appearance::is_reference(value);
            if value != own && !value.is_empty() && !is_reference {
                if let Some(secrets) = &mut self.secrets {
                    secrets.note(value, Evidence::Marked, self.scope);
                }
                edits.push(Edit::new(
                    place,
                    Replacement::Part(self.tokenizer.of_text(value)),
                    Reason::Rotated,
                ));
            }
            true
        });
        // Where another rule has found the same secret, its edit and its reason stay.
        let edits =
            edit::respell(other, edits).into_iter().map(|edit| edit.moved(0, other.span().start()));
        let own = within(self.edits, other.span());
        self.found.extend(
            edits.filter(|edit| own.binary_search_by_key(&edit.span, |it| it.span).is_err()),
        );
        is_aligned
    }
}

/// The keys that both objects have, each with its two values.
fn common_members<'d>(before: Node<'d>, after: Node<'d>) -> Vec<(Cow<'d, str>, [Node<'d>; 2])> {
    let sorted = |object: Node<'d>| {
        let named =
            object.members().map(|(key, member)| (key.as_str().unwrap_or_default(), member));
        let mut members: Vec<_> = named.collect();
        // Terraform has sorted them already, which makes this one pass.
        members.sort_by(|a, b| a.0.cmp(&b.0));
        members
    };
    let mut old = sorted(before).into_iter().peekable();
    let with_old = |(key, new): (Cow<'d, str>, _)| {
        let (last, old) = std::iter::from_fn(|| old.next_if(|(other, _)| *other <= key)).last()?;
        (last == key).then_some((key, [old, new]))
    };
    sorted(after).into_iter().filter_map(with_old).collect()
}

/// The elements of `list` that `other` lacks. The rest have at most moved.
fn not_in<'d>(list: Node<'d>, other: Node<'d>) -> impl Iterator<Item = Node<'d>> {
    let others: HashSet<_> = other.elements().map(Node::raw).collect();
    list.elements().filter(move |element| !others.contains(element.raw()))
}

/// One side has `secret` between `lead` and `tail`. This finds, from `at` on, what the other side's
/// `text` has there: `old` in `pw=old;`, if the first side has `pw=new;`.
fn place_of(
    secret: &str,
    [lead, tail]: [&str; 2],
    is_last: bool,
    text: &str,
    at: usize,
) -> Option<Range<usize>> {
    let start = match &lead[lead.floor_char_boundary(lead.len().saturating_sub(LEAD))..] {
        "" => Some(at),
        anchor => {
            let earlier = memmem::find_iter(lead.as_bytes(), anchor).count() - 1;
            let near = &text.as_bytes()[at..text.len().min(at + 2 * lead.len() + SHIFT)];
            memmem::find_iter(near, anchor).nth(earlier).map(|it| at + it + anchor.len())
        }
    };
    let Some(start) = start else {
        return text[at..].find(secret).map(|start| at + start..at + start + secret.len());
    };
    let rest = &text[start..];
    let len = match &tail[..tail.ceil_char_boundary(TAIL)] {
        _ if rest.starts_with(secret) && (!tail.is_empty() || rest == secret) => secret.len(),
        _ if is_last
            && rest.ends_with(tail)
            && !rest[..rest.len() - tail.len()].contains(['\n', '"']) =>
        {
            rest.len() - tail.len()
        }
        "" => rest.len(),
        end if end.starts_with(['\n', '"']) && !secret.contains(['\n', '"']) => {
            rest.find(&end[..1])?
        }
        end => rest.find(end)?,
    };
    Some(start..start + len)
}
