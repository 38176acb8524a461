//! One entry of `resource_changes`.

use std::borrow::Cow;

use super::fields::{Type, Wanted, locate};
use super::{Delta, PlanError};
use crate::json::{Document, Node, Span};

/// A field that the policy input keeps, of an entry or of its `change`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Field {
    Address,
    ModuleAddress,
    Mode,
    Type,
    Name,
    Index,
    ProviderName,
    Deposed,
    Actions,
    Before,
    After,
    AfterUnknown,
    BeforeSensitive,
    AfterSensitive,
    ReplacePaths,
}

/// In the order of [`Field`], then those that are only read.
static ENTRY: [Wanted; 11] = [
    Type::TEXT.named("address"),
    Type::TEXT.named("module_address"),
    Type::TEXT.named("mode"),
    Type::TEXT.named("type"),
    Type::TEXT.named("name"),
    Type::INDEX.named("index"),
    Type::TEXT.named("provider_name"),
    Type::TEXT.named("deposed"),
    Type::OBJECT.named("change"),
    Type::TEXT.named("previous_address"),
    Type::ANY.named("action_reason"),
];
static CHANGE: [Wanted; 10] = [
    Type::LIST.named("actions"),
    Type::ANY.named("before"),
    Type::ANY.named("after"),
    Type::MASK.named("after_unknown"),
    Type::MASK.named("before_sensitive"),
    Type::MASK.named("after_sensitive"),
    Type::LIST.named("replace_paths"),
    Type::OBJECT.named("importing"),
    Type::ANY.named("before_identity"),
    Type::ANY.named("after_identity"),
];

impl Field {
    pub(crate) fn name(self) -> &'static str {
        match (self as usize).checked_sub(Self::Actions as usize) {
            None => ENTRY[self as usize].name(),
            Some(in_change) => CHANGE[in_change].name(),
        }
    }
}

/// Where an entry and its kept fields are. An absent or null field has an empty span.
pub(crate) struct ResourceChange {
    pub(crate) span: Span,
    fields: [Span; Field::ReplacePaths as usize + 1],
}

impl ResourceChange {
    /// Finds and checks the fields of `entry`, and counts it into `delta`.
    pub(crate) fn read(entry: Node<'_>, delta: &mut Delta) -> Result<Self, PlanError> {
        Type::OBJECT.check("resource_changes[]", entry)?;
        let node = |span: Span| (!span.is_empty()).then(|| entry.document().node(span));
        let (mut of_entry, mut of_change) = ([Span::default(); 11], [Span::default(); 10]);
        locate(entry, &ENTRY, &mut of_entry)?;
        let [kept @ .., change, previous_address, _] = of_entry;
        if let Some(change) = node(change) {
            locate(change, &CHANGE, &mut of_change)?;
        }
        let [kept_of_change @ .., importing, _, _] = of_change;
        let ([address, _, mode, ..], [actions, .., replace_paths]) = (kept, kept_of_change);
        let [address, previous_address, actions, replace_paths, importing] =
            [address, previous_address, actions, replace_paths, importing].map(node);

        let moved =
            previous_address.is_some_and(|old| old.as_str() != address.and_then(Node::as_str));
        let mut own =
            Delta { imported: importing.is_some().into(), moved: moved.into(), ..Delta::default() };
        for action in actions.into_iter().flat_map(Node::elements) {
            Type::TEXT.check("actions[]", action)?;
            match action.as_str().as_deref() {
                Some("create") => own.add = 1,
                Some("update") => own.change = 1,
                Some("delete") => own.destroy = 1,
                Some("forget") => own.forgotten = 1,
                _ => {}
            }
        }
        // OpenTofu lists the ephemeral resources that it opens, which leave nothing behind.
        if !node(mode).is_some_and(|mode| mode.is_str("ephemeral")) {
            *delta += own;
        }
        for path in replace_paths.into_iter().flat_map(Node::elements) {
            Type::LIST.check("replace_paths[]", path)?;
        }

        let mut fields = [Span::default(); _];
        fields[..kept.len()].copy_from_slice(&kept);
        fields[kept.len()..].copy_from_slice(&kept_of_change);
        Ok(Self { span: entry.span(), fields })
    }

    pub(crate) fn resource_type<'d>(&self, document: &'d Document<'d>) -> Cow<'d, str> {
        self.get(Field::Type, document).and_then(Node::as_str).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn get<'d>(&self, field: Field, document: &'d Document<'d>) -> Option<Node<'d>> {
        let span = self.fields[field as usize];
        (!span.is_empty()).then(|| document.node(span))
    }
}
