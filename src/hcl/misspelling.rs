//! Finds the misspelt attributes that raise no error, since a policy allows for their absence.

use super::program::{Program, Rule};
use super::resource::Resource;
use crate::eval::spelling::did_you_mean;
use crate::verdict::{Finding, Status};

/// A warning for each attribute that `rule` reads under `core::try` or compares with null, that
/// none of the `resources` of its type has, and whose name is nearly one of theirs.
pub(super) fn misspellings(
    program: &Program,
    rule: &Rule,
    resources: &[&Resource],
) -> impl Iterator<Item = Finding> {
    rule.optional_attributes.iter().filter_map(move |(name, span)| {
        let has_it = |resource: &&Resource| resource.attribute_names().any(|other| other == **name);
        let first = resources.first().filter(|first| !has_it(first))?;
        let meant = did_you_mean(name, first.attribute_names())?;
        (!resources.iter().any(has_it)).then(|| {
            let message = format!("no {} in the plan has the attribute `{name}`", rule.target);
            Finding::new("unknown_attribute", Status::Warn, message)
                .at(program.position(*span))
                .help(format!("did you mean `{meant}`?"))
        })
    })
}
