//! Compiles patterns within bounds, and keeps them for the next use.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use regex_automata::meta;
use regex_automata::util::syntax;

use super::{Regex, go_syntax};
use crate::eval::budget::{Budget, Exhausted};

const MAX_PATTERN_BYTES: usize = 256 << 10;
const MAX_AUTOMATON_BYTES: usize = 20 << 20;
/// What the kept patterns may weigh together, and so any one of them.
const MAX_KEPT_BYTES: usize = 64 << 20;
/// What a pattern's lazy automaton may build on each thread.
const SCRATCH_BYTES: usize = 128 << 10;
/// About the memory that one state takes, in the forward and the backward automaton together.
const BYTES_PER_STATE: usize = 48;
/// The memory of a class such as `\pL`, while its pattern is compiled.
const BYTES_PER_UNICODE_CLASS: usize = 8 << 10;
/// Adding the other case to a class goes through each of its characters, a million at worst.
const STEPS_PER_FOLDED_CLASS: usize = 200_000;

/// Why a pattern cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RegexError {
    #[error("the pattern is not a valid regular expression")]
    Malformed,
    /// Go may well take it, so this must never pass for "no match".
    #[error("the pattern is too large")]
    TooLarge,
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// The patterns that a policy set has used, on any thread.
#[derive(Default)]
pub(crate) struct Patterns(RwLock<Kept>);

#[derive(Default)]
struct Kept {
    by_pattern: HashMap<Box<str>, Arc<Regex>>,
    bytes: usize,
}

impl Patterns {
    /// `pattern`, compiled now or earlier.
    pub(crate) fn get(&self, pattern: &str, budget: &Budget) -> Result<Arc<Regex>, RegexError> {
        budget.scan(pattern.len())?;
        let kept = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(regex) = kept.by_pattern.get(pattern) {
            return Ok(Arc::clone(regex));
        }
        drop(kept);

        let regex = Arc::new(compile(pattern, budget)?);
        let bytes = pattern.len() + weight(&regex.compiled);
        let mut kept = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // Only a policy that computes its patterns gets this far.
        if kept.bytes + bytes > MAX_KEPT_BYTES {
            *kept = Kept::default();
        }
        kept.bytes += bytes;
        kept.by_pattern.insert(pattern.into(), Arc::clone(&regex));
        Ok(regex)
    }
}

/// Whether the syntax of `pattern` is wrong, as far as that can be told at little cost.
pub(crate) fn is_malformed(pattern: &str) -> bool {
    const CHEAP_BYTES: usize = 16 << 10;
    go_syntax::translate(pattern).is_none_or(|translated| {
        pattern.len() <= CHEAP_BYTES
            && folded_classes(&translated) <= 16
            && syntax::parse(&translated).is_err()
    })
}

fn compile(pattern: &str, budget: &Budget) -> Result<Regex, RegexError> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(RegexError::TooLarge);
    }
    let translated = go_syntax::translate(pattern).ok_or(RegexError::Malformed)?;
    budget.reserve(unicode_classes(&translated) * BYTES_PER_UNICODE_CLASS)?;
    budget.allow(translated.len() + folded_classes(&translated) * STEPS_PER_FOLDED_CLASS)?;

    let config = meta::Config::new()
        .nfa_size_limit(Some(MAX_AUTOMATON_BYTES))
        .hybrid_cache_capacity(SCRATCH_BYTES);
    let built = meta::Builder::new().configure(config).build(&translated);
    budget.check()?;
    match built {
        Ok(compiled) if weight(&compiled) <= MAX_KEPT_BYTES => {
            let states = 1 + compiled.memory_usage() / BYTES_PER_STATE;
            Ok(Regex { translated, compiled, states, automata: OnceLock::new() })
        }
        Err(error) if error.syntax_error().is_some() => Err(RegexError::Malformed),
        _ => Err(RegexError::TooLarge),
    }
}

/// The memory of a pattern in use. A search for groups keeps all their positions for each state.
fn weight(compiled: &meta::Regex) -> usize {
    compiled.memory_usage().saturating_mul(compiled.captures_len()).saturating_add(SCRATCH_BYTES)
}

fn unicode_classes(translated: &str) -> usize {
    translated.matches(r"\p").count() + translated.matches(r"\P").count()
}

/// At most how many classes are made to ignore case.
fn folded_classes(translated: &str) -> usize {
    let flags = |after_opening: &str| {
        after_opening.chars().take_while(|flag| "imsU".contains(*flag)).any(|flag| flag == 'i')
    };
    if translated.split("(?").skip(1).any(flags) {
        translated.matches('[').count() + unicode_classes(translated)
    } else {
        0
    }
}
