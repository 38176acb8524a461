//! Reads regorus's values, and writes them as OPA does.

use std::cmp::Ordering;
use std::fmt::Write;
use std::mem::discriminant;

use regorus::Value;

/// The most bytes that one text may have. A value that shares its parts can be far larger written
/// out than in memory.
pub(super) const MAX_TEXT: usize = 128 << 20;
/// The deepest that a value may nest to be written or walked. An input nests less.
pub(super) const MAX_DEPTH: usize = 320;

/// A value is too large or too deep to write out.
#[derive(Debug)]
pub(super) struct TooLarge;

/// The number that a decimal text stands for, unless its exponent has over three digits.
pub(super) fn number(text: &str) -> Option<Value> {
    if let Ok(integer) = text.parse::<i64>() {
        return Some(integer.into());
    }
    let exponent = text.split_once(['e', 'E']).map_or("", |(_, exponent)| exponent);
    let is_sane = text.len() <= 10_000 && exponent.trim_start_matches(['+', '-', '0']).len() <= 3;
    is_sane.then(|| Value::from_numeric_string(text).ok()).flatten()
}

/// Whether this is a number with a decimal point, as `1.0` is. regorus does not name its variants.
pub(super) fn is_float(value: &Value) -> bool {
    match (value, &Value::from(0.5)) {
        (Value::Number(number), Value::Number(float)) => {
            discriminant(number) == discriminant(float)
        }
        _ => false,
    }
}

pub(super) fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Set(_) | Value::Object(_))
}

/// The values in a collection, in order. Anything else has none.
pub(super) fn members(value: &Value) -> impl Iterator<Item = &Value> {
    let (mut array, mut set, mut object) = (None, None, None);
    match value {
        Value::Array(items) => array = Some(items.iter()),
        Value::Set(items) => set = Some(items.iter_sorted()),
        Value::Object(fields) => object = Some(fields.iter_sorted()),
        _ => {}
    }
    std::iter::from_fn(move || match (&mut array, &mut set, &mut object) {
        (Some(items), ..) => items.next(),
        (_, Some(items), _) => items.next(),
        (.., Some(fields)) => fields.next().map(|(_, value)| value),
        _ => None,
    })
}

/// The keys and values of a collection, in order.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = (Value, &Value)> {
    let mut keys = value.as_object().ok().map(|object| object.keys_sorted());
    members(value).enumerate().map(move |(index, member)| {
        match keys.as_mut().and_then(Iterator::next) {
            Some(key) => (key.clone(), member),
            None if matches!(value, Value::Set(_)) => (member.clone(), member),
            None => (index.into(), member),
        }
    })
}

/// `value[key]`.
pub(super) fn get<'v>(value: &'v Value, key: &Value) -> Option<&'v Value> {
    match (value, key) {
        // Among a few fields, this is several times quicker than regorus's general comparison.
        (Value::Object(object), Value::String(name)) if object.len() <= 16 => {
            let is_named = |key: &Value| matches!(key, Value::String(key) if **key == **name);
            object.iter_sorted().find(|(key, _)| is_named(key)).map(|(_, value)| value)
        }
        (Value::Object(object), _) => object.get(key),
        (Value::Array(array), Value::Number(index)) => array.get(index.as_u64()?.try_into().ok()?),
        (Value::Set(set), _) => set.get(key),
        _ => None,
    }
}

/// OPA's order. Unlike regorus's, it puts objects before sets.
pub(super) fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Object(_), Value::Set(_)) | (Value::Set(_), Value::Object(_)) => b.cmp(a),
        _ => a.cmp(b),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    /// As in a policy's source.
    Rego,
    /// Compact, with sets as arrays, and escaped as Go does.
    Json,
}

pub(super) fn to_text(value: &Value, notation: Notation) -> Result<String, TooLarge> {
    let mut text = String::new();
    write_value(value, notation, 0, &mut text).map(|()| text)
}

fn write_value(
    value: &Value,
    notation: Notation,
    depth: usize,
    out: &mut String,
) -> Result<(), TooLarge> {
    if out.len() > MAX_TEXT || depth > MAX_DEPTH {
        return Err(TooLarge);
    }
    let is_rego = notation == Notation::Rego;
    let (comma, colon) = if is_rego { (", ", ": ") } else { (",", ":") };
    match value {
        Value::Null | Value::Undefined => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Number(number) => out.push_str(&number.format_decimal()),
        Value::String(text) if is_rego => quote(text, out),
        Value::String(text) => quote_json(text, out),
        Value::Set(set) if is_rego && set.is_empty() => out.push_str("set()"),
        Value::Array(_) | Value::Set(_) => {
            let is_braced = is_rego && matches!(value, Value::Set(_));
            out.push(if is_braced { '{' } else { '[' });
            for (index, member) in members(value).enumerate() {
                out.push_str(if index > 0 { comma } else { "" });
                write_value(member, notation, depth + 1, out)?;
            }
            out.push(if is_braced { '}' } else { ']' });
        }
        Value::Object(object) => {
            out.push('{');
            for (index, (key, member)) in object.iter_sorted().enumerate() {
                out.push_str(if index > 0 { comma } else { "" });
                let start = out.len();
                write_value(key, notation, depth + 1, out)?;
                if !is_rego && !matches!(key, Value::String(_)) {
                    quote_json(&out.split_off(start), out);
                }
                out.push_str(colon);
                write_value(member, notation, depth + 1, out)?;
            }
            out.push('}');
        }
    }
    Ok(())
}

/// Go's `strconv.Quote`.
pub(super) fn quote(text: &str, out: &mut String) {
    out.push('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(out, "\\{c}"),
            ' '..='~' => out.write_char(c),
            '\x07'..='\r' => write!(out, "\\{}", char::from(b"abtnvfr"[c as usize - 7])),
            '\0'..='\x7f' => write!(out, "\\x{:02x}", u32::from(c)),
            _ if is_printable(c) => out.write_char(c),
            '\0'..='\u{ffff}' => write!(out, "\\u{:04x}", u32::from(c)),
            _ => write!(out, "\\U{:08x}", u32::from(c)),
        };
    }
    out.push('"');
}

/// Rust leaves the same characters unescaped as Go, if they are not at the start of a string.
fn is_printable(c: char) -> bool {
    format!("a{c}").escape_debug().nth(1) == Some(c)
}

fn quote_json(text: &str, out: &mut String) {
    for c in serde_json::Value::from(text).to_string().chars() {
        let _ = match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.write_char(c),
        };
    }
}
