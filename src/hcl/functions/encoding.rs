//! Functions that turn values into text and back, YAML aside.

use super::Call;
use crate::eval::budget::Budget;
use crate::eval::json;
use crate::hcl::budget::ValueBudget;
use crate::hcl::stop::{Fault, Outcome, Stop, fail};
use crate::hcl::value::{Measure, Opaque, Path, Reader, Reason, Style, Text, Unknown, Value};
use crate::json::JsonError;
use crate::sanitize::contains_token;

/// Bytes of values that one byte of JSON or CSV can give, near enough.
const EXPANSION: usize = 16;

pub(super) fn jsondecode<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    match &call.args[0] {
        // The sanitizer keeps the text around a secret, so a document that quotes one still parses.
        Value::Opaque(opaque) => match parse_json(
            &opaque.text,
            &format!("core::jsondecode({})", opaque.origin),
            call.budget,
        ) {
            Ok(value) if !has_token_in_a_key(&value) => Ok(value),
            Err(stop) if stop.is_fatal() => Err(stop),
            _ => Err(opaque.looked_into()),
        },
        plain => parse_json(&plain.to_text()?, "a decoded value", call.budget),
    }
}

fn parse_json<'a>(text: &str, origin: &str, budget: &Budget) -> Outcome<'a> {
    budget.allocate(text.len().saturating_mul(EXPANSION))?;
    let document = json::parse(text).map_err(|error| match error {
        JsonError::TooDeep { .. } => text_too_deep(),
        _ => Fault::new("the text is not valid JSON"),
    })?;
    Ok(Reader::COPYING.known(document.root(), Path::Root(origin)))
}

/// Fatal, since the text may be valid: a fallback in `core::try` would let its content pass unread.
pub(super) fn text_too_deep() -> Fault {
    Fault::new("the text nests too many levels deep").fatal()
}

fn has_token_in_a_key(value: &Value) -> bool {
    match value {
        Value::List(list) => list.iter().any(has_token_in_a_key),
        Value::Object(object) => {
            object.iter().any(|(key, item)| contains_token(key) || has_token_in_a_key(item))
        }
        _ => false,
    }
}

pub(super) fn jsonencode<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let value = call.args[0].wholly_known()?;
    reserve_text(value, call.budget)?;
    Ok(text_of(value, &value.render(Style::Json)))
}

pub(super) fn valuetostring<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let value = &call.args[0];
    let text = match value {
        Value::Null => "(null)".to_owned(),
        Value::Unknown(_) => "(unknown)".to_owned(),
        Value::Opaque(_) => return Ok(value.clone()),
        Value::List(_) | Value::Object(_) => {
            reserve_text(value, call.budget)?;
            value.render(Style::Indented)
        }
        _ => return value.to_text().map(Value::String),
    };
    Ok(match withheld(value) {
        Some(unknown) => unknown.sketched(text),
        None => text_of(value, &text),
    })
}

/// The first part that is unknown here but not to Terraform, which would write out its real value.
fn withheld<'v>(value: &'v Value) -> Option<&'v Unknown> {
    match value {
        Value::Unknown(unknown) if unknown.reason != Reason::AfterApply => Some(unknown),
        Value::List(list) => list.iter().find_map(withheld),
        Value::Object(object) => object.iter().find_map(|(_, item)| withheld(item)),
        _ => None,
    }
}

/// Pays for writing a value out, with its escapes and its indentation.
pub(super) fn reserve_text(value: &Value, budget: &Budget) -> Result<(), Stop> {
    let Measure { weight, depth, .. } = value.measure();
    Ok(budget.allocate(weight.saturating_mul(6 + depth as usize))?)
}

/// The `text` that was written for `value`, which is opaque if any part of that is.
fn text_of<'a>(value: &Value, text: &str) -> Value<'a> {
    match value.find(|measure| measure.opaque) {
        Some(Value::Opaque(part)) => Opaque::value(text, part.origin.clone()),
        _ => Value::string(text),
    }
}

pub(super) fn type_name<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let name = match call.args[0].visible()? {
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::List(list) if list.is_set() => "set",
        Value::List(_) => "list",
        Value::Object(_) => "object",
        _ => "null",
    };
    Ok(Value::String(Text::Borrowed(name)))
}

pub(super) fn csvdecode<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let text = call.text(0)?;
    call.budget.allocate(text.len().saturating_mul(EXPANSION))?;
    let malformed = |_| Fault::new("every line must have as many fields as the header");
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header: Vec<Text> = reader.headers().map_err(malformed)?.iter().map(Text::copy).collect();
    if header.is_empty() {
        return fail("the text has no header line");
    }
    if header.iter().map(|name| &**name).collect::<foldhash::HashSet<_>>().len() < header.len() {
        return fail("the header repeats a name");
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        let row = Value::object(
            header.iter().cloned().zip(record.map_err(malformed)?.iter().map(Value::string)),
        );
        rows.push(call.budget.admit(row)?);
    }
    Ok(Value::list(rows))
}
