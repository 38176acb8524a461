//! Evaluates terms, each of which has at most one value.

use super::{Evaluator, MORE};
use crate::eval::hidden::Truth;
use crate::rego::ir::{Callee, Collection, Query, Term, TermKind};
use crate::rego::value::{Collector, Fault, Object, OnRepeat, Outcome, Stop, Value};

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn term(&mut self, term: &'a Term) -> Outcome<'a> {
        match &term.kind {
            TermKind::Local(local) => Ok(self.local(*local).clone()),
            TermKind::String(text) => Ok((**text).into()),
            _ => self.compound(term),
        }
    }

    fn compound(&mut self, term: &'a Term) -> Outcome<'a> {
        match &term.kind {
            TermKind::Local(_) | TermKind::String(_) => self.term(term),
            TermKind::Null => Ok(Value::Null),
            TermKind::Bool(value) => Ok(Value::Bool(*value)),
            TermKind::Integer(integer) => Ok(Value::Integer(*integer)),
            TermKind::Decimal(number, spelling) => {
                Ok(Value::spelled_number(number.clone(), spelling))
            }
            TermKind::Constant(number, constant) => match &self.constants[*number] {
                Some(value) => Ok(value.clone()),
                None => self
                    .term(constant)
                    .inspect(|value| self.constants[*number] = Some(value.clone())),
            },
            TermKind::WalkPath(key) => self.walk_path(*key),
            TermKind::Input => self.scope.input.clone().ok_or(Stop::Undefined),
            TermKind::Data(node, keys) => self.terms(keys).and_then(|keys| self.data(*node, &keys)),
            TermKind::DataKeys(node, keys) => {
                self.terms(keys).and_then(|keys| self.data_keys(*node, &keys))
            }
            TermKind::Get(base, keys) => {
                let mut value = self.term(base)?;
                for key in keys {
                    value = match &key.kind {
                        TermKind::String(name) => {
                            match (value.field(name, &mut self.context), value) {
                                (Err(Stop::Undefined), Value::Object(Object::Read(object))) => {
                                    self.misses.note(name, key.span, object);
                                    return Err(Stop::Undefined);
                                }
                                (found, _) => found?,
                            }
                        }
                        _ => value.get(&self.term(key)?, &mut self.context)?,
                    };
                }
                Ok(value)
            }
            TermKind::Equal(sides) => {
                let (left, right) = (self.term(&sides[0])?, self.term(&sides[1])?);
                match left.equals(&right, self.context.budget) {
                    Truth::Maybe => self.context.boolean(Truth::Maybe, &[&left, &right]),
                    answer => Ok((answer == Truth::Yes).into()),
                }
            }
            // Most calls need no list on the heap.
            TermKind::Call(callee, arguments) => match &arguments[..] {
                [a] => self.term(a).and_then(|a| self.call(*callee, &[a])),
                [a, b] => self.pair(a, b).and_then(|pair| self.call(*callee, &pair)),
                _ => self.terms(arguments).and_then(|all| self.call(*callee, &all)),
            },
            TermKind::Collection(collection, terms) => {
                let mut values = self.terms(terms)?.into_iter();
                match collection {
                    Collection::Array => self.context.array(values.collect()),
                    Collection::Set => self.context.set(values.map(Ok)),
                    Collection::Object => {
                        self.context.object(std::iter::from_fn(|| values.next().zip(values.next())))
                    }
                }
            }
            TermKind::Comprehension(collection, query) => {
                let mut collector =
                    Collector::new(*collection, OnRepeat::Conflict, self.context.budget)?;
                self.collect(query, &mut collector)?;
                Ok(collector.finish()?)
            }
        }
    }

    fn pair(&mut self, a: &'a Term, b: &'a Term) -> Outcome<'a, [Value<'a>; 2]> {
        Ok([self.term(a)?, self.term(b)?])
    }

    pub(super) fn terms(&mut self, terms: &'a [Term]) -> Outcome<'a, Vec<Value<'a>>> {
        let mut values = Vec::with_capacity(terms.len());
        for term in terms {
            values.push(self.term(term)?);
        }
        Ok(values)
    }

    /// Adds what each solution of `query` gives.
    pub(super) fn collect(
        &mut self,
        query: &'a Query,
        collector: &mut Collector<'a>,
    ) -> Result<(), Fault> {
        let mut add = |this: &mut Self, mut keys: Vec<Value<'a>>, value| {
            collector.blur(this.certainty().blur.as_ref());
            collector.push(
                keys.pop().unwrap_or(Value::Null),
                value,
                this.certainty().doubt.clone(),
            )?;
            MORE
        };
        self.solutions(query, &mut add).map(drop)
    }

    #[inline]
    pub(super) fn call(&mut self, callee: Callee, arguments: &[Value<'a>]) -> Outcome<'a> {
        if let Some(result) = self.call_replacement(callee, arguments) {
            return result;
        }
        match callee {
            Callee::Function(node) => self.function(node, arguments),
            Callee::Builtin(builtin) => match builtin.call(arguments, &mut self.context) {
                Err(Stop::Invalid(cause)) if self.is_strict => {
                    Err(Fault::new(format!("`{}` failed: {cause}", builtin.name)).into())
                }
                result => result,
            },
        }
    }
}
