//! Lowers expressions. Whatever iterates within one becomes a statement before it.

use regorus::Value;
use regorus::unstable::{ArithOp, BinOp, BoolOp, Expr, Query, Ref};

use super::body::{Lowered, Lowerer, Stop};
use super::tree::{operands, static_prefix};
use crate::rego::builtins::{self, Builtin};
use crate::rego::plain::{Function, Kind, Term};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn term(&mut self, expr: &'a Expr) -> Lowered<Term> {
        let operator = match expr {
            Expr::String { value, .. }
            | Expr::RawString { value, .. }
            | Expr::Number { value, .. }
            | Expr::Bool { value, .. }
            | Expr::Null { value, .. } => return Ok(Term::Constant(value.clone())),
            Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } => {
                return self.reference(expr);
            }
            Expr::Array { items, .. } => {
                return match self.unit.parsed.templates.get(&self.place(expr).start) {
                    Some(pieces) => self.template(expr, pieces, items),
                    None => self.operands(expr).map(Term::array),
                };
            }
            Expr::Set { .. } => return self.operands(expr).map(Term::set),
            Expr::Object { fields, .. } => {
                let fields = fields.iter().map(|(_, k, v)| Ok((self.term(k)?, self.term(v)?)));
                return fields.collect::<Lowered<_>>().map(Term::object);
            }
            Expr::ArrayCompr { term, query, .. } => {
                return self.comprehension(Some(query), None, term, false);
            }
            Expr::SetCompr { term, query, .. } => {
                return self.comprehension(Some(query), None, term, true);
            }
            Expr::ObjectCompr { key, value, query, .. } => {
                return self.comprehension(Some(query), Some(key), value, false);
            }
            Expr::Call { fcn, params, .. } => {
                return match self.call(expr, fcn, params)? {
                    (result, None) => Ok(result),
                    (_, Some(_)) => Err(self.wrong_arity(fcn, params.len() - 1, params.len())),
                };
            }
            Expr::UnaryExpr { expr: operand, .. } if matches!(**operand, Expr::Number { .. }) => {
                let args = vec![Term::constant(0_u64), self.term(operand)?];
                return Ok(Term::builtin(self.place(expr), "minus", args));
            }
            Expr::UnaryExpr { span, .. } => {
                return Err(self.error("syntax_error", "to negate this, write `0 - …`", span));
            }
            Expr::AssignExpr { span, .. } => {
                return Err(self.error("syntax_error", "an assignment cannot stand here", span));
            }
            Expr::BinExpr { op: BinOp::Union, .. } => "or",
            Expr::BinExpr { op: BinOp::Intersection, .. } => "and",
            Expr::BoolExpr { op, .. } => match op {
                BoolOp::Lt => "lt",
                BoolOp::Le => "lte",
                BoolOp::Eq => "equal",
                BoolOp::Ge => "gte",
                BoolOp::Gt => "gt",
                BoolOp::Ne => "neq",
            },
            Expr::ArithExpr { op, .. } => match op {
                ArithOp::Add => "plus",
                ArithOp::Sub => "minus",
                ArithOp::Mul => "mul",
                ArithOp::Div => "div",
                ArithOp::Mod => "rem",
            },
            Expr::Membership { key: None, .. } => "internal.member_2",
            Expr::Membership { key: Some(_), .. } => "internal.member_3",
        };
        Ok(Term::builtin(self.place(expr), operator, self.operands(expr)?))
    }

    fn operands(&mut self, expr: &'a Expr) -> Lowered<Vec<Term>> {
        operands(expr).into_iter().map(|operand| self.term(operand)).collect()
    }

    fn comprehension(
        &mut self,
        query: Option<&'a Query>,
        key: Option<&'a Expr>,
        value: &'a Expr,
        is_member: bool,
    ) -> Lowered<Term> {
        let clause = self.solutions(query, is_member, |this| {
            let keys = key.into_iter().map(|key| this.term(key)).collect::<Lowered<_>>()?;
            Ok((keys, this.term(value)?))
        })?;
        Ok(Term::Comprehension(Box::new(clause)))
    }

    /// Each expression of a template string may be undefined, so each is collected into a set.
    fn template(&mut self, expr: &Expr, pieces: &[String], gaps: &'a [Ref<Expr>]) -> Lowered<Term> {
        if gaps.len() + 1 != pieces.len() {
            let message = "each pair of braces in a template string holds one expression";
            return Err(self.error("syntax_error", message, expr.span()));
        }
        let pieces: Vec<_> = pieces.iter().map(|piece| Value::from(piece.as_str())).collect();
        let gaps = gaps.iter().map(|gap| self.comprehension(None, None, gap, true));
        let args = vec![Term::constant(pieces), Term::array(gaps.collect::<Lowered<_>>()?)];
        Ok(Term::builtin(self.place(expr), "internal.template", args))
    }

    /// The result of a call, and the argument beyond its last in `f(x, result)`.
    pub(super) fn call(
        &mut self,
        expr: &'a Expr,
        name: &'a Expr,
        params: &'a [Ref<Expr>],
    ) -> Lowered<(Term, Option<&'a Expr>)> {
        let Some(function) = self.function(name) else {
            return match name.span().text() {
                // Nothing is printed, so nothing needs evaluating.
                "print" => Ok((Term::constant(true), None)),
                spelled => Err(builtins::missing(spelled)
                    .at(self.unit.file, self.place(name).span())
                    .into()),
            };
        };
        let arity = self.arity(function);
        if params.len() != arity && params.len() != arity + 1 {
            return Err(self.wrong_arity(name, arity, params.len()));
        }
        let args = params[..arity].iter().map(|arg| self.term(arg)).collect::<Lowered<_>>()?;
        let place = self.place(expr);
        let result = match function {
            Function::Rule(rule) if arity == 0 => Term::Rule(rule),
            Function::Builtin(Builtin { name: "walk", .. }) => {
                self.iterate(place, Term::Call(place, function, args), None)?
            }
            _ => Term::Call(place, function, args),
        };
        Ok((result, params.get(arity).map(AsRef::as_ref)))
    }

    /// The function of this name. A variable does not hide one.
    pub(super) fn function(&self, name: &'a Expr) -> Option<Function> {
        let (path, computed) = static_prefix(name);
        if !computed.is_empty() {
            return None;
        }
        let rule = match self.expand(&path).as_deref() {
            Some(["data", path @ ..]) => self.catalog.root.find(path).and_then(|node| node.rule),
            _ => None,
        };
        let builtin = Builtin::find(&path.join("."), self.unit.parsed.is_v0).map(Function::Builtin);
        match rule.map(|rule| (rule, self.catalog.kinds[rule])) {
            Some((rule, Kind::Function(_))) => Some(Function::Rule(rule)),
            Some((rule, Kind::Value)) => builtin.or(Some(Function::Rule(rule))),
            _ => builtin,
        }
    }

    pub(super) fn arity(&self, function: Function) -> usize {
        match function {
            Function::Builtin(builtin) => builtin.arity,
            Function::Rule(rule) => match self.catalog.kinds[rule] {
                Kind::Function(arity) => arity,
                _ => 0,
            },
        }
    }

    fn wrong_arity(&self, name: &Expr, arity: usize, given: usize) -> Stop {
        let (spelled, plural) = (name.span().text(), if arity == 1 { "" } else { "s" });
        let message = format!("`{spelled}` takes {arity} argument{plural}, not {given}");
        self.error("wrong_arity", message, name.span())
    }
}
