//! Evaluates terms, each of which has at most one value.

use super::{Evaluator, MORE};
use crate::eval::file::SourceSpan;
use crate::eval::hidden::Truth;
use crate::rego::ir::{Callee, CollectionKind, Query, Term, TermKind};
use crate::rego::value::{Collector, Doubt, Fault, Object, OnRepeat, Outcome, Stop, Value};

impl<'a> Evaluator<'a> {
    /// The commonest kinds of term are told apart here, which spares them the large frame of the others.
    #[inline(always)]
    pub fn term(&mut self, term: &'a Term) -> Outcome<'a> {
        match &term.kind {
            TermKind::Local(local) => Ok(self.local(*local).clone()),
            TermKind::String(text) => Ok((**text).into()),
            TermKind::Get(base, keys) => self.reference(base, keys),
            TermKind::Equal(sides) => self.equality(sides),
            _ => self.compound(term),
        }
    }

    /// `base.a[b]`
    fn reference(&mut self, base: &'a Term, keys: &'a [Term]) -> Outcome<'a> {
        let mut value = self.term(base)?;
        for key in keys {
            value = match (&value, &key.kind) {
                (Value::Object(object), TermKind::String(name)) => match object.field(name) {
                    Some(field) => field,
                    None => self.absent_field(&value, name, key.span)?,
                },
                (Value::Null, TermKind::String(_)) => return Err(Stop::Undefined),
                _ => value.get(&self.term(key)?, &mut self.context)?,
            };
        }
        Ok(value)
    }

    /// A field that `object` does not show, though it may lie under a hidden key.
    fn absent_field(&mut self, object: &Value<'a>, name: &'a str, span: SourceSpan) -> Outcome<'a> {
        let found = object.field_under_hidden_key(name, &mut self.context);
        if let (Err(Stop::Undefined), Value::Object(Object::Read(object))) = (&found, object) {
            self.misses.note(name, span, object);
        }
        found
    }

    /// A misspelt key is silent in `object.get(after, "encrytped", true)` just as in `after.encrytped`.
    fn note_miss_of_object_get(&mut self, callee: Callee, object: &Value<'a>, key: &Term) {
        if let (Callee::Builtin(builtin), Value::Object(Object::Read(object))) = (callee, object)
            && builtin.name == "object.get"
            && let Some(name) = key.as_str().filter(|name| object.position_of(name).is_none())
        {
            self.misses.note(name, key.span, object);
        }
    }

    fn equality(&mut self, sides: &'a [Term; 2]) -> Outcome<'a> {
        match self.are_equal(sides)? {
            Ok(are_equal) => Ok(are_equal.into()),
            Err(cause) => self.context.choice(vec![false.into(), true.into()], cause),
        }
    }

    /// Whether both sides are equal, or else the hidden value that leaves it open.
    #[inline]
    pub(super) fn are_equal(
        &mut self,
        [left, right]: &'a [Term; 2],
    ) -> Outcome<'a, Result<bool, Doubt<'a>>> {
        let (left, right) = (self.term(left)?, self.term(right)?);
        match left.equals(&right, self.context.budget) {
            Truth::Maybe => self.context.cause_among(&[&left, &right]).map(Err),
            answer => Ok(Ok(answer == Truth::Yes)),
        }
    }

    fn compound(&mut self, term: &'a Term) -> Outcome<'a> {
        match &term.kind {
            TermKind::Local(_) | TermKind::String(_) | TermKind::Get(..) | TermKind::Equal(_) => {
                self.term(term)
            }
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
            // Most calls need no list on the heap.
            TermKind::Call(callee, arguments) => match &arguments[..] {
                [a] => self.term(a).and_then(|a| self.call(*callee, &[a])),
                [a, b] => self.pair(a, b).and_then(|pair| self.call(*callee, &pair)),
                [a, b, c] => {
                    let values = [self.term(a)?, self.term(b)?, self.term(c)?];
                    self.note_miss_of_object_get(*callee, &values[0], b);
                    self.call(*callee, &values)
                }
                _ => self.terms(arguments).and_then(|all| self.call(*callee, &all)),
            },
            TermKind::Collection(collection, terms) => {
                let values = self.terms(terms)?;
                match collection {
                    CollectionKind::Array => self.context.array(values),
                    CollectionKind::Set => self.context.set(values.into_iter().map(Ok)),
                    CollectionKind::Object => self.context.object_of_items(values),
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
            collector.widen(this.certainty().imprecision.as_ref());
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
