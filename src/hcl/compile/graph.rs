//! Refuses definitions that refer to themselves, or that would recurse too deep when evaluated.

use std::collections::HashSet;

use super::Compiler;
use crate::hcl::stop::Fault;

/// Nesting of an expression, counting that of the locals it reads. This bounds the evaluator's stack.
pub(super) const MAX_HEIGHT: usize = 256;

/// What evaluating a definition takes.
#[derive(Default)]
pub(super) struct Needs {
    /// The nesting of its own expression.
    pub height: usize,
    /// Each definition that it reads, and at what depth.
    reads: Vec<(usize, usize)>,
    /// Whether its own expression looks up other resources.
    pub looks_up: bool,
}

impl Needs {
    pub fn add(&mut self, definition: usize, depth: usize) {
        self.reads.push((definition, depth));
    }
}

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    Open,
    Height(usize),
}

impl Compiler<'_> {
    /// Whether the expressions at hand look up other resources, themselves or through locals.
    pub(super) fn looks_up_resources(&self) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![&self.scope.needs]);
        while let Some(needs) = pending.pop() {
            if needs.looks_up {
                return true;
            }
            let unseen = needs.reads.iter().filter(|&&(definition, _)| seen.insert(definition));
            pending.extend(unseen.map(|&(definition, _)| &self.needs[definition]));
        }
        false
    }

    /// Searches depth first, on a stack of its own: a chain of locals can be of any length.
    pub(super) fn check_definitions(&mut self) {
        let mut visits = vec![Visit::Unseen; self.needs.len()];
        let mut stack: Vec<usize> = (0..self.needs.len()).rev().collect();
        while let Some(&index) = stack.last() {
            let needs = &self.needs[index];
            if let Visit::Unseen = visits[index] {
                visits[index] = Visit::Open;
                stack.extend(
                    needs
                        .reads
                        .iter()
                        .map(|&(other, _)| other)
                        .filter(|&other| matches!(visits[other], Visit::Unseen)),
                );
                continue;
            }
            stack.pop();
            let Visit::Open = visits[index] else { continue };
            let height = needs.reads.iter().try_fold(needs.height, |height, &(other, depth)| {
                match visits[other] {
                    Visit::Height(below) => Some(height.max(depth + below)),
                    _ => None,
                }
            });
            visits[index] = Visit::Height(match height {
                Some(height) if height <= MAX_HEIGHT => height,
                Some(_) => self.refuse(index, "too_deep", too_deep()),
                None => self.refuse(index, "cycle", Fault::new("this value depends on itself")),
            });
        }
    }

    /// Replaces a definition by its error, and gives the height of that.
    fn refuse(&mut self, index: usize, code: &'static str, fault: Fault) -> usize {
        let span = self.out.program.definitions[index].span;
        self.out.program.definitions[index].kind = self.report(code, fault.at(span));
        0
    }
}

pub(super) fn too_deep() -> Fault {
    Fault::new(format!(
        "this nests more than {MAX_HEIGHT} levels deep, counting the locals that it reads"
    ))
}
