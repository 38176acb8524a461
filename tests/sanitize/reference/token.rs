//! Canonical JSON, and the token made from it.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::json::{Json, Text};

/// The token of `value`, or `None` if it has no canonical form.
pub fn token(key: &str, value: &Json) -> Option<String> {
    let mut mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).unwrap();
    mac.update(canonical(value)?.to_string().as_bytes());
    let hex: String =
        mac.finalize().into_bytes()[..16].iter().map(|byte| format!("{byte:02x}")).collect();
    Some(format!("sanitized:v1:{hex}"))
}

/// RFC 8785, but with keys in code point order and every digit of a number kept.
///
/// `None` for a lone surrogate, and for an exponent of over nine digits.
pub fn canonical(value: &Json) -> Option<Json> {
    Some(match value {
        Json::Null | Json::Bool(_) => value.clone(),
        Json::Number(spelling) => Json::Number(number(spelling)?),
        Json::String(text) => Json::String(string(text)?),
        Json::Array(elements) => {
            Json::Array(elements.iter().map(canonical).collect::<Option<_>>()?)
        }
        Json::Object(members) => {
            let members =
                members.iter().map(|(key, value)| Some((string(key)?, canonical(value)?)));
            let mut members: Vec<_> = members.collect::<Option<_>>()?;
            members.sort_by(|(a, _), (b, _)| a.value.cmp(&b.value));
            Json::Object(members)
        }
    })
}

/// serde_json escapes exactly as RFC 8785 does.
fn string(text: &Text) -> Option<Text> {
    (!text.has_lone_surrogate()).then(|| Text::new(&text.value))
}

/// ECMAScript's `Number::toString`, on the decimal digits as they are written.
fn number(spelling: &str) -> Option<String> {
    let (sign, unsigned) = spelling.strip_prefix('-').map_or(("", spelling), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if exponent.trim_start_matches(['+', '-', '0']).len() > 9 {
        return None;
    }

    // The number is 0.digits times ten to the power of `point`.
    let written = format!("{whole}{fraction}");
    let significant = written.trim_start_matches('0');
    let point = significant.len() as i64 - fraction.len() as i64 + exponent.parse::<i64>().unwrap();
    let digits = significant.trim_end_matches('0');
    let count = digits.len() as i64;

    Some(match point {
        _ if digits.is_empty() => "0".to_owned(),
        1..=21 if count <= point => {
            format!("{sign}{digits}{}", "0".repeat((point - count) as usize))
        }
        1..=21 => format!("{sign}{}.{}", &digits[..point as usize], &digits[point as usize..]),
        -5..=0 => format!("{sign}0.{}{digits}", "0".repeat(-point as usize)),
        _ if count == 1 => format!("{sign}{digits}e{:+}", point - 1),
        _ => format!("{sign}{}.{}e{:+}", &digits[..1], &digits[1..], point - 1),
    })
}
