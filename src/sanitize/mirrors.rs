//! Attributes into which a provider copies a secret without its mark.

use super::Reason;
use super::follow::{self, Follower};
use super::marks::Mark;
use super::place::{ANY_TYPE, is_type};
use super::target::{Hit, Target};

/// How an attribute follows from others.
enum Derivation {
    /// `to` repeats `from`, place by place.
    Mirror { from: &'static str, to: &'static str },
    /// Each of `to` quotes or digests whatever `from` holds.
    Summary { from: &'static [&'static str], to: &'static [&'static str] },
}

/// To cover another provider's habit, add a row: the resource types, and what follows from what.
const TABLE: &[(&[&str], Derivation)] = &[
    (&[ANY_TYPE], Derivation::Mirror { from: "tags", to: "tags_all" }),
    (&["terraform_data"], Derivation::Mirror { from: "input", to: "output" }),
    (&["kubernetes_manifest"], Derivation::Mirror { from: "manifest", to: "object" }),
    (
        &["kubectl_manifest"],
        Derivation::Summary { from: &["yaml_body"], to: &["yaml_body_parsed"] },
    ),
    (
        &["helm_release"],
        Derivation::Summary {
            from: &["values", "set", "set_list", "set_sensitive"],
            to: &["metadata", "manifest", "resources"],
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

/// Adds a hit for each attribute that a provider derives from one that is marked under `mark`.
/// `targets` gives the values, masks and paths of the whole resource.
pub(super) fn follow<'t, 'd: 't>(
    resource_type: &str,
    mark: Mark<'_>,
    targets: impl Fn() -> &'t [Target<'d>],
    hits: &mut Vec<Hit>,
) {
    let hides_something = |name: &&str| {
        let Some(mark) = mark.member(name) else { return false };
        let mut hits = Vec::new();
        targets().iter().filter(|target| target.is_value()).any(|value| {
            value.each_member_named(&[name], |it| {
                _ = Follower::through_values(mark, &[it], &mut hits)
            });
            !hits.is_empty()
        })
    };

    for (types, derivation) in TABLE {
        match *derivation {
            _ if !types.iter().any(|listed| is_type(listed, resource_type)) => {}
            Derivation::Mirror { from, to } => {
                if let Some(mark) = mark.member(from) {
                    follow::follow(mark, &attributes(targets(), &[to]), hits);
                }
            }
            Derivation::Summary { from, to } if from.iter().any(hides_something) => {
                attributes(targets(), to).into_iter().for_each(|target| target.hide(hits));
            }
            Derivation::Summary { .. } => {}
        }
    }
}

/// What `targets` have at the attributes with these `names`.
fn attributes<'d>(targets: &[Target<'d>], names: &[&str]) -> Vec<Target<'d>> {
    let mut found = Vec::new();
    for target in targets {
        target.each_member_named(names, |member| found.push(member.because(Reason::Derived)));
    }
    found
}
