//! One entry of `resource_changes`, or of a list like it.

use std::borrow::Cow;

use super::fields::{Fields, Type};
use super::{Delta, PlanError, format};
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

/// Rules pick entries by their mode, type and actions, so none would fire on an entry that has one
/// of these faults. No real plan has any.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Defect {
    UnknownMode,
    NoType,
    NoAddress,
    NoActions,
    UnknownAction,
}

/// Where an entry and its kept fields are. An absent or null field has an empty span.
pub(crate) struct ResourceChange {
    pub(crate) span: Span,
    fields: [Span; Field::ReplacePaths as usize + 1],
    #[cfg_attr(not(feature = "_eval"), expect(dead_code))]
    pub(crate) defect: Option<Defect>,
}

/// All the fields of an entry, and of its `change` if it has one.
pub(crate) struct Entry<'d> {
    pub(crate) own: Fields<'d, 12>,
    pub(crate) change: Option<Fields<'d, 11>>,
}

impl<'d> Entry<'d> {
    pub(crate) fn read(entry: Node<'d>) -> Result<Self, PlanError> {
        let own = format::RESOURCE_CHANGE.read_unrolled(entry)?;
        let [.., change, _] = own.spans;
        if change.is_empty() {
            return Ok(Self { own, change: None });
        }
        Ok(Self { own, change: Some(format::CHANGE.read_unrolled(entry.document().node(change))?) })
    }
}

impl ResourceChange {
    /// Finds and checks the fields of `entry`, and counts it into `delta`.
    pub(crate) fn read(entry: Node<'_>, delta: &mut Delta) -> Result<Self, PlanError> {
        Self::of(&Entry::read(entry)?, delta)
    }

    /// Checks what lies inside the fields of `entry`, and counts it into `delta`.
    pub(crate) fn of(entry: &Entry<'_>, delta: &mut Delta) -> Result<Self, PlanError> {
        let [address, previous_address, module, mode, kind, name, index, _, provider, deposed, ..] =
            entry.own.spans;
        let [kept @ .., importing, _, _, _] =
            entry.change.as_ref().map(|it| it.spans).unwrap_or_default();
        let [actions, before, after, unknown, before_mask, after_mask, paths] = kept;
        let node = |span: Span| (!span.is_empty()).then(|| entry.own.object.document().node(span));

        let moved = node(previous_address)
            .is_some_and(|old| old.as_str() != node(address).and_then(Node::as_str));
        let mut own = Delta {
            imported: (!importing.is_empty()).into(),
            moved: moved.into(),
            ..Delta::default()
        };
        let (mut has_action, mut has_unknown_action) = (false, false);
        if let Some(actions) = node(actions) {
            for action in actions.elements() {
                Type::TEXT.check("actions[]", action)?;
                match action.as_str().as_deref() {
                    Some("create") => own.add = 1,
                    Some("update") => own.change = 1,
                    Some("delete") => own.destroy = 1,
                    Some("forget") => own.forgotten = 1,
                    Some("no-op" | "read") => {}
                    _ => has_unknown_action = true,
                }
                has_action = true;
            }
        }
        let is_blank = |string: Span| string.len() <= r#""""#.len();
        let mode_name = node(mode).and_then(Node::as_str).unwrap_or_default();
        let defect = match &*mode_name {
            "ephemeral" => None,
            name if !matches!(name, "managed" | "data" | "") => Some(Defect::UnknownMode),
            _ if is_blank(kind) => Some(Defect::NoType),
            _ if is_blank(address) => Some(Defect::NoAddress),
            _ if !has_action => Some(Defect::NoActions),
            _ => has_unknown_action.then_some(Defect::UnknownAction),
        };
        own.defective = defect.is_some().into();
        // OpenTofu lists the ephemeral resources that it opens, which leave nothing behind.
        if mode_name != "ephemeral" {
            *delta += own;
        }
        if let Some(paths) = node(paths) {
            paths.elements().try_for_each(|path| Type::LIST.check("replace_paths[]", path))?;
        }

        #[rustfmt::skip]
        let fields = [
            address, module, mode, kind, name, index, provider, deposed,
            actions, before, after, unknown, before_mask, after_mask, paths,
        ];
        Ok(Self { span: entry.own.object.span(), fields, defect })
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
