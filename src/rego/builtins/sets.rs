//! Union, intersection and difference.

use super::builtin::{Builtin, SET, builtin};
use super::collections::{gather, members};
use crate::rego::syntax::ast::CollectionKind;
use crate::rego::value::{Collector, EvalContext, OnRepeat, Outcome, Value};

pub(super) const TABLE: &[Builtin] = &[
    builtin("or", &[SET; 2], |a, context| gather(CollectionKind::Set, a, SET, context))
        .handles_hidden(),
    builtin("and", &[SET; 2], |a, context| intersection(&a[0], &a[1], context)).handles_hidden(),
    builtin("set_diff", &[SET; 2], difference).handles_hidden(),
    builtin("union", &[SET], |a, context| {
        gather(CollectionKind::Set, &a[0].sequence()?.collect::<Vec<_>>(), SET, context)
    })
    .handles_hidden(),
    builtin("intersection", &[SET], |a, context| {
        let mut sets = a[0].sequence()?;
        let first = gather(CollectionKind::Set, sets.next().as_slice(), SET, context)?;
        sets.try_fold(first, |common, set| intersection(&common, &set, context))
    })
    .handles_hidden(),
];

fn intersection<'a>(a: &Value<'a>, b: &Value<'a>, context: &mut EvalContext<'a>) -> Outcome<'a> {
    let most = |set: &Value<'a>| set.size().map(|(_, most)| most);
    let (smaller, larger) = if most(b) < most(a) { (b, a) } else { (a, b) };
    sieve(smaller, larger, true, context)
}

pub(super) fn difference<'a>(sets: &[Value<'a>], context: &mut EvalContext<'a>) -> Outcome<'a> {
    sieve(&sets[0], &sets[1], false, context)
}

/// The members of `set` that are in `other`, or else those that are not.
fn sieve<'a>(
    set: &Value<'a>,
    other: &Value<'a>,
    keeps_common: bool,
    context: &mut EvalContext<'a>,
) -> Outcome<'a> {
    let (entries, _) = (members(set, SET)?, members(other, SET)?);
    let mut kept = Collector::new(CollectionKind::Set, OnRepeat::KeepLast, context.budget)?;
    kept.widen(entries.imprecision.as_ref());
    for member in entries.iter() {
        let is_common = other.has_member(&member.value, context)?;
        if !matches!(is_common, Value::Bool(is_common) if is_common != keeps_common) {
            kept.push(Value::Null, member.value, member.doubt.or(is_common.cause()))?;
        }
    }
    Ok(kept.finish()?)
}
