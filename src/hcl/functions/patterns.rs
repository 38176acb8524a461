//! Regular expressions in Go's dialect, compiled once each.

use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use regex_automata::util::syntax;
use regex_automata::{Input, PatternID};

use super::Call;
use crate::eval::go_regex;
use crate::hcl::budget::Budget;
use crate::hcl::stop::{Fault, Outcome, Stop, fail};
use crate::hcl::value::{Text, Value};

const MAX_PATTERN_BYTES: usize = 64 << 10;
const MAX_COMPILED_BYTES: usize = 1 << 20;
const MAX_GROUPS: usize = 100;
/// Patterns kept. Only a policy that computes its patterns gets past this.
const MAX_KEPT: usize = 256;
/// A search takes at worst the size of the automaton times the length of the text. This much of
/// the product is one step.
const SEARCH_PER_STEP: usize = 4096;

/// The patterns that a policy set has used.
#[derive(Default)]
pub(crate) struct Patterns(RwLock<HashMap<Box<str>, Arc<Regex>>>);

impl Patterns {
    fn get(&self, pattern: &str) -> Result<Arc<Regex>, Stop> {
        if let Some(regex) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(pattern) {
            return Ok(Arc::clone(regex));
        }
        let regex = Arc::new(compile(pattern)?);
        let mut kept = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if kept.len() == MAX_KEPT {
            kept.clear();
        }
        kept.insert(pattern.into(), Arc::clone(&regex));
        Ok(regex)
    }
}

fn compile(pattern: &str) -> Result<Regex, Fault> {
    let too_large = || Fault::new("the pattern is too large").fatal();
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(too_large());
    }
    let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_BYTES));
    let pattern = go_regex::translate(pattern).ok_or_else(malformed)?;
    match Regex::builder().configure(config).build(&pattern) {
        Ok(regex) if regex.captures_len() <= MAX_GROUPS => Ok(regex),
        Err(error) if error.syntax_error().is_some() => Err(malformed()),
        _ => Err(too_large()),
    }
}

fn malformed() -> Fault {
    Fault::new("the pattern is not a valid regular expression")
        .help("the syntax is RE2's, which has no look-around or backreferences")
}

/// What is wrong with the syntax of `pattern`, found without the cost of compiling it.
pub(crate) fn pattern_fault(pattern: &str) -> Option<Fault> {
    let parses = || go_regex::translate(pattern).is_some_and(|ours| syntax::parse(&ours).is_ok());
    (pattern.len() <= MAX_PATTERN_BYTES && !parses()).then(malformed)
}

fn pay_for_search(regex: &Regex, bytes: usize, budget: &mut Budget) -> Result<(), Stop> {
    budget.spend(regex.memory_usage().saturating_mul(bytes) / SEARCH_PER_STEP)
}

/// The pattern of `regex` or `regexall`, whose groups decide the shape of a match.
fn with_groups(call: &Call) -> Result<Arc<Regex>, Stop> {
    let regex = call.patterns.get(&call.text(0)?)?;
    let named = regex.group_info().pattern_names(PatternID::ZERO).flatten().count();
    if named != 0 && named != regex.captures_len() - 1 {
        return fail("the pattern mixes named and unnamed groups");
    }
    Ok(regex)
}

/// The matched text, or else the groups: a list, or an object if they have names.
fn describe_match<'a>(captures: &Captures, text: &str, budget: &mut Budget) -> Outcome<'a> {
    let group = |span: Option<regex_automata::Span>| {
        budget.admit(span.map_or(Value::Null, |span| Value::string(&text[span])))
    };
    let mut groups = captures.iter().map(group).collect::<Result<Vec<_>, _>>()?;
    budget.allocate_values(groups.len())?;
    let whole = groups.remove(0);
    let mut names =
        captures.group_info().pattern_names(PatternID::ZERO).flatten().map(Text::copy).peekable();
    Ok(match names.peek() {
        Some(_) => Value::object(names.zip(groups)),
        None if groups.is_empty() => whole,
        None => Value::list(groups),
    })
}

pub(super) fn regex<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let (regex, text) = (with_groups(call)?, call.text(1)?);
    pay_for_search(&regex, text.len(), call.budget)?;
    match regex.captures_iter(&*text).next() {
        Some(captures) => describe_match(&captures, &text, call.budget),
        None => Err(Fault::new("the pattern does not match")
            .help("test for a match with `core::regex_match`")
            .into()),
    }
}

pub(super) fn regexall<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let (regex, text) = (with_groups(call)?, call.text(1)?);
    pay_for_search(&regex, text.len(), call.budget)?;
    let matches =
        regex.captures_iter(&*text).map(|captures| describe_match(&captures, &text, call.budget));
    Ok(Value::list(matches.collect::<Result<Vec<_>, _>>()?))
}

pub(super) fn regex_match<'a>(call: &mut Call<'a, '_>) -> Outcome<'a> {
    let (regex, text) = (call.patterns.get(&call.text(1)?)?, call.text(0)?);
    pay_for_search(&regex, text.len(), call.budget)?;
    Ok(regex.is_match(Input::new(&*text)).into())
}
