//! Many games played out between players.

mod actor;
mod game;
mod job;
mod supplied;
mod together;

pub use actor::Actor;
pub use game::Game;
pub use job::{Deliver, Job, Recorder, Supply};
use supplied::Supplied;

use crate::error::Result;
use crate::players::Player;
use crate::workers::Workers;

impl Job {
    /// Plays the games that `supply` gives, and delivers each of them once. Batched players get up
    /// to `batch_size` of them at once. With `overlap`, a search prepares one batch while another
    /// is evaluated.
    pub fn play<R: Recorder>(
        &self,
        supply: Supply<R>,
        batch_size: usize,
        overlap: bool,
        workers: &Workers,
    ) -> Result<()> {
        if self.players.iter().any(Player::calls_user) {
            let seats = self.seats(batch_size, overlap);
            return together::play(self, &mut Supplied::new(supply)?, seats, batch_size, workers);
        }
        while let Some((games, deliver)) = supply()? {
            self.play_apart(games, &deliver, workers)?;
        }
        Ok(())
    }

    /// How many games to play together.
    fn seats(&self, batch_size: usize, overlap: bool) -> usize {
        let players = || self.players.iter();
        if overlap && players().any(|player| player.is_batched() && player.searches()) {
            2 * batch_size
        } else if players().any(Player::calls_user) && !players().any(Player::is_batched) {
            // Enough for a native opponent's threads, and few enough that games end all the time.
            batch_size.min(16)
        } else {
            batch_size
        }
    }
}
