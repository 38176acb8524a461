//! The time that policies see, and the time that they have.

use std::time::{Duration, Instant};

use jiff::Timestamp;

/// One evaluation's fixed "now" and its deadline.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    now: Timestamp,
    started: Instant,
    budget: Duration,
}

impl Clock {
    /// Starts the budget. Policies see `now` throughout, or else the present moment.
    pub(crate) fn start(budget: Duration, now: Option<Timestamp>) -> Self {
        Self { now: now.unwrap_or_else(Timestamp::now), started: Instant::now(), budget }
    }

    /// The only time that a policy may be told.
    pub(crate) fn now(&self) -> Timestamp {
        self.now
    }

    /// All the time that the evaluation has.
    pub(crate) fn timeout(&self) -> Duration {
        self.budget
    }

    /// What is left of the budget. This reads the system's clock, so ask every few thousand steps.
    pub(crate) fn remaining(&self) -> Duration {
        self.budget.saturating_sub(self.started.elapsed())
    }

    /// Whether the budget is spent.
    pub(crate) fn expired(&self) -> bool {
        self.remaining().is_zero()
    }
}
