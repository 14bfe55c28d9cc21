//! The tree search as a player.

use super::{Log, Playout};
use crate::agent::Action;
use crate::error::Result;
use crate::mcts::Mcts;
use crate::random::{self, Rng};
use crate::workers::Workers;

/// A stored policy keeps at most this many of its largest weights, and none below the least.
const MOST_ENTRIES: usize = 32;
const LEAST_WEIGHT: f32 = 1e-3;

/// Plays one action in each game, and logs the search's policy and value with it.
pub fn advance(search: &Mcts, games: &mut [&mut Playout], workers: &Workers) -> Result<()> {
    let roots: Vec<_> = games.iter_mut().map(|game| (game.position, game.rng.fork())).collect();
    let mut games = games.iter_mut();
    search.search(roots.into_iter(), workers, |mut decision| {
        let game = games.next().expect("there is a decision for each game");
        if let Some(log) = &mut game.log {
            store(log, decision.policy, &mut decision.rng);
        }
        game.with_value(decision.value, |game| game.apply(game.position.decode(decision.action)));
    })
}

fn store(log: &mut Log, dense: &[f32], rng: &mut Rng) {
    // Even a flat policy on the largest board has weights above the least.
    let entries = (0..).zip(dense.iter().copied()).filter(|&(_, weight)| weight >= LEAST_WEIGHT);
    let mut policy: Vec<(Action, f32)> = entries.collect();
    // Among equal weights, chance decides which are kept.
    random::shuffle(rng, &mut policy);
    policy.sort_by(|a, b| b.1.total_cmp(&a.1));
    policy.truncate(MOST_ENTRIES);
    let total: f32 = policy.iter().map(|(_, weight)| weight).sum();
    log.policy_sizes.resize(log.actions.len(), 0);
    log.policy_sizes.push(policy.len() as u8);
    log.policy_actions.extend(policy.iter().map(|(action, _)| action));
    log.policy_weights.extend(policy.iter().map(|(_, weight)| weight / total));
}
