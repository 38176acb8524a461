//! Attributes into which a provider copies a secret without its mark.

use super::marks::{Marks, Origin, Step};
use super::place::{ANY_TYPE, is_type};
use crate::json::Node;

/// How an attribute follows from others.
enum Derivation {
    /// `to` repeats `from`, place by place.
    Mirror { from: &'static str, to: &'static str },
    /// Each of `to` quotes or digests whatever `from` holds.
    Summary { from: &'static [&'static str], to: &'static [&'static str] },
}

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
    sides: [Option<Node<'d>>; 2],
) -> Option<Marks<'d>> {
    let step = |name: &'static str| Step::Key(name.into());
    let hides_something = |name: &&'static str| {
        let mut found = false;
        if let Some(marks) = marks.at(&step(name)) {
            let values = sides
                .into_iter()
                .flatten()
                .flat_map(Node::members)
                .filter(|(key, _)| key.is_str(name));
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
