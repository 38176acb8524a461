//! Reads durations as Go writes them, such as `-1h30.5m`.

const SECOND: i128 = 1_000_000_000;
const HOUR: i128 = 3_600 * SECOND;
const DAY: i128 = 24 * HOUR;

/// The units that a duration may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Units {
    /// Go's own, from `ns` to `h`.
    UpToHours,
    /// Also `d`, `w` and `y`, as in OPA.
    UpToYears,
}

/// The nanoseconds of a duration. `None` if it is malformed, or does not fit in 64 bits.
pub(crate) fn parse(text: &str, units: Units) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0_i128;
    loop {
        let (amount, after) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total = total.checked_add(multiply(amount, nanoseconds(unit, units)?)?)?;
        if after.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
        rest = after;
    }
}

fn nanoseconds(unit: &str, units: Units) -> Option<i128> {
    Some(match (unit, units) {
        ("ns", _) => 1,
        ("us" | "µs" | "μs", _) => 1_000,
        ("ms", _) => 1_000_000,
        ("s", _) => SECOND,
        ("m", _) => 60 * SECOND,
        ("h", _) => HOUR,
        ("d", Units::UpToYears) => DAY,
        ("w", Units::UpToYears) => 7 * DAY,
        ("y", Units::UpToYears) => 365 * DAY,
        _ => return None,
    })
}

/// A decimal `amount` of `unit`, rounded down to whole nanoseconds.
fn multiply(amount: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    if fraction.contains('.') {
        return None;
    }
    // Even of a year, the eighteenth place is less than a nanosecond.
    let fraction = &fraction[..fraction.len().min(18)];
    let digits: i128 = [whole, fraction].concat().parse().ok()?;
    Some(digits.checked_mul(unit)? / 10_i128.pow(fraction.len() as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_in_go() {
        let cases = [
            ("0", Some(0)),
            ("-1h30.5m", Some(-5_430_000_000_000)),
            ("+.5µs", Some(500)),
            ("1.s1ns", Some(1_000_000_001)),
            ("-9223372036854775808ns", Some(i64::MIN)),
            ("9223372036854775808ns", None),
            ("", None),
            ("1", None),
            (".s", None),
            ("1.2.3s", None),
            ("1d", None),
        ];
        for (text, expected) in cases {
            assert_eq!(parse(text, Units::UpToHours), expected, "{text}");
        }
        assert_eq!(parse("1w1.5d", Units::UpToYears), parse("204h", Units::UpToHours));
    }
}
