//! One entry of `resource_changes`.

use super::fields::{Type, pick};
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
const ENTRY: [(&str, Type); 11] = [
    ("address", Type::TEXT),
    ("module_address", Type::TEXT),
    ("mode", Type::TEXT),
    ("type", Type::TEXT),
    ("name", Type::TEXT),
    ("index", Type::INDEX),
    ("provider_name", Type::TEXT),
    ("deposed", Type::TEXT),
    ("change", Type::OBJECT),
    ("previous_address", Type::TEXT),
    ("action_reason", Type::ANY),
];
const CHANGE: [(&str, Type); 10] = [
    ("actions", Type::LIST),
    ("before", Type::ANY),
    ("after", Type::ANY),
    ("after_unknown", Type::MASK),
    ("before_sensitive", Type::MASK),
    ("after_sensitive", Type::MASK),
    ("replace_paths", Type::LIST),
    ("importing", Type::OBJECT),
    ("before_identity", Type::ANY),
    ("after_identity", Type::ANY),
];

impl Field {
    pub(crate) fn name(self) -> &'static str {
        match (self as usize).checked_sub(Self::Actions as usize) {
            None => ENTRY[self as usize].0,
            Some(in_change) => CHANGE[in_change].0,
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
        let [of_entry @ .., change, previous_address, _] = pick(Some(entry), &ENTRY)?;
        let [of_change @ .., importing, _, _] = pick(change, &CHANGE)?;
        let ([address, ..], [actions, .., replace_paths]) = (of_entry, of_change);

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
        *delta += own;
        for path in replace_paths.into_iter().flat_map(Node::elements) {
            Type::LIST.check("replace_paths[]", path)?;
        }

        let fields = std::array::from_fn(|field| {
            let value = of_entry.get(field).unwrap_or_else(|| &of_change[field - of_entry.len()]);
            value.map(Node::span).unwrap_or_default()
        });
        Ok(Self { span: entry.span(), fields })
    }

    #[inline]
    pub(crate) fn get<'d>(&self, field: Field, document: &'d Document<'d>) -> Option<Node<'d>> {
        let span = self.fields[field as usize];
        (span != Span::default()).then(|| document.node(span))
    }
}
