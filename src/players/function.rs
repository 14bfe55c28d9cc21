//! A user's function of one position as a player.

use super::Playout;
use crate::error::Result;
use crate::rules::{Move, Position};

/// Picks a whole turn in a position that is not finished.
pub trait Function: Send + Sync {
    /// What errors call it.
    fn name(&self) -> &str;

    /// The move need not be legal: the caller checks.
    fn choose(&self, position: &Position) -> Result<Move>;
}

pub fn play_turn(function: &dyn Function, game: &mut Playout) -> Result<()> {
    let (position, name) = (game.position, function.name());
    let mv = function.choose(&position)?;
    game.play(&mv)
        .map_err(|why| why.at(format_args!("the player '{name}' chose {mv} in '{position}'")))
}
