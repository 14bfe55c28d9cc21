//! What the rules and the exact solver know, so that no evaluator need be asked.

use super::node::{Node, Verdict};
use crate::agent::Action;
use crate::budget::Budget;
use crate::error::Result;
use crate::rules::{Bitboard, Position};
use crate::tactics::spoiling_points;
use crate::tactics::win::{self, Win};
use crate::workers::Workers;

/// The budgets of the exact check. When one runs out, the evaluator judges as usual.
pub const ROOT_NODES: u64 = 100_000;
const LEAF_NODES: u64 = 400;

/// None if there is no winning jump, or if none was found within `nodes`.
#[inline(always)]
pub fn winning_jump(position: &Position, nodes: u64, workers: &Workers) -> Result<Option<Win>> {
    if !win::is_within_reach(position) {
        return Ok(None);
    }
    search(position, nodes, workers)
}

#[inline(never)]
fn search(position: &Position, nodes: u64, workers: &Workers) -> Result<Option<Win>> {
    let mut budget = Budget::new(u64::MAX, None, workers);
    Ok(budget.attempt(nodes, |budget| win::winning_jump(position, budget))?.flatten())
}

/// Plays a legal action, and gives its node. Without `exact`, only goals are seen.
#[inline]
pub fn play(
    position: &mut Position,
    action: Action,
    odds: u8,
    exact: bool,
    workers: &Workers,
) -> Result<Node> {
    let mover = position.turn();
    position.apply_unchecked(position.decode(action));
    let verdict = if position.is_over() {
        if position.winner() == Some(mover) { Verdict::Goal } else { Verdict::OwnGoal }
    } else if exact && winning_jump(position, LEAF_NODES, workers)?.is_some() {
        if position.turn() == mover { Verdict::Wins } else { Verdict::Loses }
    } else {
        Verdict::Open
    };
    Ok(Node::new(action, odds, verdict, position.turn() != mover))
}

/// If the opponent threatens a winning jump, the placements that lose. Most need no search.
pub fn failed_defences(position: &Position, workers: &Workers) -> Result<Bitboard> {
    let passed = position.with_turn(!position.turn());
    let threat =
        if position.may_place() { winning_jump(&passed, LEAF_NODES, workers)? } else { None };
    let Some(threat) = threat else { return Ok(Bitboard::EMPTY) };
    let mut failed = position.placements();
    for point in (failed & spoiling_points(&threat)).iter() {
        let mut after = *position;
        after.place_unchecked(point);
        if winning_jump(&after, LEAF_NODES, workers)?.is_none() {
            failed.toggle(point);
        }
    }
    Ok(failed)
}
