//! Threats to win: finding one, stopping one, and making one that cannot be stopped.

use super::win::{self, Win};
use crate::budget::Budget;
use crate::error::Result;
use crate::rules::{Bitboard, Direction, Hop, Move, Position, Visit};

/// The moves after which the opponent has not won and has no winning jump: the placements,
/// then one path for each outcome.
pub fn defences(position: &Position, budget: &mut Budget) -> Result<Vec<Move>> {
    first_defences(position, usize::MAX, budget)
}

/// The placements after which every reply loses, at once or to a winning jump.
pub fn winning_placements(position: &Position, budget: &mut Budget) -> Result<Vec<Move>> {
    let mut found = Vec::new();
    position.visit_placements(|next| {
        let after = next.position();
        // A win is the defence that listing every jump could take longest to come to.
        if win::winning_jump(&after, budget)?.is_none()
            && first_defences(&after, 1, budget)?.is_empty()
        {
            found.push(next.to_move());
        }
        Ok(Visit::Continue)
    })?;
    Ok(found)
}

/// The opponent's winning jump if it were their turn, between turns of a game that is not over.
pub fn threat(position: &Position, budget: &mut Budget) -> Result<Option<Win>> {
    if !position.may_place() {
        return Ok(None);
    }
    win::winning_jump(&position.with_turn(!position.turn()), budget)
}

/// The only points where one more man could spoil a jump: its landings, and those around its end,
/// from where a ball that must continue would have to go on.
pub fn spoiling_points(jump: &[Hop]) -> Bitboard {
    let around = jump.last().into_iter().flat_map(|hop| Direction::ALL.map(|dir| hop.to.step(dir)));
    jump.iter().map(|hop| hop.to).chain(around).collect()
}

/// Up to `most` of the [`defences`].
pub fn first_defences(position: &Position, most: usize, budget: &mut Budget) -> Result<Vec<Move>> {
    // Most moves lose to the same jump as the one before, which is quick to try.
    let mut last_win = Win::new();
    let mut is_safe = |after: &Position, budget: &mut Budget| -> Result<bool> {
        budget.spend(1)?;
        if let Some(winner) = after.winner() {
            return Ok(winner == position.turn());
        } else if win::still_wins(after, &last_win) {
            return Ok(false);
        }
        Ok(win::winning_jump(after, budget)?.map(|win| last_win = win).is_none())
    };
    let mut found = Vec::new();
    position.visit_successors(|next| {
        // Each defence is kept as a list of points, so its length is charged to bound the memory.
        budget.spend(next.hops().len() as u64)?;
        if is_safe(&next.position(), budget)? {
            found.push(next.to_move());
        }
        Ok(Visit::stop_if(found.len() >= most))
    })?;
    Ok(found)
}
