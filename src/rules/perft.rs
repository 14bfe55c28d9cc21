//! Counting the game tree, to compare move generators.

use super::{Position, Visit};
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
        self.tick()?;
        let mut total = 0;
        match depth {
            0 => total = 1,
            // The last turn's positions need not be made.
            1 => {
                position.visit_jumps(|_| {
                    total += 1;
                    self.tick()
                })?;
                total += position.placements().len() as u64;
            }
            _ => {
                position.visit_successors(|next| {
                    total += self.count(&next.position(), depth - 1)?;
                    Ok(Visit::Continue)
                })?;
            }
        }
        Ok(total)
    }

    fn tick(&mut self) -> Result<Visit> {
        self.visited += 1;
        if self.visited.is_multiple_of(4096) {
            self.workers.check()?;
        }
        Ok(Visit::Continue)
    }
}
