//! Tests of a loop's member that are made while iterating, before regorus sees it.
//!
//! Most rules start by picking a few resources out of thousands. Taken out of the interpreter, such
//! a test costs nanoseconds a resource rather than a microsecond. And made first, wherever the author
//! put it, it keeps a rule from looking into the tokens of resources that are not its concern.

mod search;

use regorus::Value;

pub(super) use self::search::{Filters, Found};
use super::builtins::Context;
use super::formula::{Formula, Given, Stop};
use super::value;

/// The most that a filter goes through for each member.
const MAX_ELEMENTS: usize = 256;

pub(super) enum Filter {
    Holds(Formula),
    Fails(Formula),
    IsDefined(Formula),
    /// The filter passes for at least one element of the collection.
    ForSome(Formula, Box<Filter>),
    /// All the filters of at least one list pass.
    Any(Vec<Vec<Filter>>),
}

pub(super) fn pass(
    filters: &[Filter],
    given: Given<'_>,
    context: &mut Context,
) -> Result<bool, Stop> {
    let mut results = filters.iter().map(|filter| filter.passes(given, context));
    results.find(|passed| !matches!(passed, Ok(true))).unwrap_or(Ok(true))
}

fn any(mut results: impl Iterator<Item = Result<bool, Stop>>) -> Result<bool, Stop> {
    results.find(|passed| !matches!(passed, Ok(false))).unwrap_or(Ok(false))
}

impl Filter {
    fn passes(&self, given: Given<'_>, context: &mut Context) -> Result<bool, Stop> {
        match self {
            Self::Holds(formula) | Self::Fails(formula) => {
                let value = formula.compute(given, context)?;
                let holds = !matches!(value.as_deref(), None | Some(Value::Bool(false)));
                Ok(holds == matches!(self, Self::Holds(_)))
            }
            Self::IsDefined(formula) => Ok(formula.compute(given, context)?.is_some()),
            Self::ForSome(collection, filter) => match collection.compute(given, context)? {
                Some(few)
                    if value::is_collection(&few)
                        && value::members(&few).nth(MAX_ELEMENTS).is_none() =>
                {
                    any(value::members(&few)
                        .map(|element| filter.passes(Given { element, ..given }, context)))
                }
                // A token or a long collection is left to the loop itself, which may seldom be reached.
                other => Ok(other.is_some()),
            },
            Self::Any(lists) => any(lists.iter().map(|list| pass(list, given, context))),
        }
    }

    /// Whether this tests only the fields that say what a resource change is about, which are never
    /// secret.
    fn asks_what_it_is(&self) -> bool {
        self.reads() == Reads::Identity
    }

    fn reads(&self) -> Reads {
        match self {
            Self::Holds(formula) | Self::Fails(formula) | Self::IsDefined(formula) => {
                reads(formula)
            }
            Self::ForSome(collection, filter) => reads(collection).max(filter.reads()),
            Self::Any(lists) => {
                lists.iter().flatten().map(Self::reads).fold(Reads::Nothing, Ord::max)
            }
        }
    }
}

/// How much of the member, or of anything else that could be a token, a formula reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reads {
    Nothing,
    Identity,
    More,
}

fn reads(formula: &Formula) -> Reads {
    let most = |start, parts: &[Formula]| parts.iter().map(reads).fold(start, Ord::max);
    match formula {
        Formula::Constant(_) | Formula::Passed(_) | Formula::Element => Reads::Nothing,
        Formula::Member | Formula::Key => Reads::More,
        Formula::Array(parts) | Formula::Call(_, _, parts) => most(Reads::Nothing, parts),
        Formula::Get(_, _, path) if is_identity(formula) => most(Reads::Identity, path),
        Formula::Get(_, base, _) if matches!(**base, Formula::Element) => Reads::More,
        Formula::Get(_, base, path) => most(reads(base), path),
    }
}

fn is_identity(formula: &Formula) -> bool {
    matches!(
        steps_from_member(formula).as_deref(),
        Some(
            ["type" | "mode" | "name" | "address" | "module_address" | "provider_name", ..]
                | ["change", "actions", ..]
        )
    )
}

/// The names that lead from the member to `formula`, where any other key is an empty name.
fn steps_from_member(formula: &Formula) -> Option<Vec<&str>> {
    let Formula::Get(_, base, path) = formula else {
        return matches!(formula, Formula::Member).then(Vec::new);
    };
    let names = path.iter().map(|key| match key {
        Formula::Constant(Value::String(name)) => &**name,
        _ => "",
    });
    Some(steps_from_member(base)?.into_iter().chain(names).collect())
}
