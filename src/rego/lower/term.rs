//! Lowers expressions. Each loop within one becomes a statement before it.

use super::call::Called;
use super::catalog::Global;
use super::lowerer::{Lowered, Lowerer, Obstacle};
use crate::eval::file::SourceSpan;
use crate::eval::number::Number;
use crate::rego::ir::{CollectionKind, Loop, NodeId, StatementKind, Term, TermKind};
use crate::rego::stack;
use crate::rego::syntax::ast::{self, TemplatePart};

impl<'c> Lowerer<'_, 'c> {
    pub fn term(&mut self, term: &'c ast::Term<'c>) -> Lowered<Term> {
        stack::with_room(|| Ok(Term { span: term.span, kind: self.term_kind(term)? }))
    }

    fn term_kind(&mut self, term: &'c ast::Term<'c>) -> Lowered<TermKind> {
        let span = term.span;
        Ok(match &term.kind {
            ast::TermKind::Null => TermKind::Null,
            ast::TermKind::Bool(value) => TermKind::Bool(*value),
            ast::TermKind::Number(spelling) => self.number(spelling, span)?,
            ast::TermKind::String(text) => TermKind::String((**text).into()),
            ast::TermKind::Name(_) | ast::TermKind::Reference(..) => self.reference(term)?.kind,
            ast::TermKind::Call(name, arguments) => {
                let called = self.call(term, name, arguments)?;
                self.result_of(called, name, arguments)?
            }
            ast::TermKind::Operator(name, operands) => {
                let operands = self.terms(operands)?;
                self.operator(name, operands, span).kind
            }
            ast::TermKind::Array(items) => self.literal_of(CollectionKind::Array, items, span)?,
            ast::TermKind::Set(items) => self.literal_of(CollectionKind::Set, items, span)?,
            ast::TermKind::Object(fields) => self.literal_of(
                CollectionKind::Object,
                fields.iter().flat_map(|(k, v)| [k, v]),
                span,
            )?,
            ast::TermKind::Comprehension(inner) => {
                let head = |this: &mut Self| this.head(inner.key.as_slice(), Some(&inner.value));
                TermKind::Comprehension(
                    inner.collection,
                    Box::new(self.query(
                        &inner.body,
                        inner.key.iter().chain([&inner.value]),
                        head,
                    )?),
                )
            }
            ast::TermKind::Template(parts) => {
                let parts = parts.iter().map(|part| match part {
                    TemplatePart::Text(text) => {
                        Ok(Term { span, kind: TermKind::String((**text).into()) })
                    }
                    TemplatePart::Expression(term, withs) => self.values_of(term, withs),
                });
                let parts = parts.collect::<Lowered<_>>()?;
                self.operator("internal.template", parts, span).kind
            }
        })
    }

    /// The result of a call within an expression, where it can have no output argument.
    pub fn result_of(
        &mut self,
        called: Called<'c>,
        name: &ast::Term<'_>,
        arguments: &[ast::Term<'_>],
    ) -> Lowered<TermKind> {
        match called {
            Called::Value(result) => Ok(result.kind),
            Called::Walk(root, None) => Ok(self.walk(root, None)?.kind),
            Called::Walk(..) | Called::WithOutput(..) => {
                Err(self.wrong_arity(name, arguments.len() - 1, arguments.len()))
            }
        }
    }

    /// Lowers terms that stand side by side. One may bind a variable that another needs, as in `i == a[i]`.
    pub fn terms(
        &mut self,
        terms: impl IntoIterator<Item = &'c ast::Term<'c>>,
    ) -> Lowered<Vec<Term>> {
        let (mut lowered, mut evaluated) = (Vec::<(usize, Term)>::new(), 0);
        self.in_safe_order(terms.into_iter().enumerate().collect(), |this, (position, term)| {
            let start = this.out.len();
            let term = this.term(term)?;
            if this.out.len() > start {
                // The terms so far are evaluated before this one's loop, and not in each turn of it.
                let own = this.out.split_off(start);
                let earlier = lowered.split_off(evaluated);
                lowered.extend(earlier.into_iter().map(|(at, term)| (at, this.store(term))));
                evaluated = lowered.len();
                this.out.extend(own);
            }
            lowered.push((position, term));
            Ok(())
        })?;
        lowered.sort_by_key(|&(position, _)| position);
        Ok(lowered.into_iter().map(|(_, term)| term).collect())
    }

    /// The set of the values of `term`, which is empty where `term` is undefined.
    pub fn values_of(
        &mut self,
        term: &'c ast::Term<'c>,
        withs: &'c [ast::With<'c>],
    ) -> Lowered<Term> {
        let value = |this: &mut Self| this.term(term).map(|value| this.store(value));
        let query = self.query(&[], [], |this| Ok((Vec::new(), this.under(withs, value)?)))?;
        Ok(Term {
            span: term.span,
            kind: TermKind::Comprehension(CollectionKind::Set, Box::new(query)),
        })
    }

    pub fn number(&mut self, spelling: &str, span: SourceSpan) -> Lowered<TermKind> {
        if let Ok(integer) = spelling.parse() {
            return Ok(TermKind::Integer(integer));
        }
        let number = Number::parse(spelling)
            .ok_or_else(|| self.error("syntax_error", "this number has too many digits", span))?;
        Ok(self.constant(TermKind::Decimal(number, spelling.into()), span))
    }

    fn literal_of(
        &mut self,
        collection: CollectionKind,
        terms: impl IntoIterator<Item = &'c ast::Term<'c>>,
        span: SourceSpan,
    ) -> Lowered<TermKind> {
        let mut terms = self.terms(terms)?;
        // An object keeps its keys in order, and sorting them here saves doing so each time.
        let entries = terms.as_chunks_mut().0;
        if collection == CollectionKind::Object
            && entries.iter().all(|[key, _]| key.as_str().is_some())
        {
            entries.sort_by(|[a, _], [b, _]| a.as_str().cmp(&b.as_str()));
        }
        let is_constant = terms.iter().all(Term::is_constant);
        let kind = TermKind::Collection(collection, terms);
        Ok(if is_constant { self.constant(kind, span) } else { kind })
    }

    pub fn constant(&mut self, kind: TermKind, span: SourceSpan) -> TermKind {
        *self.constants += 1;
        TermKind::Constant(*self.constants - 1, Box::new(Term { span, kind }))
    }

    fn reference(&mut self, term: &'c ast::Term<'c>) -> Lowered<Term> {
        let (head, keys) = term.split();
        let mut reached = match (head.as_name(), self.variables.named(head)) {
            (_, Some(variable)) => self.value_of(variable, head.span)?,
            (Some(name), None) => self.global(name, head.span)?,
            (None, None) => self.term(head)?,
        };
        for key in keys {
            let span = SourceSpan { end: key.span.end, ..term.span };
            let is_bracketed =
                self.catalog.source(SourceSpan { start: span.end, ..term.span }).starts_with(']');
            let span = SourceSpan { end: span.end + usize::from(is_bracketed), ..span };
            reached = match &reached.kind {
                TermKind::Data(node, path) if self.is_pattern(key) && self.is_package(*node) => {
                    let (names, name) = (TermKind::DataKeys(*node, path.clone()), self.fresh());
                    self.emit(StatementKind::Each(Loop::new(
                        Some(name),
                        name,
                        Term { span, kind: names },
                    )));
                    let name = Term { span: key.span, kind: TermKind::Local(name) };
                    self.destructure(key, name.clone())?;
                    self.step(reached, name)
                }
                _ if self.is_pattern(key) => self.iterate(reached, Some(key))?,
                _ => {
                    let key = self.term(key)?;
                    self.step(reached, key)
                }
            };
            reached.span = span;
        }
        self.refuse_function(&reached).map(|()| reached)
    }

    fn global(&mut self, name: &str, span: SourceSpan) -> Lowered<Term> {
        let (kind, imported) = match self.catalog.global(self.declaration, name) {
            Some(Global::Input(imported)) => (TermKind::Input, imported),
            Some(Global::Data(node, imported)) => (TermKind::Data(node, Vec::new()), imported),
            None => return Err(Obstacle::Unbound(span)),
        };
        let keys = imported.iter().map(|key| Term { span, kind: TermKind::String((**key).into()) });
        Ok(keys.fold(Term { span, kind }, |from, key| self.step(from, key)))
    }

    /// `from[key]`
    fn step(&self, from: Term, key: Term) -> Term {
        let child =
            |node: NodeId| self.catalog.tree.nodes[node].children.get(key.as_str()?).copied();
        let kind = match from.kind {
            TermKind::Data(node, mut keys) => match child(node).filter(|_| keys.is_empty()) {
                Some(child) => TermKind::Data(child, keys),
                None => {
                    keys.push(key);
                    TermKind::Data(node, keys)
                }
            },
            TermKind::Get(base, mut keys) => {
                keys.push(key);
                TermKind::Get(base, keys)
            }
            kind => TermKind::Get(Box::new(Term { span: from.span, kind }), vec![key]),
        };
        Term { span: from.span, kind }
    }

    fn is_package(&self, node: NodeId) -> bool {
        let node = &self.catalog.tree.nodes[node];
        node.rule.is_none() && !node.children.is_empty()
    }
}
