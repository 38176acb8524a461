//! Finds the parts of a policy input that was read back, and checks that they are all there.

use super::{Error, INPUT_VERSION};
use crate::json::{Kind, Node};
use crate::plan::{Delta, Plan, PlanError, ResourceChange};
use crate::tuning::Tuning;

/// A document with the shape of a policy input. One that lacked a part would pass most policies.
pub(super) struct Parts<'d> {
    pub(super) facts: Node<'d>,
    pub(super) delta: Delta,
    pub(super) terraform: Plan<'d>,
    pub(super) custom: Node<'d>,
    pub(super) custom_status: Node<'d>,
}

impl<'d> Parts<'d> {
    /// Whether `root` claims to be a policy input rather than a plan.
    pub(super) fn are_claimed_by(root: Node<'_>) -> bool {
        root.get("zenfra").is_some() && root.get("format_version").is_none()
    }

    pub(super) fn read(root: Node<'d>) -> Result<Self, Error> {
        if root.get("format_version").is_some() {
            return Err(Error::not_an_input("it is a plan or state, which is not sanitized"));
        }
        let part = |path: &str, kind| {
            let found = path.split('.').try_fold(root, |node, key| {
                let mut named = node.members().filter(|(name, _)| name.is_str(key));
                named.next().filter(|_| named.next().is_none()).map(|(_, value)| value)
            });
            let missing = || {
                Error::not_an_input(format_args!(
                    "`{path}` is missing, repeated or of the wrong type"
                ))
            };
            found.filter(|node| node.kind() == kind).ok_or_else(missing)
        };
        if part("zenfra.input_version", Kind::Number)?.raw().parse() != Ok(INPUT_VERSION) {
            return Err(Error::UnknownInputVersion);
        }
        part("terraform.resource_changes", Kind::Array)?;
        if part("terraform.checks", Kind::Array).is_err() {
            return Err(Error::not_an_input(
                "`terraform.checks` is missing, as in a view, which has no values",
            ));
        }
        let delta = serde_json::from_str(part("zenfra.run.delta", Kind::Object)?.raw());
        Ok(Self {
            facts: part("zenfra", Kind::Object)?,
            delta: delta.map_err(|_| Error::not_an_input("`zenfra.run.delta` lacks a count"))?,
            terraform: Plan::read(part("terraform", Kind::Object)?).map_err(misshapen)?,
            custom: part("third_party_metadata.custom", Kind::Object)?,
            custom_status: part("third_party_metadata.custom_status", Kind::Object)?,
        })
    }

    /// Checks each resource change, and folds those of each task into a value of their own.
    pub(super) fn fold_changes<T: Default + Send>(
        &self,
        tuning: &Tuning,
        visit: impl Fn(&mut T, &ResourceChange) -> Result<(), Error> + Send + Sync,
    ) -> Result<Vec<T>, Error> {
        let size = self.terraform.root.raw().len();
        let folded = tuning.run(size, self.terraform.entries(), |run| {
            let mut folded = T::default();
            for entry in run {
                visit(
                    &mut folded,
                    &ResourceChange::read(entry, &mut Delta::default()).map_err(misshapen)?,
                )?;
            }
            Ok(folded)
        });
        folded.into_iter().collect()
    }
}

fn misshapen(error: PlanError) -> Error {
    Error::not_an_input(match error {
        PlanError::WrongType { field, expected, offset } => {
            format!("`{field}` at byte {offset} must be {expected}")
        }
        PlanError::RepeatedKey { offset } => format!("the key at byte {offset} is repeated"),
        _ => "`terraform.format_version` is not 1.x".to_owned(),
    })
}
