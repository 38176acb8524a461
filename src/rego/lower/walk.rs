//! Turns a `walk` that only seeks one path into steps along that path.
//!
//! Libraries spell "the value at this path" that way, and call it on the whole input for each
//! resource. Walked in full, that takes quadratic time and meets every token in the plan.

use crate::rego::builtins::Builtin;
use crate::rego::plain::{Each, Function, Local, Statement, Term};

pub(super) fn shorten(body: &mut [Statement]) {
    for start in 0..body.len() {
        let (Statement::Each(each), rest) = (&body[start], &body[start + 1..]) else { continue };
        let Some([root]) = arguments(&each.collection, "walk") else { continue };
        let Some((path, independent)) = sought_path(each.value, rest) else { continue };
        let args = vec![root.clone(), path.clone()];
        let collection = Term::builtin(each.place, "internal.walk_to", args);
        body[start] = Statement::Each(Each { collection, ..*each });
        for (moved, offset) in independent.into_iter().enumerate() {
            body[start + moved..=start + 1 + offset].rotate_right(1);
        }
    }
}

/// What the path of `pair` is compared with before anything else is asked, and the offsets of the
/// bindings on the way that do not depend on the pair.
fn sought_path(pair: Local, rest: &[Statement]) -> Option<(&Term, Vec<usize>)> {
    let is_pair = |term: &Term| matches!(term, Term::Local(local) if *local == pair);
    let is_half = |term: &Term, index: usize| match term {
        Term::Get(_, base, path) if let [Term::Constant(key)] = &path[..] => {
            is_pair(base) && *key == index.into()
        }
        _ => false,
    };
    let (mut varying, mut paths, mut independent) = (vec![pair], Vec::new(), Vec::new());
    for (offset, statement) in rest.iter().enumerate() {
        match statement {
            Statement::Bind(local, term) if is_half(term, 0) || is_half(term, 1) => {
                varying.push(*local);
                paths.extend(is_half(term, 0).then_some(*local));
            }
            Statement::Bind(_, term) if is_free_of(term, &varying) => independent.push(offset),
            Statement::Test(test)
                if arguments(test, "internal.is_array_of").is_some_and(|a| is_pair(&a[0])) => {}
            Statement::Test(test) if let Some([a, b]) = arguments(test, "equal") => {
                let is_path = |term: &Term| {
                    is_half(term, 0) || matches!(term, Term::Local(local) if paths.contains(local))
                };
                let (_, sought) = [(a, b), (b, a)].into_iter().find(|(side, _)| is_path(side))?;
                return is_free_of(sought, &varying).then_some((sought, independent));
            }
            _ => break,
        }
    }
    None
}

/// The arguments, if `term` calls the built-in `name`.
fn arguments<'t>(term: &'t Term, name: &str) -> Option<&'t [Term]> {
    match term {
        Term::Call(_, Function::Builtin(Builtin { name: called, .. }), args) if *called == name => {
            Some(args)
        }
        _ => None,
    }
}

/// Whether `term` plainly uses none of `locals`.
fn is_free_of(term: &Term, locals: &[Local]) -> bool {
    let all_are = |terms: &[Term]| terms.iter().all(|term| is_free_of(term, locals));
    match term {
        Term::Constant(_) | Term::Input | Term::Data | Term::Rule(_) => true,
        Term::Local(local) => !locals.contains(local),
        Term::Get(_, base, path) => is_free_of(base, locals) && all_are(path),
        Term::Array(parts) | Term::Call(_, _, parts) => all_are(parts),
        _ => false,
    }
}
