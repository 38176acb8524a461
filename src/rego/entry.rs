//! Picks out the rules that are policies: `deny` and `warn`, in conftest's spellings.

use std::sync::Arc;

use super::dependencies::Uses;
use super::plain::{Clause, Kind, Place, Rule};
use super::program::Program;
use crate::eval::{Options, Problem};
use crate::verdict::Enforcement;

/// One definition of a `deny` or `warn` rule.
pub(super) struct Entry {
    /// The rule's name, after its package if several are evaluated.
    pub(super) name: Arc<str>,
    /// Which rule it defines. As in any set, what two of its definitions give counts once.
    pub(super) rule: usize,
    pub(super) place: Place,
    pub(super) enforcement: Enforcement,
}

fn enforcement(rule: &Rule) -> Option<Enforcement> {
    let name = &rule.path[rule.package_len];
    let (word, suffix) = name.split_once('_').unwrap_or((name, ""));
    match word {
        // `deny_reason(change)` is a helper.
        _ if !suffix.is_empty() && matches!(rule.kind, Kind::Function(_)) => None,
        "deny" | "violation" => Some(Enforcement::Mandatory),
        "warn" => Some(Enforcement::Advisory),
        _ => None,
    }
}

/// The entries, with the clause of each. Whatever looks like a policy and would not be evaluated
/// is a problem.
pub(super) fn find<'p>(
    program: &'p Program,
    options: &Options,
    problems: &mut Vec<Problem>,
) -> (Vec<Entry>, Vec<&'p Clause>) {
    let namespaces: Vec<_> =
        options.namespaces.iter().map(|n| n.trim_start_matches("data.")).collect();
    let (mut entries, mut clauses, mut elsewhere, mut packages) = (vec![], vec![], vec![], vec![]);
    for (id, rule) in program.rules.iter().enumerate() {
        let Some(enforcement) = enforcement(rule) else { continue };
        if !namespaces.contains(&&*rule.package()) {
            elsewhere.push(id);
            continue;
        }
        packages.push(rule.package());
        if rule.kind != Kind::Set || rule.path.len() != rule.package_len + 1 {
            problems.push(program.at(wrong_shape(rule), rule.place));
            continue;
        }
        let name: Arc<str> =
            if namespaces.len() > 1 { rule.path.join(".") } else { rule.name() }.into();
        for definition in &rule.definitions {
            entries.push(Entry {
                name: name.clone(),
                rule: id,
                place: definition.place,
                enforcement,
            });
            clauses.push(&definition.branches[0]);
        }
    }

    let used = program.dependencies.closure(&Uses::of(clauses.iter().copied())).rules;
    let mut unused: Vec<_> =
        elsewhere.iter().filter(|id| !used.contains(id)).map(|&id| &program.rules[id]).collect();
    unused.dedup_by_key(|rule| rule.package());
    for namespace in
        namespaces.iter().filter(|&&namespace| !packages.iter().any(|p| p == namespace))
    {
        let problem = Problem::error(
            "no_rules",
            format!("package `{namespace}` has no `deny` or `warn` rule"),
        );
        problems.push(match unused.first() {
            Some(rule) => {
                program.at(problem.with_help(how_to_include(rule, namespace)), rule.place)
            }
            None => problem.with_help("write one as `deny contains msg if { … }`"),
        });
    }
    if let (Some(namespace), false) = (namespaces.first(), packages.is_empty()) {
        problems.extend(unused.iter().map(|rule| {
            let message =
                format!("`{}` of package `{}` is not evaluated", rule.name(), rule.package());
            let problem = Problem::warning("rule_not_evaluated", message);
            program.at(problem.with_help(how_to_include(rule, namespace)), rule.place)
        }));
    }
    (entries, clauses)
}

fn how_to_include(rule: &Rule, namespace: &str) -> String {
    format!("move this to `package {namespace}`, or pass `--namespace {}`", rule.package())
}

fn wrong_shape(rule: &Rule) -> Problem {
    let name = &rule.path[rule.package_len];
    let shape = match rule.kind {
        Kind::Value if rule.path.len() == rule.package_len + 1 => "a single value",
        Kind::Function(_) => "a function",
        _ => "an object",
    };
    Problem::error("rule_shape", format!("`{name}` is {shape}, and must be a set of messages"))
        .with_help(format!(
            "write `{name} contains msg if {{ … }}`, or rename it if it is no policy"
        ))
}
