//! `walk`: visits a value and everything within it.

use super::{ENOUGH, Evaluator, Flow, Found, MORE};
use crate::eval::file::Span;
use crate::rego::ir::{Collection, Local, Loop};
use crate::rego::stack;
use crate::rego::value::{Outcome, Stop, Value, open_ended};

impl<'a> Evaluator<'a> {
    pub(super) fn walk(
        &mut self,
        walk: &Loop,
        root: Value<'a>,
        line: Span,
        found: Found<'_, 'a>,
    ) -> Flow {
        let number = self.walks.len();
        walk.key.into_iter().for_each(|key| self.set_local(key, number.into()));
        self.walks.push(Vec::new());
        let flow = self.visit(walk, number, root, line, found);
        self.walks.truncate(number);
        flow
    }

    fn visit(
        &mut self,
        walk: &Loop,
        number: usize,
        value: Value<'a>,
        line: Span,
        found: Found<'_, 'a>,
    ) -> Flow {
        self.context.budget.spend(1)?;
        let value = value.met_in_walk(&self.context);
        let mut before = self.context.certainty.clone();
        // Within a hidden value, one unknown value at an unknown depth stands for all that it holds.
        let is_guess = self.walks[number].last().is_some_and(is_unknown) && is_unknown(&value);
        let entries = value.entries().filter(|_| !is_guess);
        self.set_local(walk.value, value);
        if found(self)?.is_break() {
            return ENOUGH;
        }
        let Some(entries) = entries else { return MORE };
        before.blur(entries.blur.as_ref());
        stack::with_paid_room(self.context.budget, || {
            for member in entries.iter() {
                self.context.certainty.restore(&before);
                if let Some(doubt) = member.doubt {
                    self.context.suspect(doubt);
                    self.context.place_doubt(line);
                }
                self.walks[number].push(member.key);
                if self.visit(walk, number, member.value, line, found)?.is_break() {
                    return ENOUGH;
                }
                self.walks[number].pop();
            }
            MORE
        })
    }

    /// The path at which a walk stands.
    pub(super) fn walk_path(&self, key: Local) -> Outcome<'a> {
        let &Value::Integer(number) = self.local(key) else { return Err(Stop::Undefined) };
        let path = &self.walks[number as usize];
        let Some(cause) = path.last().filter(|last| is_unknown(last)).and_then(Value::cause) else {
            return self.context.array(path.clone());
        };
        // Any number of further keys may follow.
        Ok(open_ended(Collection::Array, path.iter().cloned(), &cause, self.context.budget)?)
    }
}

fn is_unknown(value: &Value<'_>) -> bool {
    matches!(value, Value::Hidden(hidden) if hidden.spelling().is_none())
}
