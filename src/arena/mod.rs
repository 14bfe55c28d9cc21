//! Many games played out between players.

mod game;
mod job;
mod together;

pub use game::Game;
pub use job::{Deliver, Job, Recorder, Supply};

use crate::error::Result;
use crate::players::Player;
use crate::workers::Workers;

impl Job {
    /// Plays the games that `supply` gives, and delivers each of them once.
    /// Batched players get up to `batch_size` of them at once.
    pub fn play<R: Recorder>(
        &self,
        supply: Supply<R>,
        batch_size: usize,
        workers: &Workers,
    ) -> Result<()> {
        if self.players.iter().any(Player::is_batched) {
            return together::play(self, supply, batch_size, workers);
        } else if self.players.iter().any(Player::calls_user) {
            // Enough for a native opponent's threads, and few enough that games end all the time.
            return together::play(self, supply, batch_size.min(16), workers);
        }
        while let Some((games, deliver)) = supply()? {
            self.play_apart(games, &deliver, workers)?;
        }
        Ok(())
    }
}
