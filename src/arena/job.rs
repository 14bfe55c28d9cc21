//! Playing numbered games.

use std::ops::Range;
use std::sync::Arc;

use super::Game;
use crate::envs::Setup;
use crate::error::Result;
use crate::players::Player;
use crate::random::{self, mix};
use crate::workers::Workers;

/// One game in so many is played to its end, to show how often resigning is a mistake.
const PLAYED_ON: u32 = 10;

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

    pub fn begin(&self, number: u64) -> Game {
        let round = self.starts_in_turn.then(|| number / self.pairings.len() as u64);
        let mut rng = random::stream(mix(self.seed), number / self.games_per_opening);
        let start = self.setup.draw_from(round, &mut rng);
        let hopeless = self.resign.filter(|_| rng.u32(..PLAYED_ON) != 0).map(|bound| -bound);
        Game::new(number, start, random::stream(self.seed, number), hopeless)
    }

    #[inline]
    pub(super) fn has_ended(&self, game: &Game) -> bool {
        game.is_resigned || self.setup.has_ended(&game.playout)
    }

    /// The player to move, or None once the game has ended.
    pub(super) fn mover(&self, game: &Game) -> Option<usize> {
        let side = game.playout.position.turn();
        (!self.has_ended(game)).then(|| self.pairing(game.number)[side as usize])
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
