//! Lowers bodies: puts statements in an order that binds each variable before its use, and spells
//! out unification and negation.

use regorus::unstable::{AssignOp, BoolOp, Expr, Literal, LiteralStmt, Query, Span};

use super::catalog::{Catalog, Unit};
use super::scope::{Variable, Variables};
use super::tree::{Key, operands, split_reference};
use super::{Written, walk};
use crate::eval::Problem;
use crate::rego::plain::{Clause, Each, Local, Place, Statement, Term};

/// Ordering tries a statement again after each pass, which nesting multiplies.
const MAX_ATTEMPTS: usize = 200_000;

/// Why a statement could not be lowered.
pub(super) enum Stop {
    /// The variable here has no value yet. A later statement may give it one.
    Unbound(Place),
    Problem(Box<Problem>),
}

pub(super) type Lowered<T> = Result<T, Stop>;

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Problem(Box::new(problem))
    }
}

/// The state of lowering one clause.
pub(super) struct Lowerer<'l, 'a> {
    pub(super) catalog: &'l Catalog<'a>,
    pub(super) unit: &'l Unit<'a>,
    pub(super) variables: &'l Variables,
    /// The local or constant that each variable stands for, once it is bound.
    values: Vec<Option<Term>>,
    /// The bound variables, in order, so that bindings can be undone.
    trail: Vec<Variable>,
    /// How many of the open bodies mention each variable.
    mentions: Vec<u32>,
    /// The variables of the innermost body.
    own: &'l [Variable],
    locals: usize,
    attempts: usize,
    pub(super) out: Vec<Statement>,
}

impl<'l, 'a> Lowerer<'l, 'a> {
    pub(super) fn clause(
        catalog: &Catalog<'a>,
        unit: &Unit<'a>,
        written: Written<'a>,
    ) -> Result<Clause, Problem> {
        let variables = Variables::of(catalog, unit, written)?;
        let mut lowerer = Lowerer {
            catalog,
            unit,
            variables: &variables,
            values: vec![None; variables.count],
            trail: Vec::new(),
            mentions: vec![0; variables.count],
            own: &[],
            locals: written.params.len(),
            attempts: 0,
            out: Vec::new(),
        };
        lowerer.rule(written).map_err(|stop| match stop {
            Stop::Problem(problem) => *problem,
            Stop::Unbound(place) => {
                let message = format!("nothing gives `{}` a value", unit.text(place));
                unit.error("unsafe_variable", message, place)
                    .with_help("check its spelling, or bind it outside of `not`")
            }
        })
    }

    fn rule(&mut self, written: Written<'a>) -> Lowered<Clause> {
        for (local, param) in written.params.iter().enumerate() {
            self.destructure(param, Term::Local(local))?;
        }
        let mut clause = self.solutions(written.query, written.is_member, |this| {
            let keys = written.keys.iter().map(|step| match step.key {
                Key::Name(name) => Ok(Term::constant(name)),
                Key::Computed(key) => this.term(key),
            });
            let keys = keys.collect::<Lowered<_>>()?;
            Ok((keys, written.value.map_or(Ok(Term::constant(true)), |value| this.term(value))?))
        })?;
        clause.body.splice(..0, self.out.drain(..));
        Ok(clause)
    }

    /// A nested body, with the keys and the value that `head` gives at its end.
    pub(super) fn solutions(
        &mut self,
        query: Option<&'a Query>,
        is_member: bool,
        head: impl FnOnce(&mut Self) -> Lowered<(Vec<Term>, Term)>,
    ) -> Lowered<Clause> {
        let (bound, outer) = (self.trail.len(), std::mem::take(&mut self.out));
        let own = query.map_or(&[][..], |query| self.variables.of_body(query));
        let enclosing = std::mem::replace(&mut self.own, own);
        enclosing.iter().for_each(|&variable| self.mentions[variable] += 1);

        let statements = query.map_or(&[][..], |query| &query.stmts);
        let head = self.statements(statements).and_then(|()| head(self)).map(|(keys, value)| {
            (keys.into_iter().map(|key| self.store(key)).collect(), self.store(value))
        });

        enclosing.iter().for_each(|&variable| self.mentions[variable] -= 1);
        self.own = enclosing;
        self.unbind_from(bound);
        let mut body = std::mem::replace(&mut self.out, outer);
        walk::shorten(&mut body);
        head.map(|(keys, value)| Clause { body, keys, value, is_member })
    }

    fn statements(&mut self, statements: &'a [LiteralStmt]) -> Lowered<()> {
        self.in_safe_order(statements.iter().collect(), |this, statement| {
            this.attempts += 1;
            if this.attempts > MAX_ATTEMPTS {
                let message = "this rule is too tangled to put in order; split it";
                return Err(this.error("too_complex", message, &statement.span));
            }
            this.statement(statement)
        })
    }

    /// Lowers each item as soon as the variables that it needs are bound.
    fn in_safe_order<T: Copy>(
        &mut self,
        mut waiting: Vec<T>,
        lower: impl Fn(&mut Self, T) -> Lowered<()>,
    ) -> Lowered<()> {
        loop {
            let (mut deferred, mut first_unbound) = (Vec::new(), None);
            for &item in &waiting {
                let (bound, emitted) = (self.trail.len(), self.out.len());
                match lower(self, item) {
                    Err(Stop::Unbound(place)) => {
                        self.unbind_from(bound);
                        self.out.truncate(emitted);
                        first_unbound.get_or_insert(place);
                        deferred.push(item);
                    }
                    other => other?,
                }
            }
            match first_unbound {
                None => return Ok(()),
                Some(place) if deferred.len() == waiting.len() => return Err(Stop::Unbound(place)),
                Some(_) => waiting = deferred,
            }
        }
    }

    fn statement(&mut self, statement: &'a LiteralStmt) -> Lowered<()> {
        let replacements = statement.with_mods.iter().map(|with| self.replacement(with));
        let replacements = replacements.collect::<Lowered<Vec<_>>>()?;
        let start = self.out.len();
        self.literal(&statement.literal)?;
        if replacements.is_empty() {
            return Ok(());
        }
        let with = |statement| Statement::With(replacements.clone(), Box::new(statement));
        for part in self.out.split_off(start) {
            match part {
                Statement::Each(each) => {
                    let local = self.fresh();
                    self.out.push(with(Statement::Bind(local, each.collection)));
                    self.out.push(Statement::Each(Each { collection: Term::Local(local), ..each }));
                }
                other => self.out.push(with(other)),
            }
        }
        Ok(())
    }

    fn literal(&mut self, literal: &'a Literal) -> Lowered<()> {
        match literal {
            Literal::SomeVars { .. } => {}
            Literal::SomeIn { key, value, collection, .. } => {
                let members = self.term(collection)?;
                let member = self.iterate(self.place(collection), members, key.as_deref())?;
                self.destructure(value, member)?;
            }
            Literal::Expr { expr, .. } => match &**expr {
                Expr::AssignExpr { lhs, rhs, .. } => self.unify(lhs, rhs)?,
                Expr::Call { fcn, params, .. } => match self.call(expr, fcn, params)? {
                    (result, Some(output)) => self.destructure(output, result)?,
                    (result, None) => self.out.push(Statement::Test(result)),
                },
                _ => {
                    let term = self.term(expr)?;
                    self.out.push(Statement::Test(term));
                }
            },
            Literal::NotExpr { expr, .. } => {
                let term = self.negated(expr)?;
                self.out.push(Statement::Not(term));
            }
            Literal::Every { key, value, domain, query, .. } => {
                let (place, collection) = (self.place(domain), self.term(domain)?);
                let value = self.bind_fresh(value);
                let key = key.as_ref().map(|key| self.bind_fresh(key));
                let no_head = |_: &mut Self| Ok((Vec::new(), Term::constant(true)));
                let body = self.solutions(Some(query), false, no_head)?.body;
                self.out.push(Statement::Every(Each { place, key, value, collection }, body));
            }
        }
        Ok(())
    }

    /// OPA evaluates what is nested in a negated expression first, and outside of the negation. So
    /// `not f(input.missing)` is undefined, whereas `not input.missing == 1` holds.
    fn negated(&mut self, expr: &'a Expr) -> Lowered<Term> {
        let place = self.place(expr);
        match expr {
            Expr::BoolExpr { op: BoolOp::Eq, lhs, rhs, .. }
            | Expr::AssignExpr { op: AssignOp::Eq, lhs, rhs, .. } => {
                let sides = vec![self.negated_side(lhs)?, self.negated_side(rhs)?];
                Ok(Term::builtin(place, "equal", sides))
            }
            _ => {
                self.require_bound(expr)?;
                let (term, output) = match expr {
                    Expr::Call { fcn, params, .. } => self.call(expr, fcn, params)?,
                    _ => (self.term(expr)?, None),
                };
                let term = self.store_operands(term);
                let Some(output) = output else { return Ok(term) };
                let output = self.term(output)?;
                Ok(Term::builtin(place, "equal", vec![term, self.store(output)]))
            }
        }
    }

    fn negated_side(&mut self, side: &'a Expr) -> Lowered<Term> {
        self.require_bound_keys(side)?;
        let term = self.term(side)?;
        Ok(match side {
            Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } => {
                self.store_operands(term)
            }
            _ => self.store(term),
        })
    }

    /// Nothing iterates under `not`, except within a nested call.
    fn require_bound(&self, expr: &'a Expr) -> Lowered<()> {
        let operands = operands(expr);
        operands.into_iter().chain([expr]).try_for_each(|part| self.require_bound_keys(part))
    }

    fn require_bound_keys(&self, expr: &'a Expr) -> Lowered<()> {
        split_reference(expr).1.iter().try_for_each(|step| match step.key {
            Key::Computed(key) if self.is_pattern(key) => Err(Stop::Unbound(self.place(key))),
            _ => Ok(()),
        })
    }

    fn store_operands(&mut self, term: Term) -> Term {
        let mut store_all = |terms: Vec<_>| terms.into_iter().map(|t| self.store(t)).collect();
        match term {
            Term::Call(place, function, args) => Term::Call(place, function, store_all(args)),
            Term::Get(place, base, path) => {
                let path = store_all(path);
                let is_path = matches!(*base, Term::Input | Term::Data | Term::Rule(_));
                Term::Get(place, if is_path { base } else { Box::new(self.store(*base)) }, path)
            }
            Term::Input | Term::Data | Term::Rule(_) => term,
            other => self.store(other),
        }
    }

    fn unify(&mut self, left: &'a Expr, right: &'a Expr) -> Lowered<()> {
        let (pattern, value) = match (self.is_pattern(left), self.is_pattern(right), left, right) {
            (true, true, Expr::Array { items: a, .. }, Expr::Array { items: b, .. })
                if a.len() == b.len() =>
            {
                let pairs = a.iter().zip(b).collect();
                return self.in_safe_order(pairs, |this, (a, b)| this.unify(a, b));
            }
            (false, true, ..) => (right, left),
            (true, ..) => (left, right),
            (false, false, ..) => {
                let sides = vec![self.term(left)?, self.term(right)?];
                self.test(left, "equal", sides);
                return Ok(());
            }
        };
        let value = self.term(value)?;
        self.destructure(pattern, value)
    }

    /// Binds the free variables of `pattern` to their parts of `value`, and compares the rest.
    pub(super) fn destructure(&mut self, pattern: &'a Expr, value: Term) -> Lowered<()> {
        let (fits, parts): (_, Vec<_>) = match pattern {
            Expr::Var { span, .. } if self.is_pattern(pattern) => {
                let value = self.store(value);
                self.bind(span, value);
                return Ok(());
            }
            Expr::Array { items, .. } if self.is_pattern(pattern) => {
                let parts = items.iter().enumerate().map(|(i, item)| (Term::constant(i), item));
                ("internal.is_array_of", parts.collect())
            }
            Expr::Object { fields, .. } if self.is_pattern(pattern) => {
                let parts = fields.iter().map(|(_, key, field)| Ok((self.term(key)?, field)));
                ("internal.is_object_of", parts.collect::<Lowered<_>>()?)
            }
            _ => {
                let expected = self.term(pattern)?;
                self.test(pattern, "equal", vec![value, expected]);
                return Ok(());
            }
        };
        let whole = self.store(value);
        self.test(pattern, fits, vec![whole.clone(), Term::constant(parts.len())]);
        parts.into_iter().try_for_each(|(key, part)| {
            self.destructure(part, whole.clone().get(self.place(part), key))
        })
    }

    /// Whether a variable that this body may bind stands in `expr`, or in its arrays and objects.
    pub(super) fn is_pattern(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Var { span, .. } => self.variables.named(span).is_some_and(|variable| {
                self.values[variable].is_none() && self.mentions[variable] == 0
            }),
            Expr::Array { items, .. } => {
                !self.unit.parsed.templates.contains_key(&self.place(expr).start)
                    && items.iter().any(|item| self.is_pattern(item))
            }
            Expr::Object { fields, .. } => fields.iter().any(|field| self.is_pattern(&field.2)),
            _ => false,
        }
    }

    /// Starts a loop over `collection`, and gives its member.
    pub(super) fn iterate(
        &mut self,
        place: Place,
        collection: Term,
        key_pattern: Option<&'a Expr>,
    ) -> Lowered<Term> {
        let key_pattern =
            key_pattern.filter(|key| !matches!(key, Expr::Var { span, .. } if span.text() == "_"));
        let (value, key) = (self.fresh(), key_pattern.map(|_| self.fresh()));
        self.out.push(Statement::Each(Each { place, key, value, collection }));
        if let (Some(pattern), Some(key)) = (key_pattern, key) {
            self.destructure(pattern, Term::Local(key))?;
        }
        Ok(Term::Local(value))
    }

    /// Evaluates `term` here, and gives a local or constant that stands for it.
    pub(super) fn store(&mut self, term: Term) -> Term {
        if let Term::Constant(_) | Term::Local(_) = term {
            return term;
        }
        let local = self.fresh();
        self.out.push(Statement::Bind(local, term));
        Term::Local(local)
    }

    pub(super) fn value_of(&self, variable: Variable, name: &Span) -> Lowered<Term> {
        self.values[variable].clone().ok_or(Stop::Unbound(self.unit.place(name)))
    }

    pub(super) fn place(&self, expr: &Expr) -> Place {
        self.unit.place(expr.span())
    }

    pub(super) fn error(&self, code: &'static str, message: impl Into<String>, at: &Span) -> Stop {
        self.unit.error(code, message, self.unit.place(at)).into()
    }

    fn test(&mut self, at: &Expr, builtin: &str, args: Vec<Term>) {
        self.out.push(Statement::Test(Term::builtin(self.place(at), builtin, args)));
    }

    fn fresh(&mut self) -> Local {
        self.locals += 1;
        self.locals - 1
    }

    fn bind_fresh(&mut self, name: &Span) -> Local {
        let local = self.fresh();
        self.bind(name, Term::Local(local));
        local
    }

    fn bind(&mut self, name: &Span, value: Term) {
        if let Some(variable) = self.variables.named(name) {
            self.values[variable] = Some(value);
            self.trail.push(variable);
        }
    }

    fn unbind_from(&mut self, bound: usize) {
        self.trail.drain(bound..).for_each(|variable| self.values[variable] = None);
    }
}
