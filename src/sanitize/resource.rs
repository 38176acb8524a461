//! Decides what is replaced in one resource change, going by that change alone.

use super::copies::Secrets;
use super::edit::{Edit, Replacement};
use super::marks::{Marks, Origin};
use super::{Rules, derived, masks};
use crate::json::{Document, Node};
use crate::plan::{Field, ResourceChange};

/// Adds the edits of `change` to `edits`, and the strings that its masks hide to `secrets`.
pub(super) fn hide<'d>(
    change: &ResourceChange,
    plan: &'d Document<'d>,
    rules: &Rules,
    edits: &mut Vec<Edit>,
    secrets: &mut Secrets,
) {
    let field = |field| change.get(field, plan);
    let first = edits.len();
    let sides = [(field(Field::Before), Origin::BEFORE), (field(Field::After), Origin::AFTER)];
    let masks = [Field::BeforeSensitive, Field::AfterSensitive, Field::AfterUnknown].map(field);
    // Most resources have no mark.
    if rules.also_hide.is_empty() && !masks[..2].iter().flatten().copied().any(Marks::may_be_in) {
        return;
    }
    let asked = Marks::union(rules.also_hide.iter().map(|place| place.find(change, plan)));

    if rules.marked_only {
        for (side, mask) in sides.into_iter().zip(masks) {
            let own = mask.and_then(|mask| Marks::of(mask, side.1));
            if let Some(marks) = Marks::union([asked.clone(), own]) {
                tokenize(&marks, &[side], edits);
            }
        }
    } else {
        let mut marks = either_side(masks[0], masks[1]);
        let mut more = asked;
        if let Some(marks) = &marks {
            tokenize(marks, &sides, edits);
            let hidden = edits[first..].iter().map(|edit| plan.node(edit.span));
            secrets.note_marked(hidden, change.span);
            let derived =
                derived::follow(&change.resource_type(plan), marks, sides.map(|side| side.0));
            more = Marks::union([more, derived]);
        }
        if more.is_some() {
            marks = Marks::union([marks, more]);
            edits.truncate(first);
            marks.iter().for_each(|marks| tokenize(marks, &sides, edits));
        }
        if let Some(marks) = &marks {
            masks.into_iter().flatten().for_each(|mask| masks::collapse(mask, marks, edits));
            let paths = field(Field::ReplacePaths).into_iter().flat_map(Node::elements);
            edits.extend(paths.filter_map(|path| masks::cut(path, marks)));
        }
    }
    edits[first..].sort_unstable_by_key(|edit| edit.span);
}

/// The places that either mask marks.
fn either_side<'d>(before: Option<Node<'d>>, after: Option<Node<'d>>) -> Option<Marks<'d>> {
    if before.map(Node::raw) == after.map(Node::raw) {
        return Marks::union([Marks::of(after?, Origin::BOTH)]);
    }
    let masks = [(before, Origin::BEFORE), (after, Origin::AFTER)];
    Marks::union(masks.map(|(mask, origin)| Marks::of(mask?, origin)))
}

fn tokenize(marks: &Marks<'_>, sides: &[(Option<Node<'_>>, Origin)], edits: &mut Vec<Edit>) {
    for &(value, side) in sides {
        let Some(value) = value else { continue };
        marks.hide(value, side, &mut |hidden, reason| {
            edits.push(Edit { span: hidden.span(), with: Replacement::Token(reason) });
        });
    }
}
