//! Finds the loops that can use an index.
//!
//! Most rules start as `some r in resources; r.type == "x"`, and a join compares a field of one
//! loop's member with a value from another's. Either would otherwise visit every member each time.

use crate::rego::ir::{Filter, Local, Statement, StatementKind, Term, TermKind};

/// How many statements after a loop are searched for its test.
const LOOKAHEAD: usize = 8;

/// Gives each loop of `body` its [`Filter`], if it has one.
pub(super) fn attach(body: &mut [Statement]) {
    let mut rest = body;
    while let [first, following @ ..] = rest {
        if let StatementKind::Each(each) = &mut first.kind {
            each.filter = find(each.value, each.key, following).map(Box::new);
        }
        rest = following;
    }
}

/// The locals that hold a part of a loop's member, each with its path. A local that changes with
/// the member in some other way has none.
struct Parts(Vec<(Local, Option<Vec<Box<str>>>)>);

fn find(member: Local, key: Option<Local>, following: &[Statement]) -> Option<Filter> {
    let mut parts = Parts(key.map(|key| (key, None)).into_iter().collect());
    parts.0.push((member, Some(Vec::new())));
    // Only statements that can neither fail with an error nor print may be skipped.
    for statement in following.iter().take(LOOKAHEAD) {
        match &statement.kind {
            StatementKind::Bind(local, term) if is_plain(term) => {
                parts.0.push((*local, parts.path_of(term)));
            }
            StatementKind::Test(Term { kind: TermKind::Equal(sides), .. })
                if sides.iter().all(is_plain) =>
            {
                let [a, b] = &**sides;
                if let Some(filter) = parts.filter(a, b).or_else(|| parts.filter(b, a)) {
                    return Some(filter);
                }
            }
            StatementKind::Test(term) if is_plain(term) => {}
            _ => return None,
        }
    }
    None
}

/// Whether a term only reads variables, constants and the input.
fn is_plain(term: &Term) -> bool {
    match &term.kind {
        TermKind::Get(..) => term.operands().all(is_plain),
        kind => term.is_constant() || matches!(kind, TermKind::Local(_) | TermKind::Input),
    }
}

impl Parts {
    fn filter(&self, field: &Term, sought: &Term) -> Option<Filter> {
        let path = self.path_of(field)?;
        (!self.varies(sought)).then(|| Filter { path, sought: sought.clone() })
    }

    fn path_of(&self, term: &Term) -> Option<Vec<Box<str>>> {
        match &term.kind {
            TermKind::Local(local) => self.0.iter().find(|(known, _)| known == local)?.1.clone(),
            TermKind::Get(base, keys) => {
                let keys = keys.iter().map(|key| key.as_str().map(Box::from));
                self.path_of(base)?.into_iter().map(Some).chain(keys).collect()
            }
            _ => None,
        }
    }

    fn varies(&self, term: &Term) -> bool {
        match term.kind {
            TermKind::Local(local) => self.0.iter().any(|&(known, _)| known == local),
            _ => term.operands().any(|operand| self.varies(operand)),
        }
    }
}
