//! Writes values out as OPA does.

use std::fmt::Write;

use regorus::Value;

use super::value::{MAX_DEPTH, MAX_TEXT, TooLarge, members};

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
