//! Tells the variables of one clause apart, by OPA's rules of scope.
//!
//! `:=`, `some` and parameters declare a variable from there to the end of their body. Any other
//! name is global if it can be, and otherwise one variable throughout the clause.

use std::collections::HashMap;

use regorus::unstable::{AssignOp, Expr, Literal, Query, Span};

use super::Written;
use super::catalog::{Catalog, Unit};
use super::tree::{Key, operands};
use crate::eval::Problem;

/// A variable as it is written. Each `_` is one of its own.
pub(super) type Variable = usize;

#[derive(Default)]
pub(super) struct Variables {
    pub(super) count: usize,
    /// By where the name starts.
    mentions: HashMap<u32, Variable>,
    /// What each body and its head mention outside of the bodies nested in it.
    by_body: HashMap<u32, Vec<Variable>>,
}

impl Variables {
    pub(super) fn of<'a>(
        catalog: &Catalog<'a>,
        unit: &Unit<'a>,
        clause: Written<'a>,
    ) -> Result<Self, Problem> {
        let mut resolver = Resolver {
            catalog,
            unit,
            variables: Self::default(),
            scopes: vec![Scope::default()],
            undeclared: HashMap::new(),
        };
        clause.params.iter().try_for_each(|param| resolver.pattern(param))?;
        let keys = clause.keys.iter().filter_map(|step| match step.key {
            Key::Computed(key) => Some(key),
            Key::Name(_) => None,
        });
        resolver.body(clause.query, &keys.chain(clause.value).collect::<Vec<_>>())?;
        Ok(resolver.variables)
    }

    /// The variable that a name is, unless it is global.
    pub(super) fn named(&self, name: &Span) -> Option<Variable> {
        self.mentions.get(&name.start).copied()
    }

    pub(super) fn of_body(&self, query: &Query) -> &[Variable] {
        self.by_body.get(&query.qidx).map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
struct Scope<'a> {
    declared: HashMap<&'a str, Variable>,
    mentioned: Vec<Variable>,
}

struct Resolver<'r, 'a> {
    catalog: &'r Catalog<'a>,
    unit: &'r Unit<'a>,
    variables: Variables,
    /// Never empty.
    scopes: Vec<Scope<'a>>,
    undeclared: HashMap<&'a str, Variable>,
}

impl<'a> Resolver<'_, 'a> {
    fn body(&mut self, query: Option<&'a Query>, head: &[&'a Expr]) -> Result<(), Problem> {
        self.scopes.push(Scope::default());
        for statement in query.iter().flat_map(|query| &query.stmts) {
            statement.with_mods.iter().try_for_each(|with| self.expr(&with.r#as))?;
            self.literal(&statement.literal)?;
        }
        head.iter().try_for_each(|expr| self.expr(expr))?;
        if let (Some(scope), Some(query)) = (self.scopes.pop(), query) {
            self.variables.by_body.insert(query.qidx, scope.mentioned);
        }
        Ok(())
    }

    fn literal(&mut self, literal: &'a Literal) -> Result<(), Problem> {
        match literal {
            Literal::SomeVars { vars, .. } => vars.iter().try_for_each(|name| self.introduce(name)),
            Literal::SomeIn { key, value, collection, .. } => {
                self.expr(collection)?;
                key.iter().chain([value]).try_for_each(|pattern| self.assigned(pattern))
            }
            Literal::Expr { expr, .. } | Literal::NotExpr { expr, .. } => self.expr(expr),
            Literal::Every { key, value, domain, query, .. } => {
                self.expr(domain)?;
                self.scopes.push(Scope::default());
                key.iter().chain([value]).try_for_each(|name| self.introduce(name))?;
                self.body(Some(query), &[])?;
                self.scopes.pop();
                Ok(())
            }
        }
    }

    fn expr(&mut self, expr: &'a Expr) -> Result<(), Problem> {
        match expr {
            Expr::Var { span, .. } => {
                self.mention(span);
                Ok(())
            }
            Expr::AssignExpr { op: AssignOp::ColEq, lhs, rhs, .. } => {
                if !matches!(**lhs, Expr::Var { .. } | Expr::Array { .. } | Expr::Object { .. }) {
                    let message = "only a variable, or an array or object of them, can be assigned";
                    return Err(self.unit.error(
                        "syntax_error",
                        message,
                        self.unit.place(lhs.span()),
                    ));
                }
                self.expr(rhs)?;
                self.assigned(lhs)
            }
            Expr::ArrayCompr { term, query, .. } | Expr::SetCompr { term, query, .. } => {
                self.body(Some(query), &[term])
            }
            Expr::ObjectCompr { key, value, query, .. } => self.body(Some(query), &[key, value]),
            _ => operands(expr).into_iter().try_for_each(|operand| self.expr(operand)),
        }
    }

    /// A pattern whose variables must be new to their body, though it may repeat them.
    fn assigned(&mut self, pattern: &'a Expr) -> Result<(), Problem> {
        let mut pending = vec![pattern];
        while let Some(part) = pending.pop() {
            match part {
                Expr::Var { span, .. } => self.check_is_new(span)?,
                Expr::Array { items, .. } => pending.extend(items.iter().map(AsRef::as_ref)),
                Expr::Object { fields, .. } => pending.extend(fields.iter().map(|field| &*field.2)),
                _ => {}
            }
        }
        self.pattern(pattern)
    }

    fn pattern(&mut self, pattern: &'a Expr) -> Result<(), Problem> {
        match pattern {
            Expr::Var { span, .. } => {
                self.declare(span);
                Ok(())
            }
            Expr::Array { items, .. } => items.iter().try_for_each(|item| self.pattern(item)),
            Expr::Object { fields, .. } => fields.iter().try_for_each(|(_, key, value)| {
                self.expr(key)?;
                self.pattern(value)
            }),
            _ => self.expr(pattern),
        }
    }

    fn introduce(&mut self, name: &'a Span) -> Result<(), Problem> {
        self.check_is_new(name)?;
        self.declare(name);
        Ok(())
    }

    fn check_is_new(&mut self, name: &Span) -> Result<(), Problem> {
        let used = self.undeclared.get(name.text()).copied();
        let how = match self.scope() {
            scope if scope.declared.contains_key(name.text()) => "declared",
            scope if used.is_some_and(|variable| scope.mentioned.contains(&variable)) => "used",
            _ => return Ok(()),
        };
        let message = format!("`{}` is already {how} above", name.text());
        Err(self.unit.error("variable_redeclared", message, self.unit.place(name)))
    }

    fn declare(&mut self, name: &'a Span) {
        if name.text() != "_" && !self.scope().declared.contains_key(name.text()) {
            let variable = self.fresh();
            self.scope().declared.insert(name.text(), variable);
        }
        self.mention(name);
    }

    fn mention(&mut self, span: &'a Span) {
        let name = span.text();
        let declared = self.scopes.iter().rev().find_map(|scope| scope.declared.get(name));
        let variable = match declared.or(self.undeclared.get(name)) {
            Some(&variable) => variable,
            None if name == "_" => self.fresh(),
            None if self.catalog.global(self.unit, name).is_some() => return,
            None => {
                let variable = self.fresh();
                self.undeclared.insert(name, variable);
                variable
            }
        };
        self.variables.mentions.insert(span.start, variable);
        self.scope().mentioned.push(variable);
    }

    fn fresh(&mut self) -> Variable {
        self.variables.count += 1;
        self.variables.count - 1
    }

    fn scope(&mut self) -> &mut Scope<'a> {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }
}
