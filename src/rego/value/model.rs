//! The types that values are made of. They contain one another, so they stand in one file. The
//! other files of this module each add one kind of operation.

use std::cell::Cell;
use std::rc::Rc;

use super::text::Text;
use crate::eval::budget::Charge;
use crate::eval::file::SourceSpan;
use crate::eval::hidden::Hidden;
use crate::eval::number::Number;
use crate::rego::document::Container;
use crate::rego::syntax::ast::CollectionKind;

#[derive(Clone)]
#[repr(usize)] // With a narrower tag, each move goes in odd pieces that stall the next load.
pub(in crate::rego) enum Value<'a> {
    Null,
    Bool(bool),
    Integer(i64),
    Decimal(Rc<Decimal>),
    String(Text<'a>),
    Array(Array<'a>),
    Object(Object<'a>),
    Set(Set<'a>),
    Hidden(Doubt<'a>),
    Refined(Rc<Refined<'a>>),
}

/// A number that is not written as a 64-bit integer.
pub(in crate::rego) struct Decimal {
    pub number: Number,
    /// As it was written, which is how OPA prints it: `1.50` stays `1.50`.
    pub spelling: Option<Box<str>>,
}

#[derive(Clone)]
pub(in crate::rego) enum Array<'a> {
    Built(Rc<Built<'a>>),
    Read(&'a Container<'a>),
}

/// An object, whose entries are in the order of their keys.
#[derive(Clone)]
pub(in crate::rego) enum Object<'a> {
    Built(Rc<Built<'a>>),
    Read(&'a Container<'a>),
}

/// A set, whose members are in order.
#[derive(Clone)]
pub(in crate::rego) struct Set<'a>(pub(super) Rc<Built<'a>>);

/// The items of a collection that a policy computed. An object's are its keys and values in turn.
pub(in crate::rego) struct Built<'a> {
    pub(super) items: Vec<Value<'a>>,
    pub(super) depth: u16,
    /// Set once it has been searched for hidden values, and holds none.
    pub(super) is_plain: Cell<bool>,
    pub(super) _charge: Charge<'a>,
}

/// A hidden value, which is also the reason why anything that depends on it is in doubt.
pub(in crate::rego) type Doubt<'a> = Rc<Hidden<Origin<'a>>>;

/// Where a hidden value comes from, so that a finding can name the attribute and the expression.
#[derive(Clone, Copy)]
pub(in crate::rego) struct Origin<'a> {
    /// The array or object of the input in which it stands, and its position there.
    pub attribute: Option<(&'a Container<'a>, usize)>,
    /// The first line of the policy whose outcome depended on it.
    pub line: Option<SourceSpan>,
    /// Whether the value is known to have none of the plan's [`RECORD_KEYS`](crate::plan::format::RECORD_KEYS), at any depth.
    pub(super) holds_no_record: bool,
}

/// A value that depends on a hidden one, but of which something is known. The name is that of
/// Terraform's refined unknowns.
pub(in crate::rego) struct Refined<'a> {
    pub refinement: Refinement<'a>,
    pub cause: Doubt<'a>,
    pub(super) depth: u16,
    pub(super) _charge: Charge<'a>,
}

pub(in crate::rego) enum Refinement<'a> {
    /// A whole number within these bounds. `usize::MAX` is no bound.
    Count {
        least: usize,
        most: usize,
    },
    /// One of several values, none of which is a choice itself.
    Choice(Vec<Value<'a>>),
    Partial(Partial<'a>),
}

/// A collection with doubtful members, or whose order is hidden.
pub(in crate::rego) struct Partial<'a> {
    pub collection: CollectionKind,
    /// For a set or an object, in the order of the keys as they are spelled.
    pub members: Vec<Member<'a>>,
    pub imprecision: Option<Imprecision>,
    /// The positions of the members whose keys are hidden, or are collections. A search for `"a"`
    /// must look at these as well as at the place where `"a"` would be sorted.
    pub(super) inexact: Vec<usize>,
    /// The fewest and the most members that it can have.
    pub(super) size: (usize, usize),
}

/// The key of an array's member is its index, and that of a set's is the member itself.
#[derive(Clone)]
pub(in crate::rego) struct Member<'a> {
    pub key: Value<'a>,
    pub value: Value<'a>,
    /// Why it may not be there.
    pub doubt: Option<Doubt<'a>>,
}

/// What hidden values leave open about a loop, or about the collection that it makes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::rego) enum Imprecision {
    /// The order of the members, as in a set of tokens.
    Order,
    /// Their number too, as within a token.
    Count,
}
