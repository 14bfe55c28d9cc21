//! Counting the game tree, to compare move generators.

use super::{Jumps, Position};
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
        if depth == 1 {
            total += position.placements().len() as u64;
        } else {
            for point in position.placements().iter() {
                let mut after = *position;
                after.place_unchecked(point);
                total += self.count(&after, depth - 1)?;
            }
        }
        let mut jumps = Jumps::distinct(position);
        while let Some(walk) = jumps.advance()? {
            total += self.count(&walk.outcome(), depth - 1)?;
        }
        Ok(total)
    }
}
