//! Bounds the time and the memory of an evaluation, so that no policy can hang or crash a host.

use std::cell::Cell;
use std::fmt;
use std::time::Duration;

use super::clock::Clock;

/// The bytes that the values of one evaluation may take at once.
pub(crate) const MAX_MEMORY: usize = 512 << 20;

/// Reading the clock costs about as much as three steps.
const STEPS_BETWEEN_CLOCKS: u64 = 512;
const BYTES_PER_STEP: usize = 16;
const NANOSECONDS_PER_STEP: u64 = 25;
/// By how much work that cannot be interrupted may overrun the deadline.
const GRACE: Duration = Duration::from_millis(250);

/// What an evaluation ran out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exhausted {
    Time,
    Memory,
}

impl fmt::Display for Exhausted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time => f.write_str("the time budget ran out"),
            Self::Memory => {
                write!(f, "the evaluation needs more than {} MiB of memory", MAX_MEMORY >> 20)
            }
        }
    }
}

impl std::error::Error for Exhausted {}

/// What one thread of an evaluation has used.
///
/// Running out is permanent. Code that cannot return an error, such as a comparison within a sort,
/// may therefore stop early with any answer: the next call of [`spend`](Self::spend) fails.
pub(crate) struct Budget {
    clock: Clock,
    steps: Cell<u64>,
    next_check: Cell<u64>,
    memory: Cell<usize>,
    max_memory: usize,
    exhausted: Cell<Option<Exhausted>>,
}

impl Budget {
    /// A budget of the time left on `clock`, and of this thread's share of [`MAX_MEMORY`].
    pub(crate) fn new(clock: Clock, max_memory: usize) -> Self {
        Self {
            clock,
            steps: Cell::new(0),
            next_check: Cell::new(STEPS_BETWEEN_CLOCKS),
            memory: Cell::new(0),
            max_memory,
            exhausted: Cell::new(None),
        }
    }

    /// A budget for work that takes linear time, such as reading a data file.
    pub(crate) fn without_deadline() -> Self {
        Self::new(Clock::start(Duration::MAX, None), MAX_MEMORY)
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The steps spent so far.
    pub(crate) fn steps(&self) -> u64 {
        self.steps.get()
    }

    /// The bytes in use.
    pub(crate) fn memory(&self) -> usize {
        self.memory.get()
    }

    /// Pays for work. A step is some tens of nanoseconds.
    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Result<(), Exhausted> {
        self.steps.set(self.steps.get().saturating_add(steps as u64));
        if self.steps.get() < self.next_check.get() { Ok(()) } else { self.check() }
    }

    /// Pays for work that cannot be interrupted and takes at worst so many steps. Fails at once if
    /// that could end well after the deadline.
    pub(crate) fn allow(&self, steps: usize) -> Result<(), Exhausted> {
        let worst = Duration::from_nanos((steps as u64).saturating_mul(NANOSECONDS_PER_STEP));
        if worst > GRACE && worst - GRACE > self.clock.remaining() {
            return Err(self.exhaust(Exhausted::Time));
        }
        self.spend(steps)
    }

    /// Pays for going once over so many bytes.
    #[inline]
    pub(crate) fn scan(&self, bytes: usize) -> Result<(), Exhausted> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Fails if anything has run out, reading the clock to be sure.
    #[cold]
    pub(crate) fn check(&self) -> Result<(), Exhausted> {
        match self.exhausted.get() {
            Some(exhausted) => Err(exhausted),
            None if self.clock.expired() => Err(self.exhaust(Exhausted::Time)),
            None => {
                self.next_check.set(self.steps.get().saturating_add(STEPS_BETWEEN_CLOCKS));
                Ok(())
            }
        }
    }

    /// Fails unless so many more bytes fit. Ask before building what can be much larger than its parts.
    #[inline]
    pub(crate) fn reserve(&self, bytes: usize) -> Result<(), Exhausted> {
        if self.memory.get().saturating_add(bytes) > self.max_memory {
            return Err(self.exhaust(Exhausted::Memory));
        }
        self.scan(bytes)
    }

    /// Adds `part` to a text that is being built, unless that would no longer fit.
    #[inline]
    pub(crate) fn append(&self, text: &mut String, part: &str) -> Result<(), Exhausted> {
        let length = text.len() + part.len();
        if length > text.capacity() {
            // A string that grows doubles.
            self.reserve(2 * length)?;
        }
        text.push_str(part);
        self.spend(1 + part.len() / BYTES_PER_STEP)
    }

    /// Pays for memory that is kept until the evaluation ends.
    #[inline]
    pub(crate) fn allocate(&self, bytes: usize) -> Result<(), Exhausted> {
        self.reserve(bytes)?;
        self.memory.set(self.memory.get() + bytes);
        Ok(())
    }

    /// Pays for memory until the result is dropped.
    #[inline]
    pub(crate) fn charge(&self, bytes: usize) -> Result<Charge<'_>, Exhausted> {
        self.allocate(bytes).map(|()| Charge { budget: self, bytes })
    }

    #[cold]
    fn exhaust(&self, what: Exhausted) -> Exhausted {
        let first = self.exhausted.get().unwrap_or(what);
        self.exhausted.set(Some(first));
        self.next_check.set(0);
        first
    }
}

/// Memory that a [`Budget`] gets back when this is dropped.
pub(crate) struct Charge<'b> {
    budget: &'b Budget,
    bytes: usize,
}

impl<'b> Charge<'b> {
    pub(crate) fn budget(&self) -> &'b Budget {
        self.budget
    }

    /// Pays for so many more bytes.
    #[inline]
    pub(crate) fn grow(&mut self, bytes: usize) -> Result<(), Exhausted> {
        self.budget.allocate(bytes).map(|()| self.bytes += bytes)
    }
}

impl Drop for Charge<'_> {
    #[inline]
    fn drop(&mut self) {
        self.budget.memory.set(self.budget.memory.get() - self.bytes);
    }
}
