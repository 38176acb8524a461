//! Takes the message of a finding, and its further fields, from a rule's value.

use super::value::{Fault, Notation, Value, Writer};
use crate::eval::budget::Budget;
use crate::verdict::Fields;

/// What a finding shows of a rule's value.
pub(super) struct Wording {
    pub message: String,
    /// All of a value that is no string, since two such may share a message.
    pub whole: Option<String>,
    pub details: Fields,
}

impl Wording {
    /// A string is the message itself, and an object may have one under `msg`. Anything else is shown as it is.
    pub fn of<'a>(value: &Value<'a>, budget: &'a Budget) -> Result<Self, Fault> {
        if let Some(message) = value.as_str() {
            return Ok(Self::plain(message.to_owned()));
        }
        let mut writer = Writer::new(budget);
        let whole = writer.bare(value).map(|()| writer.take())?;
        let message = match value {
            Value::Object(object) => object.field("msg").map(|message| (object, message)),
            _ => None,
        };
        let Some((object, message)) = message else {
            let is_text = value.spelling().is_some();
            return Ok(Self {
                whole: (!is_text).then(|| whole.clone()),
                message: whole,
                details: Fields::new(),
            });
        };
        let mut details = Fields::new();
        for (key, field) in object.iter() {
            let Some(key) = key.as_str().filter(|key| !matches!(*key, "msg" | "address")) else {
                continue;
            };
            writer.value(&field, Notation::Json)?;
            details.extend(
                serde_json::from_str(&writer.take()).ok().map(|field| (key.to_owned(), field)),
            );
        }
        Ok(Self {
            message: writer.bare(&message).map(|()| writer.take())?,
            whole: Some(whole),
            details,
        })
    }

    pub fn plain(message: String) -> Self {
        Self { message, whole: None, details: Fields::new() }
    }
}
