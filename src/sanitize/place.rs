//! Places that the user asks to have hidden.

use std::fmt;
use std::str::FromStr;

use super::marks::{Marks, Step};
use crate::json::{Document, Kind, Node};
use crate::plan::{Field, ResourceChange};

pub(super) const ANY_TYPE: &str = "*";

pub(super) fn is_type(listed: &str, resource_type: &str) -> bool {
    listed == ANY_TYPE || listed == resource_type
}

/// A place to hide in every resource of a type, marked or not: `aws_instance.user_data`.
///
/// The type may be `*`. The steps after it are attribute names, map keys, list indexes (`.0` or
/// `[0]`) or `*` for every item. A name that meets a list applies to each of its elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    resource_type: String,
    path: Vec<String>,
}

/// The text given for a [`Place`] is not one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "a place is a resource type and an attribute path, like `aws_instance.user_data` or `helm_release.set.value`"
)]
#[non_exhaustive]
pub struct PlaceError;

impl FromStr for Place {
    type Err = PlaceError;

    fn from_str(text: &str) -> Result<Self, PlaceError> {
        let (resource_type, mut rest) = text.split_at(text.find('.').ok_or(PlaceError)?);
        let mut path = Vec::new();
        while !rest.is_empty() {
            let step;
            (step, rest) = if let Some(quoted) = rest.strip_prefix("[\"") {
                quoted.split_once("\"]")
            } else if let Some(index) = rest.strip_prefix('[') {
                index.split_once(']')
            } else {
                rest.strip_prefix('.')
                    .map(|name| name.split_at(name.find(['.', '[']).unwrap_or(name.len())))
            }
            .filter(|(step, _)| !step.is_empty())
            .ok_or(PlaceError)?;
            path.push(step.to_owned());
        }
        // A pattern that could match no type would hide nothing and say nothing.
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        if resource_type != ANY_TYPE
            && (resource_type.is_empty() || !resource_type.chars().all(is_name))
        {
            return Err(PlaceError);
        }
        Ok(Self { resource_type: resource_type.to_owned(), path })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.resource_type)?;
        self.path.iter().try_for_each(|step| match step.contains(['.', '[']) {
            true => write!(f, "[\"{step}\"]"),
            false => write!(f, ".{step}"),
        })
    }
}

impl Place {
    pub(super) fn concerns(&self, change: &ResourceChange, plan: &Document<'_>) -> bool {
        is_type(&self.resource_type, &change.resource_type(plan))
    }

    /// Where this place is in `change`. The masks count too, since they show unknown values' keys.
    pub(super) fn find<'d>(
        &self,
        change: &ResourceChange,
        plan: &'d Document<'d>,
    ) -> Option<Marks<'d>> {
        use Field::{After, AfterSensitive, AfterUnknown, Before, BeforeSensitive};

        self.concerns(change, plan).then_some(())?;
        let fields = [Before, After, AfterUnknown, BeforeSensitive, AfterSensitive];
        Marks::union(fields.map(|field| find(&self.path, change.get(field, plan)?)))
    }
}

fn find<'d>(path: &[String], value: Node<'d>) -> Option<Marks<'d>> {
    let Some((wanted, rest)) = path.split_first() else { return Some(Marks::whole()) };
    let index = wanted.parse().ok();
    Marks::inside(Step::each(value).filter_map(|(step, item)| {
        let onward = match &step {
            _ if wanted == "*" => rest,
            Step::Key(key) if key == wanted => rest,
            Step::Index(at) if index == Some(*at) => rest,
            Step::Index(_) if index.is_none() && item.kind() != Kind::Null => path,
            _ => return None,
        };
        Some((step, find(onward, item)?))
    }))
}
