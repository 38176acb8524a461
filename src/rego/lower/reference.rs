//! Lowers references, and the targets of `with`, to the rules and documents that they mean.

use regorus::unstable::{Expr, WithModifier};

use super::body::{Lowered, Lowerer};
use super::catalog::Node;
use super::tree::{Key, Step, split_reference, static_prefix};
use crate::rego::plain::{Clause, Function, Kind, Place, Replacement, RuleId, Term};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn reference(&mut self, expr: &'a Expr) -> Lowered<Term> {
        let (root, mut steps) = split_reference(expr);
        let mut term = match root {
            Expr::Var { span, .. } => match self.variables.named(span) {
                Some(variable) => self.value_of(variable, span)?,
                None => {
                    let path = self.catalog.global(self.unit, span.text()).unwrap_or_default();
                    let implied = path.iter().skip(1).map(|name| Key::Name(name));
                    steps.splice(..0, implied.map(|key| Step { whole: root, key }));
                    match path.first() {
                        Some(&"data") => self.under_data(expr, &mut steps)?,
                        _ => Term::Input,
                    }
                }
            },
            _ => self.term(root)?,
        };
        for step in steps {
            let place = self.place(step.whole);
            term = match step.key {
                Key::Name(name) => term.get(place, Term::constant(name)),
                Key::Computed(key) if self.is_pattern(key) => {
                    self.iterate(place, term, Some(key))?
                }
                Key::Computed(key) => term.get(place, self.term(key)?),
            };
        }
        Ok(term)
    }

    /// The rule, package or data that `steps` lead into. Takes away the steps that lead to it.
    fn under_data(&mut self, expr: &Expr, steps: &mut Vec<Step<'a>>) -> Lowered<Term> {
        let (mut node, mut path) = (&self.catalog.root, Vec::new());
        while let (None, Some(name)) = (node.rule, steps.get(path.len()).and_then(Step::name)) {
            let Some(child) = node.children.get(name) else { return Ok(Term::Data) };
            node = child;
            path.push(name);
        }
        steps.drain(..path.len());
        match node.rule {
            Some(rule) if matches!(self.catalog.kinds[rule], Kind::Function(_)) => {
                let message = format!("`{}` is a function, and must be called", path.join("."));
                Err(self.error("wrong_arity", message, expr.span()))
            }
            Some(rule) if node.children.is_empty() => Ok(Term::Rule(rule)),
            _ => self.package(self.place(expr), node, &path, steps),
        }
    }

    /// Holds only the rules that `steps` can lead to, so that the others cost nothing and are not
    /// taken for recursion.
    fn package(
        &mut self,
        place: Place,
        node: &Node<'_>,
        path: &[&str],
        steps: &[Step<'_>],
    ) -> Lowered<Term> {
        let data =
            path.iter().fold(Term::Data, |term, &name| term.get(place, Term::constant(name)));
        let data: Clause = self.solutions(None, false, |_| Ok((Vec::new(), data)))?;
        let mut rules = Vec::new();
        gather(node, steps, &mut Vec::new(), &mut rules);
        rules.retain(|&(_, rule)| !matches!(self.catalog.kinds[rule], Kind::Function(_)));
        Ok(Term::Package(place, Box::new(Term::Comprehension(Box::new(data))), rules))
    }

    /// `path` from `input` or `data`, if it starts with a global name.
    pub(super) fn expand(&self, path: &[&'a str]) -> Option<Vec<&'a str>> {
        let (first, rest) = path.split_first()?;
        Some([&self.catalog.global(self.unit, first)?, rest].concat())
    }

    pub(super) fn replacement(&mut self, with: &'a WithModifier) -> Lowered<Replacement> {
        let is_callable = |function: &Function| {
            matches!(function, Function::Builtin(_)) || self.arity(*function) > 0
        };
        let target = self.function(&with.refr).filter(is_callable);
        let is_variable = matches!(&*with.r#as, Expr::Var { span, .. }
            if self.variables.named(span).is_some_and(|v| self.value_of(v, span).is_ok()));
        if let (Some(target), Some(mock), false) =
            (target, self.function(&with.r#as).filter(is_callable), is_variable)
        {
            if self.arity(target) != self.arity(mock) {
                let message = "this takes another number of arguments than what it replaces";
                return Err(self.error("wrong_arity", message, with.r#as.span()));
            }
            return Ok(Replacement::Function(target, mock));
        }

        let value = self.term(&with.r#as)?;
        let value = self.store(value);
        if let Some(target) = target {
            return Ok(Replacement::Result(target, value));
        }
        let (path, computed) = static_prefix(&with.refr);
        let owned = |path: &[&str]| path.iter().map(|&name| name.to_owned()).collect();
        let message = match self.expand(&path).filter(|_| computed.is_empty()).as_deref() {
            Some(["input", path @ ..]) => return Ok(Replacement::Input(owned(path), value)),
            Some(["data", path @ ..]) => {
                let nodes = (0..=path.len()).filter_map(|len| self.catalog.root.find(&path[..len]));
                match (self.catalog.root.find(path), nodes.filter_map(|node| node.rule).next()) {
                    (None, None) => return Ok(Replacement::Data(owned(path), value)),
                    (Some(Node { rule: Some(rule), children, .. }), _) if children.is_empty() => {
                        return Ok(Replacement::Rule(*rule, value));
                    }
                    _ => "`with` replaces whole rules, one at a time",
                }
            }
            _ => "`with` replaces a rule, a function, or a fixed path under `input` or `data`",
        };
        Err(self.error("invalid_with", message, with.refr.span()))
    }
}

fn gather(
    node: &Node<'_>,
    steps: &[Step<'_>],
    path: &mut Vec<String>,
    rules: &mut Vec<(Vec<String>, RuleId)>,
) {
    rules.extend(node.rule.map(|rule| (path.clone(), rule)));
    let wanted = steps.get(path.len()).and_then(Step::name);
    for (&name, child) in &node.children {
        if wanted.is_none_or(|wanted| wanted == name) {
            path.push(name.to_owned());
            gather(child, steps, path, rules);
            path.pop();
        }
    }
}
