//! Reads regorus's values. Writing them out is for [`super::notation`].

use std::cmp::Ordering;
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
        (Value::Object(object), Value::String(name)) if object.len() <= 16 => field(value, name),
        (Value::Object(object), _) => object.get(key),
        (Value::Array(array), Value::Number(index)) => array.get(index.as_u64()?.try_into().ok()?),
        (Value::Set(set), _) => set.get(key),
        _ => None,
    }
}

/// `value.name`, found by going through the fields.
pub(super) fn field<'v>(value: &'v Value, name: &str) -> Option<&'v Value> {
    let Value::Object(fields) = value else { return None };
    let is_named = |key: &Value| matches!(key, Value::String(key) if **key == *name);
    fields.iter_sorted().find(|(key, _)| is_named(key)).map(|(_, value)| value)
}

/// OPA's order. Unlike regorus's, it puts objects before sets.
pub(super) fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Object(_), Value::Set(_)) | (Value::Set(_), Value::Object(_)) => b.cmp(a),
        _ => a.cmp(b),
    }
}
