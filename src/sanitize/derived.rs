//! Attributes into which a provider copies a secret without its mark.

use std::fmt;
use std::str::FromStr;

use super::marks::{Marks, Origin, Step};
use crate::json::{Kind, Node};

/// How an attribute follows from others.
enum Derivation {
    /// `to` repeats `from`, place by place.
    Mirror { from: &'static str, to: &'static str },
    /// Each of `to` quotes or digests whatever `from` holds.
    Summary { from: &'static [&'static str], to: &'static [&'static str] },
}

const ANY_TYPE: &str = "*";

/// To cover another provider's habit, add a row: the resource types, and what follows from what.
const TABLE: [(&[&str], Derivation); 4] = [
    (&[ANY_TYPE], Derivation::Mirror { from: "tags", to: "tags_all" }),
    (&["terraform_data"], Derivation::Mirror { from: "input", to: "output" }),
    (
        &["helm_release"],
        Derivation::Summary {
            from: &["values", "set", "set_list", "set_sensitive"],
            to: &["metadata", "manifest"],
        },
    ),
    (
        &["local_file", "local_sensitive_file"],
        Derivation::Summary {
            from: &["content", "content_base64", "sensitive_content"],
            to: &[
                "id",
                "content_md5",
                "content_sha1",
                "content_sha256",
                "content_sha512",
                "content_base64sha256",
                "content_base64sha512",
            ],
        },
    ),
];

/// The places that follow from `marks` in a resource whose values are `sides`.
pub(super) fn follow<'d>(
    resource_type: &str,
    marks: &Marks<'d>,
    sides: &[Node<'d>],
) -> Option<Marks<'d>> {
    let step = |name: &'static str| Step::Key(name.into());
    let hides_something = |name: &&'static str| {
        let mut found = false;
        if let Some(marks) = marks.at(&step(name)) {
            let values =
                sides.iter().flat_map(|side| side.members()).filter(|(key, _)| key.is_str(name));
            values.for_each(|(_, value)| marks.hide(value, Origin::BOTH, &mut |_, _| found = true));
        }
        found
    };

    let mut places = Vec::new();
    for (types, derivation) in &TABLE {
        match *derivation {
            _ if !types.iter().any(|listed| is_type(listed, resource_type)) => {}
            Derivation::Mirror { from, to } => {
                places.extend(marks.at(&step(from)).map(|marks| (step(to), marks.derived())));
            }
            Derivation::Summary { from, to } if from.iter().any(hides_something) => {
                places.extend(to.iter().map(|name| (step(name), Marks::whole())));
            }
            Derivation::Summary { .. } => {}
        }
    }
    Marks::inside(places)
}

fn is_type(listed: &str, resource_type: &str) -> bool {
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
    /// Where this place is in `value`, which is one side of a resource or one of its masks.
    pub(super) fn find<'d>(&self, resource_type: &str, value: Node<'d>) -> Option<Marks<'d>> {
        is_type(&self.resource_type, resource_type).then(|| find(&self.path, value))?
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
