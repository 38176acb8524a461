//! What all the tasks of one sanitizing share.

use std::sync::MutexGuard;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::quality::RandomState;

use super::key::Key;
use super::place::Place;
use super::secret_set::SecretSet;
use super::token::TOKEN_LEN;
use super::workspace::Workspace;
use crate::json::Document;
use crate::tuning::{PerThread, Tuning};

/// How much to hide.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    pub(crate) marked_only: bool,
    pub(crate) also_hide: Vec<Place>,
}

/// What of a plan is going to be written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selection {
    /// What the policy input takes from it.
    Input,
    /// The same, from a plan that has been sanitized before.
    AlreadySanitized,
    /// All of it.
    Plan,
    /// The top-level fields with these names.
    Sections(Vec<String>),
}

impl Selection {
    pub(crate) fn is_plan(&self) -> bool {
        matches!(self, Self::Plan | Self::Sections(_))
    }

    /// Whether the top-level field `section` is written as it stands.
    pub(crate) fn writes_whole(&self, section: &str) -> bool {
        match self {
            Self::Input | Self::AlreadySanitized => false,
            Self::Plan => true,
            Self::Sections(names) => names.iter().any(|name| name == section),
        }
    }
}

pub(crate) struct Job<'a> {
    pub(super) rules: &'a Rules,
    pub(super) selection: &'a Selection,
    pub(super) tuning: &'a Tuning,
    /// How many bytes there are to read.
    pub(super) size: usize,
    pub(super) room: Room,
    workspaces: PerThread<Workspace>,
    pub(super) hasher: RandomState,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        key: &Key,
        rules: &'a Rules,
        selection: &'a Selection,
        tuning: &'a Tuning,
        size: usize,
        room: Room,
    ) -> Self {
        let hasher = RandomState::default();
        let threads = tuning.threads_for(size);
        let workspaces = PerThread::new(tuning, size, || Workspace::new(key, threads, &hasher));
        Self { rules, selection, tuning, size, room, workspaces, hasher }
    }

    /// That of the calling thread. Let go of it before starting tasks, since this thread runs some.
    #[inline]
    pub(super) fn workspace(&self) -> MutexGuard<'_, Workspace> {
        self.workspaces.own()
    }

    /// Takes out the secrets that all threads have noted, in sets that have none in common. The
    /// strings that hold a secret count only if a `plan` is given, as that may have their digests.
    pub(super) fn take_secrets(&self, plan: Option<&Document<'_>>) -> Vec<SecretSet> {
        let size = if plan.is_some() { self.size } else { 0 };
        let mut noted = self.tuning.run(size, 0..self.workspaces.len(), |thread| {
            self.workspaces.of(thread).secrets.take(plan).into_iter()
        });
        let fellows = std::iter::from_fn(|| noted.iter_mut().map(Iterator::next).collect());
        self.tuning.run(self.size, fellows, |sets: Vec<_>| SecretSet::union(sets.into_iter()))
    }
}

/// A task counts changes and tokens so many at a time, since all tasks share one counter.
pub(super) const COUNT_EVERY: usize = 1024;

/// Counts the least that the output will take, so that work on one that cannot fit stops early.
pub(crate) struct Room {
    limit: usize,
    least_change: usize,
    taken: AtomicUsize,
}

impl Room {
    /// For an output of up to `limit` bytes, of which each resource change takes `least_change`.
    pub(crate) fn new(limit: usize, least_change: usize) -> Self {
        Self { limit, least_change, taken: AtomicUsize::new(0) }
    }

    /// Counts resource changes, and tells whether they fit.
    pub(super) fn take_changes(&self, count: usize) -> bool {
        self.take(count * self.least_change)
    }

    /// Counts tokens, and tells whether they fit.
    pub(super) fn take_tokens(&self, count: usize) -> bool {
        self.take(count * TOKEN_LEN)
    }

    pub(super) fn is_exceeded(&self) -> bool {
        self.taken.load(Relaxed) > self.limit
    }

    fn take(&self, bytes: usize) -> bool {
        self.taken.fetch_add(bytes, Relaxed) + bytes <= self.limit
    }
}
