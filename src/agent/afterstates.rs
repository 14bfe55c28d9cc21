//! The positions that one turn can reach.

use crate::error::Result;
use crate::rules::{Jumps, Move, Position};
use crate::workers::Workers;

/// Every placement, then distinct jumps up to a cap, each with the position after it.
pub struct Afterstates {
    pub moves: Vec<Move>,
    pub positions: Vec<Position>,
    /// False if the cap cut jumps off.
    pub complete: bool,
}

impl Afterstates {
    pub fn of(position: &Position, max_jumps: usize, workers: &Workers) -> Result<Self> {
        let mut found = Self { moves: Vec::new(), positions: Vec::new(), complete: true };
        for point in position.placements().iter() {
            let mut after = *position;
            after.place_unchecked(point);
            found.moves.push(Move::Place(point));
            found.positions.push(after);
        }
        let cap = found.moves.len() + max_jumps;
        let mut jumps = Jumps::distinct(position);
        while let Some(walk) = jumps.advance()? {
            if found.moves.len() == cap {
                found.complete = false;
                break;
            }
            workers.check()?;
            found.moves.push(Move::from_hops(walk.path()));
            found.positions.push(walk.outcome());
        }
        Ok(found)
    }
}
