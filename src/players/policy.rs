//! A user's function as a player.

use super::Playout;
use crate::agent::Frame;
use crate::error::Result;
use crate::rules::Position;
use crate::workers::Workers;

/// The most games in one call: 16 MB of arrays on the standard board.
const MAX_BATCH: usize = 16_384;

/// Picks an action in each of many positions, none of them finished.
pub trait Policy: Send + Sync {
    /// What errors call it.
    fn name(&self) -> &str;

    /// That of its actions.
    fn frame(&self) -> Frame;

    /// One number for each position. They need not be legal: the caller checks.
    /// So many `threads` have nothing else to do meanwhile.
    fn act(&self, positions: Vec<Position>, threads: usize) -> Result<Vec<i64>>;
}

/// Plays one action in each game.
pub fn advance(policy: &dyn Policy, games: &mut [&mut Playout], workers: &Workers) -> Result<()> {
    for games in games.chunks_mut(MAX_BATCH) {
        let positions: Vec<Position> = games.iter().map(|game| game.position).collect();
        let numbers = policy.act(positions, workers.threads())?;
        for (row, (game, number)) in games.iter_mut().zip(numbers).enumerate() {
            let position = &game.position;
            let action = position.rules().action(number);
            let decoded =
                action.and_then(|action| position.check_action_in(policy.frame(), action));
            game.apply(decoded.map_err(|why| {
                let name = policy.name();
                why.at(format_args!("the player '{name}' in '{position}', row {row} of its batch"))
            })?);
        }
    }
    Ok(())
}
