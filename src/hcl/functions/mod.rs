//! The `core::` functions: the table of them, and what a call costs.
//!
//! No function handles unknown values itself. It reads its arguments through [`Value`]'s
//! conversions, which raise an unknown for whatever cannot be seen, and may move hidden elements
//! about without looking at them. `try`, `can` and the three functions of sensitivity need their
//! arguments unevaluated, and belong to the evaluator.

mod collections;
mod encoding;
mod format;
mod lookups;
mod numbers;
mod patterns;
mod sets;
mod strings;
mod time;
mod versions;
mod yaml;

use std::ops::RangeInclusive;

pub(crate) use self::patterns::pattern_fault;
use super::inventory::Inventory;
use super::resource::Subject;
use super::stop::{Outcome, Stop, fail};
use super::value::{List, Text, Value};
use crate::eval::budget::Budget;
use crate::eval::regex::Patterns;
use crate::hcl::budget::ValueBudget;

/// A function of evaluated arguments.
#[derive(Debug)]
pub(crate) struct Function {
    pub name: &'static str,
    arity: RangeInclusive<usize>,
    run: for<'a> fn(&mut Call<'a, '_>) -> Outcome<'a>,
    /// Whether the result exists already, and is found without going over the arguments.
    looks_up: bool,
}

/// One call: its arguments, and what a function may consult.
pub(crate) struct Call<'a, 'c> {
    pub args: &'c [Value<'a>],
    pub budget: &'c Budget,
    pub inventory: &'c Inventory<'a>,
    pub patterns: &'c Patterns,
    pub subject: Option<&'c Subject<'a, 'c>>,
}

impl<'a, 'c> Call<'a, 'c> {
    fn text(&self, position: usize) -> Result<Text<'a>, Stop> {
        self.args[position].to_text()
    }

    fn list(&self, position: usize) -> Result<&'c List<'a>, Stop> {
        self.args[position].as_list()
    }
}

const fn function(
    name: &'static str,
    arity: RangeInclusive<usize>,
    run: for<'a> fn(&mut Call<'a, '_>) -> Outcome<'a>,
) -> Function {
    Function { name, arity, run, looks_up: false }
}

const fn lookup(
    name: &'static str,
    arity: RangeInclusive<usize>,
    run: for<'a> fn(&mut Call<'a, '_>) -> Outcome<'a>,
) -> Function {
    Function { name, arity, run, looks_up: true }
}

const MANY: usize = usize::MAX;

static FUNCTIONS: &[Function] = &[
    function("abs", 1..=1, numbers::abs),
    function("alltrue", 1..=1, collections::alltrue),
    function("anytrue", 1..=1, collections::anytrue),
    function("ceil", 1..=1, numbers::ceil),
    function("chomp", 1..=1, strings::chomp),
    function("chunklist", 2..=2, collections::chunklist),
    lookup("coalescelist", 1..=MANY, collections::coalescelist),
    function("compact", 1..=1, collections::compact),
    function("concat", 1..=MANY, collections::concat),
    function("contains", 2..=2, collections::contains),
    function("contains_substring", 2..=2, strings::contains_substring),
    function("csvdecode", 1..=1, encoding::csvdecode),
    function("distinct", 1..=1, sets::distinct),
    lookup("element", 2..=2, collections::element),
    function("endswith", 2..=2, strings::endswith),
    function("flatten", 1..=1, collections::flatten),
    function("floor", 1..=1, numbers::floor),
    function("format", 1..=MANY, format::format),
    function("formatdate", 2..=2, time::formatdate),
    function("formatlist", 1..=MANY, format::formatlist),
    lookup("getcompanions", 3..=3, lookups::getcompanions),
    lookup("getdatasource", 1..=2, lookups::getdatasource),
    lookup("getresources", 1..=2, lookups::getresources),
    function("indent", 2..=2, strings::indent),
    lookup("isunset", 1..=1, lookups::isunset),
    function("join", 2..=MANY, strings::join),
    function("jsondecode", 1..=1, encoding::jsondecode),
    function("jsonencode", 1..=1, encoding::jsonencode),
    function("keys", 1..=1, collections::keys),
    lookup("length", 1..=1, collections::length),
    function("log", 2..=2, numbers::log),
    function("lower", 1..=1, strings::lower),
    function("max", 1..=MANY, numbers::max),
    function("merge", 0..=MANY, collections::merge),
    function("min", 1..=MANY, numbers::min),
    lookup("one", 1..=1, collections::one),
    function("parseint", 2..=2, numbers::parseint),
    function("pow", 2..=2, numbers::pow),
    function("range", 1..=3, numbers::range),
    function("regex", 2..=2, patterns::regex),
    function("regex_match", 2..=2, patterns::regex_match),
    function("regexall", 2..=2, patterns::regexall),
    function("reverse", 1..=1, collections::reverse),
    function("semvercmp", 2..=2, versions::semvercmp),
    function("semverconstraint", 2..=2, versions::semverconstraint),
    function("setintersection", 1..=MANY, sets::setintersection),
    function("setproduct", 2..=MANY, sets::setproduct),
    function("setsubtract", 2..=2, sets::setsubtract),
    function("setunion", 1..=MANY, sets::setunion),
    function("signum", 1..=1, numbers::signum),
    function("slice", 3..=3, collections::slice),
    function("sort", 1..=1, collections::sort),
    function("split", 2..=2, strings::split),
    function("startswith", 2..=2, strings::startswith),
    function("strrev", 1..=1, strings::strrev),
    function("substr", 3..=3, strings::substr),
    function("timeadd", 2..=2, time::timeadd),
    function("timecmp", 2..=2, time::timecmp),
    function("timestamp", 0..=0, time::timestamp),
    function("title", 1..=1, strings::title),
    function("tolist", 1..=1, sets::tolist),
    function("toset", 1..=1, sets::toset),
    function("trim", 2..=2, strings::trim),
    function("trimprefix", 2..=2, strings::trimprefix),
    function("trimspace", 1..=1, strings::trimspace),
    function("trimsuffix", 2..=2, strings::trimsuffix),
    lookup("type", 1..=1, encoding::type_name),
    function("upper", 1..=1, strings::upper),
    function("values", 1..=1, collections::values),
    function("valuetostring", 1..=1, encoding::valuetostring),
    function("yamldecode", 1..=1, yaml::yamldecode),
    function("yamlencode", 1..=1, yaml::yamlencode),
    function("zipmap", 2..=2, collections::zipmap),
];

impl Function {
    pub fn all() -> &'static [Self] {
        FUNCTIONS
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// What is wrong with passing so many arguments, if anything.
    pub fn refuses(&self, count: usize) -> Option<String> {
        let wanted = match (*self.arity.start(), *self.arity.end()) {
            _ if self.arity.contains(&count) => return None,
            (1, 1) => "1 argument".to_owned(),
            (least, MANY) => format!("{least} or more arguments"),
            (least, most) if least == most => format!("{least} arguments"),
            (least, most) => format!("{least} to {most} arguments"),
        };
        Some(format!("`core::{}` takes {wanted}, not {count}", self.name))
    }

    pub fn call<'a>(&self, mut call: Call<'a, '_>) -> Outcome<'a> {
        if let Some(message) = self.refuses(call.args.len()) {
            return fail(message);
        }
        if self.looks_up {
            return (self.run)(&mut call).map_err(|stop| self.blame(stop));
        }
        // No function is interrupted, and the slowest, such as sorting, take two steps a byte.
        let weight: usize = call.args.iter().map(|argument| argument.measure().weight).sum();
        call.budget.allow(2 * weight)?;
        let result = (self.run)(&mut call).map_err(|stop| self.blame(stop))?;
        call.budget.admit(result)
    }

    fn blame(&self, mut stop: Stop) -> Stop {
        if let Stop::Fault(fault) = &mut stop {
            fault.message = format!("`core::{}`: {}", self.name, fault.message).into();
        }
        stop
    }
}
