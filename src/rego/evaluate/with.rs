//! Evaluates statements under `with`.

use super::scope::{Substitute, WithScope};
use super::{Evaluator, Flow, OnSolution};
use crate::rego::ir::{Callee, Modifier, Statement};
use crate::rego::value::{EvalContext, Outcome, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn scope_with(
        &mut self,
        modifiers: &'a [Modifier],
    ) -> Outcome<'a, Box<WithScope<'a>>> {
        let mut scope = self.scope.without_functions();
        scope.functions.clone_from(&self.scope.functions);
        for modifier in modifiers {
            match modifier {
                Modifier::Input(path, value) => {
                    let value = self.term(value)?;
                    scope.input = Some(put(scope.input.take(), path, value, &self.context)?);
                }
                Modifier::Data(path, value) => {
                    let value = self.term(value)?;
                    scope.data = put(Some(scope.data), path, value, &self.context)?;
                    scope.replaced_paths.push(path);
                }
                Modifier::FunctionByValue(function, value) => {
                    scope.functions.push((*function, Substitute::Value(self.term(value)?)));
                }
                Modifier::FunctionByFunction(function, other) => {
                    scope.functions.push((*function, Substitute::Function(*other)));
                }
            }
        }
        Ok(self.kept_scopes.take_or(scope))
    }

    /// Solves `body` in `scope`, and calls `found` outside of it.
    pub(super) fn solve_in(
        &mut self,
        mut scope: Box<WithScope<'a>>,
        body: &'a [Statement],
        found: OnSolution<'_, 'a>,
    ) -> Flow {
        let printed = self.context.printed.len();
        std::mem::swap(&mut self.scope, &mut scope);
        let flow = self.solve(body, &mut |this| {
            std::mem::swap(&mut this.scope, &mut scope);
            let flow = found(this);
            std::mem::swap(&mut this.scope, &mut scope);
            flow
        });
        std::mem::swap(&mut self.scope, &mut scope);
        // A rule that prints does so again under each `with`.
        if self.context.printed.len() == printed {
            self.kept_scopes.keep(scope);
        }
        flow
    }

    /// The result of a call, if its function is replaced.
    #[inline]
    pub(super) fn call_replacement(
        &mut self,
        callee: Callee,
        arguments: &[Value<'a>],
    ) -> Option<Outcome<'a>> {
        let (_, substitute) =
            self.scope.functions.iter().rfind(|(replaced, _)| *replaced == callee)?;
        Some(match substitute.clone() {
            Substitute::Value(value) => Ok(value),
            // A replacement may call the function that it replaces.
            Substitute::Function(other) => {
                let plain = self.scope.without_functions();
                let outer = std::mem::replace(&mut self.scope, plain);
                let result = self.call(other, arguments);
                self.scope = outer;
                result
            }
        })
    }
}

/// `document` with `value` at `path`. Whatever is in the way and is no object gives way to one.
fn put<'a>(
    document: Option<Value<'a>>,
    path: &'a [String],
    value: Value<'a>,
    context: &EvalContext<'a>,
) -> Outcome<'a> {
    let Some((name, rest)) = path.split_first() else { return Ok(value) };
    let (entries, inner) = match document {
        Some(Value::Object(object)) => (Some(object.iter()), object.field(name)),
        Some(hidden) => match hidden.cause() {
            Some(cause) => return Ok(Value::unknown(&cause)),
            None => (None, None),
        },
        None => (None, None),
    };
    let entry = (Value::from(&**name), put(inner, rest, value, context)?);
    context.object(entries.into_iter().flatten().chain([entry]))
}
