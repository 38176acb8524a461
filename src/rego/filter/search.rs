//! Finds the filters of a loop among the statements that follow it.

use std::collections::HashMap;

use regorus::Value;

use super::Filter;
use crate::rego::formula::Formula;
use crate::rego::plain::{Each, Function, Local, Rule, RuleId, Statement, Term};

/// How many bindings and calls one loop's filters may see through, which bounds their size.
const MAX_LOOKS_AHEAD: usize = 32;

/// What the whole program says about finding filters.
pub(in crate::rego) struct Filters<'p> {
    pub(in crate::rego) rules: &'p [Rule],
    /// The rules that `with` names, whose definitions therefore say nothing.
    pub(in crate::rego) replaced: Vec<RuleId>,
    /// Whether a test may be made before statements that precede it.
    pub(in crate::rego) may_reorder: bool,
}

/// The filters of one loop, and what must be passed to them.
#[derive(Default)]
pub(in crate::rego) struct Found {
    pub(in crate::rego) filters: Vec<Filter>,
    pub(in crate::rego) passed: Vec<Term>,
}

impl Filters<'_> {
    /// The value of a rule that is merely a name for a constant.
    pub(in crate::rego) fn constant(&self, id: RuleId) -> Option<&Value> {
        let [definition] = &self.rules[id].definitions[..] else { return None };
        let clause = &definition.branches[0];
        let is_plain = clause.body.is_empty() && clause.keys.is_empty() && !clause.is_member;
        clause.value.as_constant().filter(|_| is_plain && !self.replaced.contains(&id))
    }

    /// Finds the filters in `rest`, the statements after `each`, and takes out those they replace.
    pub(in crate::rego) fn extract(&self, each: &Each, rest: &mut [Option<&Statement>]) -> Found {
        let known = [(each.value, Formula::Member)]
            .into_iter()
            .chain(each.key.map(|key| (key, Formula::Key)));
        let scope = Scope { known: known.collect(), outer: each.value, must_pass: true };
        let mut search = Search { program: self, passed: Vec::new(), looks_ahead: 0 };
        let filters = search.body(rest, scope, true);
        Found { filters, passed: search.passed }
    }
}

/// What the locals of a body stand for.
struct Scope {
    known: HashMap<Local, Formula>,
    /// The locals below this were bound before the loop.
    outer: Local,
    /// Whether every member must pass the body's tests. If a value that is passed to a filter is
    /// undefined, so is the loop, which is right only then.
    must_pass: bool,
}

struct Search<'s> {
    program: &'s Filters<'s>,
    passed: Vec<Term>,
    looks_ahead: usize,
}

impl Search<'_> {
    /// What must be so for `body` to hold. Takes out the statements that ask no more. A test keeps
    /// its turn unless it asks what the member is, so only those count unless the body `is_next`.
    fn body(
        &mut self,
        body: &mut [Option<&Statement>],
        mut scope: Scope,
        mut is_next: bool,
    ) -> Vec<Filter> {
        let may_reorder = self.program.may_reorder;
        let goes_first = |filter: &Filter| may_reorder && filter.asks_what_it_is();
        let mut filters = Vec::new();
        for index in 0..body.len() {
            let Some(statement) = body[index] else { continue };
            let passed = self.passed.len();
            let test = self.test(statement, &scope);
            if let Some(filter) = test.filter(|filter| is_next || goes_first(filter)) {
                filters.push(filter);
                body[index] = None;
                continue;
            }
            self.passed.truncate(passed);
            let ahead = self.look_ahead(statement, &mut scope, is_next);
            let asks_no_more = matches!(ahead, Some(Filter::IsDefined(_)));
            let following = body.get(index + 1).copied().flatten();
            let kept = match ahead {
                Some(filter) => Some(filter).filter(|filter| is_next || goes_first(filter)),
                None => self.for_some(statement, following, &mut scope).filter(goes_first),
            };
            match kept {
                Some(filter) => filters.push(filter),
                None => self.passed.truncate(passed),
            }
            is_next &= asks_no_more;
        }
        filters.sort_by_key(|filter| !goes_first(filter));
        filters
    }

    /// The filter that does all that `statement` does.
    fn test(&mut self, statement: &Statement, scope: &Scope) -> Option<Filter> {
        match statement {
            Statement::Test(term) => self.formula(term, scope, scope.must_pass).map(Filter::Holds),
            Statement::Not(term) => self.formula(term, scope, false).map(Filter::Fails),
            _ => None,
        }
    }

    /// What must be so for a binding or a call to hold.
    fn look_ahead(
        &mut self,
        statement: &Statement,
        scope: &mut Scope,
        is_next: bool,
    ) -> Option<Filter> {
        match statement {
            _ if self.looks_ahead >= MAX_LOOKS_AHEAD => None,
            Statement::Bind(local, term @ Term::Get(..)) => {
                let passed = self.passed.len();
                let path = self.path(term, scope)?;
                // Out of turn, the filter may be dropped, and with it what was passed.
                if is_next || self.passed.len() == passed {
                    self.looks_ahead += 1;
                    scope.known.insert(*local, path.clone());
                }
                Some(Filter::IsDefined(path))
            }
            Statement::Bind(_, term)
            | Statement::Test(term)
            | Statement::Each(Each { collection: term, .. }) => self.guard(term, scope, is_next),
            _ => None,
        }
    }

    /// For a call of a function, what must be so for one of its definitions to hold.
    fn guard(&mut self, term: &Term, scope: &Scope, is_next: bool) -> Option<Filter> {
        let Term::Call(_, Function::Rule(id), args) = term else { return None };
        let rule = &self.program.rules[*id];
        if rule.default.is_some() || self.program.replaced.contains(id) {
            return None;
        }
        let args =
            args.iter().enumerate().map(|(param, arg)| Some((param, self.path(arg, scope)?)));
        let known: HashMap<_, _> = args.collect::<Option<_>>()?;
        self.looks_ahead += 1;
        let lists = rule.clauses().map(|clause| {
            let scope = Scope { known: known.clone(), outer: 0, must_pass: false };
            let mut body: Vec<_> = clause.body.iter().map(Some).collect();
            Some(self.body(&mut body, scope, is_next)).filter(|list| !list.is_empty())
        });
        lists.collect::<Option<_>>().map(Filter::Any)
    }

    /// For a loop and the test after it, as in `r.change.actions[_] == "delete"`.
    fn for_some(
        &mut self,
        statement: &Statement,
        following: Option<&Statement>,
        scope: &mut Scope,
    ) -> Option<Filter> {
        let (Statement::Each(each), Some(following)) = (statement, following) else { return None };
        let collection = self.formula(&each.collection, scope, scope.must_pass)?;
        scope.known.insert(each.value, Formula::Element);
        let test = self.test(following, scope);
        scope.known.remove(&each.value);
        Some(Filter::ForSome(collection, Box::new(test?)))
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
