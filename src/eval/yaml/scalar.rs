//! What a scalar's spelling means to OPA, whose library follows YAML 1.1 with Go's numbers.

use jiff::civil::Date;

/// The meaning of a scalar without quotes or a tag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Null,
    Boolean(bool),
    Integer(i128),
    Float(f64),
    Text,
}

impl Meaning {
    pub(super) fn of(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            _ => boolean(text).map(Self::Boolean).or_else(|| number(text)).unwrap_or(Self::Text),
        }
    }
}

/// The boolean that `text` spells in YAML 1.1.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Some(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Some(false)
        }
        _ => None,
    }
}

/// As Go spells numbers: underscores count for nothing, and a leading zero means octal.
fn number(text: &str) -> Option<Meaning> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let text = text.replace('_', "");
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") {
        return Some(Meaning::Float(f64::INFINITY));
    }
    let (digits, radix) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0o" | "0O", digits)) => (digits, 8),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ => (unsigned, if unsigned.starts_with('0') { 8 } else { 10 }),
    };
    let whole = i128::from_str_radix(&[sign, digits].concat(), radix).ok();
    let whole = whole.filter(|&whole| {
        !digits.starts_with(['+', '-']) && (i64::MIN.into()..=u64::MAX.into()).contains(&whole)
    });
    let float = || text.parse().ok().filter(|float: &f64| float.is_finite());
    whole.map(Meaning::Integer).or_else(|| float().map(Meaning::Float))
}

/// Whether `text`, written without quotes, would be read as anything but text. Other readers than
/// OPA's also know timestamps, and numbers in base 60 such as `1:30`.
pub(super) fn needs_quotes(text: &str) -> bool {
    Meaning::of(text) != Meaning::Text || is_timestamp(text) || is_base_60(text)
}

fn is_timestamp(text: &str) -> bool {
    let (date, time) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let is_time = match time.split_at_checked(1) {
        None => true,
        Some((" ", time)) => jiff::civil::Time::strptime("%H:%M:%S%.f", time).is_ok(),
        Some((_, time)) => {
            jiff::fmt::strtime::parse("%H:%M:%S%.f%:z", time.replace('Z', "+00:00")).is_ok()
        }
    };
    date.find('-') == Some(4) && is_time && Date::strptime("%Y-%m-%d", date).is_ok()
}

fn is_base_60(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_below_60 =
        |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    whole.split_once(':').is_some_and(|(first, rest)| {
        first.starts_with(|c: char| c.is_ascii_digit())
            && is_digits(first)
            && rest.split(':').all(is_below_60)
            && is_digits(fraction)
    })
}

/// The shortest spelling of `float`, as Go writes it: with an exponent, unless that is in `plain`.
pub(super) fn spell_float(float: f64, plain: std::ops::Range<i32>) -> String {
    let scientific = format!("{float:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse().ok()?)))
    {
        Some((digits, power)) if !plain.contains(&power) => format!("{digits}e{power:+03}"),
        _ => float.to_string(),
    }
}
