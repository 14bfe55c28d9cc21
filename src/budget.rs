//! The budget of a search.

use std::time::{Duration, Instant};

use crate::error::{Error, Result, refuse};
use crate::workers::Workers;

/// Counts nodes, and ends a search when they or the time run out, or the caller interrupts.
pub struct Budget<'a> {
    workers: &'a Workers<'a>,
    used: u64,
    limit: u64,
    deadline: Option<Instant>,
    /// The count at which to look at the limits again.
    next_check: u64,
}

impl<'a> Budget<'a> {
    const CHECK_EVERY: u64 = 256;

    pub fn new(limit: u64, deadline: Option<Instant>, workers: &'a Workers<'a>) -> Self {
        Self { workers, used: 0, limit, deadline, next_check: limit.min(Self::CHECK_EVERY) }
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.used)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub fn workers(&self) -> &'a Workers<'a> {
        self.workers
    }

    /// Sets the limit to `nodes` more than have been used.
    pub fn allow(&mut self, nodes: u64) {
        self.limit = self.used.saturating_add(nodes);
        self.next_check = self.next_check.min(self.limit);
    }

    /// Fails if the caller has interrupted, whatever is left.
    pub fn check_caller(&self) -> Result<()> {
        self.workers.check()
    }

    #[inline]
    pub fn spend(&mut self, nodes: u64) -> Result<()> {
        self.used += nodes;
        if self.used > self.next_check { self.check(nodes) } else { Ok(()) }
    }

    #[cold]
    fn check(&mut self, nodes: u64) -> Result<()> {
        if self.is_spent() {
            self.used -= nodes;
            refuse!(
                Budget,
                "the search was still undecided after {} nodes; raise max_nodes",
                self.limit
            );
        }
        self.next_check = self.limit.min(self.used + Self::CHECK_EVERY);
        self.workers.check()
    }

    fn is_spent(&self) -> bool {
        self.used > self.limit || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Gives `work` at most `nodes` of what is left. None if that was not enough for it.
    pub fn attempt<T>(
        &mut self,
        nodes: u64,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let whole = self.limit;
        let part = self.used.saturating_add(nodes);
        self.limit = whole.min(part);
        self.next_check = self.next_check.min(self.limit);
        let result = work(self);
        self.limit = whole;
        match result {
            Err(Error::Budget(_)) if part < whole && !self.is_spent() => Ok(None),
            result => result.map(Some),
        }
    }
}

/// Passes on every error but the end of a budget, which gives None.
pub fn unless_spent<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Budget(_)) => Ok(None),
        result => result.map(Some),
    }
}
