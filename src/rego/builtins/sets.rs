//! Union, intersection and difference.

use super::collections::{gather, members};
use super::{Builtin, SET, builtin};
use crate::rego::syntax::ast::Collection;
use crate::rego::value::{Collector, Context, OnRepeat, Outcome, Value};

pub(super) const TABLE: &[Builtin] = &[
    builtin("or", &[SET; 2], |a, context| gather(Collection::Set, a, SET, context))
        .handles_hidden(),
    builtin("and", &[SET; 2], |a, context| intersection(&a[0], &a[1], context)).handles_hidden(),
    builtin("set_diff", &[SET; 2], difference).handles_hidden(),
    builtin("union", &[SET], |a, context| {
        gather(Collection::Set, &a[0].sequence()?.collect::<Vec<_>>(), SET, context)
    })
    .handles_hidden(),
    builtin("intersection", &[SET], |a, context| {
        let mut sets = a[0].sequence()?;
        let first = gather(Collection::Set, sets.next().as_slice(), SET, context)?;
        sets.try_fold(first, |common, set| intersection(&common, &set, context))
    })
    .handles_hidden(),
];

fn intersection<'a>(a: &Value<'a>, b: &Value<'a>, context: &mut Context<'a>) -> Outcome<'a> {
    let (smaller, larger) = if b.size() < a.size() { (b, a) } else { (a, b) };
    sieve(smaller, larger, true, context)
}

pub(super) fn difference<'a>(sets: &[Value<'a>], context: &mut Context<'a>) -> Outcome<'a> {
    sieve(&sets[0], &sets[1], false, context)
}

/// The members of `set` that are in `other`, or else those that are not.
fn sieve<'a>(
    set: &Value<'a>,
    other: &Value<'a>,
    keeps_common: bool,
    context: &mut Context<'a>,
) -> Outcome<'a> {
    let (entries, _) = (members(set, SET)?, members(other, SET)?);
    let mut kept = Collector::new(Collection::Set, OnRepeat::KeepLast, context.budget)?;
    kept.blur(entries.blur.as_ref());
    for member in entries.iter() {
        let is_common = other.has_member(&member.value, context)?;
        if !matches!(is_common, Value::Bool(is_common) if is_common != keeps_common) {
            kept.push(Value::Null, member.value, member.doubt.or(is_common.cause()))?;
        }
    }
    Ok(kept.finish()?)
}
