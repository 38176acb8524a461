//! Puts a document together from parts that are worked out side by side.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::error::Error;
use super::rope::{Rope, Strand};
use crate::json::Sink;
use crate::tuning::Tuning;

/// A document that can be written part by part.
pub(super) trait Assemble: Sync {
    type Part: Send + Sync;

    fn parts(&self) -> Vec<Self::Part>;

    fn write(&self, part: &Self::Part, out: &mut impl Sink) -> Result<(), Error>;

    /// The document, unless it passes `limit`. It is made from `plan` and about `size` bytes in all.
    fn assemble<'p>(
        &self,
        plan: &'p str,
        size: usize,
        limit: usize,
        tuning: &Tuning,
    ) -> Result<Rope<'p>, Error> {
        let used = AtomicUsize::new(0);
        let strands = tuning.run(size, self.parts(), |part| {
            let mut strand = Strand::new(plan.as_bytes(), limit.saturating_sub(used.load(Relaxed)));
            self.write(&part, &mut strand)?;
            strand.shrink_to_fit();
            used.fetch_add(strand.len().min(limit), Relaxed);
            Ok(strand)
        });
        let rope = Rope::new(strands.into_iter().collect::<Result<_, Error>>()?);
        if rope.len() > limit { Err(Error::InputTooLarge { limit }) } else { Ok(rope) }
    }
}
