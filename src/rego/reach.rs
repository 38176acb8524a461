//! Works out which parts of the input the policies can tell from their absence.
//!
//! Building regorus's values is most of the cost of an evaluation, and a policy reads a few
//! attributes of each resource. So this follows every part of the input through variables, rules,
//! functions and collections. A part that is only stepped into needs only those steps. Any use that
//! is not understood here needs all of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use regorus::Value;

use super::plain::{
    Clause, Each, Function, Kind, Local, Replacement, Rule, RuleId, Statement, Term,
};
use super::value;

/// After this much work the analysis gives up, and everything is loaded.
const MAX_WORK: usize = 1_000_000;
const MAX_DEPTH: usize = 24;

/// What is needed of a value, beyond its type and, for a scalar, itself.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Need {
    pub(super) is_whole: bool,
    /// Of an object. Each also holds what `every` asks.
    pub(super) fields: Vec<(Value, Need)>,
    /// Of each element of an array, and each other field of an object.
    pub(super) every: Option<Box<Need>>,
}

pub(super) static WHOLE: Need = Need { is_whole: true, fields: Vec::new(), every: None };

pub(super) struct Reach {
    pub(super) need: Need,
    /// Whether resource changes go into sets. Those compare as whole ones would only if their
    /// addresses, which are compared first, all differ.
    pub(super) compares_resources: bool,
}

pub(super) fn of<'a>(rules: &[Rule], entries: impl Iterator<Item = &'a Clause>) -> Reach {
    let mut analysis = Analysis {
        rules,
        parts: vec![Part::default()],
        results: HashMap::new(),
        resource: 0,
        compares_resources: false,
        work: 0,
    };
    // Findings name resources by their addresses.
    let path = [Some("terraform"), Some("resource_changes"), None];
    analysis.resource = path.into_iter().fold(0, |part, name| analysis.child(part, name));
    analysis.child(analysis.resource, Some("address"));
    for clause in entries {
        let value = analysis.clause(clause, &mut Locals::new());
        analysis.escape(&value);
    }
    analysis.parts[0].is_whole |= analysis.work > MAX_WORK;
    let need = analysis.need(&[0]).unwrap_or_else(|| WHOLE.clone());
    Reach { need, compares_resources: analysis.compares_resources }
}

/// A path into the input.
#[derive(Default)]
struct Part {
    is_whole: bool,
    depth: usize,
    /// By name, where `None` is any name or index.
    children: BTreeMap<Option<String>, usize>,
}

/// The parts of the input that a value may hold, each with how many collections deep it lies.
type Holds = BTreeSet<(usize, usize)>;
type Locals = HashMap<Local, Holds>;

struct Analysis<'r> {
    rules: &'r [Rule],
    parts: Vec<Part>,
    results: HashMap<(RuleId, Vec<Holds>), Holds>,
    resource: usize,
    compares_resources: bool,
    work: usize,
}

fn nest(holds: Holds, levels: usize) -> Holds {
    holds.into_iter().map(|(part, depth)| (part, depth + levels)).collect()
}

impl Analysis<'_> {
    fn rule(&mut self, id: RuleId, args: Vec<Holds>) -> Holds {
        let key = (id, args);
        if let Some(known) = self.results.get(&key) {
            return known.clone();
        }
        let mut holds = Holds::new();
        for clause in self.rules[id].clauses() {
            holds.extend(self.clause(clause, &mut key.1.iter().cloned().enumerate().collect()));
        }
        if self.rules[id].kind != Kind::Set && !self.has_one_solution(&self.rules[id]) {
            // Whether two solutions conflict depends on all that they hold.
            self.compare(&holds);
        }
        self.results.insert(key, holds.clone());
        holds
    }

    fn has_one_solution(&self, rule: &Rule) -> bool {
        let loops = |clause: &Clause| clause.body.iter().any(|s| matches!(s, Statement::Each(_)));
        rule.definitions.len() <= 1 && !rule.clauses().any(loops)
    }

    /// What the collection that `clause` adds to holds, or its value if it adds to none.
    fn clause(&mut self, clause: &Clause, locals: &mut Locals) -> Holds {
        clause.body.iter().for_each(|statement| self.statement(statement, locals));
        clause.keys.iter().for_each(|key| self.use_whole(key, locals));
        let value = self.term(&clause.value, locals);
        if clause.is_member || !clause.keys.is_empty() {
            self.compare(&value);
        }
        nest(value, clause.keys.len() + usize::from(clause.is_member))
    }

    fn statement(&mut self, statement: &Statement, locals: &mut Locals) {
        match statement {
            Statement::Bind(local, term) => {
                let holds = self.term(term, locals);
                locals.insert(*local, holds);
            }
            Statement::Test(term) | Statement::Not(term) => _ = self.term(term, locals),
            Statement::Each(each) => self.each(each, locals),
            Statement::Every(each, body) => {
                self.each(each, locals);
                body.iter().for_each(|statement| self.statement(statement, locals));
            }
            Statement::With(replacements, statement) => {
                for replacement in replacements {
                    match replacement {
                        Replacement::Input(_, value)
                        | Replacement::Data(_, value)
                        | Replacement::Rule(_, value)
                        | Replacement::Result(_, value) => self.use_whole(value, locals),
                        Replacement::Function(..) => self.parts[0].is_whole = true,
                    }
                }
                self.statement(statement, locals);
            }
        }
    }

    fn each(&mut self, each: &Each, locals: &mut Locals) {
        let collection = self.term(&each.collection, locals);
        // The keys of a set are its members. Those of the input's own collections hold nothing.
        let in_sets = collection.iter().copied().filter(|&(_, depth)| depth > 0).collect();
        locals.extend(each.key.map(|key| (key, self.step(in_sets, None))));
        locals.insert(each.value, self.step(collection, None));
    }

    fn term(&mut self, term: &Term, locals: &mut Locals) -> Holds {
        self.work += 1;
        if self.work > MAX_WORK {
            return Holds::new();
        }
        match term {
            Term::Constant(_) | Term::Data => Holds::new(),
            Term::Local(local) => locals.get(local).cloned().unwrap_or_default(),
            Term::Input => Holds::from([(0, 0)]),
            Term::Rule(rule) => self.rule(*rule, Vec::new()),
            Term::Package(_, _, rules) => rules
                .iter()
                .flat_map(|(path, id)| nest(self.rule(*id, Vec::new()), path.len()))
                .collect(),
            Term::Get(_, base, path) => {
                let base = self.term(base, locals);
                path.iter().fold(base, |holds, key| {
                    self.use_whole(key, locals);
                    self.step(holds, key.as_constant())
                })
            }
            Term::Array(items) => nest(self.union(items.iter(), locals), 1),
            Term::Set(items) => {
                let members = self.union(items.iter(), locals);
                self.compare(&members);
                nest(members, 1)
            }
            Term::Object(fields) => {
                fields.iter().for_each(|(key, _)| self.use_whole(key, locals));
                nest(self.union(fields.iter().map(|(_, value)| value), locals), 1)
            }
            Term::Comprehension(clause) => {
                let is_array = clause.keys.is_empty() && !clause.is_member;
                nest(self.clause(clause, locals), usize::from(is_array))
            }
            Term::Call(_, Function::Rule(rule), args) => {
                let args = args.iter().map(|arg| self.term(arg, locals)).collect();
                self.rule(*rule, args)
            }
            Term::Call(_, Function::Builtin(builtin), args) => {
                self.builtin(builtin.name, args, locals)
            }
        }
    }

    fn builtin(&mut self, name: &str, args: &[Term], locals: &mut Locals) -> Holds {
        let is_scalar = |term: &Term| term.as_constant().is_some_and(|v| !value::is_collection(v));
        match (name, args) {
            ("object.get", [object, Term::Constant(key), default]) => {
                let object = self.term(object, locals);
                let mut found = match key {
                    Value::Array(path) => {
                        path.iter().fold(object, |o, key| self.step(o, Some(key)))
                    }
                    key => self.step(object, Some(key)),
                };
                found.extend(self.term(default, locals));
                return found;
            }
            ("array.concat", _) => {
                let arrays = self.union(args.iter(), locals);
                return nest(self.step(arrays, None), 1);
            }
            ("count" | "object.keys" | "internal.is_array_of" | "internal.is_object_of", _) => {
                let collection = self.union(args.iter(), locals);
                self.step(collection, None);
            }
            ("equal" | "neq", _) if args.iter().any(is_scalar) => {
                _ = self.union(args.iter(), locals)
            }
            _ if name.starts_with("is_") => _ = self.union(args.iter(), locals),
            _ => args.iter().for_each(|arg| self.use_whole(arg, locals)),
        }
        Holds::new()
    }

    fn union<'t>(&mut self, terms: impl Iterator<Item = &'t Term>, locals: &mut Locals) -> Holds {
        terms.flat_map(|term| self.term(term, locals)).collect()
    }

    /// What a value holds at `key`, or at any key.
    fn step(&mut self, holds: Holds, key: Option<&Value>) -> Holds {
        self.work += holds.len();
        let name = key.and_then(|key| key.as_string().ok()).map(|name| &**name);
        let stepped = holds.into_iter().map(|(part, depth)| match depth {
            0 => (self.child(part, name), 0),
            _ => (part, depth - 1),
        });
        stepped.collect()
    }

    fn child(&mut self, part: usize, name: Option<&str>) -> usize {
        let (next, depth) = (self.parts.len(), self.parts[part].depth + 1);
        if depth > MAX_DEPTH {
            self.parts[part].is_whole = true;
            return part;
        }
        let child = *self.parts[part].children.entry(name.map(str::to_owned)).or_insert(next);
        if child == next {
            self.parts.push(Part { depth, ..Part::default() });
        }
        child
    }

    fn use_whole(&mut self, term: &Term, locals: &mut Locals) {
        let holds = self.term(term, locals);
        self.escape(&holds);
    }

    fn escape(&mut self, holds: &Holds) {
        holds.iter().for_each(|&(part, _)| self.parts[part].is_whole = true);
    }

    /// Notes that values which hold this are compared with one another.
    fn compare(&mut self, holds: &Holds) {
        if holds.iter().all(|&(part, _)| part == self.resource) {
            self.compares_resources |= !holds.is_empty();
        } else {
            self.escape(holds);
        }
    }

    /// What is needed of a value that all of `parts` lead to, unless that is too much to work out.
    fn need(&mut self, parts: &[usize]) -> Option<Need> {
        self.work += parts.len();
        if parts.iter().any(|&part| self.parts[part].is_whole) {
            return Some(WHOLE.clone());
        }
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for (name, &child) in parts.iter().flat_map(|&part| &self.parts[part].children) {
            children.entry(name.clone()).or_default().push(child);
        }
        let every = children.remove(&None).unwrap_or_default();
        let mut need = Need::default();
        if !every.is_empty() {
            need.every = Some(Box::new(self.need(&every)?));
        }
        for (name, named) in children {
            need.fields.push((name?.into(), self.need(&[&named[..], &every].concat())?));
        }
        (self.work <= 2 * MAX_WORK).then_some(need)
    }
}
