//! Reads values from JSON, merging in the unknowns that a plan keeps apart.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use super::{Hidden, Number, Text, Value, quote};
use crate::eval::budget::{Budget, Exhausted};
use crate::eval::hidden::Reason;
use crate::json::{Kind, Node};
use crate::sanitize::contains_token;

/// The memory of one element or member of a collection that doubles as it grows.
const SLOT_BYTES: usize = 2 * size_of::<(Text, Value)>();

/// Where a value stands. Written out only for the few values that are hidden.
#[derive(Clone, Copy)]
pub(crate) enum Path<'p> {
    Root(&'p str),
    Key(&'p Path<'p>, &'p str),
    Index(&'p Path<'p>, usize),
}

impl Path<'_> {
    fn unknown<'a>(self, reason: Reason) -> Value<'a> {
        Hidden::unknown(reason, self.to_string().into()).into()
    }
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

/// Turns nodes that live for `'d` into values that live for `'a`, paying for each.
pub(crate) struct Reader<'d, 'a, 'b> {
    keep: fn(Cow<'d, str>) -> Text<'a>,
    budget: &'b Budget,
}

type Read<T> = Result<T, Exhausted>;

impl<'d, 'b> Reader<'d, 'd, 'b> {
    /// Values borrow their text from the document.
    pub fn borrowing(budget: &'b Budget) -> Self {
        Self { keep: Text::from, budget }
    }
}

impl<'d, 'a, 'b> Reader<'d, 'a, 'b> {
    /// Values outlive the document.
    pub fn copying(budget: &'b Budget) -> Self {
        Self { keep: |text| Text::copy(&text), budget }
    }

    /// The value of `node` under `mask`, its part of `after_unknown`. A plan leaves out or nulls
    /// what is unknown, so either alone gives a value.
    pub fn read(
        &self,
        node: Option<Node<'d>>,
        mask: Option<Node<'d>>,
        path: Path,
    ) -> Read<Option<Value<'a>>> {
        self.budget.scan(mask.map_or(0, |mask| mask.raw().len()))?;
        let Some(mask) = mask.filter(|&mask| marks_anything(mask)) else {
            return node.map(|node| self.known(node, path)).transpose();
        };
        let value = match node.filter(|node| node.kind() == mask.kind()) {
            Some(node) if mask.kind() == Kind::Array => {
                let (mut nodes, mut masks) = (node.elements().fuse(), mask.elements().fuse());
                let items = (0..).map_while(|index| {
                    self.read(nodes.next(), masks.next(), Path::Index(&path, index)).transpose()
                });
                Value::list(items.collect::<Read<Vec<_>>>()?)
            }
            Some(node) if mask.kind() == Kind::Object => self.masked_object(node, mask, path)?,
            _ => path.unknown(Reason::AfterApply),
        };
        self.pay_for(value).map(Some)
    }

    pub fn known(&self, node: Node<'d>, path: Path) -> Read<Value<'a>> {
        self.pay_for(match node.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(node.as_bool() == Some(true)),
            Kind::Number => Number::parse(node.raw())
                .map_or_else(|| path.unknown(Reason::HugeNumber), Value::Number),
            Kind::String => Value::classify((self.keep)(text_of(node)), || path.to_string()),
            Kind::Array => {
                let items = node.elements().enumerate();
                let items = items.map(|(index, item)| self.known(item, Path::Index(&path, index)));
                Value::list(items.collect::<Read<Vec<_>>>()?)
            }
            Kind::Object => {
                let members = node.members().map(|(key, item)| {
                    let key = self.key(text_of(key))?;
                    self.known(item, Path::Key(&path, &key)).map(|item| (key, item))
                });
                object(members.collect::<Read<_>>()?, path)
            }
        })
    }

    fn masked_object(&self, node: Node<'d>, mask: Node<'d>, path: Path) -> Read<Value<'a>> {
        let mut places = BTreeMap::<Cow<'d, str>, [Option<Node>; 2]>::new();
        let mut memory = self.budget.charge(0)?;
        for (side, object) in [node, mask].into_iter().enumerate() {
            for (key, item) in object.members() {
                memory.grow(SLOT_BYTES)?;
                places.entry(text_of(key)).or_default()[side] = Some(item);
            }
        }
        let mut members = Vec::with_capacity(places.len());
        for (key, [node, mask]) in places {
            if let Some(item) = self.read(node, mask, Path::Key(&path, &key))? {
                members.push((self.key(key)?, item));
            }
        }
        Ok(object(members, path))
    }

    fn key(&self, key: Cow<'d, str>) -> Read<Text<'a>> {
        self.budget.allocate(key.len()).map(|()| (self.keep)(key))
    }

    fn pay_for(&self, value: Value<'a>) -> Read<Value<'a>> {
        self.budget.allocate(SLOT_BYTES + value.footprint()).map(|()| value)
    }
}

/// An object, unless one of its keys holds a token: then any key might be there.
fn object<'a>(members: Vec<(Text<'a>, Value<'a>)>, path: Path) -> Value<'a> {
    if members.iter().any(|(key, _)| contains_token(key)) {
        path.unknown(Reason::PartlySensitive)
    } else {
        Value::object(members)
    }
}

fn text_of(string: Node<'_>) -> Cow<'_, str> {
    string.as_str().unwrap_or_default()
}

fn marks_anything(mask: Node) -> bool {
    match mask.kind() {
        Kind::Array => mask.elements().any(marks_anything),
        Kind::Object => mask.members().any(|(_, item)| marks_anything(item)),
        _ => mask.as_bool() == Some(true),
    }
}
