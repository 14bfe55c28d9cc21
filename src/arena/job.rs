//! Playing numbered games.

use std::ops::Range;

use crate::batch::Setup;
use crate::error::Result;
use crate::players::{Player, Playout};
use crate::random::{self, mix};
use crate::rules::{Position, Side};
use crate::workers::Workers;

/// Keeps consecutive games, in a form of its own.
pub trait Recorder: Default {
    /// Adds a logged game that has ended, and empties its log.
    fn record(&mut self, start: &Position, game: &mut Playout) -> Result<()>;
}

/// Is given games as soon as they have ended, with the number of the first, on any thread.
type Deliver<'a, R> = &'a (dyn Fn(u64, R) + Sync);

/// An endless series of games, each of which depends only on these settings and its number.
pub struct Job {
    pub setup: Setup,
    pub players: Vec<Player>,
    /// Red's and Blue's indices in `players`. The games take these in rotation.
    pub pairings: Vec<[usize; 2]>,
    /// How many games in a row have the same first position.
    pub games_per_opening: u64,
    pub seed: u64,
}

/// A game in one of the seats of a batch.
struct Seat {
    number: u64,
    start: Position,
    game: Playout,
}

impl Job {
    /// Plays the games with the given numbers, and delivers each of them once.
    /// Batched players get up to `batch_size` of them at once.
    pub fn play<R: Recorder>(
        &self,
        games: Range<u64>,
        batch_size: usize,
        deliver: Deliver<R>,
        workers: &Workers,
    ) -> Result<()> {
        if self.players.iter().any(Player::is_batched) {
            self.play_together(games, batch_size, deliver, workers)
        } else if self.players.iter().any(Player::calls_user) {
            // Enough for a native opponent's threads, and few enough that games end all the time.
            self.play_together(games, batch_size.min(16), deliver, workers)
        } else {
            self.play_apart(games, deliver, workers)
        }
    }

    /// About how long a game takes on one core.
    pub fn seconds_per_game(&self) -> f64 {
        const TURNS_EACH: f64 = 40.0;
        let turns =
            self.pairings.iter().flatten().map(|&player| self.players[player].seconds_per_turn());
        turns.sum::<f64>() * TURNS_EACH / self.pairings.len() as f64
    }

    fn pairing(&self, number: u64) -> [usize; 2] {
        self.pairings[(number % self.pairings.len() as u64) as usize]
    }

    fn seat(&self, number: u64) -> Seat {
        let start =
            self.setup.draw(&mut random::stream(mix(self.seed), number / self.games_per_opening));
        Seat { number, start, game: Playout::logged(start, random::stream(self.seed, number)) }
    }

    /// Each game from start to end on one thread.
    fn play_apart<R: Recorder>(
        &self,
        games: Range<u64>,
        deliver: Deliver<R>,
        workers: &Workers,
    ) -> Result<()> {
        const TASK_SECONDS: f64 = 3e-4;
        let per_task = ((TASK_SECONDS / self.seconds_per_game()) as u64).max(1);
        let tasks = (games.end - games.start).div_ceil(per_task) as usize;
        workers.for_each(0..tasks, |task| {
            let first = games.start + task as u64 * per_task;
            let (mut part, mut spare_log) = (R::default(), None);
            for number in first..games.end.min(first + per_task) {
                let Seat { start, mut game, .. } = self.seat(number);
                game.log = spare_log.or(game.log);
                let players = self.pairing(number).map(|player| &self.players[player]);
                while !self.setup.has_ended(&game) {
                    players[game.position.turn() as usize].play_turn(&mut game, workers)?;
                    if game.turns.is_multiple_of(1024) {
                        workers.check()?;
                    }
                }
                part.record(&start, &mut game)?;
                spare_log = game.log;
            }
            deliver(first, part);
            Ok(())
        })
    }

    /// Many games in step, a finished one giving its seat to the next.
    fn play_together<R: Recorder>(
        &self,
        games: Range<u64>,
        batch_size: usize,
        deliver: Deliver<R>,
        workers: &Workers,
    ) -> Result<()> {
        let (mut unplayed, mut seats) = (games, Vec::<Seat>::new());
        // Native players go first, so that a batched one finds its opponents' games waiting too.
        let mut order: Vec<usize> = (0..self.players.len()).collect();
        order.sort_by_key(|&player| self.players[player].is_batched());
        for player in order.into_iter().cycle() {
            workers.check()?;
            seats.extend(
                unplayed.by_ref().take(batch_size - seats.len()).map(|number| self.seat(number)),
            );
            if seats.is_empty() {
                break;
            }
            let mover = |seat: &Seat| -> Side { seat.game.position.turn() };
            let waiting = seats
                .iter_mut()
                .filter(|seat| self.pairing(seat.number)[mover(seat) as usize] == player);
            let mut waiting: Vec<&mut Playout> = waiting.map(|seat| &mut seat.game).collect();
            if !waiting.is_empty() {
                self.players[player].advance(&mut waiting, workers)?;
            }
            for mut seat in seats.extract_if(.., |seat| self.setup.has_ended(&seat.game)) {
                let mut part = R::default();
                part.record(&seat.start, &mut seat.game)?;
                deliver(seat.number, part);
            }
        }
        Ok(())
    }
}
