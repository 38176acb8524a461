//! Finds the change that belongs to a resource or an output in another section.
//!
//! A state's `sensitive_values` omits what the provider's schema marks, so the masks of the change
//! must hold there too. And a state mostly repeats one side of the change, byte for byte.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use foldhash::quality::RandomState;

use super::batch::{Batch, Summary, identity_of};
use crate::json::{Document, Node};
use crate::plan::{Field, Plan, PlanError, ResourceChange, format};
use crate::sanitize::scope::Scope;
use crate::sanitize::site::Site;
use crate::tuning::prefetch;

/// The change of the same resource.
#[derive(Clone, Copy)]
pub(super) struct Twin<'a, 'd> {
    /// The change, and those that follow it in its batch.
    changes: &'a [ResourceChange],
    summary: &'a Summary,
    plan: &'d Document<'d>,
}

impl<'d> Twin<'_, 'd> {
    /// The value of one side, with its mask. If `after` just repeats `before`, this gives `before`,
    /// which is the one that has the edits.
    pub(super) fn side(self, is_after: bool) -> [Option<Node<'d>>; 2] {
        let value =
            if is_after && !self.summary.traits.is_steady { Field::After } else { Field::Before };
        let mask = if is_after { Field::AfterSensitive } else { Field::BeforeSensitive };
        [value, mask].map(|field| self.changes[0].get(field, self.plan))
    }

    /// Asks for the same side of a later change, which is soon going to be compared too.
    pub(super) fn prefetch_later(self, is_after: bool) {
        let Some(changes) = self.changes.get(3..).filter(|later| !later.is_empty()) else { return };
        let later = Self { changes, ..self }.side(is_after);
        later
            .into_iter()
            .flatten()
            .for_each(|it| prefetch(&it.bytes()[..it.span().len().min(4 << 10)]));
    }

    /// Gives `site`, which stands in `object`, the scope, the type and the masks of this change.
    pub(super) fn lend<'s>(self, site: Site<'s, 'd>, object: Node<'d>) -> Site<'s, 'd> {
        let resource_type = site.resource_type.or(self.changes[0].get(Field::Type, self.plan));
        let borrowed = self.masks().map(|mask| mask.map(|mask| in_proportion(mask, object)));
        Site {
            scope: Scope::Resource(self.changes[0].span.start() as u32),
            resource_type,
            borrowed,
            ..site
        }
    }

    /// Whether [`lend`](Self::lend) gives `object` the masks as they are.
    pub(super) fn can_lend_to(self, object: Node<'d>) -> bool {
        self.masks().into_iter().flatten().all(|mask| is_in_proportion(mask, object))
    }

    /// Those of both sides, unless neither has a mark.
    pub(super) fn masks(self) -> [Option<Node<'d>>; 2] {
        [Field::BeforeSensitive, Field::AfterSensitive]
            .map(|it| self.changes[0].get(it, self.plan).filter(|_| self.summary.traits.has_marks))
    }
}

/// `mask`, unless it is far larger than `object`. Following it for many small objects would take
/// quadratic time, so those are hidden whole instead.
fn in_proportion<'d>(mask: Node<'d>, object: Node<'d>) -> Node<'d> {
    static TRUE: LazyLock<Document<'_>> =
        LazyLock::new(|| Document::parse(b"true").expect("this is JSON"));
    if is_in_proportion(mask, object) { mask } else { TRUE.root() }
}

fn is_in_proportion(mask: Node<'_>, object: Node<'_>) -> bool {
    mask.span().len() <= 256 * object.span().len()
}

/// Where a change is: its batch, and its place in that.
pub(super) type ChangeIndex = (u32, u32);

/// How far on from the last twin the next is looked for, before the table is asked.
const NEARBY: usize = 8;

pub(super) struct Twins<'a, 'd> {
    plan: &'d Document<'d>,
    batches: &'a [Batch<'d>],
    hasher: &'a RandomState,
    /// By the hash of an address. Also whether no two changes have the same one.
    resources: OnceLock<(HashMap<u64, ChangeIndex>, bool)>,
    /// The masks of each output.
    outputs: HashMap<Cow<'d, str>, [Option<Node<'d>>; 2]>,
}

impl<'a, 'd> Twins<'a, 'd> {
    pub(super) fn new(
        plan: &Plan<'d>,
        batches: &'a [Batch<'d>],
        hasher: &'a RandomState,
    ) -> Result<Self, PlanError> {
        let outputs = plan.section("output_changes").into_iter().flat_map(Node::members);
        let outputs = outputs.map(|(name, output)| {
            let [_, _, _, _, before_mask, after_mask, ..] = format::CHANGE.read(output)?.nodes();
            Ok((name.as_str().unwrap_or_default(), [before_mask, after_mask]))
        });
        let outputs = outputs.collect::<Result<_, PlanError>>()?;
        Ok(Self {
            plan: plan.root.document(),
            batches,
            hasher,
            resources: OnceLock::new(),
            outputs,
        })
    }

    /// The change of a resource. Sections list resources in about the same order, so the search
    /// starts at the `last` one found.
    ///
    /// Addresses are told apart by their 64-bit hashes, under a random key. Nothing but a further
    /// mask comes of a mix-up, since values are compared in full.
    pub(super) fn of(
        &self,
        address: Option<Node<'_>>,
        deposed: Option<Node<'_>>,
        last: &mut ChangeIndex,
    ) -> Option<Twin<'a, 'd>> {
        let hash = identity_of(Some(address?), deposed, self.hasher);
        let (resources, are_distinct) = self.resources.get_or_init(|| self.by_hash());
        let later =
            self.batches.get(last.0 as usize)?.summaries.get(last.1 as usize..).unwrap_or_default();
        *last = match later.iter().take(NEARBY).position(|it| it.hash == hash) {
            Some(step) if *are_distinct => (last.0, last.1 + step as u32),
            _ => *resources.get(&hash)?,
        };
        let (batch, place) = (&self.batches[last.0 as usize], last.1 as usize);
        Some(Twin {
            changes: &batch.changes[place..],
            summary: &batch.summaries[place],
            plan: self.plan,
        })
    }

    fn by_hash(&self) -> (HashMap<u64, ChangeIndex>, bool) {
        let count = self.batches.iter().map(|batch| batch.summaries.len()).sum();
        let mut all = HashMap::with_capacity_and_hasher(count, Default::default());
        for (batch, number) in self.batches.iter().zip(0..) {
            all.extend(
                batch.summaries.iter().zip(0..).map(|(it, place)| (it.hash, (number, place))),
            );
        }
        let are_distinct = all.len() == count;
        (all, are_distinct)
    }

    /// The masks of the output `name`, which stands in `object`.
    pub(super) fn masks_of_output(&self, name: &str, object: Node<'d>) -> [Option<Node<'d>>; 2] {
        let masks = self.outputs.get(name).copied().unwrap_or_default();
        masks.map(|mask| mask.map(|mask| in_proportion(mask, object)))
    }
}
