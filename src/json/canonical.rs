//! The one spelling of a value that its token is made from.
//!
//! Unlike RFC 8785, it never rounds a number, and it orders keys by code point.

use super::string::{self, Escaping, Segment};
use super::{JsonError, Kind, Node, Sink};

/// Writes the one spelling that all equal values share. A repeated key keeps its repeats, in order.
pub(crate) fn write_canonical(value: Node<'_>, out: &mut impl Sink) -> Result<(), JsonError> {
    match value.kind() {
        Kind::Null | Kind::Bool => out.put(value.raw().as_bytes()),
        Kind::Number => write_number(value, out)?,
        Kind::String => write_string(value, out)?,
        Kind::Array => {
            out.put(b"[");
            for (index, element) in value.elements().enumerate() {
                out.put(&b","[..index.min(1)]);
                write_canonical(element, out)?;
            }
            out.put(b"]");
        }
        Kind::Object => {
            let mut members: Vec<_> =
                value.members().map(|(key, member)| (key.as_str(), key, member.span())).collect();
            members.sort_by(|a, b| a.0.cmp(&b.0));
            out.put(b"{");
            for (index, (_, key, member)) in members.into_iter().enumerate() {
                out.put(&b","[..index.min(1)]);
                write_string(key, out)?;
                out.put(b":");
                write_canonical(value.document().node(member), out)?;
            }
            out.put(b"}");
        }
    }
    Ok(())
}

fn write_string(value: Node<'_>, out: &mut impl Sink) -> Result<(), JsonError> {
    if !value.has_optional_escape() {
        out.put(value.bytes());
        return Ok(());
    }
    for segment in string::segments(value.raw()) {
        match segment {
            Segment::Plain(text) => out.put(text.as_bytes()),
            Segment::Escape(None) => {
                return Err(JsonError::LoneSurrogate { offset: value.span().start() });
            }
            Segment::Escape(Some(character)) => {
                string::escape(character.encode_utf8(&mut [0; 4]), Escaping::Least, out);
            }
        }
    }
    Ok(())
}

/// Lays the digits out as ECMAScript would, without rounding them to a double first.
fn write_number(value: Node<'_>, out: &mut impl Sink) -> Result<(), JsonError> {
    let unsigned = value.raw().trim_start_matches('-');
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let exponent = (exponent.parse::<i64>().ok())
        .filter(|exponent| exponent.unsigned_abs() < 1_000_000_000)
        .ok_or(JsonError::HugeExponent { offset: value.span().start() })?;
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));

    let all_digits = [integer, fraction].concat();
    let from_first = all_digits.trim_start_matches('0');
    let digits = from_first.trim_end_matches('0');
    if digits.is_empty() {
        out.put(b"0");
        return Ok(());
    }
    // The value is 0.digits times ten to this power.
    let point = from_first.len() as i64 - fraction.len() as i64 + exponent;
    let places = point.unsigned_abs() as usize;
    let spelled = match point {
        1..=21 if places >= digits.len() => format!("{digits:0<places$}"),
        1..=21 => format!("{}.{}", &digits[..places], &digits[places..]),
        -5..=0 => format!("0.{}{digits}", "0".repeat(places)),
        _ if digits.len() == 1 => format!("{digits}e{:+}", point - 1),
        _ => format!("{}.{}e{:+}", &digits[..1], &digits[1..], point - 1),
    };
    out.put(&b"-"[..value.raw().len() - unsigned.len()]);
    out.put(spelled.as_bytes());
    Ok(())
}
