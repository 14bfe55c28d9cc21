//! Whether the mover has a winning jump, decided exactly.
//!
//! The question is NP-complete (Demaine, Demaine and Eppstein, "Phutball Endgames are Hard"), so
//! four methods take turns, cheapest first:
//!
//! 1. A short plain search settles ordinary positions.
//! 2. A [`flood`] fill lets each man be there or not, as suits each hop. If no goal is reachable
//!    even so, there is no win.
//! 3. [`restarts`] of a pruned search, each in another order, find the hard wins.
//! 4. [`refine`]ment follows a few men exactly, and proves the hard non-wins.

pub mod flood;
mod refine;
mod restarts;

use std::cell::Cell;

use flood::Distances;
use refine::Refinement;
use restarts::Restarts;

use crate::budget::Budget;
use crate::error::Result;
use crate::rules::{Hop, Position, Side, Walk};

/// The hops of a winning jump; in mid-jump on the goal line, none.
pub type Win = Vec<Hop>;

/// A winning jump, or None if there is none. Running out of budget is an error.
pub fn winning_jump(position: &Position, budget: &mut Budget) -> Result<Option<Win>> {
    if stop_wins(position) {
        return Ok(Some(Win::new()));
    }
    thread_local!(static SPARE: Cell<Option<Box<Walk>>> = const { Cell::new(None) });
    // A tree search asks at most of its leaves, so a walk is kept for the sake of its lists.
    let mut walk = SPARE.take().unwrap_or_else(|| Box::new(Walk::new(position)));
    let plain = plain_search(position, &mut walk, budget);
    SPARE.set(Some(walk));
    if let Some(answer) = plain? {
        return Ok(answer);
    }
    budget.spend(flood::COST)?;
    let distances = Distances::to_goal(position);
    if distances.from(position.ball()).is_none() {
        return Ok(None);
    }
    let mut restarts = Restarts::new(position, &distances);
    let (mut allowance, mut at_once) = (16 * flood::COST, 0);
    loop {
        if let Some(answer) = budget.attempt(allowance, |budget| restarts.run(budget))? {
            return Ok(answer);
        }
        // An unlucky choice of men can cost a thousand times a lucky one, so this restarts too.
        at_once = at_once % 4 + 1;
        let refinement = Refinement::new(position, &distances);
        if let Some(answer) =
            budget.attempt(2 * allowance, |budget| refinement.run(at_once, budget))?
        {
            return Ok(answer);
        }
        allowance += allowance / 3;
    }
}

/// None if there are too many paths to tell.
#[inline]
fn plain_search(
    position: &Position,
    walk: &mut Walk,
    budget: &mut Budget,
) -> Result<Option<Option<Win>>> {
    const PLAIN_HOPS: usize = 96;
    walk.restart(position);
    for _ in 0..PLAIN_HOPS {
        if !walk.advance() {
            return Ok(Some(None));
        }
        budget.spend(1)?;
        if scores(position, walk) {
            return Ok(Some(Some(walk.path().to_vec())));
        }
    }
    Ok(None)
}

/// False if there is plainly no winning jump: no hop crosses two rows in a row that have no men.
#[inline]
pub fn is_within_reach(position: &Position) -> bool {
    let (rules, ball) = (position.rules(), position.ball().row());
    let ahead = match position.turn() {
        Side::Red => (2 << rules.rows()) - (2_u32 << ball.min(rules.rows())),
        Side::Blue => ((1 << ball) - 1) & !1,
    };
    let empty = ahead & !position.men().occupied_rows();
    !position.hops().is_empty() & (empty & empty >> 1 == 0)
}

/// A winning jump of the fewest hops, or None if there is none.
pub fn shortest_win(position: &Position, budget: &mut Budget) -> Result<Option<Win>> {
    let Some(mut best) = winning_jump(position, budget)? else { return Ok(None) };
    let (distances, mut walk) = (Distances::to_goal(position), Walk::new(position));
    for most in 1..best.len() {
        walk.restart(position);
        while best.len() > most && walk.advance() {
            budget.spend(1)?;
            let hops = walk.path().len();
            if scores(position, &walk) {
                best = walk.path().to_vec();
            } else if distances.from(walk.ball()).is_none_or(|left| hops + left.max(1) > most) {
                walk.prune();
            }
        }
    }
    Ok(Some(best))
}

/// Whether `win`, found in a position like this one, wins here too.
pub fn still_wins(position: &Position, win: &[Hop]) -> bool {
    let mut after = *position;
    for hop in win {
        if after.turn() != position.turn() || !after.hops().contains(hop.dir) {
            return false;
        }
        after.hop_toward_unchecked(hop.dir);
    }
    let ended = after.turn() != position.turn() || after.may_stop();
    ended && position.rules().is_goal_for(after.ball(), position.turn())
}

fn stop_wins(position: &Position) -> bool {
    position.may_stop() && position.rules().is_goal_for(position.ball(), position.turn())
}

/// Whether the walk stands on a winning jump of `position`.
fn scores(position: &Position, walk: &Walk) -> bool {
    position.rules().is_goal_for(walk.ball(), position.turn()) && walk.may_stop()
}
