//! `yamldecode` and `yamlencode`, with Terraform's choice of types and layout.

use std::fmt::Write;

use foldhash::HashMap;
use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, ScanError, Tag};

use super::Call;
use super::encoding::{reserve_text, text_too_deep};
use crate::hcl::stop::{Fault, Outcome, Stop, fail};
use crate::hcl::value::{Number, Value};

/// The column after which a quoted string continues on the next line.
const LINE_WIDTH: usize = 80;

pub(super) fn yamldecode<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let text = call.text(0)?;
    let mut anchors = HashMap::<usize, Value>::default();
    // The collections that are open, each with its anchor. Documents are the items of `items` at the end.
    let mut open: Vec<(usize, Vec<Value>)> = Vec::new();
    let mut items = Vec::new();
    // Terraform's parser descends from libyaml, which departs from the standard here.
    let mut options = Options::default();
    options.block_scalar_eof_without_line_feed = true;
    for event in Parser::new_from_str_with_options(&text, options) {
        call.budget.allocate_values(2)?;
        let (anchor, value) = match event.map_err(malformed)?.0 {
            Event::Scalar { value: text, style, anchor_id: anchor, tag, .. } => {
                (anchor, scalar(&text, style, tag.as_deref())?)
            }
            Event::Alias { anchor_id: anchor, .. } => {
                (0, anchors.get(&anchor).cloned().ok_or(Fault::new("an alias refers to itself"))?)
            }
            Event::SequenceStart { anchor_id: anchor, .. }
            | Event::MappingStart { anchor_id: anchor, .. } => {
                open.push((anchor, std::mem::take(&mut items)));
                continue;
            }
            end @ (Event::SequenceEnd { .. } | Event::MappingEnd { .. }) => {
                let (anchor, outer) = open.pop().unwrap_or_default();
                let inner = std::mem::replace(&mut items, outer);
                (
                    anchor,
                    call.budget.admit(if matches!(end, Event::MappingEnd { .. }) {
                        mapping(&inner)?
                    } else {
                        Value::list(inner)
                    })?,
                )
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, value.clone());
        }
        items.push(value);
    }
    <[Value; 1]>::try_from(items)
        .map_or_else(|_| fail("the text must hold exactly one document"), |[value]| Ok(value))
}

fn malformed(error: ScanError) -> Fault {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => text_too_deep(),
        _ => Fault::new("the text is not valid YAML"),
    }
}

fn mapping<'a>(keys_and_values: &[Value<'a>]) -> Outcome<'a> {
    let mut members = Vec::new();
    for [key, value] in keys_and_values.as_chunks().0 {
        match key.to_text()? {
            key if &*key == "<<" => members.extend_from_slice(value.as_object()?),
            key => members.push((key, value.clone())),
        }
    }
    Ok(Value::object(members))
}

fn scalar<'a>(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Outcome<'a> {
    let is_string = match tag.map(|tag| (tag.is_yaml_core_schema(), tag.suffix())) {
        None => !matches!(style, ScalarStyle::Plain { .. }),
        Some((true, "str" | "binary")) => true,
        Some((true, "int" | "float" | "bool" | "null" | "timestamp")) => false,
        Some(_) => return fail("the text has a tag that is not supported"),
    };
    Ok(match text {
        _ if is_string => Value::string(text),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ => number(text)
            .map(Value::Number)
            .or_else(|| date(text))
            .unwrap_or_else(|| Value::string(text)),
    })
}

fn number(text: &str) -> Option<Number> {
    match text.split_at_checked(2) {
        Some(("0x", digits)) => Number::parse_whole(digits, 16),
        Some(("0o", digits)) => Number::parse_whole(digits, 8),
        _ => Number::parse(text),
    }
}

/// Terraform reads a bare date as its midnight in UTC.
fn date<'a>(text: &str) -> Option<Value<'a>> {
    let date =
        jiff::civil::Date::strptime("%Y-%m-%d", text).ok().filter(|_| text.find('-') == Some(4))?;
    Some(Value::string(format!("{date}T00:00:00Z")))
}

pub(super) fn yamlencode<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let value = call.args[0].wholly_visible()?;
    reserve_text(value, call.budget)?;
    let mut out = String::new();
    write_node(&mut out, value, 0)?;
    start_line(&mut out, 0);
    if matches!(value, Value::Null | Value::Bool(_) | Value::Number(_)) {
        out.push_str("...\n");
    }
    Ok(Value::string(out))
}

/// Writes `value` from where `out` ends. Its further lines are indented by `indent`.
fn write_node(out: &mut String, value: &Value, indent: usize) -> Result<(), Stop> {
    match value {
        Value::Null => out.push_str("null"),
        Value::List(list) if list.is_empty() => out.push_str("[]"),
        Value::Object(object) if object.is_empty() => out.push_str("{}"),
        Value::String(text) => write_string(out, text, indent.max(2)),
        Value::List(list) => {
            for (position, item) in list.iter().enumerate() {
                if position > 0 {
                    start_line(out, indent);
                }
                out.push_str("- ");
                write_node(out, item, indent + 2)?;
            }
        }
        Value::Object(object) => {
            for (position, (key, item)) in object.iter().enumerate() {
                if position > 0 {
                    start_line(out, indent);
                }
                write_quoted(out, key, None);
                out.push(':');
                let inner = if matches!(item, Value::List(_)) { indent } else { indent + 2 };
                match item {
                    Value::List(list) if !list.is_empty() => start_line(out, inner),
                    Value::Object(object) if !object.is_empty() => start_line(out, inner),
                    _ => out.push(' '),
                }
                write_node(out, item, inner)?;
            }
        }
        _ => out.push_str(&value.to_text()?),
    }
    Ok(())
}

fn start_line(out: &mut String, indent: usize) {
    if !out.ends_with('\n') {
        out.push('\n');
    }
    out.extend(std::iter::repeat_n(' ', indent));
}

fn write_string(out: &mut String, text: &str, indent: usize) {
    let fits_a_block = text.contains('\n')
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && text.chars().all(|character| character == '\n' || is_printable(character));
    if !fits_a_block {
        return write_quoted(out, text, Some(indent));
    }
    let hint = if text.starts_with([' ', '\n']) { "2" } else { "" };
    let ending = match text.strip_suffix('\n') {
        None => "-",
        Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
        Some(_) => "",
    };
    out.extend(["|", hint, ending, "\n"]);
    for line in text.split_inclusive('\n') {
        start_line(out, if line == "\n" { 0 } else { indent });
        out.push_str(line);
    }
}

fn is_printable(character: char) -> bool {
    !character.is_control() && character <= '\u{fffd}' && character != '\u{feff}'
}

/// Writes a quoted string, folding it at spaces if it has an `indent` to continue at.
fn write_quoted(out: &mut String, text: &str, indent: Option<usize>) {
    out.push('"');
    let mut line_start = out.rfind('\n').map_or(0, |newline| newline + 1);
    for (offset, character) in text.char_indices() {
        let is_lone_space = character == ' '
            && (1..text.len() - 1).contains(&offset)
            && !text[..offset].ends_with(' ')
            && !text[offset + 1..].starts_with(' ');
        match (character, indent) {
            (_, Some(indent)) if is_lone_space && out.len() - line_start > LINE_WIDTH => {
                start_line(out, indent);
                line_start = out.len() - indent;
            }
            ('"' | '\\', _) => out.extend(['\\', character]),
            ('\n', _) => out.push_str("\\n"),
            ('\r', _) => out.push_str("\\r"),
            ('\t', _) => out.push_str("\\t"),
            _ if is_printable(character) => out.push(character),
            ('\0'..='\u{ff}', _) => _ = write!(out, "\\x{:02X}", u32::from(character)),
            _ => _ = write!(out, "\\U{:08X}", u32::from(character)),
        }
    }
    out.push('"');
}
