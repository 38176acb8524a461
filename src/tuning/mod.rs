//! How work is cut up and which instructions do it. Never changes a result.

mod per_thread;
mod prefetch;
mod tasks;
mod unroll;

pub(crate) use per_thread::PerThread;
pub(crate) use prefetch::{AHEAD, prefetch, prefetch_ahead, prefetch_line};
pub use tasks::Tuning;
pub(crate) use unroll::unrolled;

/// Multiplying by these bits stirs every bit of a number into its high ones, which makes a quick hash.
pub(crate) const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
