//! Self-play that stops when enough games have ended, and leaves the others under way.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::together::{self, Schedule};
use super::{Game, Job};
use crate::error::Result;
use crate::players::Player;
use crate::workers::Workers;

/// Between calls it holds games alone, and no search or answer. So a copy goes on exactly as it
/// does, and a network may be trained in place.
#[derive(Default)]
pub struct Actor {
    /// The number of the next game to begin.
    pub begun: u64,
    /// By number, so that the oldest go on first.
    pub under_way: BTreeMap<u64, Game>,
    /// In the order in which they ended, each with the label of the job that ended it.
    pub ended: VecDeque<(Game, String)>,
}

impl Actor {
    /// Plays until it holds so many `games` that have ended, and keeps their `count` up to date.
    /// The jobs of all its calls differ only in their players.
    pub fn play(
        &mut self,
        (job, label): (&Job, &str),
        games: usize,
        batch_size: usize,
        count: &AtomicUsize,
        workers: &Workers,
    ) -> Result<()> {
        // Only batches gain from more games at once than are wanted.
        let most = if job.players.iter().any(Player::is_batched) { batch_size } else { games };
        let batch_size = batch_size.min(most);
        count.store(self.ended.len(), Relaxed);
        let mut call = Call { actor: self, label, games, count };
        together::play(job, &mut call, job.seats(batch_size, true), batch_size, workers)
    }
}

struct Call<'a> {
    actor: &'a mut Actor,
    label: &'a str,
    games: usize,
    count: &'a AtomicUsize,
}

impl Schedule for Call<'_> {
    fn next(&mut self, job: &Job) -> Result<Option<Game>> {
        if let Some((_, game)) = self.actor.under_way.pop_first() {
            return Ok(Some(game));
        }
        self.actor.begun += 1;
        Ok(Some(job.begin(self.actor.begun - 1)))
    }

    fn finish(&mut self, game: Game) -> Result<()> {
        self.actor.ended.push_back((game, self.label.into()));
        self.count.fetch_add(1, Relaxed);
        Ok(())
    }

    fn has_enough(&self) -> bool {
        self.actor.ended.len() >= self.games
    }

    fn pause(&mut self, game: Game) {
        self.actor.under_way.insert(game.number, game);
    }
}
