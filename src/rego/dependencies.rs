//! Which rules each rule uses. Refuses recursion, as OPA does.

use regorus::Value;

use super::plain::{Clause, Function, Place, Replacement, Rule, RuleId, Statement, Term};
use crate::eval::Problem;
use crate::eval::file::PolicyFile;

/// Longer chains could not be evaluated, and would cost the passes that follow them their stack.
const MAX_CHAIN: usize = 48;

/// What some clauses mention.
#[derive(Default)]
pub(super) struct Uses {
    pub(super) rules: Vec<RuleId>,
    /// The rules and functions that `with` names, which mentioning does not evaluate.
    pub(super) replaced: Vec<Function>,
    /// The fixed start of each path under `data` that leads to no rule.
    pub(super) data: Vec<(Place, Vec<Value>)>,
}

impl Uses {
    pub(super) fn of<'a>(clauses: impl IntoIterator<Item = &'a Clause>) -> Self {
        let mut uses = Self::default();
        clauses.into_iter().for_each(|clause| uses.body(&clause.body));
        uses.rules.sort_unstable();
        uses.rules.dedup();
        uses
    }

    fn body(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Bind(_, term) | Statement::Test(term) | Statement::Not(term) => {
                self.term(term)
            }
            Statement::Each(each) => self.term(&each.collection),
            Statement::Every(each, body) => {
                self.term(&each.collection);
                self.body(body);
            }
            Statement::With(replacements, statement) => {
                for replacement in replacements {
                    match *replacement {
                        Replacement::Input(..) | Replacement::Data(..) => {}
                        Replacement::Rule(rule, _) => self.replaced.push(Function::Rule(rule)),
                        Replacement::Result(target, _) => self.replaced.push(target),
                        Replacement::Function(target, mock) => self.replaced.extend([target, mock]),
                    }
                }
                self.statement(statement);
            }
        }
    }

    fn term(&mut self, term: &Term) {
        match term {
            Term::Constant(_) | Term::Local(_) | Term::Input | Term::Data => {}
            Term::Rule(rule) => self.rules.push(*rule),
            Term::Package(_, _, rules) => self.rules.extend(rules.iter().map(|(_, rule)| rule)),
            Term::Get(place, base, path) => {
                if matches!(**base, Term::Data) {
                    let fixed = path.iter().map_while(|key| match key {
                        Term::Constant(key) => Some(key.clone()),
                        _ => None,
                    });
                    self.data.push((*place, fixed.collect()));
                }
                path.iter().chain([&**base]).for_each(|t| self.term(t));
            }
            Term::Array(items) | Term::Set(items) => items.iter().for_each(|item| self.term(item)),
            Term::Object(fields) => {
                fields.iter().flat_map(|(k, v)| [k, v]).for_each(|t| self.term(t))
            }
            Term::Comprehension(clause) => self.body(&clause.body),
            Term::Call(_, function, args) => {
                self.rules.extend(function.rule());
                args.iter().for_each(|arg| self.term(arg));
            }
        }
    }
}

/// What each rule uses, by [`RuleId`].
pub(super) struct Dependencies(Vec<Uses>);

#[derive(Clone, Copy)]
enum Visit {
    Pending,
    Open,
    /// With the length of the longest chain from here.
    Done(usize),
}

impl Dependencies {
    pub(super) fn of(rules: &[Rule], files: &[PolicyFile]) -> Result<Self, Problem> {
        let this = Self(rules.iter().map(|rule| Uses::of(rule.clauses())).collect());
        let (mut visits, mut chain) = (vec![Visit::Pending; rules.len()], Vec::new());
        if (0..rules.len()).all(|rule| this.visit(rule, &mut visits, &mut chain).is_some()) {
            return Ok(this);
        }
        let at = |problem: Problem, place: Place| problem.at(&files[place.file], place.span());
        let last = chain[chain.len() - 1];
        let cycle = &chain[chain.iter().position(|&rule| rule == last).unwrap_or(0)..];
        Err(if cycle.len() > 1 {
            let names: Vec<_> = cycle.iter().map(|&rule| rules[rule].name()).collect();
            let message = format!("Rego has no recursion: {}", names.join(" -> "));
            at(Problem::error("recursion", message), rules[last].place)
        } else {
            let message = format!("over {MAX_CHAIN} rules depend on one another in a row");
            at(Problem::error("too_complex", message), rules[chain[0]].place)
        })
    }

    /// The length of the longest chain from `rule`, or nothing with the fault left in `chain`.
    fn visit(&self, rule: RuleId, visits: &mut [Visit], chain: &mut Vec<RuleId>) -> Option<usize> {
        chain.push(rule);
        let length = match visits[rule] {
            Visit::Done(length) => length,
            Visit::Pending if chain.len() <= MAX_CHAIN => {
                visits[rule] = Visit::Open;
                let longest = self.0[rule].rules.iter().try_fold(0, |longest, &used| {
                    Some(longest.max(self.visit(used, visits, chain)?))
                })?;
                visits[rule] = Visit::Done(longest + 1);
                longest + 1
            }
            Visit::Pending | Visit::Open => return None,
        };
        (length <= MAX_CHAIN).then(|| chain.pop()).map(|_| length)
    }

    /// What `start` leads to, directly or not.
    pub(super) fn closure(&self, start: &Uses) -> Uses {
        let (mut all, mut seen) = (Uses::default(), vec![false; self.0.len()]);
        let mut pending = vec![start];
        while let Some(uses) = pending.pop() {
            all.replaced.extend(&uses.replaced);
            all.data.extend_from_slice(&uses.data);
            let replaced = uses.replaced.iter().filter_map(|function| function.rule());
            for rule in uses.rules.iter().copied().chain(replaced) {
                if !std::mem::replace(&mut seen[rule], true) {
                    all.rules.push(rule);
                    pending.push(&self.0[rule]);
                }
            }
        }
        all
    }
}
