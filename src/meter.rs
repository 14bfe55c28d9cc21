//! The budget of a search.

use std::time::Instant;

use crate::crew::Crew;
use crate::error::{Error, Result, refuse};

/// Counts nodes, and ends a search when they or the time run out, or the caller interrupts.
pub struct Meter<'a> {
    crew: &'a Crew<'a>,
    used: u64,
    limit: u64,
    deadline: Option<Instant>,
    /// The count at which to look at the limits again.
    next_look: u64,
}

impl<'a> Meter<'a> {
    const LOOK_EVERY: u64 = 256;

    pub fn new(limit: u64, deadline: Option<Instant>, crew: &'a Crew<'a>) -> Self {
        Self { crew, used: 0, limit, deadline, next_look: limit.min(Self::LOOK_EVERY) }
    }

    pub fn used(&self) -> u64 {
        self.used
    }

    #[inline]
    pub fn spend(&mut self, nodes: u64) -> Result<()> {
        self.used += nodes;
        if self.used > self.next_look { self.look(nodes) } else { Ok(()) }
    }

    #[cold]
    fn look(&mut self, nodes: u64) -> Result<()> {
        if self.is_spent() {
            self.used -= nodes;
            refuse!(
                Budget,
                "the search was still undecided after {} nodes; raise max_nodes",
                self.limit
            );
        }
        self.next_look = self.limit.min(self.used + Self::LOOK_EVERY);
        self.crew.check()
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
        self.next_look = self.next_look.min(self.limit);
        let result = work(self);
        self.limit = whole;
        match result {
            Err(Error::Budget(_)) if part < whole && !self.is_spent() => Ok(None),
            result => result.map(Some),
        }
    }
}
