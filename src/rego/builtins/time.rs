//! Built-ins on time. Zones come from a bundled database, and `Local` is UTC, so that no answer
//! depends on the machine.

use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{Span, Timestamp, ZonedDateTime, civil};
use regorus::Value;

use super::{
    ALL, Args, Builtin, FIRST, Fault, MEMBERS, NONE, Outcome, array, builtin, integer, layout,
    string,
};

const OUT_OF_RANGE: Fault = Fault::Invalid("a time is out of range");

pub(super) const TABLE: &[Builtin] = &[
    builtin("time.now_ns", 0, NONE, |_, context| nanoseconds(context.clock.now())),
    builtin("time.parse_rfc3339_ns", 1, FIRST, |a, _| parse("RFC3339", a[0])),
    builtin("time.parse_ns", 2, ALL, |a, _| parse(string(a[0])?, a[1])),
    builtin("time.parse_duration_ns", 1, FIRST, |a, _| {
        duration(string(a[0])?).map(Value::from).ok_or(Fault::Invalid("a duration is malformed"))
    }),
    builtin("time.format", 1, FIRST | MEMBERS, |a, _| {
        let named = a[0].as_array().ok().and_then(|parts| parts.get(2)).map(string).transpose()?;
        let named = named.filter(|layout| !layout.is_empty()).unwrap_or("RFC3339Nano");
        Ok(layout::format(named, &zoned(a[0])?).into())
    }),
    builtin("time.date", 1, FIRST | MEMBERS, |a, _| {
        zoned(a[0]).map(|time| array(fields(&time)[..3].to_vec()))
    }),
    builtin("time.clock", 1, FIRST | MEMBERS, |a, _| {
        zoned(a[0]).map(|time| array(fields(&time)[3..].to_vec()))
    }),
    builtin("time.weekday", 1, FIRST | MEMBERS, |a, _| {
        Ok(layout::format("Monday", &zoned(a[0])?).into())
    }),
    builtin("time.add_date", 4, ALL, add_date),
    builtin("time.diff", 2, ALL | MEMBERS, diff),
];

fn nanoseconds(time: Timestamp) -> Outcome {
    i64::try_from(time.as_nanosecond()).map(Value::from).map_err(|_| OUT_OF_RANGE)
}

fn parse(layout: &str, text: &Value) -> Outcome {
    let time = layout::parse(layout, string(text)?);
    nanoseconds(time.ok_or(Fault::Invalid("a time does not fit its layout"))?)
}

/// From nanoseconds, or `[nanoseconds, zone]`.
fn zoned(value: &Value) -> Outcome<ZonedDateTime> {
    let (instant, zone) = match value {
        Value::Array(parts) => (parts.first().ok_or(OUT_OF_RANGE)?, parts.get(1)),
        _ => (value, None),
    };
    let zone = match zone.map(string).transpose()? {
        None | Some("" | "UTC" | "Local") => TimeZone::UTC,
        Some(name) => TimeZoneDatabase::bundled()
            .get(name)
            .map_err(|_| Fault::Invalid("a time zone is unknown"))?,
    };
    Ok(Timestamp::from_nanosecond(integer(instant)?.into())
        .map_err(|_| OUT_OF_RANGE)?
        .to_zoned_datetime(zone))
}

/// From the year to the second.
fn fields(time: &ZonedDateTime) -> [i64; 6] {
    let small = [time.month(), time.day(), time.hour(), time.minute(), time.second()];
    let [month, day, hour, minute, second] = small.map(i64::from);
    [time.year().into(), month, day, hour, minute, second]
}

/// As in Go, a day that its month lacks runs over into the next.
fn add_date(args: &Args<'_>, _: &mut super::Context) -> Outcome {
    let (time, years, months, days) =
        (zoned(args[0])?, integer(args[1])?, integer(args[2])?, integer(args[3])?);
    let add = || -> Result<_, jiff::Error> {
        let months = Span::new().try_months(years.saturating_mul(12).saturating_add(months))?;
        let days = Span::new().try_days(days.saturating_add(i64::from(time.day()) - 1))?;
        let date = time.date().first_of_month().checked_add(months)?.checked_add(days)?;
        time.time_zone().to_timestamp(civil::DateTime::from_parts(date, time.time()))
    };
    nanoseconds(add().map_err(|_| OUT_OF_RANGE)?)
}

fn diff(args: &Args<'_>, _: &mut super::Context) -> Outcome {
    let first = zoned(args[0])?;
    let second = zoned(args[1])?.with_time_zone(first.time_zone().clone());
    let (earlier, later) = if first <= second { (first, second) } else { (second, first) };
    let (from, mut to) = (fields(&earlier), fields(&later));
    let sizes = [0, 12, earlier.days_in_month().into(), 24, 60, 60];
    for unit in (0..6).rev() {
        to[unit] -= from[unit];
        if to[unit] < 0 && unit > 0 {
            to[unit] += sizes[unit];
            to[unit - 1] -= 1;
        }
    }
    Ok(array(to))
}

/// Nanoseconds of a text such as `1h30m` or `-1.5d`.
fn duration(text: &str) -> Option<i64> {
    const SECOND: i128 = 1_000_000_000;
    const DAY: i128 = 86_400 * SECOND;
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    let mut total = 0_i128;
    if rest == "0" {
        return Some(0);
    }
    loop {
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit = match unit {
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => SECOND,
            "m" => 60 * SECOND,
            "h" => 3_600 * SECOND,
            "d" => DAY,
            "w" => 7 * DAY,
            "y" => 365 * DAY,
            _ => return None,
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let fraction = &fraction[..fraction.len().min(18)];
        let digits: i128 = [whole, fraction].concat().parse().ok()?;
        total =
            total.checked_add(digits.checked_mul(unit)? / 10_i128.pow(fraction.len() as u32))?;
        rest = after;
        if rest.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
    }
}
