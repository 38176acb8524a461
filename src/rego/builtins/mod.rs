//! Rego's built-in functions: which exist, which are refused, and what holds for every call.
//!
//! Those on which regorus agrees with OPA are regorus's. The others are written in the modules here.

mod assembly;
mod collections;
mod context;
mod encoding;
mod layout;
mod looks;
mod net;
mod numbers;
mod objects;
mod patterns;
mod sprintf;
mod stock;
mod strings;
mod time;

use regorus::Value;

pub(super) use self::assembly::merge;
pub(super) use self::context::Context;
pub(super) use self::looks::Look;
use super::value::{self, TooLarge};
use crate::eval::Problem;
use crate::sanitize::is_token;

/// Why a built-in gave no value. It quotes none.
#[derive(Debug, Clone, Copy, thiserror::Error)]
pub(super) enum Fault {
    /// What OPA calls a built-in error: undefined, unless errors are strict.
    #[error("a built-in function failed: {0}")]
    Invalid(&'static str),
    /// Always stops the evaluation, since undefined would let the plan pass.
    #[error("{0}")]
    Limit(&'static str),
}

impl From<TooLarge> for Fault {
    fn from(_: TooLarge) -> Self {
        TOO_LARGE
    }
}

const TOO_LARGE: Fault = Fault::Limit("a computed value is too large");

type Outcome<T = Value> = Result<T, Fault>;
type Args<'a> = [&'a Value];

pub(super) struct Builtin {
    pub(super) name: &'static str,
    pub(super) arity: usize,
    /// A bit for each argument whose content the result depends on, beyond being equal or copied.
    opens: u8,
    run: fn(&Args<'_>, &mut Context) -> Outcome,
}

const NONE: u8 = 0;
const FIRST: u8 = 1;
const SECOND: u8 = 2;
const THIRD: u8 = 4;
const ALL: u8 = 15;
/// The content of those arguments' members counts too.
const MEMBERS: u8 = 16;

const fn builtin(
    name: &'static str,
    arity: usize,
    opens: u8,
    run: fn(&Args<'_>, &mut Context) -> Outcome,
) -> Builtin {
    Builtin { name, arity, opens, run }
}

static TABLES: [&[Builtin]; 11] = [
    assembly::TABLE,
    collections::TABLE,
    strings::TABLE,
    numbers::TABLE,
    objects::TABLE,
    stock::TABLE,
    stock::ADAPTED,
    patterns::TABLE,
    encoding::TABLE,
    net::TABLE,
    time::TABLE,
];

/// What Rego v1 removed, and what to write instead.
const REMOVED: [(&str, &str); 5] = [
    ("all", "`every`"),
    ("any", "`true in …`"),
    ("re_match", "`regex.match`"),
    ("set_diff", "`-`"),
    ("net.cidr_overlap", "`net.cidr_contains`"),
];

/// What would reach outside of the input, or differ from one evaluation to the next.
const FORBIDDEN: [&str; 5] =
    ["http.send", "net.lookup_ip_addr", "opa.runtime", "rand.intn", "uuid.rfc4122"];

impl Builtin {
    pub(super) const MAX_ARITY: usize = 4;

    /// The built-in that a policy may call by this name.
    pub(super) fn find(name: &str, is_v0: bool) -> Option<&'static Self> {
        let is_removed = !is_v0 && REMOVED.iter().any(|&(removed, _)| removed == name);
        Self::named(name).filter(|_| !is_removed && !name.starts_with("internal."))
    }

    /// One that the compiler itself calls.
    pub(super) fn known(name: &str) -> &'static Self {
        Self::named(name).expect("the compiler names only built-ins of the tables")
    }

    fn named(name: &str) -> Option<&'static Self> {
        TABLES.iter().copied().flatten().find(|builtin| builtin.name == name)
    }

    pub(super) fn call(&self, args: &Args<'_>, context: &mut Context) -> Outcome {
        for (index, arg) in args.iter().enumerate() {
            if self.opens >> index & 1 == 0 {
                continue;
            }
            let members = (self.opens & MEMBERS != 0).then(|| value::members(arg));
            for part in members.into_iter().flatten().chain([*arg]) {
                if context.looks.is_hidden(part) && !asks_for_token(args, index) {
                    context.open(part);
                }
            }
        }
        match (self.run)(args, context) {
            Ok(value) => context.admit(&value).map(|()| value),
            Err(Fault::Invalid(_)) if !context.strict => Ok(Value::Undefined),
            Err(fault) => Err(fault),
        }
    }
}

/// Whether another argument shows that the call asks if this one is a token, as in
/// `startswith(value, "sanitized:")`. That has an answer.
fn asks_for_token(args: &Args<'_>, index: usize) -> bool {
    let others = args.iter().enumerate().filter(|&(other, _)| other != index);
    others
        .filter_map(|(_, arg)| string(arg).ok())
        .any(|text| text.trim_start_matches('^').starts_with("sanitized:") && !is_token(text))
}

/// Why there is no function of this name to call.
pub(super) fn missing(name: &str) -> Problem {
    if FORBIDDEN.contains(&name) {
        Problem::error("forbidden_function", format!("policies may not call `{name}`"))
            .with_help("a policy reaches no network, file, environment or source of randomness")
    } else if let Some((_, instead)) = REMOVED.iter().find(|&&(removed, _)| removed == name) {
        Problem::error("rego_v0", format!("`{name}` was removed in Rego v1"))
            .with_help(format!("write {instead}, or pass --v0-compatible"))
    } else {
        Problem::error("unknown_function", format!("there is no function `{name}`")).with_help(
            "check its spelling and that its file is among the policies; a few of OPA's built-ins are not provided",
        )
    }
}

fn string(value: &Value) -> Outcome<&str> {
    match value {
        Value::String(text) => Ok(text),
        _ => Err(Fault::Invalid("an argument is not a string")),
    }
}

fn integer(value: &Value) -> Outcome<i64> {
    match value {
        Value::Number(number) => number.as_i64(),
        _ => None,
    }
    .ok_or(Fault::Invalid("an argument is not an integer"))
}

/// The members of an array or a set.
fn sequence(value: &Value) -> Outcome<impl Iterator<Item = &Value>> {
    match value {
        Value::Array(_) | Value::Set(_) => Ok(value::members(value)),
        _ => Err(Fault::Invalid("an argument is not an array or a set")),
    }
}

fn array(items: impl IntoIterator<Item: Into<Value>>) -> Value {
    items.into_iter().map(Into::into).collect::<Vec<_>>().into()
}

/// The most members of a collection that one call makes out of a small argument.
const MAX_MEMBERS: usize = 1_000_000;

/// An array of `items`, unless they are too many.
fn bounded_array(items: impl IntoIterator<Item: Into<Value>>) -> Outcome {
    let items: Vec<_> = items.into_iter().take(MAX_MEMBERS + 1).map(Into::into).collect();
    check_members(items.len() as u128).map(|()| items.into())
}

fn check_members(count: u128) -> Outcome<()> {
    let fault = Fault::Limit("a built-in function would give over 1,000,000 values");
    if count > MAX_MEMBERS as u128 { Err(fault) } else { Ok(()) }
}

fn check_text(bytes: usize) -> Outcome<()> {
    if bytes > value::MAX_TEXT { Err(TOO_LARGE) } else { Ok(()) }
}
