//! Counting the game tree, to compare move generators.

use super::{Position, Successor, Visit};
use crate::error::Result;
use crate::workers::Workers;

/// The number of sequences of `depth` turns, counting placements and distinct outcomes.
pub fn perft(position: &Position, depth: u32, workers: &Workers) -> Result<u64> {
    Counter { workers, visited: 0 }.count(position, depth)
}

struct Counter<'a> {
    workers: &'a Workers<'a>,
    visited: u64,
}

impl Counter<'_> {
    fn count(&mut self, position: &Position, depth: u32) -> Result<u64> {
        self.visited += 1;
        if self.visited.is_multiple_of(4096) {
            self.workers.check()?;
        }
        if depth == 0 {
            return Ok(1);
        }
        let mut total = 0;
        let add = |next: Successor| {
            total += self.count(&next.position(), depth - 1)?;
            Ok(Visit::Continue)
        };
        if depth == 1 {
            position.visit_jumps(add)?;
            total += position.placements().len() as u64;
        } else {
            position.visit_successors(add)?;
        }
        Ok(total)
    }
}
