//! Bounds the work and the memory of one evaluation, so that no policy can hang or crash a host.

use super::stop::{Fault, Outcome, Stop};
use super::value::Value;
use crate::eval::clock::Clock;

/// Steps that one policy may take on one resource.
const MAX_STEPS: usize = 50_000_000;
/// Bytes that one policy may allocate for one resource, and that top-level locals may hold together.
const MAX_MEMORY: usize = 256 << 20;
/// Size of a value as JSON. Parts can be shared, so this bounds what memory does not.
const MAX_WEIGHT: usize = 64 << 20;
/// Nesting of a value: a plan's 256 levels, and room for a policy to wrap them.
const MAX_DEPTH: u32 = 300;

/// Reading the clock costs about as much as three steps.
const STEPS_BETWEEN_CLOCKS: usize = 512;
const BYTES_PER_STEP: usize = 16;

/// What an evaluation may use.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub steps: usize,
    pub memory: usize,
    pub clock: Clock,
}

impl Bounds {
    pub fn new(clock: Clock) -> Self {
        Self { steps: MAX_STEPS, memory: MAX_MEMORY, clock }
    }
}

/// What an evaluation has used.
pub(crate) struct Budget {
    bounds: Bounds,
    steps: usize,
    next_check: usize,
    memory: usize,
}

impl Budget {
    pub fn new(bounds: Bounds) -> Self {
        Self { bounds, steps: 0, next_check: STEPS_BETWEEN_CLOCKS, memory: 0 }
    }

    pub fn memory(&self) -> usize {
        self.memory
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps < self.next_check { Ok(()) } else { self.check() }
    }

    #[cold]
    fn check(&mut self) -> Result<(), Stop> {
        if self.steps > self.bounds.steps {
            let fault =
                Fault::new(format!("the evaluation took more than {} steps", self.bounds.steps));
            return Err(fault
                .help("replace nested loops by a filter in `core::getresources`")
                .fatal()
                .into());
        }
        if self.bounds.clock.expired() {
            return Err(Fault::new("the time budget ran out").fatal().into());
        }
        self.next_check = self.steps + STEPS_BETWEEN_CLOCKS;
        Ok(())
    }

    /// Pays for going once over so many bytes.
    pub fn scan(&mut self, bytes: usize) -> Result<(), Stop> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Pays for memory. Whatever can be much larger than its arguments is paid for before it is built.
    pub fn allocate(&mut self, bytes: usize) -> Result<(), Stop> {
        self.memory = self.memory.saturating_add(bytes);
        if self.memory > self.bounds.memory {
            return Err(out_of_memory(&self.bounds));
        }
        self.scan(bytes)
    }

    /// Pays for so many elements of collections.
    pub fn allocate_values(&mut self, count: usize) -> Result<(), Stop> {
        self.allocate(count.saturating_mul(size_of::<Value>()))
    }

    /// Pays for the outermost level of a value that was just built, and holds it to the bounds.
    pub fn admit<'a>(&mut self, value: Value<'a>) -> Outcome<'a> {
        let measure = value.measure();
        if measure.depth > MAX_DEPTH {
            return Err(Fault::new(format!("this value nests more than {MAX_DEPTH} levels deep"))
                .fatal()
                .into());
        }
        if measure.weight > MAX_WEIGHT {
            return Err(Fault::new(format!("this value is larger than {} MiB", MAX_WEIGHT >> 20))
                .fatal()
                .into());
        }
        self.allocate(value.footprint())?;
        Ok(value)
    }
}

pub(crate) fn out_of_memory(bounds: &Bounds) -> Stop {
    Fault::new(format!("the evaluation needs more than {} MiB of memory", bounds.memory >> 20))
        .fatal()
        .into()
}
