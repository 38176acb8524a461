//! Evaluates Terraform `resource_policy` files.
//!
//! [`compile`] turns files into the tree of [`ir`], [`eval`] computes its expressions over [`value`]s,
//! [`judge`] makes findings of one policy on one [`resource`], and [`check`] and [`testing`] do
//! that for a whole plan and for mocks.

mod budget;
mod check;
mod compile;
mod configuration;
mod eval;
mod findings;
mod functions;
mod hidden;
mod input_values;
mod inputs;
mod inventory;
mod ir;
mod judge;
mod misspelling;
mod resource;
mod stop;
mod subject;
mod testing;
mod value;

use self::compile::Compiled;
use self::ir::{Program, Rule};
use self::value::Value;
use crate::eval::clock::Clock;
use crate::eval::engine::{Documents, Engine, Files};
use crate::eval::{Options, Problem, TestRun};
use crate::verdict::{Finding, Policy, Status};

/// Compiled HCL policies, with the values of their inputs.
pub(crate) struct Hcl {
    program: Program,
    inputs: Vec<Option<Value<'static>>>,
}

impl Engine for Hcl {
    fn compile(files: &Files, options: &Options, problems: &mut Vec<Problem>) -> Option<Self> {
        let Compiled { program, problems: found, broken } =
            compile::policies(&files.policies, options);
        problems.extend(found);
        if broken.contains(&true) {
            return None;
        }
        let inputs = input_values::resolve(&program, &files.data, options, problems);
        Some(Self { program, inputs })
    }

    fn test(files: &Files, options: &Options) -> TestRun {
        testing::run(files, options)
    }

    fn policies(&self) -> Vec<Policy> {
        let describe =
            |rule: &Rule| Policy::new(rule.name.clone(), self.program.position(rule.span));
        self.program.rules.iter().map(describe).collect()
    }

    fn evaluate(
        &self,
        documents: Documents<'_>,
        clock: &Clock,
        _: &mut Vec<String>,
    ) -> Vec<Finding> {
        // A missing input is found here and not when compiling, so that `validate` needs no inputs.
        let missing: Vec<_> = self.missing_inputs().collect();
        match documents.input.filter(|_| missing.is_empty()) {
            Some(input) => check::check(&self.program, &self.inputs, input, *clock),
            None => missing,
        }
    }
}

impl Hcl {
    fn missing_inputs(&self) -> impl Iterator<Item = Finding> {
        self.program.inputs.iter().zip(&self.inputs).filter(|(_, value)| value.is_none()).map(
            |(input, _)| {
                Finding::new(
                    "input_missing",
                    Status::Error,
                    format!("the input `{}` has no value and no default", input.name),
                )
                .at(self.program.position(input.span))
                .help(format!("give it one with --input {}=VALUE", input.name))
            },
        )
    }
}
