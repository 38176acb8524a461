//! Turns YAML into JSON as OPA does.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::scalar::{Meaning, spell_float};
use super::{Cause, Content, Documents, Node, Scalar, Tag, YamlError};
use crate::eval::budget::Budget;

/// The first document as JSON text, as OPA reads it: the last of a repeated key stands, and further
/// documents are ignored. The caller pays for keeping the result.
pub(crate) fn to_json(text: &str, budget: &Budget) -> Result<String, YamlError> {
    let mut documents = Documents::new(text, budget)?;
    Converter { is_strict: false, budget }.convert(documents.read()?.as_deref())
}

/// Like [`to_json`], for a file of which no part may be lost: a repeated key or a second document
/// is an error.
pub(crate) fn data_to_json(text: &str, budget: &Budget) -> Result<String, YamlError> {
    let mut documents = Documents::new(text, budget)?;
    Converter { is_strict: true, budget }.convert(documents.read_only_one()?.as_deref())
}

struct Converter<'b> {
    is_strict: bool,
    budget: &'b Budget,
}

type Members<'n> = BTreeMap<Cow<'n, str>, &'n Node<'n>>;

impl Converter<'_> {
    fn convert(&self, root: Option<&Node<'_>>) -> Result<String, YamlError> {
        let Some(root) = root else { return Ok("null".to_owned()) };
        let mut out = String::new();
        self.write(root, &mut out)?;
        Ok(out)
    }

    fn write(&self, node: &Node<'_>, out: &mut String) -> Result<(), YamlError> {
        match &node.content {
            Content::Scalar(scalar) => match resolve(scalar).ok_or(Cause::Value.at(node.offset))? {
                Resolved::Text(text) => self.write_string(&text, out)?,
                Resolved::Literal(literal) => self.budget.append(out, &literal)?,
            },
            Content::Sequence(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    self.budget.append(out, if index == 0 { "" } else { "," })?;
                    self.write(item, out)?;
                }
                out.push(']');
            }
            Content::Mapping(_) => {
                let mut members = Members::new();
                self.gather(node, &mut members)?;
                out.push('{');
                for (index, (key, value)) in members.iter().enumerate() {
                    self.budget.append(out, if index == 0 { "" } else { "," })?;
                    self.write_string(key, out)?;
                    out.push(':');
                    self.write(value, out)?;
                }
                out.push('}');
            }
        }
        Ok(())
    }

    fn write_string(&self, text: &str, out: &mut String) -> Result<(), YamlError> {
        Ok(self.budget.append(out, &serde_json::Value::from(text).to_string())?)
    }

    /// Adds the members of `mapping` to `members`, in place of any of the same name.
    fn gather<'n>(
        &self,
        mapping: &'n Node<'n>,
        members: &mut Members<'n>,
    ) -> Result<(), YamlError> {
        let Content::Mapping(pairs) = &mapping.content else {
            return Err(Cause::Merge.at(mapping.offset));
        };
        let mut written = HashSet::new();
        for [key, value] in pairs {
            self.budget.spend(4)?;
            match &value.content {
                // Of several merged mappings, the first wins.
                Content::Sequence(all) if key.is_merge_key() => {
                    all.iter().rev().try_for_each(|merged| self.gather(merged, members))?;
                }
                _ if key.is_merge_key() => self.gather(value, members)?,
                _ => {
                    let name = name_of(key).ok_or(Cause::Key.at(key.offset))?;
                    if self.is_strict && !written.insert(name.clone()) {
                        return Err(Cause::RepeatedKey.at(key.offset));
                    }
                    members.insert(name, value);
                }
            }
        }
        Ok(())
    }
}

/// A scalar as JSON has it.
enum Resolved<'n> {
    Text(Cow<'n, str>),
    /// The spelling of a number, a boolean or null.
    Literal(String),
}

fn resolve<'n>(Scalar { text, tag }: &'n Scalar<'_>) -> Option<Resolved<'n>> {
    let meaning = match tag {
        Tag::String | Tag::Timestamp | Tag::Custom => {
            return Some(Resolved::Text(text.as_ref().into()));
        }
        Tag::Binary => {
            let bytes = BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).ok()?;
            return Some(Resolved::Text(String::from_utf8_lossy(&bytes).into_owned().into()));
        }
        Tag::Plain | Tag::Null | Tag::Boolean | Tag::Number => Meaning::of(text),
    };
    Some(Resolved::Literal(match (meaning, tag) {
        (Meaning::Text, Tag::Plain) => return Some(Resolved::Text(text.as_ref().into())),
        (Meaning::Null, Tag::Plain | Tag::Null) => "null".to_owned(),
        (Meaning::Boolean(value), Tag::Plain | Tag::Boolean) => value.to_string(),
        (Meaning::Integer(value), Tag::Plain | Tag::Number) => value.to_string(),
        (Meaning::Float(value), Tag::Plain | Tag::Number) if value.is_finite() => {
            spell_float(value, -6..21)
        }
        _ => return None,
    }))
}

fn name_of<'n>(key: &'n Node<'_>) -> Option<Cow<'n, str>> {
    let Content::Scalar(scalar) = &key.content else { return None };
    match resolve(scalar)? {
        Resolved::Text(text) => Some(text),
        Resolved::Literal(literal) => (literal != "null").then_some(literal.into()),
    }
}
