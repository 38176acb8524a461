//! Steps and built-ins nested in one another, gathered so that they cost regorus a single call.

use std::borrow::Cow;

use regorus::Value;

use super::builtins::{Builtin, Context, Fault};
use super::plain::{Function, Place, Term};
use super::value;

#[derive(Clone)]
pub(super) enum Formula {
    Constant(Value),
    /// A value that regorus worked out, by its position among those passed.
    Passed(usize),
    /// In a [filter](super::filter), the member being tested and its key.
    Member,
    Key,
    /// In a filter with a loop of its own, the member of that.
    Element,
    Array(Vec<Formula>),
    Get(Place, Box<Formula>, Vec<Formula>),
    Call(Place, &'static Builtin, Vec<Formula>),
}

/// What a formula is computed from.
#[derive(Clone, Copy)]
pub(super) struct Given<'v> {
    pub(super) passed: &'v [Value],
    pub(super) member: &'v Value,
    pub(super) key: &'v Value,
    pub(super) element: &'v Value,
}

impl<'v> Given<'v> {
    pub(super) fn passed(passed: &'v [Value]) -> Self {
        let none = &Value::Undefined;
        Self { passed, member: none, key: none, element: none }
    }
}

/// What stops an evaluation, and where.
pub(super) type Stop = (Place, Fault);

/// Nothing stands for undefined.
type Computed<'v> = Result<Option<Cow<'v, Value>>, Stop>;

impl Formula {
    /// The formula for `term`. `leaf` is asked for each part that is no step, array or built-in, and
    /// for each that `is_leaf`.
    pub(super) fn of(
        term: &Term,
        is_leaf: &dyn Fn(&Term) -> bool,
        leaf: &mut dyn FnMut(&Term) -> Option<Self>,
    ) -> Option<Self> {
        let mut all = |terms: &[Term]| -> Option<Vec<_>> {
            terms.iter().map(|term| Self::of(term, is_leaf, leaf)).collect()
        };
        Some(match term {
            _ if is_leaf(term) => leaf(term)?,
            Term::Constant(value) => Self::Constant(value.clone()),
            Term::Array(items) => Self::Array(all(items)?),
            Term::Get(place, base, path) => {
                let base = all(std::slice::from_ref(base))?.pop()?;
                Self::Get(*place, Box::new(base), all(path)?)
            }
            Term::Call(place, Function::Builtin(builtin), args) => {
                Self::Call(*place, builtin, all(args)?)
            }
            _ => leaf(term)?,
        })
    }

    pub(super) fn compute<'v>(&'v self, given: Given<'v>, context: &mut Context) -> Computed<'v> {
        Ok(Some(match self {
            Self::Constant(value) => Cow::Borrowed(value),
            Self::Passed(index) => Cow::Borrowed(&given.passed[*index]),
            Self::Member => Cow::Borrowed(given.member),
            Self::Key => Cow::Borrowed(given.key),
            Self::Element => Cow::Borrowed(given.element),
            Self::Array(items) => {
                let mut values = Vec::with_capacity(items.len());
                for item in items {
                    let Some(value) = item.compute(given, context)? else { return Ok(None) };
                    values.push(value.into_owned());
                }
                Cow::Owned(values.into())
            }
            Self::Get(place, base, path) => return get(*place, base, path, given, context),
            Self::Call(place, builtin, args) => return call(*place, builtin, args, given, context),
        }))
    }
}

fn get<'v>(
    place: Place,
    base: &'v Formula,
    path: &'v [Formula],
    given: Given<'v>,
    context: &mut Context,
) -> Computed<'v> {
    let mut found = base.compute(given, context)?;
    for key in path {
        let Some(outer) = found else { break };
        let Some(key) = key.compute(given, context)? else { return Ok(None) };
        context.place = place;
        context.open(&outer);
        found = match outer {
            Cow::Borrowed(outer) => value::get(outer, &key).map(Cow::Borrowed),
            Cow::Owned(outer) => value::get(&outer, &key).cloned().map(Cow::Owned),
        };
    }
    Ok(found)
}

fn call<'v>(
    place: Place,
    builtin: &Builtin,
    args: &'v [Formula],
    given: Given<'v>,
    context: &mut Context,
) -> Computed<'v> {
    let mut values = [const { Cow::Borrowed(&Value::Null) }; Builtin::MAX_ARITY];
    for (slot, arg) in values.iter_mut().zip(args) {
        let Some(value) = arg.compute(given, context)? else { return Ok(None) };
        *slot = value;
    }
    context.place = place;
    match builtin.call(&values.each_ref().map(|value| &**value)[..args.len()], context) {
        Ok(Value::Undefined) => Ok(None),
        Ok(value) => Ok(Some(Cow::Owned(value))),
        Err(fault) => Err((place, fault)),
    }
}
