//! Reads values from JSON, merging in the unknowns that a plan keeps apart.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use super::{Number, RecentValues, Text, Value, quote};
use crate::eval::budget::{Budget, Exhausted};
use crate::eval::hidden::Concealment;
use crate::hcl::hidden::Hidden;
use crate::json::{Kind, Node};
use crate::sanitize::contains_token;

/// The memory of one element or member of a collection that doubles as it grows.
const SLOT_BYTES: usize = 2 * size_of::<(Text, Value)>();
const TYPICAL_MEMBER_BYTES: usize = 16;

/// Where a value stands. Written out only for the few values that are hidden.
#[derive(Clone, Copy)]
pub(crate) enum Path<'p> {
    Root(&'p str),
    Key(&'p Path<'p>, &'p str),
    Index(&'p Path<'p>, usize),
}

impl Path<'_> {
    fn unknown<'a>(self, reason: Concealment) -> Value<'a> {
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

/// Turns JSON nodes into values, paying for each.
pub(crate) struct Reader<'d, 'a, 'b, K> {
    /// Makes the text of a value from a string of the document, by borrowing or by copying it.
    keep: K,
    budget: &'b Budget,
    recent: Option<&'b RecentValues<'d, 'a>>,
}

impl<'d, 'a, 'b, K: Fn(Cow<'d, str>) -> Text<'a>> Reader<'d, 'a, 'b, K> {
    pub fn new(keep: K, budget: &'b Budget) -> Self {
        Self { keep, budget, recent: None }
    }

    /// Takes what it can from `recent`, and leaves there what it reads.
    pub fn reusing(self, recent: &'b RecentValues<'d, 'a>) -> Self {
        Self { recent: Some(recent), ..self }
    }

    /// The value of `node`, with an unknown wherever `mask`, its part of `after_unknown`, is true.
    /// A plan leaves out what is unknown, so there can be a value even without a `node`.
    pub fn read(
        &self,
        node: Option<Node<'d>>,
        mask: Option<Node<'d>>,
        path: Path,
    ) -> Result<Option<Value<'a>>, Exhausted> {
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
                Value::list(items.collect::<Result<Vec<_>, Exhausted>>()?)
            }
            Some(node) if mask.kind() == Kind::Object => self.masked_object(node, mask, path)?,
            _ => path.unknown(Concealment::AfterApply),
        };
        self.pay_for(&value).map(|()| Some(value))
    }

    /// The value of `node`, of which nothing is unknown.
    pub fn known(&self, node: Node<'d>, path: Path) -> Result<Value<'a>, Exhausted> {
        let read = || {
            let value = self.convert(node, path)?;
            self.pay_for(&value).map(|()| value)
        };
        self.recent.map_or_else(read, |recent| recent.get(node, self.budget, read))
    }

    /// Converts `node`, paying for what is inside it. The caller pays for the value itself.
    #[inline(always)]
    fn convert(&self, node: Node<'d>, path: Path) -> Result<Value<'a>, Exhausted> {
        Ok(match node.kind() {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(node.as_bool() == Some(true)),
            Kind::Number => Number::parse(node.raw())
                .map_or_else(|| path.unknown(Concealment::HugeNumber), Value::Number),
            Kind::String => Value::classify((self.keep)(text_of(node)), || path.to_string()),
            Kind::Array => self.known_list(node, path)?,
            Kind::Object => self.known_object(node, path)?,
        })
    }

    fn known_list(&self, node: Node<'d>, path: Path) -> Result<Value<'a>, Exhausted> {
        let mut items = Vec::new();
        for item in node.elements() {
            let item = self.convert(item, Path::Index(&path, items.len()))?;
            self.pay_for(&item)?;
            items.push(item);
        }
        Ok(Value::list(items))
    }

    fn known_object(&self, node: Node<'d>, path: Path) -> Result<Value<'a>, Exhausted> {
        // Room for about as many members as there are, so that a small list seldom has to grow.
        let mut members = Vec::with_capacity((node.raw().len() / TYPICAL_MEMBER_BYTES).min(8));
        for (key, item) in node.members() {
            let key = (self.keep)(text_of(key));
            let item = self.convert(item, Path::Key(&path, &key))?;
            self.budget.allocate(key.len() + SLOT_BYTES + item.footprint())?;
            members.push((key, item));
        }
        Ok(object(members, path))
    }

    fn masked_object(
        &self,
        node: Node<'d>,
        mask: Node<'d>,
        path: Path,
    ) -> Result<Value<'a>, Exhausted> {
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
                self.budget.allocate(key.len())?;
                members.push(((self.keep)(key), item));
            }
        }
        Ok(object(members, path))
    }

    #[inline]
    fn pay_for(&self, value: &Value) -> Result<(), Exhausted> {
        self.budget.allocate(SLOT_BYTES + value.footprint())
    }
}

/// An object, unless one of its keys holds a token: then any key might be there.
fn object<'a>(members: Vec<(Text<'a>, Value<'a>)>, path: Path) -> Value<'a> {
    if members.iter().any(|(key, _)| contains_token(key)) {
        path.unknown(Concealment::PartlySensitive)
    } else {
        Value::object(members)
    }
}

#[inline(always)]
fn text_of(string: Node<'_>) -> Cow<'_, str> {
    string.as_str().unwrap_or_default()
}

/// Whether a part of `after_unknown` has a `true`.
fn marks_anything(mask: Node) -> bool {
    match mask.kind() {
        Kind::Array => mask.elements().any(marks_anything),
        Kind::Object => mask.members().any(|(_, item)| marks_anything(item)),
        _ => mask.as_bool() == Some(true),
    }
}
