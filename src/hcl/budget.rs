//! What values cost, and how large one may be.

use super::stop::{Fault, Outcome, Stop};
use super::value::Value;
use crate::eval::budget::Budget;

/// Size of a value as JSON. Parts can be shared, so this bounds what memory does not.
const MAX_WEIGHT: usize = 64 << 20;
/// Nesting of a value: a plan's 256 levels, and room for a policy to wrap them.
const MAX_DEPTH: u32 = 300;

/// Paying a [`Budget`] for values.
pub(crate) trait ValueBudget {
    /// Pays for so many elements of collections.
    fn allocate_values(&self, count: usize) -> Result<(), Stop>;

    /// Pays for the outermost level of a value that was just built, and holds it to the bounds.
    fn admit<'a>(&self, value: Value<'a>) -> Outcome<'a>;
}

impl ValueBudget for Budget {
    fn allocate_values(&self, count: usize) -> Result<(), Stop> {
        Ok(self.allocate(count.saturating_mul(size_of::<Value>()))?)
    }

    fn admit<'a>(&self, value: Value<'a>) -> Outcome<'a> {
        let measure = value.measure();
        let excess = if measure.depth > MAX_DEPTH {
            format!("this value nests more than {MAX_DEPTH} levels deep")
        } else if measure.weight > MAX_WEIGHT {
            format!("this value is larger than {} MiB", MAX_WEIGHT >> 20)
        } else {
            self.allocate(value.footprint())?;
            return Ok(value);
        };
        Err(Fault::new(excess).fatal().into())
    }
}
