//! Builds regorus's values from YAML as OPA reads it: version 1.1, the first document, text for keys.

use std::cell::Cell;
use std::fmt;

use regorus::Value;
use regorus::value::Object;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::notation::{self, Notation};
use super::value;

/// How many values the aliases of one document may stand for.
const MAX_ALIASED: usize = 1_000_000;
/// How the parser ends its complaints about nesting and aliases, and so how ours ends.
const OVER_LIMIT: &str = "limit exceeded";

/// Its text may quote the document.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(super) struct YamlError(#[from] yaml_serde::Error);

impl YamlError {
    /// Whether the document is refused for its size, and may well be valid.
    pub(super) fn is_too_large(&self) -> bool {
        self.to_string().contains(OVER_LIMIT)
    }
}

pub(super) fn load(text: &str) -> Result<Value, YamlError> {
    let reader = Reader { text, values_left: &Cell::new(text.len() + MAX_ALIASED) };
    let first = yaml_serde::Deserializer::from_str(text).next();
    Ok(first.map_or(Ok(Value::Null), |document| reader.deserialize(document))?)
}

#[derive(Clone, Copy)]
struct Reader<'r> {
    text: &'r str,
    values_left: &'r Cell<usize>,
}

impl Reader<'_> {
    /// Whether `scalar`, which lies within the text, has neither quotes nor a tag that says it is text.
    fn is_bare(self, scalar: &str) -> bool {
        let offset = scalar.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        self.text.get(..offset).is_some_and(|before| {
            !before.ends_with(['"', '\'']) && !before.trim_end().ends_with("!!str")
        })
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, node: D) -> Result<Value, D::Error> {
        let left = self.values_left.get().checked_sub(1);
        self.values_left.set(left.ok_or_else(|| Error::custom(format!("alias {OVER_LIMIT}")))?);
        node.deserialize_any(self)
    }
}

macro_rules! visit_as_is {
    ($($method:ident($type:ty),)*) => {
        $(fn $method<E>(self, scalar: $type) -> Result<Value, E> { Ok(scalar.into()) })*
    };
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can express")
    }

    visit_as_is! {
        visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128), visit_str(&str),
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_f64<E: Error>(self, float: f64) -> Result<Value, E> {
        finite(float).ok_or_else(|| E::custom("a number is not finite"))
    }

    /// The parser follows YAML 1.2, which takes these for text.
    fn visit_borrowed_str<E>(self, scalar: &'de str) -> Result<Value, E> {
        Ok(match scalar {
            _ if !self.is_bare(scalar) => scalar.into(),
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => true.into(),
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => false.into(),
            _ => number(scalar).unwrap_or_else(|| scalar.into()),
        })
    }

    /// A tag of the author's own, such as `!Ref`, is dropped.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element_seed(self).transpose());
        Ok(items.collect::<Result<Vec<_>, _>>()?.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut object = Object::new();
        while let Some((key, member)) = fields.next_entry_seed(self, self)? {
            add_field(&mut object, key, member)
                .ok_or_else(|| Error::custom("a key is no scalar, or what is merged no mapping"))?;
        }
        Ok(object.into())
    }
}

fn add_field(object: &mut Object, key: Value, member: Value) -> Option<()> {
    match &key {
        Value::String(name) if &**name == "<<" => {
            let one = std::slice::from_ref(&member);
            // Of several mappings, the first wins.
            for merged in member.as_array().map_or(one, |all| all.as_slice()).iter().rev() {
                for (key, member) in merged.as_object().ok()?.iter() {
                    object.insert(key.clone(), member.clone());
                }
            }
        }
        Value::String(_) => _ = object.insert(key, member),
        Value::Bool(_) | Value::Number(_) => {
            object.insert(notation::to_text(&key, Notation::Json).ok()?.into(), member);
        }
        _ => return None,
    }
    Some(())
}

/// As in OPA, a whole number is an integer however it is spelled.
fn finite(float: f64) -> Option<Value> {
    float.is_finite().then(|| value::number(&float.to_string())).flatten()
}

/// As Go spells numbers: underscores count for nothing, and a leading zero means octal.
fn number(text: &str) -> Option<Value> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let text = text.replace('_', "").to_ascii_lowercase();
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let (digits, radix) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(whole) => value::number(&format!("{sign}{whole}")),
        Err(_) => finite(text.parse().ok()?),
    }
}
