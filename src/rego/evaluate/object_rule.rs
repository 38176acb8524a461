//! Builds the objects of rules with computed keys, such as `by_type[r.type] contains r`.
//!
//! Rules with longer names may lie within such a one, so several rules can add to one object.

use super::{Evaluator, MORE};
use crate::eval::hidden::Truth;
use crate::rego::ir::{Collection, NodeId, RuleKind};
use crate::rego::value::{
    Blur, Collector, Comparer, Doubt, Fault, OnRepeat, Outcome, Stop, Value, defined,
};

/// One solution of a rule with computed keys, or the value of a rule within such a one.
#[derive(Clone)]
struct Leaf<'a> {
    keys: Vec<Value<'a>>,
    value: Value<'a>,
    /// Whether the value is a member of the set at the keys, rather than all that stands there.
    is_member: bool,
    doubt: Option<Doubt<'a>>,
}

impl<'a> Evaluator<'a> {
    /// What stands at `node`, which is at or within a rule with computed keys. The rules within
    /// `node` count only if `is_whole`.
    pub(super) fn object_rule(&mut self, node: NodeId, is_whole: bool) -> Outcome<'a> {
        let tree = self.tree;
        let outermost = tree.object_rules_over(node).last().unwrap_or(node);
        let (mut leaves, mut blur) = (Vec::new(), None);
        let depth = tree.nodes[outermost].path.len();
        for above in tree.object_rules_over(node).filter(|&above| above != node || !is_whole) {
            self.add_leaves(above, depth, false, &mut leaves, &mut blur)?;
        }
        if is_whole {
            self.add_leaves(node, depth, true, &mut leaves, &mut blur)?;
        }
        let mut path = tree.nodes[node].path[depth..].iter();
        let span = tree.nodes[outermost].rule.as_ref().map(|rule| rule.span).unwrap_or_default();
        let whole = self.assemble(leaves, 0, blur.as_ref()).map_err(|fault| fault.at(span))?;
        match path.try_fold(whole, |outer, name| outer.field(name, &mut self.context)) {
            Err(Stop::Undefined) if tree.nodes[node].kind() == Some(RuleKind::Object) => {
                self.context.object([])
            }
            found => found,
        }
    }

    /// Adds the leaves of the rule at `id`, with keys that start at `depth` in its path.
    fn add_leaves(
        &mut self,
        id: NodeId,
        depth: usize,
        descends: bool,
        leaves: &mut Vec<Leaf<'a>>,
        blur: &mut Option<(Blur, Doubt<'a>)>,
    ) -> Result<(), Fault> {
        let node = &self.tree.nodes[id];
        let prefix = || node.path[depth..].iter().map(|name| Value::from(&**name));
        let mut charge = self.context.budget.charge(0)?;
        if let Some(value) = self.replaced(&node.path) {
            leaves.push(Leaf { keys: prefix().collect(), value, is_member: false, doubt: None });
            return Ok(());
        }
        match &node.rule {
            Some(rule) if matches!(rule.kind, RuleKind::Object | RuleKind::Set) => {
                for definition in &rule.definitions {
                    let mut add = |this: &mut Self, keys: Vec<_>, value: Value<'a>| {
                        let (is_member, doubt) =
                            (definition.is_member, this.certainty().doubt.clone());
                        charge.grow(
                            (prefix().len() + keys.len() + 8) * size_of::<Value<'_>>()
                                + value.unpaid_bytes(),
                        )?;
                        *blur = this
                            .certainty()
                            .blur
                            .clone()
                            .into_iter()
                            .chain(blur.take())
                            .max_by_key(|b| b.0);
                        leaves.push(Leaf {
                            keys: prefix().chain(keys).collect(),
                            value,
                            is_member,
                            doubt,
                        });
                        MORE
                    };
                    _ = self.in_frame(definition, &[], |this| {
                        this.solutions(&definition.branches[0], &mut add)
                    })?;
                }
            }
            Some(rule) => {
                let (value, doubt) = self.value_and_doubt(|this| this.whole_rule(rule));
                let value = defined(value)?;
                leaves.extend(value.map(|value| Leaf {
                    keys: prefix().collect(),
                    value,
                    is_member: false,
                    doubt,
                }));
            }
            None => {}
        }
        let mut children = node.children.values().filter(|_| descends);
        children.try_for_each(|&child| self.add_leaves(child, depth, true, leaves, blur))
    }

    /// The object of the leaves, all of which have the same first `depth` keys and at least one more.
    fn assemble(
        &self,
        leaves: Vec<Leaf<'a>>,
        depth: usize,
        blur: Option<&(Blur, Doubt<'a>)>,
    ) -> Result<Value<'a>, Fault> {
        let budget = self.context.budget;
        let mut object = Collector::new(Collection::Object, OnRepeat::Conflict, budget)?;
        object.blur(blur);
        let is_last = |leaf: &Leaf<'_>| leaf.keys.len() == depth + 1;
        let (plain, nested): (Vec<_>, Vec<_>) =
            leaves.into_iter().partition(|leaf| is_last(leaf) && !leaf.is_member);
        let mut comparer = Comparer::new(budget);
        let nested = comparer.sort(nested, |leaf| &leaf.keys[depth])?;
        let is_same =
            |a: &Leaf<'a>, b: &Leaf<'a>| a.keys[depth].equals(&b.keys[depth], budget) == Truth::Yes;
        let groups: Vec<_> = nested.chunk_by(is_same).collect();
        let may_coincide = comparer
            .doubt
            .filter(|_| !groups.iter().all(|g| g[0].keys[depth].as_token().is_some()));

        // A whole value and parts of one under the same key conflict, even if they agree.
        let mut whole_keys = Vec::new();
        for mut leaf in plain {
            let key = leaf.keys.swap_remove(depth);
            if !groups.is_empty() && leaf.doubt.is_none() {
                whole_keys.push(key.clone());
            }
            object.push(key, leaf.value, leaf.doubt)?;
        }
        let whole_keys = Comparer::new(budget).sort(whole_keys, |key| key)?;
        for group in &groups {
            let key = &group[0].keys[depth];
            let mut within = group.to_vec();
            let doubt =
                group[0].doubt.clone().filter(|_| group.iter().all(|leaf| leaf.doubt.is_some()));
            // What stands under a key that may equal this one may belong here too.
            for other in groups.iter().filter(|_| may_coincide.is_some()) {
                budget.spend(1)?;
                if !std::ptr::eq(*group, *other)
                    && key.equals(&other[0].keys[depth], budget) == Truth::Maybe
                {
                    budget.reserve(within.len() * 4 * size_of::<Leaf<'_>>())?;
                    within.extend(
                        other
                            .iter()
                            .map(|leaf| Leaf { doubt: may_coincide.clone(), ..leaf.clone() }),
                    );
                }
            }
            let (members, deeper): (Vec<_>, Vec<_>) = within.into_iter().partition(is_last);
            let is_also_whole = doubt.is_none()
                && whole_keys
                    .binary_search_by(|whole| Comparer::new(budget).compare(whole, key))
                    .is_ok_and(|at| whole_keys[at].equals(key, budget) == Truth::Yes);
            if is_also_whole || !members.is_empty() && !deeper.is_empty() {
                return Err(Fault::new("one key is given two different values"));
            }
            let value = if members.is_empty() {
                self.assemble(deeper, depth + 1, blur)?
            } else {
                let mut set = Collector::new(Collection::Set, OnRepeat::Conflict, budget)?;
                set.blur(blur);
                members
                    .into_iter()
                    .try_for_each(|leaf| set.push(Value::Null, leaf.value, leaf.doubt))?;
                set.finish()?
            };
            object.push(key.clone(), value, doubt)?;
        }
        object.finish()
    }
}
