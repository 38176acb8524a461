//! Exact numbers: machine integers where they suffice, fractions of big integers elsewhere.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};

/// Digits of a numerator or a denominator. Plans reach 400.
const MAX_DIGITS: usize = 1000;
const MAX_BITS: u64 = MAX_DIGITS as u64 * 3322 / 1000;
/// Digits shown of a fraction that never ends: what Terraform's 512 bits hold.
const SHOWN_DIGITS: usize = 154;

/// Why arithmetic has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NumberError {
    /// A limit of ours, so it must never pass for a mistake that a policy may ignore.
    #[error("this number has more than {MAX_DIGITS} digits")]
    TooManyDigits,
    #[error("cannot divide by zero")]
    DivisionByZero,
}

/// A rational number. One that fits `Small` is never `Big`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    Small(i64),
    Big(Arc<BigRational>),
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Small(value)
    }
}

fn power_of_ten(exponent: usize) -> BigInt {
    num_traits::pow(BigInt::from(10), exponent)
}

impl Number {
    pub const ZERO: Self = Self::Small(0);

    pub fn new(ratio: BigRational) -> Result<Self, NumberError> {
        if ratio.numer().bits().max(ratio.denom().bits()) > MAX_BITS {
            return Err(NumberError::TooManyDigits);
        }
        let small = ratio.is_integer().then(|| ratio.numer().to_i64()).flatten();
        Ok(small.map_or_else(|| Self::Big(Arc::new(ratio)), Self::Small))
    }

    /// Reads decimal notation, such as `-1.5e3`. `None` for other text and for too many digits.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(small) = text.parse() {
            return Some(Self::Small(small));
        }
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
        let places = exponent.unsigned_abs() as usize;
        if digits.len().max(places) > MAX_DIGITS
            || !digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            return None;
        }
        let digits: BigInt = digits.parse().ok()?;
        let digits = if mantissa.starts_with('-') { -digits } else { digits };
        let scale = power_of_ten(places);
        Self::new(if exponent < 0 {
            BigRational::new(digits, scale)
        } else {
            (digits * scale).into()
        })
        .ok()
    }

    /// Reads a whole number with an optional sign, in a base from 2 to 62.
    pub fn parse_whole(text: &str, base: u8) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if unsigned.is_empty() || unsigned.len() as u64 > MAX_BITS {
            return None;
        }
        let digit = |character: char| {
            // Only past base 36 do the two cases differ.
            let case = if base > 36 && character.is_ascii_uppercase() { 26 } else { 0 };
            character.to_digit(36).map(|digit| digit as u8 + case)
        };
        let digits: Vec<u8> = unsigned.chars().map(digit).collect::<Option<_>>()?;
        let sign =
            if text.starts_with('-') { num_bigint::Sign::Minus } else { num_bigint::Sign::Plus };
        Self::new(BigInt::from_radix_be(sign, &digits, base.into())?.into()).ok()
    }

    /// The shortest decimal that rounds to `float`, if it is finite.
    pub fn from_float(float: f64) -> Option<Self> {
        Self::parse(&format!("{float:e}"))
    }

    pub fn ratio(&self) -> BigRational {
        match self {
            Self::Small(small) => BigInt::from(*small).into(),
            Self::Big(ratio) => BigRational::clone(ratio),
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Small(small) => Some(*small),
            Self::Big(_) => None,
        }
    }

    pub fn to_float(&self) -> f64 {
        self.ratio().to_f64().unwrap_or(f64::NAN)
    }

    /// About the digits that it takes to write.
    pub fn weight(&self) -> usize {
        match self {
            Self::Small(small) => small.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1,
            Self::Big(ratio) => (ratio.numer().bits() + ratio.denom().bits()) as usize / 3,
        }
    }

    fn combine(
        &self,
        other: &Self,
        small: fn(i64, i64) -> Option<i64>,
        big: fn(BigRational, BigRational) -> BigRational,
    ) -> Result<Self, NumberError> {
        match self.as_integer().zip(other.as_integer()).and_then(|(a, b)| small(a, b)) {
            Some(result) => Ok(Self::Small(result)),
            None => Self::new(big(self.ratio(), other.ratio())),
        }
    }

    pub fn add(&self, other: &Self) -> Result<Self, NumberError> {
        self.combine(other, i64::checked_add, |a, b| a + b)
    }

    pub fn subtract(&self, other: &Self) -> Result<Self, NumberError> {
        self.combine(other, i64::checked_sub, |a, b| a - b)
    }

    pub fn multiply(&self, other: &Self) -> Result<Self, NumberError> {
        self.combine(other, i64::checked_mul, |a, b| a * b)
    }

    pub fn divide(&self, other: &Self) -> Result<Self, NumberError> {
        if *other == Self::ZERO {
            return Err(NumberError::DivisionByZero);
        }
        self.combine(other, |a, b| (a.checked_rem(b)? == 0).then(|| a / b), |a, b| a / b)
    }

    /// The remainder, with the dividend's sign. As in Terraform, a zero divisor leaves all of it.
    pub fn remainder(&self, other: &Self) -> Result<Self, NumberError> {
        if *other == Self::ZERO {
            return Ok(self.clone());
        }
        self.combine(other, i64::checked_rem, |a, b| a % b)
    }

    /// Decimal notation with exactly so many places, a half rounding to even.
    pub fn to_fixed(&self, places: usize) -> String {
        let ratio = self.ratio();
        let scaled = ratio.numer().abs() * power_of_ten(places);
        let (quotient, remainder) = (&scaled / ratio.denom(), &scaled % ratio.denom());
        let rounds_up = (remainder * 2u8 + u8::from(quotient.bit(0))) > *ratio.denom();
        let digits = format!(
            "{:0>width$}",
            (quotient + u8::from(rounds_up)).to_string(),
            width = places + 1
        );
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let sign = if ratio.is_negative() { "-" } else { "" };
        let point = if places > 0 { "." } else { "" };
        format!("{sign}{whole}{point}{fraction}")
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Self::Small(a), Self::Small(b)) = (self, other) {
            return a.cmp(b);
        }
        // `BigRational`'s own comparison recurses once for each term of a continued fraction.
        let (a, b) = (self.ratio(), other.ratio());
        (a.numer() * b.denom()).cmp(&(b.numer() * a.denom()))
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Decimal notation without an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small(small) => small.fmt(f),
            Self::Big(ratio) if ratio.is_integer() => ratio.numer().fmt(f),
            Self::Big(ratio) => {
                // A fraction that ends does so within as many places as its denominator has bits.
                let bits = ratio.denom().bits() as usize;
                let ends = (power_of_ten(bits) % ratio.denom()).is_zero();
                let leading_zeros = bits.saturating_sub(ratio.numer().bits() as usize) * 3 / 10;
                let text = self.to_fixed(if ends { bits } else { leading_zeros + SHOWN_DIGITS });
                f.write_str(text.trim_end_matches('0').trim_end_matches('.'))
            }
        }
    }
}
