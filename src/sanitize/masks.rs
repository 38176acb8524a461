//! Keeps the keys of a sensitive map out of the masks and of `replace_paths`.

use super::edit::{Edit, Replacement};
use super::marks::{Marks, Step};
use crate::json::{Kind, Node};

/// Reduces each container of `mask` that stands at a hidden place to whether it held a `true`.
pub(super) fn collapse(mask: Node<'_>, marks: &Marks<'_>, edits: &mut Vec<Edit>) {
    if !marks.is_closed() {
        marks.each_item(mask, |item, marks| collapse(item, marks, edits));
    } else if matches!(mask.kind(), Kind::Object | Kind::Array) {
        let mut held_true = false;
        mask.each_leaf(&mut |leaf| held_true |= leaf.as_bool() == Some(true));
        edits.push(Edit { span: mask.span(), with: Replacement::Bool(held_true) });
    }
}

/// Ends `path` at the first hidden place that it reaches.
pub(super) fn cut(path: Node<'_>, mut marks: &Marks<'_>) -> Option<Edit> {
    let mut kept = path.span().start() + 1;
    for step in path.elements() {
        if marks.is_closed() {
            return Some(Edit {
                span: (kept..path.span().end() - 1).into(),
                with: Replacement::Nothing,
            });
        }
        marks = marks.at(&Step::written(step)?)?;
        kept = step.span().end();
    }
    None
}
