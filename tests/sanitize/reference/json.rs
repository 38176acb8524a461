//! A JSON tree that forgets nothing: spelling, key order and repeated keys all stay.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(String),
    String(Text),
    Array(Vec<Json>),
    Object(Vec<(Text, Json)>),
}

/// A JSON string.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// As written, with its quotes.
    pub spelling: String,
    /// Unescaped, with U+FFFD for each lone surrogate.
    pub value: String,
}

impl Text {
    pub fn new(value: &str) -> Self {
        Self { spelling: serde_json::to_string(value).unwrap(), value: value.to_owned() }
    }

    fn parse(spelling: &str) -> Self {
        // Read as bytes, a lone surrogate is three invalid ones of which the first is 0xED.
        let bytes = serde_json::Deserializer::from_str(spelling).deserialize_bytes(Bytes).unwrap();
        let mut value = String::new();
        for chunk in bytes.utf8_chunks() {
            value += chunk.valid();
            if chunk.invalid().starts_with(&[0xED]) {
                value.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Self { spelling: spelling.to_owned(), value }
    }

    pub fn has_lone_surrogate(&self) -> bool {
        serde_json::from_str::<String>(&self.spelling).is_err()
    }
}

impl Json {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self::from_raw)
    }

    fn from_raw(raw: &RawValue) -> Self {
        let text = raw.get();
        match text.as_bytes()[0] {
            b'n' => Self::Null,
            b't' => Self::Bool(true),
            b'f' => Self::Bool(false),
            b'"' => Self::String(Text::parse(text)),
            b'[' => {
                let elements: Vec<&RawValue> = serde_json::from_str(text).unwrap();
                Self::Array(elements.into_iter().map(Self::from_raw).collect())
            }
            b'{' => serde_json::Deserializer::from_str(text).deserialize_map(Members).unwrap(),
            _ => Self::Number(text.to_owned()),
        }
    }

    pub fn string(value: &str) -> Self {
        Self::String(Text::new(value))
    }

    pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, Json)>) -> Self {
        Self::Object(members.into_iter().map(|(key, value)| (Text::new(key), value)).collect())
    }

    /// The value of `key`, or null.
    pub fn get(&self, key: &str) -> &Json {
        let member = self.members().iter().rfind(|(name, _)| name.value == key);
        member.map_or(&Self::Null, |(_, value)| value)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(&text.value),
            _ => None,
        }
    }

    pub fn members(&self) -> &[(Text, Json)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    pub fn elements(&self) -> &[Json] {
        match self {
            Self::Array(elements) => elements,
            _ => &[],
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Object(_))
    }

    /// The values directly inside this one, each with the step that leads to it.
    pub fn children(&self) -> Vec<(Step, &Json)> {
        let members = self.members().iter().map(|(key, value)| (Step::key(&key.value), value));
        let elements = self.elements().iter().enumerate().map(|(n, value)| (Step::Index(n), value));
        members.chain(elements).collect()
    }

    /// This value and everything inside it, each with its place.
    pub fn descendants(&self) -> Vec<(Place, &Json)> {
        let mut all = vec![(Place::new(), self)];
        for (step, child) in self.children() {
            for (mut place, value) in child.descendants() {
                place.insert(0, step.clone());
                all.push((place, value));
            }
        }
        all
    }

    /// The string values at or under this one.
    pub fn strings(&self) -> Vec<&str> {
        self.descendants().into_iter().filter_map(|(_, value)| value.as_str()).collect()
    }

    /// How many containers deep this value goes.
    pub fn depth(&self) -> usize {
        let inside = self.children().iter().map(|(_, child)| child.depth()).max();
        inside.unwrap_or(0) + usize::from(self.is_container())
    }

    /// A copy in which each outermost value that `replace` answers for is that answer.
    pub fn rewrite(&self, replace: &mut impl FnMut(&[Step], &Json) -> Option<Json>) -> Json {
        self.rewrite_at(&[], replace)
    }

    fn rewrite_at(
        &self,
        place: &[Step],
        replace: &mut impl FnMut(&[Step], &Json) -> Option<Json>,
    ) -> Json {
        if let Some(replacement) = replace(place, self) {
            return replacement;
        }
        let children = self.children().into_iter();
        let children =
            children.map(|(step, child)| child.rewrite_at(&[place, &[step]].concat(), replace));
        match self {
            Self::Array(_) => Self::Array(children.collect()),
            Self::Object(members) => {
                Self::Object(members.iter().map(|(key, _)| key.clone()).zip(children).collect())
            }
            scalar => scalar.clone(),
        }
    }
}

/// Compact JSON.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(spelling) | Self::String(Text { spelling, .. }) => f.write_str(spelling),
            Self::Array(elements) => {
                let elements: Vec<_> = elements.iter().map(Self::to_string).collect();
                write!(f, "[{}]", elements.join(","))
            }
            Self::Object(members) => {
                let members: Vec<_> = members
                    .iter()
                    .map(|(key, value)| format!("{}:{value}", key.spelling))
                    .collect();
                write!(f, "{{{}}}", members.join(","))
            }
        }
    }
}

/// The way from a value to one inside it.
pub type Place = Vec<Step>;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl Step {
    pub fn key(name: &str) -> Self {
        Self::Key(name.to_owned())
    }
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Json, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            members.push((Text::parse(key.get()), Json::from_raw(value)));
        }
        Ok(Json::Object(members))
    }
}

struct Bytes;

impl Visitor<'_> for Bytes {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}
