//! Playing numbered games.

use std::ops::Range;
use std::sync::Arc;

use super::Game;
use crate::envs::Setup;
use crate::error::Result;
use crate::players::Player;
use crate::workers::Workers;

/// Keeps consecutive games, in a form of its own.
pub trait Recorder: Default {
    /// Adds a logged game that has ended, and empties its log.
    fn record(&mut self, game: &mut Game) -> Result<()>;
}

/// Is given games as soon as they have ended, with the number of the first, on any thread.
pub type Deliver<R> = Arc<dyn Fn(u64, R) + Send + Sync>;

/// Gives the numbers of more games to play, and where they go, until there are no more.
pub type Supply<'a, R> = &'a mut (dyn FnMut() -> Result<Option<(Range<u64>, Deliver<R>)>> + Send);

/// An endless series of games, each of which depends only on these settings and its number.
pub struct Job {
    pub setup: Setup,
    pub players: Vec<Player>,
    /// Red's and Blue's indices in `players`. The games take these in rotation.
    pub pairings: Vec<[usize; 2]>,
    /// How many games in a row have the same first position.
    pub games_per_opening: u64,
    /// Whether each rotation of the pairings has the next start. Otherwise starts are drawn.
    pub starts_in_turn: bool,
    /// A side resigns when its search finds a value of minus this, or less.
    pub resign: Option<f32>,
    pub seed: u64,
}

impl Job {
    /// About how long a game takes on one core.
    pub fn seconds_per_game(&self) -> f64 {
        const TURNS_EACH: f64 = 40.0;
        let turns =
            self.pairings.iter().flatten().map(|&player| self.players[player].seconds_per_turn());
        turns.sum::<f64>() * TURNS_EACH / self.pairings.len() as f64
    }

    pub(super) fn pairing(&self, number: u64) -> [usize; 2] {
        self.pairings[(number % self.pairings.len() as u64) as usize]
    }

    /// Each game from start to end on one thread.
    pub(super) fn play_apart<R: Recorder>(
        &self,
        games: Range<u64>,
        deliver: &Deliver<R>,
        workers: &Workers,
    ) -> Result<()> {
        const TASK_SECONDS: f64 = 3e-4;
        let per_task = ((TASK_SECONDS / self.seconds_per_game()) as u64).max(1);
        let tasks = (games.end - games.start).div_ceil(per_task) as usize;
        workers.for_each(0..tasks, |task| {
            let first = games.start + task as u64 * per_task;
            let (mut part, mut spare_log) = (R::default(), None);
            for number in first..games.end.min(first + per_task) {
                let mut game = self.begin(number);
                game.playout.log = spare_log.or(game.playout.log);
                let players = self.pairing(number).map(|player| &self.players[player]);
                while !self.has_ended(&game) {
                    let playout = &mut game.playout;
                    players[playout.position.turn() as usize].play_turn(playout, workers)?;
                    if playout.turns.is_multiple_of(1024) {
                        workers.check()?;
                    }
                    game.consider_resigning();
                }
                part.record(&mut game)?;
                spare_log = game.playout.log;
            }
            deliver(first, part);
            Ok(())
        })
    }
}
