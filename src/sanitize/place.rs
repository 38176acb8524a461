//! Places that the user asks to have hidden.

use std::fmt;
use std::str::FromStr;

use super::target::{Step, Target};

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
    /// The steps to this place, if it is one in resources of this type.
    pub(super) fn steps_in(&self, resource_type: &str) -> Option<Steps<'_>> {
        is_type(&self.resource_type, resource_type).then_some(Steps(&self.path))
    }
}

/// What is left of the way to a [`Place`].
#[derive(Clone, Copy)]
pub(super) struct Steps<'p>(&'p [String]);

impl Steps<'_> {
    pub(super) fn have_arrived(self) -> bool {
        self.0.is_empty()
    }

    /// What is left after `step`, unless that leads elsewhere.
    pub(super) fn after(self, step: &Step<'_>) -> Option<Self> {
        let Some((wanted, rest)) = self.0.split_first() else { return Some(self) };
        match (step, wanted.parse::<usize>()) {
            _ if wanted == "*" => Some(Self(rest)),
            (Step::Key(key), _) => (key == wanted).then_some(Self(rest)),
            (Step::Index(index), Ok(wanted)) => (*index == wanted).then_some(Self(rest)),
            (Step::Index(_), Err(_)) => Some(self),
        }
    }

    /// Visits what stands at the end of these steps in `target`.
    pub(super) fn find<'d>(self, target: Target<'d>, visit: &mut impl FnMut(Target<'d>)) {
        if self.have_arrived() {
            return visit(target);
        }
        target.each_inner(|step, inner| {
            self.after(&step).into_iter().for_each(|rest| rest.find(inner, visit));
        });
    }
}
