//! The positions that one turn can reach.

use crate::error::Result;
use crate::memory;
use crate::rules::{Move, Position, Successor, Visit};
use crate::workers::Workers;

/// What must stay free while the list grows.
const HEADROOM: usize = 32 << 20;

/// Every placement, then distinct jumps up to a cap, each with the position after it.
pub struct Afterstates {
    pub moves: Vec<Move>,
    pub positions: Vec<Position>,
    /// False if the cap cut jumps off.
    pub complete: bool,
}

impl Afterstates {
    pub fn of(position: &Position, max_jumps: usize, workers: &Workers) -> Result<Self> {
        let (cap, usual) =
            (position.placements().len() + max_jumps, position.rules().num_actions());
        let (mut moves, mut positions) = (Vec::with_capacity(usual), Vec::with_capacity(usual));
        let end = position.visit_successors(|next| {
            if moves.len() == cap {
                return Ok(Visit::Stop);
            } else if moves.len() % 1024 == 1023 {
                workers.check()?;
                memory::reserve(&mut positions, 1024, "so many afterstates")?;
                memory::require(HEADROOM + 2 * size_of_val(&moves[..]), "so many afterstates")?;
            }
            moves.push(next.to_move());
            if let Successor::Placement(_, point) = next {
                // Copying a position that has just been changed stalls, for a tenth of the time.
                positions.push(*position);
                positions[moves.len() - 1].place_unchecked(point);
            } else {
                positions.push(next.position());
            }
            Ok(Visit::Continue)
        })?;
        Ok(Self { moves, positions, complete: end == Visit::Continue })
    }
}
