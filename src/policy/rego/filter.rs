//! Finds the tests of a loop's member that can be made while iterating, before regorus sees it.
//!
//! Most rules start by picking a few resources out of thousands. Taken out of the interpreter, such
//! a test costs nanoseconds a resource rather than a microsecond. And made first, wherever the author
//! put it, it keeps a rule from looking into the tokens of resources that are not its concern.

use std::collections::HashMap;

use regorus::Value;

use super::builtins::Context;
use super::formula::{Formula, Given, Stop};
use super::plain::{Each, Function, Local, Rule, RuleId, Statement, Term};

/// How many bindings and calls one loop's filters may see through, which bounds their size.
const MAX_LOOKS_AHEAD: usize = 32;

pub(super) enum Filter {
    Holds(Formula),
    Fails(Formula),
    IsDefined(Formula),
    /// All the filters of at least one list pass.
    Any(Vec<Vec<Filter>>),
}

pub(super) fn pass(
    filters: &[Filter],
    given: Given<'_>,
    context: &mut Context,
) -> Result<bool, Stop> {
    for filter in filters {
        let passes = match filter {
            Filter::Holds(formula) | Filter::Fails(formula) => {
                let value = formula.compute(given, context)?;
                let holds = !matches!(value.as_deref(), None | Some(Value::Bool(false)));
                holds == matches!(filter, Filter::Holds(_))
            }
            Filter::IsDefined(formula) => formula.compute(given, context)?.is_some(),
            Filter::Any(lists) => (lists.iter().map(|list| pass(list, given, context)))
                .find(|passed| !matches!(passed, Ok(false)))
                .unwrap_or(Ok(false))?,
        };
        if !passes {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What the whole program says about finding filters.
pub(super) struct Filters<'p> {
    pub(super) rules: &'p [Rule],
    /// The rules that `with` names, whose definitions therefore say nothing.
    pub(super) replaced: Vec<RuleId>,
    /// Whether a test may be made before statements that precede it.
    pub(super) may_reorder: bool,
}

/// The filters of one loop, and what must be passed to them.
#[derive(Default)]
pub(super) struct Found {
    pub(super) filters: Vec<Filter>,
    pub(super) passed: Vec<Term>,
}

impl Filters<'_> {
    /// The value of a rule that is merely a name for a constant.
    pub(super) fn constant(&self, id: RuleId) -> Option<&Value> {
        let [definition] = &self.rules[id].definitions[..] else { return None };
        let clause = &definition.branches[0];
        let is_plain = clause.body.is_empty() && clause.keys.is_empty() && !clause.is_member;
        clause.value.as_constant().filter(|_| is_plain && !self.replaced.contains(&id))
    }

    /// Finds the filters in `rest`, the statements after `each`, and takes out those they replace.
    pub(super) fn extract(&self, each: &Each, rest: &mut [Option<&Statement>]) -> Found {
        let known = [(each.value, Formula::Member)]
            .into_iter()
            .chain(each.key.map(|key| (key, Formula::Key)));
        let mut scope = Scope { known: known.collect(), outer: each.value };
        let mut search = Search { program: self, passed: Vec::new(), looks_ahead: 0 };
        let (mut filters, mut follows_directly) = (Vec::new(), true);
        for slot in rest {
            let Some(statement) = *slot else { continue };
            let passed = search.passed.len();
            if let Some(filter) = search.test(statement, &scope, true)
                && (follows_directly || self.may_reorder && asks_what_it_is(&filter))
            {
                filters.push(filter);
                *slot = None;
                continue;
            }
            search.passed.truncate(passed);
            follows_directly =
                follows_directly && search.look_ahead(statement, &mut scope, &mut filters);
        }
        filters.sort_by_key(|filter| !(self.may_reorder && asks_what_it_is(filter)));
        Found { filters, passed: search.passed }
    }
}

/// What the locals of a body stand for.
struct Scope {
    known: HashMap<Local, Formula>,
    /// The locals below this were bound before the loop.
    outer: Local,
}

struct Search<'s> {
    program: &'s Filters<'s>,
    passed: Vec<Term>,
    looks_ahead: usize,
}

impl Search<'_> {
    /// The filter that does all that `statement` does. If a value that is passed to it is undefined,
    /// so is the loop, which is right only for a test that every member `must_pass`.
    fn test(&mut self, statement: &Statement, scope: &Scope, must_pass: bool) -> Option<Filter> {
        match statement {
            Statement::Test(term) => self.formula(term, scope, must_pass).map(Filter::Holds),
            Statement::Not(term) => self.formula(term, scope, false).map(Filter::Fails),
            _ => None,
        }
    }

    /// Adds what must be so for `statement` to hold. Says whether that is all that it asks.
    fn look_ahead(
        &mut self,
        statement: &Statement,
        scope: &mut Scope,
        filters: &mut Vec<Filter>,
    ) -> bool {
        self.looks_ahead += 1;
        match statement {
            _ if self.looks_ahead > MAX_LOOKS_AHEAD => {}
            Statement::Bind(local, term @ Term::Get(..)) => {
                if let Some(path) = self.path(term, scope) {
                    filters.push(Filter::IsDefined(path.clone()));
                    scope.known.insert(*local, path);
                    return true;
                }
            }
            Statement::Bind(_, term)
            | Statement::Test(term)
            | Statement::Each(Each { collection: term, .. }) => {
                filters.extend(self.guard(term, scope));
            }
            _ => {}
        }
        false
    }

    /// For a call of a function, the tests with which its definitions start.
    fn guard(&mut self, term: &Term, scope: &Scope) -> Option<Filter> {
        let Term::Call(_, Function::Rule(id), args) = term else { return None };
        let rule = &self.program.rules[*id];
        if rule.default.is_some() || self.program.replaced.contains(id) {
            return None;
        }
        let args =
            args.iter().enumerate().map(|(param, arg)| Some((param, self.path(arg, scope)?)));
        let known: HashMap<_, _> = args.collect::<Option<_>>()?;
        let lists = rule.clauses().map(|clause| {
            let (mut scope, mut list) = (Scope { known: known.clone(), outer: 0 }, Vec::new());
            for statement in &clause.body {
                match self.test(statement, &scope, false) {
                    Some(filter) => list.push(filter),
                    None if self.look_ahead(statement, &mut scope, &mut list) => {}
                    None => break,
                }
            }
            (!list.is_empty()).then_some(list)
        });
        lists.collect::<Option<_>>().map(Filter::Any)
    }

    /// A constant, a local, or fixed steps into one: cheap enough to work out more than once.
    fn path(&mut self, term: &Term, scope: &Scope) -> Option<Formula> {
        let (base, steps) = match term {
            Term::Get(_, base, steps) => (&**base, &steps[..]),
            _ => (term, &[][..]),
        };
        let is_path = matches!(base, Term::Local(_) | Term::Constant(_))
            && steps.iter().all(|step| step.as_constant().is_some());
        is_path.then(|| self.formula(term, scope, false)).flatten()
    }

    fn formula(&mut self, term: &Term, scope: &Scope, may_be_undefined: bool) -> Option<Formula> {
        let is_passed = |term: &Term| match term {
            Term::Local(local) => *local < scope.outer,
            Term::Constant(_) => false,
            _ => may_be_undefined && is_invariant(term, scope.outer),
        };
        Formula::of(term, &is_passed, &mut |leaf| match leaf {
            Term::Local(local) if *local >= scope.outer => scope.known.get(local).cloned(),
            Term::Rule(id) if let Some(value) = self.program.constant(*id) => {
                Some(Formula::Constant(value.clone()))
            }
            _ => is_passed(leaf).then(|| {
                self.passed.push(leaf.clone());
                Formula::Passed(self.passed.len() - 1)
            }),
        })
    }
}

/// Whether `term` stays the same throughout a loop that comes after the locals below `outer`.
fn is_invariant(term: &Term, outer: Local) -> bool {
    match term {
        Term::Constant(_) | Term::Rule(_) | Term::Data | Term::Input => true,
        Term::Local(local) => *local < outer,
        Term::Get(_, base, path) => path.iter().chain([&**base]).all(|t| is_invariant(t, outer)),
        _ => false,
    }
}

/// Whether this tests only the fields that say what a resource change is about, which are never secret.
fn asks_what_it_is(filter: &Filter) -> bool {
    let (Filter::Holds(Formula::Call(_, _, args)) | Filter::Fails(Formula::Call(_, _, args))) =
        filter
    else {
        return false;
    };
    let is_fixed = |arg: &Formula| matches!(arg, Formula::Constant(_) | Formula::Passed(_));
    args.iter().any(is_identity) && args.iter().all(|arg| is_fixed(arg) || is_identity(arg))
}

fn is_identity(formula: &Formula) -> bool {
    let Formula::Get(_, base, path) = formula else { return false };
    let name = |index| match path.get(index) {
        Some(Formula::Constant(Value::String(name))) => &**name,
        _ => "",
    };
    matches!(**base, Formula::Member)
        && matches!(
            (name(0), name(1)),
            ("type" | "mode" | "name" | "address" | "module_address" | "provider_name", _)
                | ("change", "actions")
        )
}
