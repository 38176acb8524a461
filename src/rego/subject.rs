//! Tells which resource a result is about, and which attribute a doubt is about.

use std::cell::OnceCell;
use std::fmt::Write;

use foldhash::HashSet;

use super::value::{Array, Container, Object, Origin, Value, quote};
use crate::json::Kind;

/// The keys under which a plan lists resources.
const RESOURCE_LISTS: [&str; 3] = ["resource_changes", "resources", "resource_drift"];

pub(super) struct Subjects<'a> {
    root: &'a Container<'a>,
    addresses: OnceCell<HashSet<&'a str>>,
}

impl<'a> Subjects<'a> {
    pub fn new(root: &'a Container<'a>) -> Self {
        Self { root, addresses: OnceCell::new() }
    }

    /// Of the resources that the rule had `at_hand`, the first that its message names, or else the
    /// first. With none at hand, the only one that the message names.
    pub fn of<'v>(
        &self,
        at_hand: impl Iterator<Item = &'v Value<'a>>,
        message: &str,
    ) -> Option<&'a str>
    where
        'a: 'v,
    {
        let mut at_hand: Vec<_> = at_hand.filter_map(|value| self.address_of(value)).collect();
        at_hand.dedup();
        let words =
            message.split_whitespace().map(|word| word.trim_matches(|c| "'\"`(),.:;".contains(c)));
        if let [first, others @ ..] = &at_hand[..] {
            let mut named = words.take_while(|_| !others.is_empty());
            return Some(
                named.find_map(|word| at_hand.iter().find(|&&own| own == word)).unwrap_or(first),
            );
        }
        let mut named = words.filter(|word| word.contains('.')).filter_map(|word| self.known(word));
        named.next().filter(|&first| named.all(|other| other == first))
    }

    /// A part of a resource stands for it, and so does an object that a rule has made with its `address`.
    fn address_of(&self, value: &Value<'a>) -> Option<&'a str> {
        match value {
            Value::Object(Object::Read(part)) | Value::Array(Array::Read(part)) => {
                Some(resource_around(part)?.1)
            }
            Value::Object(built) => self.known(built.field("address")?.spelling()?),
            _ => None,
        }
    }

    fn known(&self, address: &str) -> Option<&'a str> {
        let addresses = self.addresses.get_or_init(|| {
            let changes =
                self.root.inner("terraform").unwrap_or(self.root).inner("resource_changes");
            changes
                .into_iter()
                .flat_map(Container::inners)
                .filter_map(|entry| entry.string("address"))
                .collect()
        });
        addresses.get(address).copied()
    }
}

/// The entry of a resource at or around `part`, with its address.
pub(super) fn resource_around<'a>(part: &'a Container<'a>) -> Option<(&'a Container<'a>, &'a str)> {
    let entries = part
        .lineage()
        .filter(|entry| entry.parent.is_some_and(|list| RESOURCE_LISTS.contains(&list.name())));
    entries.filter_map(|entry| Some((entry, entry.string("address")?))).last()
}

/// The address of the resource in which a hidden value stands, and its path from there, such as
/// `change.after.ingress[0]`. Outside of any resource, the path is from the root.
pub(super) fn attribute(origin: Origin<'_>) -> Option<(Option<&str>, String)> {
    let (holder, position) = origin.attribute?;
    let resource = resource_around(holder);
    let inner = holder
        .lineage()
        .take_while(|&part| resource.is_none_or(|(entry, _)| !std::ptr::eq(part, entry)));
    let mut steps = vec![(holder, position)];
    steps.extend(inner.filter_map(|part| Some((part.parent?, part.position as usize))));
    let mut path = String::new();
    for (container, position) in steps.into_iter().rev() {
        let key = container.key_text(position);
        let is_name =
            !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        _ = match container.node().kind() {
            Kind::Array => write!(path, "[{position}]"),
            _ if is_name => write!(path, "{}{key}", if path.is_empty() { "" } else { "." }),
            _ => write!(path, "[{}]", quote(key)),
        };
    }
    Some((resource.map(|(_, address)| address), path))
}
