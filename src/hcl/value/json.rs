//! Reads values from JSON, merging in the unknowns that a plan keeps apart.

use std::borrow::Cow;
use std::fmt;

use super::{Number, Reason, Text, Unknown, Value, quote};
use crate::json::{Kind, Node};

/// Where a value stands. Written out only for the few values that are hidden.
#[derive(Clone, Copy)]
pub(crate) enum Path<'p> {
    Root(&'p str),
    Key(&'p Path<'p>, &'p str),
    Index(&'p Path<'p>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(name) => f.write_str(name),
            Self::Key(parent, key) if hcl_edit::Ident::try_new(*key).is_ok() => {
                write!(f, "{parent}.{key}")
            }
            Self::Key(parent, key) => write!(f, "{parent}[{}]", quote(key)),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

/// Turns nodes that live for `'d` into values that live for `'a`.
pub(crate) struct Reader<'d, 'a> {
    keep: fn(Cow<'d, str>) -> Text<'a>,
}

impl<'d> Reader<'d, 'd> {
    /// Values borrow their text from the document.
    pub const BORROWING: Self = Self { keep: Text::from };
}

impl<'d, 'a> Reader<'d, 'a> {
    /// Values outlive the document.
    pub const COPYING: Self = Self { keep: |text| Text::copy(&text) };

    /// The value of `node` under `mask`, its part of `after_unknown`. A plan leaves out or nulls
    /// what is unknown, so either alone gives a value.
    pub fn read(
        &self,
        node: Option<Node<'d>>,
        mask: Option<Node<'d>>,
        path: Path,
    ) -> Option<Value<'a>> {
        let mask = mask.filter(|&mask| marks_anything(mask));
        match (node, mask) {
            (Some(node), None) => Some(self.known(node, path)),
            (Some(node), Some(mask))
                if node.kind() == Kind::Array && mask.kind() == Kind::Array =>
            {
                let (mut nodes, mut masks) = (node.elements().fuse(), mask.elements().fuse());
                Some(Value::list((0..).map_while(|index| {
                    self.read(nodes.next(), masks.next(), Path::Index(&path, index))
                })))
            }
            (Some(node), Some(mask))
                if node.kind() == Kind::Object && mask.kind() == Kind::Object =>
            {
                Some(self.masked_object(node, mask, path))
            }
            (_, Some(_)) => {
                Some(Value::Unknown(Unknown::new(Reason::AfterApply, path.to_string().into())))
            }
            (None, None) => None,
        }
    }

    pub fn known(&self, node: Node<'d>, path: Path) -> Value<'a> {
        match node.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(node.as_bool() == Some(true)),
            Kind::Number => Number::parse(node.raw()).map_or_else(
                || Value::Unknown(Unknown::new(Reason::HugeNumber, path.to_string().into())),
                Value::Number,
            ),
            Kind::String => Value::classify(self.text(node), || path.to_string()),
            Kind::Array => Value::list(
                node.elements()
                    .enumerate()
                    .map(|(index, item)| self.known(item, Path::Index(&path, index))),
            ),
            Kind::Object => Value::object(node.members().map(|(key, item)| {
                let key = self.text(key);
                let item = self.known(item, Path::Key(&path, &key));
                (key, item)
            })),
        }
    }

    fn masked_object(&self, node: Node<'d>, mask: Node<'d>, path: Path) -> Value<'a> {
        let mut places =
            std::collections::BTreeMap::<Cow<'d, str>, (Option<Node>, Option<Node>)>::new();
        for (key, item) in node.members() {
            places.entry(key.as_str().unwrap_or_default()).or_default().0 = Some(item);
        }
        for (key, item) in mask.members() {
            places.entry(key.as_str().unwrap_or_default()).or_default().1 = Some(item);
        }
        Value::object(places.into_iter().filter_map(|(key, (node, mask))| {
            let item = self.read(node, mask, Path::Key(&path, &key))?;
            Some(((self.keep)(key), item))
        }))
    }

    fn text(&self, node: Node<'d>) -> Text<'a> {
        (self.keep)(node.as_str().unwrap_or_default())
    }
}

fn marks_anything(mask: Node) -> bool {
    match mask.kind() {
        Kind::Array => mask.elements().any(marks_anything),
        Kind::Object => mask.members().any(|(_, item)| marks_anything(item)),
        _ => mask.as_bool() == Some(true),
    }
}
