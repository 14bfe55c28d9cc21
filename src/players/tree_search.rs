//! The tree search as a player.

use super::{Log, Playout};
use crate::agent::Action;
use crate::error::Result;
use crate::mcts::{BatchSizes, Client, Decision, Mcts, Memo};
use crate::random::{self, Rng};
use crate::rules::{Position, Side};
use crate::workers::Workers;

/// A stored policy keeps at most this many of its largest weights, and none below the least.
const MOST_ENTRIES: usize = 32;
const LEAST_WEIGHT: f32 = 1e-3;

/// Plays to the end of the turn in each game. There are never more than `seats` of them.
pub fn finish_turns(
    search: &Mcts,
    games: &mut [&mut Playout],
    seats: usize,
    workers: &Workers,
) -> Result<()> {
    let Some(rules) = games.first().map(|game| game.position.rules()) else { return Ok(()) };
    let memo = || Memo::new(rules, search.settings.simulations, seats);
    let turns =
        games.iter_mut().map(|game| Turn { side: game.position.turn(), game, memo: memo() });
    search.serve(turns, rules, seats, BatchSizes::up_to, workers)
}

/// The rest of one side's turn.
struct Turn<'a> {
    side: Side,
    game: &'a mut Playout,
    memo: Memo,
}

impl Client for Turn<'_> {
    fn next_root(&mut self) -> Option<(Position, Rng)> {
        (self.game.position.turn() == self.side).then(|| self.game.root())
    }

    fn keep(&mut self, decision: Decision) {
        self.game.follow(decision);
    }

    fn memo(&mut self) -> Option<&mut Memo> {
        Some(&mut self.memo)
    }
}

impl Playout {
    /// What to search for its next action. A search that is dropped leaves the game as it was.
    pub fn root(&self) -> (Position, Rng) {
        (self.position, self.rng.clone().fork())
    }

    /// Plays the action that a search chose, and logs its value, and a full search's policy.
    pub fn follow(&mut self, mut decision: Decision) {
        let _searched_with = self.rng.fork();
        if let Some(log) = self.log.as_mut().filter(|_| !decision.is_quick) {
            store(log, decision.policy, &mut decision.rng);
        }
        self.with_value(decision.value, |game| game.apply(game.position.decode(decision.action)));
    }
}

fn store(log: &mut Log, dense: &[f32], rng: &mut Rng) {
    // Even a flat policy on the largest board has weights above the least.
    let (mut policy, mut len) = (vec![(0, 0.0); dense.len()], 0);
    for (action, &weight) in (0..).zip(dense) {
        policy[len] = (action, weight);
        len += usize::from(weight >= LEAST_WEIGHT);
    }
    policy.truncate(len);
    // Among equal weights, chance decides which are kept.
    random::shuffle(rng, &mut policy);
    // As integers, which sort fastest. Each is a weight and a place.
    let rank =
        |(&(_, weight), place): (&(Action, f32), u64)| u64::from(!weight.to_bits()) << 32 | place;
    let mut ranks: Vec<u64> = policy.iter().zip(0..).map(rank).collect();
    if ranks.len() > MOST_ENTRIES {
        ranks.select_nth_unstable(MOST_ENTRIES);
        ranks.truncate(MOST_ENTRIES);
    }
    ranks.sort_unstable();
    let policy: Vec<_> = ranks.into_iter().map(|rank| policy[rank as u32 as usize]).collect();
    log.add_policy(&policy);
}
