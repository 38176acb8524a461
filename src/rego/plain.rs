//! The plain form of Rego, on which regorus and OPA agree.
//!
//! Here every name is resolved, statements stand in the order in which they run, only [`Each`]
//! iterates, and a term has one value or none. [`super::lower`] builds this form, and
//! [`super::emit`] writes it out for regorus.

use std::ops::Range;

use regorus::Value;

use super::builtins::Builtin;

/// An index into the rules of a program.
pub(super) type RuleId = usize;

/// A variable that is bound once. They are numbered in the order of binding, parameters first.
pub(super) type Local = usize;

/// A stretch of one of the program's files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub(super) file: usize,
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Place {
    pub(super) fn span(self) -> Range<usize> {
        self.start..self.end
    }

    pub(super) fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// Everything that is defined at one path under `data`.
pub(super) struct Rule {
    /// The path, package included.
    pub(super) path: Vec<String>,
    /// How many steps of the path are the package's.
    pub(super) package_len: usize,
    /// The head of the first definition.
    pub(super) place: Place,
    pub(super) kind: Kind,
    pub(super) definitions: Vec<Definition>,
    pub(super) default: Option<Clause>,
}

impl Rule {
    pub(super) fn package(&self) -> String {
        self.path[..self.package_len].join(".")
    }

    /// The name within its package.
    pub(super) fn name(&self) -> String {
        self.path[self.package_len..].join(".")
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.definitions.iter().flat_map(|definition| &definition.branches).chain(&self.default)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// `name := value`, or `name if …`.
    Value,
    /// `name contains value`.
    Set,
    /// `name[key] := value`, or `name[key] contains value`.
    Object,
    /// A function of this many parameters, at least one.
    Function(usize),
}

pub(super) struct Definition {
    pub(super) place: Place,
    /// The first branch, then each `else`.
    pub(super) branches: Vec<Clause>,
}

/// A body, and what each of its solutions gives. Keys and value are locals or constants.
#[derive(Clone)]
pub(super) struct Clause {
    pub(super) body: Vec<Statement>,
    /// Where the value goes in an object.
    pub(super) keys: Vec<Term>,
    pub(super) value: Term,
    /// Whether the value goes into a set.
    pub(super) is_member: bool,
}

#[derive(Clone)]
pub(super) enum Statement {
    Bind(Local, Term),
    /// Holds if the term is defined and not false.
    Test(Term),
    Not(Term),
    Each(Each),
    Every(Each, Vec<Statement>),
    /// Never around an [`Each`].
    With(Vec<Replacement>, Box<Statement>),
}

/// An iteration. What is not a collection has no members.
#[derive(Clone)]
pub(super) struct Each {
    pub(super) place: Place,
    pub(super) key: Option<Local>,
    pub(super) value: Local,
    pub(super) collection: Term,
}

/// What one `with` does. Its terms are locals or constants.
#[derive(Clone)]
pub(super) enum Replacement {
    Input(Vec<String>, Term),
    Data(Vec<String>, Term),
    Rule(RuleId, Term),
    Result(Function, Term),
    Function(Function, Function),
}

#[derive(Clone, Copy)]
pub(super) enum Function {
    Builtin(&'static Builtin),
    Rule(RuleId),
}

impl Function {
    pub(super) fn rule(self) -> Option<RuleId> {
        match self {
            Self::Rule(rule) => Some(rule),
            Self::Builtin(_) => None,
        }
    }
}

/// Undefined if any of its parts is.
#[derive(Clone)]
pub(super) enum Term {
    Constant(Value),
    Local(Local),
    Input,
    /// What data files put under `data`.
    Data,
    Rule(RuleId),
    /// An object of rules at their paths, laid over the data in a list of at most one.
    Package(Place, Box<Term>, Vec<(Vec<String>, RuleId)>),
    /// Steps into a value, one key after another.
    Get(Place, Box<Term>, Vec<Term>),
    Array(Vec<Term>),
    Set(Vec<Term>),
    Object(Vec<(Term, Term)>),
    /// An object if its clause has a key, a set if that gives members, and otherwise an array.
    Comprehension(Box<Clause>),
    Call(Place, Function, Vec<Term>),
}

impl Term {
    pub(super) fn constant(value: impl Into<Value>) -> Self {
        Self::Constant(value.into())
    }

    pub(super) fn as_constant(&self) -> Option<&Value> {
        match self {
            Self::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// A call of a built-in that is known to exist.
    pub(super) fn builtin(place: Place, name: &str, args: Vec<Self>) -> Self {
        Self::Call(place, Function::Builtin(Builtin::known(name)), args)
    }

    pub(super) fn get(self, place: Place, key: Self) -> Self {
        match self {
            Self::Get(_, base, mut path) => {
                path.push(key);
                Self::Get(place, base, path)
            }
            base => Self::Get(place, Box::new(base), vec![key]),
        }
    }

    pub(super) fn array(items: Vec<Self>) -> Self {
        let constants: Option<Vec<_>> = items.iter().map(|t| t.as_constant().cloned()).collect();
        constants.map_or(Self::Array(items), Self::constant)
    }

    pub(super) fn set(items: Vec<Self>) -> Self {
        let constants: Option<regorus::value::Set> =
            items.iter().map(|item| item.as_constant().cloned()).collect();
        constants.map_or(Self::Set(items), Self::constant)
    }

    pub(super) fn object(fields: Vec<(Self, Self)>) -> Self {
        let constants: Option<regorus::value::Object> = fields
            .iter()
            .map(|(key, value)| Some((key.as_constant()?.clone(), value.as_constant()?.clone())))
            .collect();
        constants.map_or(Self::Object(fields), Self::constant)
    }
}
