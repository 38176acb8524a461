//! Puts the solutions of a rule's definitions together into its value.

use super::memo::Answer;
use super::{ENOUGH, Evaluator, MORE};
use crate::eval::hidden::Truth;
use crate::rego::ir::{CollectionKind, Definition, NodeId, Rule, RuleKind};
use crate::rego::value::{Collector, Doubt, Fault, OnRepeat, Outcome, Stop, Value, defined};

/// A call that takes fewer steps is as quick to repeat as to look up.
const MIN_REMEMBERED_STEPS: u64 = 64;

/// The values that a rule with a single value may have.
#[derive(Default)]
struct Candidates<'a> {
    sure: Option<Value<'a>>,
    doubtful: Vec<Value<'a>>,
    cause: Option<Doubt<'a>>,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn function(&mut self, node: NodeId, arguments: &[Value<'a>]) -> Outcome<'a> {
        let rule = self.tree.nodes[node].rule.as_ref().ok_or(Stop::Undefined)?;
        if let Some(answer) = self.scope.memo.call(node, arguments) {
            return self.accept(answer);
        }
        let (budget, steps) = (self.context.budget, self.context.budget.steps());
        let answer = self.answer(|this| this.single_value(rule, arguments))?;
        if budget.steps() - steps >= MIN_REMEMBERED_STEPS {
            self.scope.memo.add_call(node, arguments, &answer, budget)?;
        }
        self.accept(answer)
    }

    /// The value of `node`, which `work` gives the first time.
    pub(super) fn remember_node(
        &mut self,
        node: NodeId,
        work: impl FnOnce(&mut Self) -> Outcome<'a>,
    ) -> Outcome<'a> {
        if let Some(answer) = self.scope.memo.nodes.get(&node) {
            return self.accept(answer.clone());
        }
        let steps = self.context.budget.steps();
        let answer = self.answer(work)?;
        self.scope.memo.steps += self.context.budget.steps() - steps;
        self.scope.memo.nodes.insert(node, answer.clone());
        self.accept(answer)
    }

    #[inline]
    fn answer(&mut self, work: impl FnOnce(&mut Self) -> Outcome<'a>) -> Result<Answer<'a>, Fault> {
        let pending_reads = self.context.pending_reads.get();
        let (value, doubt) = self.value_and_doubt(work);
        Ok(Answer {
            value: defined(value)?,
            doubt,
            has_read_pending: self.context.pending_reads.get() > pending_reads,
        })
    }

    #[inline]
    fn accept(&mut self, answer: Answer<'a>) -> Outcome<'a> {
        self.context.pending_reads.update(|reads| reads + u64::from(answer.has_read_pending));
        answer.doubt.into_iter().for_each(|doubt| self.context.suspect(doubt));
        answer.value.ok_or(Stop::Undefined)
    }

    /// The value of a rule that has no computed keys.
    pub(super) fn whole_rule(&mut self, rule: &'a Rule) -> Outcome<'a> {
        match rule.kind {
            RuleKind::Value => self.single_value(rule, &[]),
            RuleKind::Set => {
                let mut set =
                    Collector::new(CollectionKind::Set, OnRepeat::Conflict, self.context.budget)?;
                for definition in &rule.definitions {
                    self.in_frame(definition, &[], |this| {
                        this.collect(&definition.branches[0], &mut set)
                    })?;
                }
                Ok(set.finish()?)
            }
            RuleKind::Object | RuleKind::Function(_) => Err(Stop::Undefined),
        }
    }

    fn single_value(&mut self, rule: &'a Rule, arguments: &[Value<'a>]) -> Outcome<'a> {
        let mut candidates = Candidates::default();
        let mut is_defined = false;
        for definition in &rule.definitions {
            is_defined |= self.define(rule, definition, arguments, &mut candidates)?;
            if candidates.sure.is_some() && rule.has_one_value {
                break;
            }
        }
        if let Some(default) = rule.default.as_ref().filter(|_| !is_defined) {
            is_defined = self.define(rule, default, arguments, &mut candidates)?;
        }
        match candidates {
            Candidates { sure: Some(value), .. } => Ok(value),
            Candidates { doubtful, cause: Some(cause), .. } => {
                if !is_defined {
                    self.context.suspect(cause.clone());
                }
                self.context.choice(doubtful, cause)
            }
            _ => Err(Stop::Undefined),
        }
    }

    /// Adds the values of one definition, and tells whether it is sure to have one.
    ///
    /// An `else` or a default is reached only if what comes before it fails. If that fails only
    /// maybe, its own value is in doubt too.
    fn define(
        &mut self,
        rule: &'a Rule,
        definition: &'a Definition,
        arguments: &[Value<'a>],
        candidates: &mut Candidates<'a>,
    ) -> Result<bool, Fault> {
        let is_default =
            rule.default.as_ref().is_some_and(|default| std::ptr::eq(default, definition));
        let mut is_in_doubt = is_default && candidates.cause.is_some();
        self.in_frame(definition, arguments, |this| {
            for query in &definition.branches {
                let (mut is_defined, was_in_doubt) = (false, is_in_doubt);
                _ = this.solutions(query, &mut |this, _, value| {
                    let doubt = this.certainty().doubt.clone();
                    is_defined |= doubt.is_none();
                    is_in_doubt |= doubt.is_some();
                    if doubt.is_some() || was_in_doubt {
                        candidates.add_doubtful(value, doubt, this)?;
                    } else if let Some(first) = &candidates.sure {
                        if first.equals(&value, this.context.budget) == Truth::No {
                            return Err(conflict(rule).at(definition.span));
                        }
                    } else {
                        candidates.sure = Some(value);
                    }
                    if is_defined && rule.has_one_value { ENOUGH } else { MORE }
                })?;
                if is_defined {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }
}

impl<'a> Candidates<'a> {
    fn add_doubtful(
        &mut self,
        value: Value<'a>,
        doubt: Option<Doubt<'a>>,
        evaluator: &Evaluator<'a>,
    ) -> Result<(), Fault> {
        self.cause = self.cause.take().or(doubt);
        self.doubtful.push(value);
        // Joining them as they come keeps a loop with many solutions from filling the memory.
        if let Some(cause) = self.cause.clone().filter(|_| self.doubtful.len() > 1) {
            let joined = evaluator.context.choice(std::mem::take(&mut self.doubtful), cause);
            self.doubtful.extend(defined(joined)?);
        }
        Ok(())
    }
}

fn conflict(rule: &Rule) -> Fault {
    Fault::new(match rule.kind {
        RuleKind::Function(_) => "a function has two different results for the same arguments",
        _ => "a rule has two different values",
    })
}
