//! Arithmetic, in decimal as far as it goes, so that `0.1 + 0.2 == 0.3` holds as it does in OPA.

use regorus::Value;
use regorus::value::Set;

use super::{
    ALL, Builtin, FIRST, Fault, MEMBERS, Outcome, TOO_LARGE, array, builtin, check_members,
    collections, integer, sequence, stock,
};
use crate::rego::value;

/// Squaring doubles an integer's length, so this is reached in a few steps.
const MAX_BITS: u64 = 32_000;
const MAX_DIVISOR: f64 = 1e6;
const NOT_A_NUMBER: Fault = Fault::Invalid("an operand is not a number");

pub(super) const TABLE: &[Builtin] = &[
    builtin("plus", 2, ALL, |a, _| apply(Operator::Plus, a[0], a[1])),
    builtin("minus", 2, ALL, |a, _| match a[0] {
        Value::Set(_) => collections::sets(a, Set::difference),
        _ => apply(Operator::Minus, a[0], a[1]),
    }),
    builtin("mul", 2, ALL, |a, _| apply(Operator::Times, a[0], a[1])),
    builtin("div", 2, ALL, |a, _| apply(Operator::Over, a[0], a[1])),
    builtin("rem", 2, ALL, |a, _| match a {
        [Value::Number(a), Value::Number(b)] => (a.clone().modulo(b).map(Value::from))
            .map_err(|_| Fault::Invalid("a remainder needs two integers, the second not zero")),
        _ => Err(NOT_A_NUMBER),
    }),
    builtin("sum", 1, FIRST | MEMBERS, |a, _| fold(a[0], Operator::Plus, 0)),
    builtin("product", 1, FIRST | MEMBERS, |a, _| fold(a[0], Operator::Times, 1)),
    builtin("to_number", 1, FIRST, |a, _| to_number(a[0])),
    builtin("format_int", 2, ALL, |a, _| {
        let Value::Number(number) = a[0] else { return Err(NOT_A_NUMBER) };
        let radix @ (2 | 8 | 10 | 16) = integer(a[1])? else {
            return Err(Fault::Invalid("the base is not 2, 8, 10 or 16"));
        };
        let whole = if number.is_positive() { number.floor() } else { number.ceil() };
        Ok(whole.as_big().ok_or(TOO_LARGE)?.to_str_radix(radix as u32).into())
    }),
    builtin("bits.lsh", 2, ALL, |a, _| match integer(a[1])? {
        ..=1024 => stock::call("bits.lsh", a).and_then(computed),
        _ => Err(TOO_LARGE),
    }),
    builtin("numbers.range", 2, ALL, |a, _| range(a[0], a[1], 1)),
    builtin("numbers.range_step", 3, ALL, |a, _| range(a[0], a[1], integer(a[2])?)),
];

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Plus,
    Minus,
    Times,
    Over,
}

fn apply(operator: Operator, left: &Value, right: &Value) -> Outcome {
    let (Value::Number(a), Value::Number(b)) = (left, right) else { return Err(NOT_A_NUMBER) };
    if operator == Operator::Over && b.as_f64() == Some(0.0) {
        return Err(Fault::Invalid("division by zero"));
    }
    if operator == Operator::Times
        && let Some(((above, below), other)) =
            quotient(left).map(|q| (q, right)).or_else(|| Some((quotient(right)?, left)))
    {
        let above = apply(Operator::Times, &above.into(), other)?;
        return apply(Operator::Over, &above, &below.into());
    }
    if !(a.is_integer() && b.is_integer())
        && let Some(exact) = Decimal::apply(operator, &a.format_decimal(), &b.format_decimal())
    {
        return computed(exact);
    }
    let result = match operator {
        Operator::Plus => a.add(b),
        Operator::Minus => a.sub(b),
        Operator::Times => a.mul(b),
        Operator::Over => a.clone().divide(b),
    };
    computed(result.map_err(|_| TOO_LARGE)?.into())
}

/// The small integers whose quotient was cut short to give this number. OPA keeps more digits of
/// one, so that `1 / 3 * 3` is 1 there, and `2 / 3 * 100` is rounded as `200 / 3` is.
fn quotient(number: &Value) -> Option<(i64, i64)> {
    let float = number.as_f64().ok().filter(|f| f.fract() != 0.0 && f.abs() < MAX_DIVISOR)?;
    // The convergents of its continued fraction.
    let (mut rest, mut before, mut latest) = (float, (0.0, 1.0), (1.0, 0.0));
    while latest.0 / latest.1 != float {
        let whole = rest.floor();
        (before, latest) = (latest, (whole * latest.0 + before.0, whole * latest.1 + before.1));
        rest = 1.0 / (rest - whole);
        if latest.1 > MAX_DIVISOR {
            return None;
        }
    }
    let is_cut_short = float.to_string().len() > 15;
    is_cut_short.then_some((latest.0 as i64, latest.1 as i64))
}

/// As in OPA, a whole result is an integer, whatever the operands were.
fn computed(result: Value) -> Outcome {
    if let Ok(whole) = result.as_i64() {
        return Ok(whole.into());
    }
    let is_huge = result.as_number().is_ok_and(|number| {
        number.as_f64().is_none() && number.as_big().is_none_or(|big| big.bits() > MAX_BITS)
    });
    if is_huge { Err(TOO_LARGE) } else { Ok(result) }
}

/// `digits` over ten to the power of `scale`.
struct Decimal {
    digits: i128,
    scale: u32,
}

impl Decimal {
    /// The result, if it and both operands fit.
    fn apply(operator: Operator, a: &str, b: &str) -> Option<Value> {
        let (a, b) = (Self::parse(a)?, Self::parse(b)?);
        let scale = a.scale.max(b.scale);
        let (x, y) = (a.at_scale(scale)?, b.at_scale(scale)?);
        let (digits, scale) = match operator {
            Operator::Plus => (x.checked_add(y)?, scale),
            Operator::Minus => (x.checked_sub(y)?, scale),
            Operator::Times => (a.digits.checked_mul(b.digits)?, a.scale + b.scale),
            Operator::Over => return apply(operator, &x.into(), &y.into()).ok(),
        };
        value::number(&format!("{digits}e-{scale}"))
    }

    fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        Some(Self {
            digits: [whole, fraction].concat().parse().ok()?,
            scale: fraction.len() as u32,
        })
    }

    fn at_scale(&self, scale: u32) -> Option<i128> {
        self.digits.checked_mul(10_i128.checked_pow(scale - self.scale)?)
    }
}

fn fold(numbers: &Value, operator: Operator, start: u64) -> Outcome {
    sequence(numbers)?.try_fold(start.into(), |total, member| apply(operator, &total, member))
}

fn to_number(value: &Value) -> Outcome {
    let invalid = Fault::Invalid("an argument does not spell a number");
    match value {
        Value::Null => Ok(0_u64.into()),
        Value::Bool(value) => Ok(u64::from(*value).into()),
        Value::Number(_) => Ok(value.clone()),
        Value::String(text) if text.parse().is_ok_and(f64::is_finite) => {
            value::number(text).ok_or(invalid)
        }
        _ => Err(invalid),
    }
}

fn range(from: &Value, to: &Value, step: i64) -> Outcome {
    let end = |value: &Value| match value {
        Value::Number(number) if number.is_integer() => number.as_i128().ok_or(TOO_LARGE),
        _ => Err(Fault::Invalid("an argument is not an integer")),
    };
    let (from, to) = (end(from)?, end(to)?);
    if step <= 0 {
        return Err(Fault::Invalid("the step is not positive"));
    }
    let steps = from.abs_diff(to) / step as u128;
    check_members(steps.saturating_add(1))?;
    let step = i128::from(if from <= to { step } else { -step });
    Ok(array((0..=steps as i128).map(|index| from + index * step)))
}
