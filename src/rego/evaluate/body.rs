//! Solves bodies, statement by statement.

use super::index::MIN_MEMBERS;
use super::{ENOUGH, Evaluator, Flow, MORE, OnSolution};
use crate::eval::budget::MAX_MEMORY;
use crate::eval::file::SourceSpan;
use crate::eval::hidden::Truth;
use crate::rego::ir::{Loop, LoopFilter, Operand, Query, Statement, StatementKind, Term, TermKind};
use crate::rego::stack;
use crate::rego::value::{Doubt, Entries, Fault, Outcome, Stop, Value, defined};

/// Whether a body has a solution.
enum Satisfiability<'a> {
    Surely,
    Maybe(Doubt<'a>),
    Never,
}

impl<'a> Evaluator<'a> {
    /// Calls `found` with each solution. The caller restores the certainty afterwards.
    pub fn solve(&mut self, mut body: &'a [Statement], found: OnSolution<'_, 'a>) -> Flow {
        let budget = self.context.budget;
        self.kept_scopes.make_room(budget);
        let is_past = |limit| budget.steps() > limit || budget.memory() > MAX_MEMORY / 4 * 3;
        if self.step_limit.get().is_some_and(is_past) {
            return Err(Fault::new("the rule was stopped"));
        }
        while let [statement, rest @ ..] = body {
            let holds = match &statement.kind {
                StatementKind::Bind(local, term) => {
                    self.term(term).map(|value| self.set_local(*local, value))
                }
                StatementKind::Test(term) => self.test(term),
                StatementKind::Not(negated) => self.negation(negated),
                StatementKind::Every(each, inner) => self.every(each, inner),
                StatementKind::Each(_) | StatementKind::Walk(_) | StatementKind::With(..) => {
                    return self.branch(statement, rest, found);
                }
            };
            if self.settle(holds, statement)?.is_none() {
                return MORE;
            }
            body = rest;
        }
        found(self)
    }

    /// Finishes a statement: pays for it, and notes its line in any fault, doubt or test failure
    /// that arose in it. Gives `None` if the statement does not hold.
    #[inline]
    fn settle<T>(
        &mut self,
        outcome: Outcome<'a, T>,
        statement: &'a Statement,
    ) -> Result<Option<T>, Fault> {
        let paid = self.context.budget.spend(1).map_err(Fault::from);
        let value = paid.and(defined(outcome)).map_err(|fault| fault.at(statement.span))?;
        match value {
            Some(_) => self.context.place_doubt(statement.span),
            None if self.trace.is_some() => self.note_failure(statement),
            None => {}
        }
        Ok(value)
    }

    /// Solves a statement that may have many solutions, and after each the `rest` of its body.
    fn branch(
        &mut self,
        statement: &'a Statement,
        rest: &'a [Statement],
        found: OnSolution<'_, 'a>,
    ) -> Flow {
        stack::with_paid_room(self.context.budget, || match &statement.kind {
            StatementKind::Each(each) => {
                let collection = self.term(&each.collection);
                let members = collection.and_then(|collection| {
                    let entries = collection.entries().filter(|entries| entries.len() > 0);
                    entries.map(|entries| (collection, entries)).ok_or(Stop::Undefined)
                });
                let Some((collection, entries)) = self.settle(members, statement)? else {
                    return MORE;
                };
                let mut visit = |this: &mut Self| this.solve(rest, found);
                let candidates = match entries.len() {
                    ..MIN_MEMBERS => None,
                    _ => self.candidates(each, &collection, &entries)?,
                };
                match candidates {
                    Some(positions) => {
                        self.each(each, &entries, positions.into_iter(), statement.span, &mut visit)
                    }
                    None => self.each(each, &entries, 0..entries.len(), statement.span, &mut visit),
                }
            }
            StatementKind::Walk(walk) => {
                let root = self.term(&walk.collection);
                let Some(root) = self.settle(root, statement)? else { return MORE };
                self.walk(walk, root, statement.span, &mut |this| this.solve(rest, found))
            }
            StatementKind::With(modifiers, inner) => {
                let scope = self.scope_with(modifiers);
                let Some(scope) = self.settle(scope, statement)? else { return MORE };
                self.solve_in(scope, inner, &mut |this| this.solve(rest, found))
            }
            _ => MORE,
        })
    }

    /// The positions of the members that may pass the loop's most telling filter, if an index knows.
    fn candidates(
        &mut self,
        each: &'a Loop,
        collection: &Value<'a>,
        entries: &Entries<'a>,
    ) -> Result<Option<Vec<usize>>, Fault> {
        let mut usable = Vec::new();
        for LoopFilter { operand, sought } in self.filters_of(each) {
            match (operand, self.sought(sought)?) {
                (Operand::Unrelated, None | Some(Value::Bool(false))) => {
                    return Ok(Some(Vec::new()));
                }
                (Operand::Field(path), Some(Value::String(sought))) => {
                    let index = self.indexes.get(collection, entries, path, &mut self.context)?;
                    if index.as_ref().is_some_and(|index| index.count_of(&sought) == 0) {
                        return Ok(Some(Vec::new()));
                    }
                    usable.extend(index.map(|index| (index, sought)));
                }
                _ => {}
            }
        }
        let best = usable.iter().min_by_key(|(index, sought)| index.count_of(sought));
        Ok(best.map(|(index, sought)| index.positions_of(sought)))
    }

    /// The filters that a loop may use. It may use none in a test's own body, which must see the
    /// statement fail, nor under a `with` that replaces a function, which a filter may rest on.
    pub(super) fn filters_of(&self, each: &'a Loop) -> &'a [LoopFilter] {
        let may_skip = self.trace.is_none() && self.scope.functions.is_empty();
        each.filters.get().filter(|_| may_skip).map_or(&[], Vec::as_slice)
    }

    /// The value that a filter seeks, before its loop has begun.
    pub(super) fn sought(&mut self, term: &'a Term) -> Result<Option<Value<'a>>, Fault> {
        defined(self.apart(|this| this.term(term)))
    }

    /// Binds the loop's locals to the member at each position in turn.
    #[inline]
    fn each(
        &mut self,
        each: &Loop,
        entries: &Entries<'a>,
        positions: impl Iterator<Item = usize>,
        line: SourceSpan,
        visit: &mut impl FnMut(&mut Self) -> Flow,
    ) -> Flow {
        self.context.certainty.widen(entries.imprecision.as_ref());
        let before = self.context.certainty.clone();
        for position in positions {
            self.context.budget.spend(1).map_err(|exhausted| Fault::from(exhausted).at(line))?;
            if let Some(doubt) = entries.doubt(position) {
                self.context.suspect(doubt);
                self.context.place_doubt(line);
            }
            self.set_local(each.value, entries.value(position));
            if let Some(key) = each.key {
                self.set_local(key, entries.key(position));
            }
            if visit(self)?.is_break() {
                return ENOUGH;
            }
            self.context.certainty.restore(&before);
        }
        MORE
    }

    #[inline]
    fn test(&mut self, term: &'a Term) -> Outcome<'a, ()> {
        let holds = match &term.kind {
            // Most tests are of this kind, and need no value made of their answer.
            TermKind::Equal(sides) => self.are_equal(sides)?,
            _ => {
                let value = self.term(term)?;
                match self.context.truth(&value) {
                    Truth::Maybe => Err(self.context.cause_among(&[&value])?),
                    answer => Ok(answer == Truth::Yes),
                }
            }
        };
        match holds {
            Ok(true) => {}
            Ok(false) => return Err(Stop::Undefined),
            Err(cause) => self.context.suspect(cause),
        }
        Ok(())
    }

    /// Whether `body` has a solution. The caller restores the certainty afterwards.
    fn holds(&mut self, body: &'a [Statement]) -> Result<Satisfiability<'a>, Fault> {
        let mut holds = Satisfiability::Never;
        stack::with_paid_room(self.context.budget, || {
            self.solve(body, &mut |this| match (this.context.certainty.doubt.clone(), &holds) {
                (None, _) => {
                    holds = Satisfiability::Surely;
                    ENOUGH
                }
                (Some(doubt), Satisfiability::Never) => {
                    holds = Satisfiability::Maybe(doubt);
                    MORE
                }
                (Some(_), _) => MORE,
            })
        })
        .map(|_| holds)
    }

    fn negation(&mut self, negated: &'a [Statement]) -> Outcome<'a, ()> {
        match self.apart(|this| this.holds(negated))? {
            Satisfiability::Surely => return Err(Stop::Undefined),
            Satisfiability::Maybe(doubt) => self.context.suspect(doubt),
            Satisfiability::Never => {}
        }
        Ok(())
    }

    fn every(&mut self, each: &'a Loop, body: &'a [Statement]) -> Outcome<'a, ()> {
        let collection = self.term(&each.collection)?;
        let entries = collection.entries().ok_or(Stop::Undefined)?;
        // What is hidden as a whole may be no collection at all.
        let mut doubt = collection.cause().filter(|_| collection.size().is_none());
        let before = std::mem::take(&mut self.context.certainty);
        for member in entries.iter() {
            self.context.budget.spend(1)?;
            self.set_local(each.value, member.value);
            each.key.into_iter().for_each(|key| self.set_local(key, member.key.clone()));
            self.context.certainty = Default::default();
            match (self.holds(body)?, member.doubt) {
                (Satisfiability::Surely, _) => {}
                (Satisfiability::Never, None) => return Err(Stop::Undefined),
                (Satisfiability::Maybe(cause), _) | (Satisfiability::Never, Some(cause)) => {
                    _ = doubt.get_or_insert(cause)
                }
            }
        }
        self.context.certainty = before;
        doubt.into_iter().for_each(|doubt| self.context.suspect(doubt));
        Ok(())
    }

    /// Calls `found` with the keys and the value of each solution of `query`.
    pub fn solutions(
        &mut self,
        query: &'a Query,
        found: &mut dyn FnMut(&mut Self, Vec<Value<'a>>, Value<'a>) -> Flow,
    ) -> Flow {
        self.apart(|this| {
            stack::with_paid_room(this.context.budget, || {
                this.solve(&query.body, &mut |this| match this.head(query)? {
                    Some((keys, value)) => found(this, keys, value),
                    None => MORE,
                })
            })
        })
    }

    /// The keys and the value of `query` at one of its solutions.
    pub fn head(&mut self, query: &'a Query) -> Result<Option<(Vec<Value<'a>>, Value<'a>)>, Fault> {
        let head = self.terms(&query.keys).and_then(|keys| Ok((keys, self.term(&query.value)?)));
        self.context.place_doubt(query.value.span);
        defined(head).map_err(|fault| fault.at(query.value.span))
    }
}
