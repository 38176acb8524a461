//! Takes files to checked rules and their data: all that policies and tests have in common.

use std::path::PathBuf;

use regorus::Value;
use regorus::value::Object;

use super::dependencies::{Dependencies, Uses};
use super::emit::Module;
use super::machine::{Failure, Machine};
use super::plain::{Place, Rule};
use super::{builtins, load, lower, syntax, yaml};
use crate::eval::engine::DataFile;
use crate::eval::file::PolicyFile;
use crate::eval::{Options, Problem};
use crate::json::Document;

pub(super) struct Program {
    pub(super) files: Vec<PolicyFile>,
    pub(super) rules: Vec<Rule>,
    pub(super) dependencies: Dependencies,
    data: Value,
}

impl Program {
    /// Gives nothing only after adding an error to `problems`.
    pub(super) fn compile(
        files: Vec<PolicyFile>,
        data: &[DataFile],
        options: &Options,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let mut errors = Vec::new();
        let parsed = files.iter().map(|file| syntax::parse(file, options.v0_compatible));
        let parsed: Vec<_> =
            parsed.filter_map(|tree| tree.map_err(|e| errors.push(e)).ok()).collect();
        // Without one of the files, what it defines would be reported as missing from the others.
        let rules =
            if errors.is_empty() { lower::lower(&files, &parsed, &mut errors) } else { Vec::new() };
        let dependencies = Dependencies::of(&rules, &files).map_err(|e| errors.push(e)).ok();

        let mut merged = Value::new_object();
        errors.extend(data.iter().filter_map(|file| add_data(&mut merged, file).err()));
        let is_hidden = |rule: &&Rule| {
            rule.path.iter().fold(&merged, |value, name| &value[name.as_str()]) != &Value::Undefined
        };
        errors.extend(rules.iter().filter(is_hidden).map(|rule| {
            let message = format!("a data file, too, defines `data.{}`", rule.path.join("."));
            Problem::error("rule_conflict", message).at(&files[rule.place.file], rule.place.span())
        }));

        let is_sound = errors.is_empty();
        problems.extend(errors);
        Some(Self { files, rules, dependencies: dependencies.filter(|_| is_sound)?, data: merged })
    }

    pub(super) fn at(&self, problem: Problem, place: Place) -> Problem {
        problem.at(&self.files[place.file], place.span())
    }

    /// Reading what nothing defines is undefined, and so passes. That is taken for meant, unless it
    /// could be in the file `unread`, which tests would see.
    pub(super) fn missing_data(&self, used: &Uses, unread: Option<&PathBuf>) -> Vec<Problem> {
        let is_missing = |path: &[Value]| {
            path.iter().fold(&self.data, |value, key| &value[key]) == &Value::Undefined
        };
        let message = "no rule or data file defines this";
        let problem = |(place, path): &(Place, Vec<Value>)| {
            let problem = match unread {
                Some(file) if is_missing(path) => Problem::error("data_missing", message)
                    .with_help(format!(
                        "{} was not read: give it with --data, or define this in a data.json",
                        file.display()
                    )),
                None if is_missing(path.get(..1)?) => Problem::warning("data_missing", message),
                _ => return None,
            };
            Some(self.at(problem, *place))
        };
        used.data.iter().filter_map(problem).collect()
    }

    pub(super) fn machine(&self, module: Module, options: &Options) -> Result<Machine, Problem> {
        let machine = Machine::new(module, self.data.clone(), options.strict_builtin_errors);
        machine.map_err(|Failure { place, message }| {
            let problem =
                Problem::error("too_complex", format!("this cannot be evaluated: {message}"))
                    .with_help("split it into smaller rules");
            place.into_iter().fold(problem, |problem, place| self.at(problem, place))
        })
    }
}

fn add_data(data: &mut Value, DataFile { file, mount }: &DataFile) -> Result<(), Problem> {
    let invalid = |cause: &str| Problem::error("data_invalid", format!("{}: {cause}", file.name()));
    let value = if file.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
    {
        let document =
            Document::parse(file.text().as_bytes()).map_err(|e| invalid(&e.to_string()))?;
        load::whole(document.root()).map_err(|_| invalid("a number is too large"))?
    } else {
        yaml::load(file.text()).map_err(|error| invalid(&error.to_string()))?
    };
    let nest = |inner, folder: &String| Object::from_iter([(folder.as_str().into(), inner)]).into();
    match mount.iter().rfold(value, nest) {
        value @ Value::Object(_) => builtins::merge(data, &value)
            .map_err(|_| invalid("another data file gives one of its keys another value")),
        _ => Err(invalid("data must be an object")),
    }
}
