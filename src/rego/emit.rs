//! Writes the plain form as one Rego module, with a table of the operations that it calls.
//!
//! regorus is left with loops, bindings, rules and `with`. Steps into values and built-ins
//! are calls `x<arity>(<index>, …)` of [`Operation`]s, which know their places in the source.

use std::fmt::Write;

use regorus::Value;

use super::builtins::Builtin;
use super::dependencies::Uses;
use super::filter::{Filters, Found};
use super::formula::Formula;
use super::operation::Operation;
use super::plain::{
    Clause, Definition, Each, Function, Kind, Place, Replacement, Rule, RuleId, Statement, Term,
};

/// Longer strings go into the table of operations, to keep the module's lines short.
const MAX_INLINE_STRING: usize = 200;

/// regorus gives each function one arity. An operation with more arguments gets them in an array.
pub(super) const MAX_ARITY: usize = 4;

/// The generated module.
#[derive(Default)]
pub(super) struct Module {
    pub(super) text: String,
    pub(super) operations: Vec<Operation>,
    /// Where in the text each definition starts, and its place in the source.
    origins: Vec<(usize, Place)>,
}

impl Module {
    /// The place of the definition that a line of the module, counted from 1, came from.
    pub(super) fn origin(&self, line: usize) -> Option<Place> {
        let offset: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        self.origins.iter().rev().find(|(start, _)| *start < offset).map(|&(_, place)| place)
    }
}

pub(super) struct Emitter<'p> {
    module: Module,
    /// The built-ins that `with` names. They are called through a function, which it can replace.
    wrapped: Vec<&'static str>,
    filters: Filters<'p>,
    /// The definition being written.
    place: Place,
}

/// Joins parts with a line break after each comma, which keeps every line short.
fn list(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(",\n")
}

impl<'p> Emitter<'p> {
    /// Starts a module that holds the rules among `used`. With `strict` built-in errors, statements
    /// keep their order, since one may guard the next.
    pub(super) fn new(rules: &'p [Rule], used: &Uses, strict: bool) -> Self {
        let module = Module { text: "package p\n".to_owned(), ..Module::default() };
        let replaced = used.replaced.iter().filter_map(|function| function.rule()).collect();
        let filters = Filters { rules, replaced, may_reorder: !strict };
        let mut this = Self { module, wrapped: Vec::new(), filters, place: Place::default() };
        for function in &used.replaced {
            if let Function::Builtin(builtin) = function {
                this.wrap(builtin);
            }
        }
        used.rules.iter().for_each(|&id| this.rule(id, &rules[id]));
        this
    }

    pub(super) fn finish(self) -> Module {
        self.module
    }

    /// Adds to the set `driver` a definition that runs `clause` if this thread is the first to claim
    /// the entry, and reports each value with the locals that led to it.
    pub(super) fn entry(&mut self, driver: &str, entry: usize, place: Place, clause: &Clause) {
        self.place = place;
        let locals = clause.body.iter().filter_map(|statement| match statement {
            Statement::Bind(local, _) | Statement::Each(Each { value: local, .. }) => {
                Some(format!("v{local}"))
            }
            _ => None,
        });
        let args = vec![self.term(&clause.value), format!("[{}]", list(locals))];
        let report = self.operation(Operation::Report(place), args);
        let claim = self.operation(Operation::Claim(entry), Vec::new());
        let body = self.body(&clause.body);
        self.define(&format!("{driver} contains {report} if {{\n{claim};\n{body}}}"));
    }

    /// Defines the rule `name` by these definitions alone.
    pub(super) fn definitions(&mut self, name: &str, kind: Kind, definitions: &[Definition]) {
        for definition in definitions {
            self.place = definition.place;
            let mut text = String::new();
            for (index, clause) in definition.branches.iter().enumerate() {
                let value = self.term(&clause.value);
                let _ = match kind {
                    _ if index > 0 => write!(text, " else := {value}"),
                    Kind::Value | Kind::Function(_) => {
                        write!(text, "{name}{} := {value}", params(kind))
                    }
                    Kind::Set => write!(text, "{name} contains {}", self.counted(clause, value)),
                    Kind::Object => {
                        let keys = list(clause.keys.iter().map(|key| self.term(key)));
                        let part = format!("[[{keys}], {value}, {}]", clause.is_member);
                        write!(text, "{name}_parts contains {}", self.counted(clause, part))
                    }
                };
                let _ = write!(text, " if {{\n{}}}", self.body(&clause.body));
            }
            self.define(&text);
        }
        if kind == Kind::Object {
            let object = self.call_builtin(
                self.place,
                "internal.object",
                vec![format!("data.p.{name}_parts")],
            );
            self.define(&format!("{name} := {object}"));
        }
    }

    fn rule(&mut self, id: RuleId, rule: &Rule) {
        let Some(default) = &rule.default else {
            return self.definitions(&format!("r{id}"), rule.kind, &rule.definitions);
        };
        if let [] | [_] = &rule.definitions[..] {
            // As one more `else`, it takes up none of the nesting that regorus allows.
            let place = rule.definitions.first().map_or(rule.place, |only| only.place);
            let only = Definition { place, branches: rule.clauses().cloned().collect() };
            return self.definitions(&format!("r{id}"), rule.kind, &[only]);
        }
        self.definitions(&format!("r{id}_defined"), rule.kind, &rule.definitions);
        self.place = rule.place;
        let params = params(rule.kind);
        let (value, body) = (self.term(&default.value), self.body(&default.body));
        let defined = format!("d if {{ d := data.p.r{id}_defined{params} }}");
        self.define(&format!("r{id}{params} := {defined} else := {value} if {{\n{body}}}"));
    }

    fn wrap(&mut self, builtin: &'static Builtin) {
        if !self.wrapped.contains(&builtin.name) {
            let args = (0..builtin.arity).map(Term::Local).collect();
            let call = self.term(&Term::Call(self.place, Function::Builtin(builtin), args));
            // regorus takes a function without parameters for a rule, so each has at least one.
            let params = params(Kind::Function(builtin.arity.max(1)));
            self.define(&format!("b{}{params} := d if {{ d := {call} }}", self.wrapped.len()));
            self.wrapped.push(builtin.name);
        }
    }

    fn define(&mut self, definition: &str) {
        self.module.origins.push((self.module.text.len(), self.place));
        self.module.text.extend([definition, "\n"]);
    }

    fn body(&mut self, body: &[Statement]) -> String {
        let mut text = String::new();
        let mut pending: Vec<_> = body.iter().map(Some).collect();
        for index in 0..pending.len() {
            let Some(statement) = pending[index] else { continue };
            let rest = &mut pending[index + 1..];
            text += if text.is_empty() { "" } else { ";\n" };
            text += &match statement {
                Statement::Each(each) => self.each(each, rest),
                _ => self.statement(statement, "", rest.is_empty()),
            };
        }
        if text.is_empty() { "true".to_owned() } else { text }
    }

    /// regorus runs every test and loop as early as it can, and only then an assignment. So that
    /// statements keep their order, any binding but the last is written as a loop over one value.
    fn statement(&mut self, statement: &Statement, with: &str, is_last: bool) -> String {
        match statement {
            Statement::Bind(local, term) => match self.term(term) {
                term if is_last => format!("v{local} := {term}{with}"),
                term if with.is_empty() => format!("some v{local} in [{term}]"),
                // On a loop, `with` would last to the end of the body.
                term => format!("some v{local} in [w{local} | w{local} := {term}{with}]"),
            },
            Statement::Test(term) => format!("{}{with}", self.term(term)),
            Statement::Not(term) => format!("not {}{with}", self.term(term)),
            Statement::Each(each) => self.each(each, &mut []),
            Statement::Every(each, body) => {
                let collection = vec![self.term(&each.collection)];
                let domain = self.operation(Operation::Domain(each.place), collection);
                format!("every {} in {domain} {{\n{}}}{with}", variables(each), self.body(body))
            }
            Statement::With(replacements, statement) => {
                let with: String = replacements.iter().map(|r| self.replacement(r)).collect();
                self.statement(statement, &with, is_last)
            }
        }
    }

    fn each(&mut self, each: &Each, rest: &mut [Option<&Statement>]) -> String {
        let rest = if self.wrapped.is_empty() { rest } else { &mut [] };
        let Found { filters, mut passed } = self.filters.extract(each, rest);
        let collection = self.formula(&each.collection, &mut passed);
        let operation = Operation::Members {
            place: each.place,
            collection,
            keyed: each.key.is_some(),
            filters,
        };
        let args = passed.iter().map(|term| self.term(term)).collect();
        format!("some {} in {}", variables(each), self.operation(operation, args))
    }

    fn replacement(&mut self, replacement: &Replacement) -> String {
        let path = |root: &str, path: &[String]| {
            let steps = path.iter().map(|name| format!("[{}]", quote(name)));
            format!("{root}{}", steps.collect::<String>())
        };
        let (target, value) = match replacement {
            Replacement::Input(steps, value) => (path("input", steps), self.term(value)),
            Replacement::Data(steps, value) => (path("data.base", steps), self.term(value)),
            Replacement::Rule(rule, value) => (format!("data.p.r{rule}"), self.term(value)),
            Replacement::Result(target, value) => (self.name(*target), self.term(value)),
            Replacement::Function(target, mock) => (self.name(*target), self.name(*mock)),
        };
        format!("\n with {target} as {value}")
    }

    /// The name of a rule, or of a wrapped built-in.
    fn name(&self, function: Function) -> String {
        match function {
            Function::Rule(rule) => format!("data.p.r{rule}"),
            Function::Builtin(builtin) => {
                let index = self.wrapped.iter().take_while(|&&name| name != builtin.name).count();
                format!("data.p.b{index}")
            }
        }
    }

    fn term(&mut self, term: &Term) -> String {
        match term {
            Term::Constant(value) => self.constant(value),
            Term::Local(local) => format!("v{local}"),
            Term::Input => "input".to_owned(),
            Term::Data => "data.base".to_owned(),
            Term::Rule(rule) => format!("data.p.r{rule}"),
            Term::Package(place, data, rules) => {
                let parts = list(rules.iter().map(|(path, rule)| {
                    let path = list(path.iter().map(|name| quote(name)));
                    format!("[[{path}], [d | d := data.p.r{rule}]]")
                }));
                let args = vec![self.term(data), format!("[{parts}]")];
                self.call_builtin(*place, "internal.package", args)
            }
            Term::Get(..) => self.compute(term),
            Term::Array(items) => format!("[{}]", self.terms(items)),
            Term::Set(items) => format!("{{{}}}", self.terms(items)),
            Term::Object(fields) => {
                let fields =
                    fields.iter().map(|(k, v)| format!("{}: {}", self.term(k), self.term(v)));
                format!("{{{}}}", list(fields))
            }
            Term::Comprehension(clause) => {
                let value = self.term(&clause.value);
                let (value, body) = (self.counted(clause, value), self.body(&clause.body));
                match clause.keys.first() {
                    Some(key) => format!("{{{}: {value} |\n{body}}}", self.term(key)),
                    None if clause.is_member => format!("{{{value} |\n{body}}}"),
                    None => format!("[{value} |\n{body}]"),
                }
            }
            Term::Call(_, Function::Builtin(builtin), _)
                if !self.wrapped.contains(&builtin.name) =>
            {
                self.compute(term)
            }
            Term::Call(_, function, args) if args.is_empty() => {
                format!("{}(0)", self.name(*function))
            }
            Term::Call(_, function, args) => {
                format!("{}({})", self.name(*function), self.terms(args))
            }
        }
    }

    fn terms(&mut self, terms: &[Term]) -> String {
        list(terms.iter().map(|term| self.term(term)))
    }

    fn constant(&mut self, value: &Value) -> String {
        match value {
            Value::Null => "null".to_owned(),
            Value::Bool(value) => value.to_string(),
            Value::String(text) if text.len() <= MAX_INLINE_STRING => quote(text),
            _ => self.operation(Operation::Compute(Formula::Constant(value.clone())), Vec::new()),
        }
    }

    fn compute(&mut self, term: &Term) -> String {
        let mut passed = Vec::new();
        let formula = self.formula(term, &mut passed);
        let args = passed.iter().map(|term| self.term(term)).collect();
        self.operation(Operation::Compute(formula), args)
    }

    /// Adds to `passed` the parts of `term` that regorus must work out.
    fn formula(&self, term: &Term, passed: &mut Vec<Term>) -> Formula {
        let is_wrapped = |term: &Term| matches!(term, Term::Call(_, Function::Builtin(builtin), _) if self.wrapped.contains(&builtin.name));
        let formula = Formula::of(term, &is_wrapped, &mut |leaf| match leaf {
            Term::Rule(id) if let Some(value) = self.filters.constant(*id) => {
                Some(Formula::Constant(value.clone()))
            }
            _ => {
                passed.push(leaf.clone());
                Some(Formula::Passed(passed.len() - 1))
            }
        });
        formula.expect("every leaf is taken")
    }

    fn call_builtin(&mut self, place: Place, name: &str, passed: Vec<String>) -> String {
        let args = (0..passed.len()).map(Formula::Passed).collect();
        self.operation(Operation::Compute(Formula::Call(place, Builtin::known(name), args)), passed)
    }

    /// Nested loops can collect more than fits in memory, so their values are counted.
    fn counted(&mut self, clause: &Clause, value: String) -> String {
        match clause.body.iter().filter(|s| matches!(s, Statement::Each(_))).count() {
            0 | 1 => value,
            _ => self.operation(Operation::Count(self.place), vec![value]),
        }
    }

    fn operation(&mut self, operation: Operation, args: Vec<String>) -> String {
        self.module.operations.push(operation);
        let index = self.module.operations.len() - 1;
        match args.len() {
            arity @ ..=MAX_ARITY => {
                format!("x{arity}({})", list([index.to_string()].into_iter().chain(args)))
            }
            _ => format!("xs({index}, [{}])", list(args)),
        }
    }
}

fn params(kind: Kind) -> String {
    match kind {
        Kind::Function(arity) => format!("({})", list((0..arity).map(|local| format!("v{local}")))),
        _ => String::new(),
    }
}

fn variables(each: &Each) -> String {
    list(each.key.into_iter().chain([each.value]).map(|local| format!("v{local}")))
}

fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
