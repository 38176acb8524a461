//! Finds the tests of a loop's member that can be made while iterating, before regorus sees it.
//!
//! Most rules start by picking resources of one type. Taken out of the interpreter, such a test
//! costs a few nanoseconds a resource rather than a microsecond. And made first, wherever the
//! author put it, it keeps a rule from looking into the tokens of resources that are not its concern.

use regorus::Value;

use super::builtins::Builtin;
use super::plain::{Each, Function, Local, Place, Statement, Term};

/// A built-in of which one argument is a fixed path into the member, and the others do not change
/// while the loop runs.
pub(super) struct Filter {
    pub(super) place: Place,
    pub(super) builtin: &'static Builtin,
    /// Which argument the path is.
    pub(super) position: usize,
    pub(super) path: Vec<Value>,
}

/// Takes out of `rest`, the statements after `each`, those that can be filters, and gives each with
/// its other arguments. With `may_reorder`, also those that do not directly follow the loop.
pub(super) fn extract<'t>(
    each: &Each,
    rest: &mut [Option<&'t Statement>],
    may_reorder: bool,
) -> Vec<(Filter, Vec<&'t Term>)> {
    let (mut filters, mut follows_directly) = (Vec::new(), true);
    for slot in rest {
        let Some(statement) = *slot else { continue };
        match as_filter(statement, each.value) {
            Some(found) if follows_directly || may_reorder && is_never_secret(&found.0.path) => {
                filters.push(found);
                *slot = None;
            }
            _ => follows_directly = false,
        }
    }
    filters
}

fn as_filter(statement: &Statement, member: Local) -> Option<(Filter, Vec<&Term>)> {
    let Statement::Test(Term::Call(place, Function::Builtin(builtin), args)) = statement else {
        return None;
    };
    let position = args.iter().position(|arg| !is_invariant(arg, member))?;
    let Term::Get(_, base, path) = &args[position] else { return None };
    let path = path.iter().map(|key| key.as_constant().cloned()).collect::<Option<_>>()?;
    let others: Vec<_> = args[..position].iter().chain(&args[position + 1..]).collect();
    (matches!(**base, Term::Local(local) if local == member)
        && others.iter().all(|arg| is_invariant(arg, member)))
    .then_some((Filter { place: *place, builtin, position, path }, others))
}

fn is_invariant(term: &Term, member: Local) -> bool {
    match term {
        Term::Constant(_) | Term::Rule(_) | Term::Data | Term::Input => true,
        Term::Local(local) => *local < member,
        Term::Get(_, base, path) => path.iter().chain([&**base]).all(|t| is_invariant(t, member)),
        _ => false,
    }
}

/// Whether, in a resource change, this is one of the fields that say what it is about.
fn is_never_secret(path: &[Value]) -> bool {
    match path {
        [Value::String(field)] => {
            matches!(
                &**field,
                "type" | "mode" | "name" | "address" | "module_address" | "provider_name"
            )
        }
        [Value::String(change), Value::String(actions), ..] => {
            (&**change, &**actions) == ("change", "actions")
        }
        _ => false,
    }
}
