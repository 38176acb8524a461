//! The built-ins that regorus has right, called through its own table.

use std::sync::LazyLock;

use regorus::unstable::{BUILTINS, Expr, Ref, Span};
use regorus::{Source, Value};

use super::{ALL, Args, Builtin, FIRST, Fault, MEMBERS, Outcome, builtin, string};
use crate::rego::value;

macro_rules! stock {
    ($($name:literal / $arity:literal, $opens:expr;)*) => {
        &[$(builtin($name, $arity, $opens, |args, _| call($name, args)),)*]
    };
}

pub(super) const TABLE: &[Builtin] = stock! {
    "abs" / 1, FIRST;
    "ceil" / 1, FIRST;
    "floor" / 1, FIRST;
    "round" / 1, FIRST;
    "bits.and" / 2, ALL;
    "bits.negate" / 1, ALL;
    "bits.or" / 2, ALL;
    "bits.rsh" / 2, ALL;
    "bits.xor" / 2, ALL;
    "units.parse" / 1, FIRST;
    "units.parse_bytes" / 1, FIRST;
    "array.concat" / 2, ALL;
    "array.reverse" / 1, FIRST;
    "array.slice" / 3, ALL;
    "intersection" / 1, FIRST;
    "union" / 1, FIRST;
    "object.filter" / 2, ALL;
    "object.keys" / 1, FIRST;
    "object.remove" / 2, ALL;
    "graph.reachable" / 2, ALL | MEMBERS;
    "base64.decode" / 1, FIRST;
    "base64.encode" / 1, FIRST;
    "base64url.decode" / 1, FIRST;
    "base64url.encode" / 1, FIRST;
    "base64url.encode_no_pad" / 1, FIRST;
    "hex.decode" / 1, FIRST;
    "hex.encode" / 1, FIRST;
    "type_name" / 1, FIRST;
};

/// Those that need a small change to their arguments or their errors.
pub(super) const ADAPTED: &[Builtin] = &[
    builtin("base64.is_valid", 1, FIRST, |a, _| or_false(call("base64.is_valid", a))),
    builtin("semver.is_valid", 1, FIRST, |a, _| {
        or_false(version(a[0]).and_then(|version| call("semver.is_valid", &[&version])))
    }),
    builtin("semver.compare", 2, ALL, |a, _| {
        call("semver.compare", &[&version(a[0])?, &version(a[1])?])
    }),
];

/// What a test of validity cannot read is not valid.
pub(super) fn or_false(outcome: Outcome) -> Outcome {
    match outcome {
        Err(Fault::Invalid(_)) => Ok(false.into()),
        other => other,
    }
}

fn version(text: &Value) -> Outcome {
    string(text).map(|text| text.strip_prefix('v').unwrap_or(text).into())
}

/// The syntax that regorus's built-ins point their errors at. We do not show those errors.
static NOWHERE: LazyLock<Option<(Span, Vec<Ref<Expr>>)>> = LazyLock::new(|| {
    let source = Source::from_contents(String::new(), " ".to_owned()).ok()?;
    let span = Span { source, line: 1, col: 1, start: 0, end: 0 };
    let param = Ref::new(Expr::Null { span: span.clone(), value: Value::Null, eidx: 0 });
    Some((span, vec![param; Builtin::MAX_ARITY]))
});

pub(super) fn call(name: &str, args: &Args<'_>) -> Outcome {
    let (Some((span, params)), Some((function, _))) = (&*NOWHERE, BUILTINS.get(name)) else {
        return Err(Fault::Limit("a built-in function is missing from this build"));
    };
    let args: Vec<_> = args.iter().map(|&arg| arg.clone()).collect();
    function(span, &params[..args.len()], &args, true).map_err(|error| {
        // Nesting that regorus refuses is nesting that OPA would have read.
        let says = error.root_cause().to_string();
        let cause = says.lines().last().unwrap_or_default();
        if cause.contains("depth") || cause.contains("nesting") {
            value::TooLarge.into()
        } else {
            Fault::Invalid("an argument has the wrong type or form")
        }
    })
}
