//! Lowers parsed Rego to its [plain form](super::plain), as OPA's compiler does before evaluating.
//!
//! Every difference in meaning between regorus and OPA, built-ins aside, is mended here, and every
//! part keeps its place in the source.

mod body;
mod catalog;
mod reference;
mod scope;
mod term;
mod tree;
mod walk;

use regorus::unstable::{self as ast, Expr, RuleHead};

use self::body::Lowerer;
use self::catalog::{Catalog, Head, Unit};
use self::tree::{Step, static_prefix};
use super::plain::{Clause, Definition, Place, Rule};
use super::syntax::Parsed;
use crate::eval::Problem;
use crate::eval::file::PolicyFile;

/// The rules of all files. They are of no use if an error was added to `problems`.
pub(super) fn lower(
    files: &[PolicyFile],
    parsed: &[Parsed],
    problems: &mut Vec<Problem>,
) -> Vec<Rule> {
    let (catalog, mut rules) = Catalog::of(files, parsed, problems);
    for unit in &catalog.units {
        for (source, id) in &unit.rules {
            if let Err(problem) = add_to(&mut rules[*id], source, &catalog, unit) {
                problems.push(problem);
            }
        }
    }
    rules
}

/// One clause as it is written.
#[derive(Clone, Copy)]
struct Written<'a> {
    params: &'a [ast::Ref<Expr>],
    query: Option<&'a ast::Query>,
    keys: &'a [Step<'a>],
    /// Without one, the value is `true`.
    value: Option<&'a Expr>,
    is_member: bool,
}

fn add_to(
    rule: &mut Rule,
    source: &ast::Rule,
    catalog: &Catalog<'_>,
    unit: &Unit<'_>,
) -> Result<(), Problem> {
    let Head { params, keys, value, is_member, .. } = Head::of(source);
    let head = Written { params, query: None, keys: &keys, value, is_member };
    let lower = |written| -> Result<Clause, Problem> { Lowerer::clause(catalog, unit, written) };
    let place: Place = unit.place(source.span());

    let ast::Rule::Spec { bodies, head: spelled, .. } = source else {
        if rule.default.replace(lower(head)?).is_some() {
            let message = format!("`{}` has more than one default", rule.name());
            return Err(unit.error("rule_conflict", message, place));
        }
        return Ok(());
    };
    if bodies.is_empty() {
        rule.definitions.push(Definition { place, branches: vec![lower(head)?] });
    }
    for body in bodies {
        let query = Some(&*body.query);
        match rule.definitions.last_mut() {
            Some(definition) if body.is_else => {
                let (RuleHead::Compr { refr, .. } | RuleHead::Func { refr, .. }) = spelled else {
                    return Err(unit.error("syntax_error", "a set cannot have an `else`", place));
                };
                if !static_prefix(refr).1.is_empty() {
                    let message = "a rule with a computed key cannot have an `else`";
                    return Err(unit.error("syntax_error", message, place));
                }
                let value = body.assign.as_ref().map(|assign| &*assign.value);
                definition.branches.push(lower(Written { query, value, ..head })?);
            }
            _ => {
                let branches = vec![lower(Written { query, ..head })?];
                rule.definitions.push(Definition { place, branches });
            }
        }
    }
    Ok(())
}
