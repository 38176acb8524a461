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
    let resource_type = field(Field::Type).and_then(Node::as_str).unwrap_or_default();
    let values = || sides.into_iter().filter_map(|(value, _)| value);
    let asked = rules.also_hide.iter().flat_map(|place| {
        let resource_type = &resource_type;
        values()
            .chain(masks.into_iter().flatten())
            .map(move |value| place.find(resource_type, value))
    });

    if rules.marked_only {
        for (side, mask) in sides.into_iter().zip(masks) {
            let own = mask.and_then(|mask| Marks::of(mask, side.1));
            if let Some(marks) = Marks::union(asked.clone().chain([own])) {
                tokenize(&marks, &[side], edits);
            }
        }
    } else {
        let mut marks = either_side(masks[0], masks[1]);
        let mut more = Marks::union(asked);
        if let Some(marks) = &marks {
            tokenize(marks, &sides, edits);
            secrets
                .note_marked(edits[first..].iter().map(|edit| plan.node(edit.span)), change.span);
            more = Marks::union([
                more,
                derived::follow(&resource_type, marks, &values().collect::<Vec<_>>()),
            ]);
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
