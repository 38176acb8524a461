//! Divides an evaluation into tasks that can run side by side.
//!
//! Most rules go through the resource changes and judge each on its own. On a large plan, each of
//! several tasks runs those rules on one share of the changes. All other rules make one task, since
//! they share what their helpers work out.

use std::ops::Range;

use super::analysis::Root;
use super::dependencies::needed_by;
use super::entry::Entry;
use super::ir::{Callee, Part, Query, StatementKind, Term, TermKind};
use super::program::Program;
use super::value::{Context, Outcome, Stop, Value};

/// The size of a share. It does not depend on the number of threads, and so no finding does.
const SHARE_BYTES: usize = 3 << 20;

/// Each task lists all the changes to find its own, so there must not be too many.
const MAX_SHARES: usize = 16;

pub(super) struct Task {
    pub root: Root,
    /// The positions of its entries.
    pub entries: Vec<usize>,
    share: Option<Share>,
}

/// One of so many equal parts of the resource changes.
#[derive(Clone, Copy)]
struct Share {
    index: usize,
    of: usize,
}

/// The tasks for those `entries` that read a document of this `size` as `root`.
pub(super) fn divide(
    program: &Program,
    entries: &[Entry],
    readers: Vec<usize>,
    root: Root,
    size: usize,
) -> Vec<Task> {
    let of = (size / SHARE_BYTES).min(MAX_SHARES);
    let is_global = (of > 1).then(|| global_rules(program));
    let (local, others): (Vec<_>, Vec<_>) = readers.into_iter().partition(|&index| {
        is_global
            .as_ref()
            .is_some_and(|is_global| judges_each_change(program, &entries[index], root, is_global))
    });
    let shares = (0..of).map(|index| Task {
        root,
        entries: local.clone(),
        share: Some(Share { index, of }),
    });
    let all = [Task { root, entries: others, share: None }].into_iter().chain(shares);
    all.filter(|task| !task.entries.is_empty()).collect()
}

/// How often a query itself reads the input or prints.
fn global_terms(query: &Query) -> usize {
    let mut count = 0;
    query.visit(&mut |part| match part {
        Part::Term(Term { kind: TermKind::Input, .. }) => count += 1,
        Part::Term(Term { kind: TermKind::Call(Callee::Builtin(builtin), _), .. }) => {
            count += usize::from(builtin.name == "internal.print");
        }
        _ => {}
    });
    count
}

/// For each node, whether it reads the input or prints, however indirectly.
fn global_rules(program: &Program) -> Vec<bool> {
    let rules = program
        .tree
        .rules()
        .filter(|(_, rule)| rule.queries().any(|query| global_terms(query) > 0));
    program.dependencies.dependents(rules.map(|(id, _)| id))
}

/// Whether an entry starts with a loop over the resource changes, and reads the input nowhere else.
fn judges_each_change(program: &Program, entry: &Entry, root: Root, is_global: &[bool]) -> bool {
    let Some(query) =
        entry.definition.and(entry.definitions(program).next()).map(|one| &one.branches[0])
    else {
        return false;
    };
    let Some(StatementKind::Each(each)) = query.body.first().map(|first| &first.kind) else {
        return false;
    };
    let TermKind::Get(base, keys) = &each.collection.kind else { return false };
    let is_path = |path: &[&str]| keys.iter().map(Term::as_str).eq(path.iter().copied().map(Some));
    matches!(base.kind, TermKind::Input)
        && each.key.is_none()
        && root.paths_to_changes().iter().copied().any(is_path)
        && global_terms(query) == 1
        && !needed_by(&program.tree, [query].into_iter()).iter().any(|&id| is_global[id])
        && !program.tree.nodes[entry.package].children.contains_key("exception")
}

impl Task {
    /// What its entries find under `input`.
    pub fn input<'a>(&self, document: Value<'a>, context: &mut Context<'a>) -> Outcome<'a> {
        let whole = match self.root {
            Root::WrappedPlan => {
                context.object(["plan", "tfplan"].map(|key| (key.into(), document.clone())))?
            }
            Root::Input | Root::Plan => document,
        };
        self.share
            .map_or_else(|| Ok(whole.clone()), |share| share.input(&whole, self.root, context))
    }
}

impl Share {
    fn range(self, length: usize) -> Range<usize> {
        length * self.index / self.of..length * (self.index + 1) / self.of
    }

    /// An input that holds only this share of the resource changes of `whole`.
    fn input<'a>(self, whole: &Value<'a>, root: Root, context: &mut Context<'a>) -> Outcome<'a> {
        let mut entries = Vec::new();
        for path in root.paths_to_changes() {
            let changes =
                path.iter().try_fold(whole.clone(), |outer, key| outer.field(key, context))?;
            let Value::Array(changes) = changes else { return Err(Stop::Undefined) };
            let share =
                context.array(self.range(changes.len()).map(|at| changes.at(at)).collect())?;
            let nested = path[1..]
                .iter()
                .try_rfold(share, |inner, &key| context.object([(key.into(), inner)]));
            entries.push((path[0].into(), nested?));
        }
        context.object(entries)
    }
}
