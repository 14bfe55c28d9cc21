//! One of a job's games, and when it ends.

use super::Job;
use crate::error::Result;
use crate::players::{Log, Playout};
use crate::random::{self, Rng, mix};
use crate::rules::Position;

/// One game in so many is played to its end, to show how often resigning is a mistake.
const PLAYED_ON: u32 = 10;

#[derive(Clone)]
pub struct Game {
    pub number: u64,
    pub start: Position,
    pub playout: Playout,
    /// Whether the side that played the last turn gave up after it.
    pub is_resigned: bool,
    /// A side resigns after a turn that it began with a search's value of at most this.
    hopeless: Option<f32>,
    /// How many actions came before the turn under way, if a side may resign.
    turn_began: usize,
}

impl Game {
    /// 0 for Red, 1 for Blue, and -1 for none.
    pub fn winner_code(&self) -> i8 {
        let position = &self.playout.position;
        if self.is_resigned { position.turn() as i8 } else { position.winner_code() }
    }

    /// It must be called after each turn, and may be called at any other time.
    #[inline]
    pub(super) fn consider_resigning(&mut self) {
        let Playout { log, position, .. } = &self.playout;
        if let (Some(hopeless), Some(log)) = (self.hopeless, log)
            && !position.is_jumping()
        {
            let first = std::mem::replace(&mut self.turn_began, log.actions.len());
            let is_hopeless = log.values.get(first).is_some_and(|&value| value <= hopeless);
            self.is_resigned |= is_hopeless && !position.is_over();
        }
    }
}

impl Job {
    pub(super) fn begin(&self, number: u64) -> Game {
        let round = self.starts_in_turn.then(|| number / self.pairings.len() as u64);
        let mut rng = random::stream(mix(self.seed), number / self.games_per_opening);
        let start = self.setup.draw_from(round, &mut rng);
        let hopeless = self.resign.filter(|_| rng.u32(..PLAYED_ON) != 0).map(|bound| -bound);
        let playout = Playout::logged(start, random::stream(self.seed, number));
        Game { number, start, playout, is_resigned: false, hopeless, turn_began: 0 }
    }

    /// A game that has been played as far as its `log` goes, and whose generator has come to `rng`.
    pub fn resume(&self, number: u64, start: Position, log: Log, rng: Rng) -> Result<Game> {
        start.require_rules(Some(self.setup.rules()))?;
        let mut game = Game { start, playout: Playout::new(start, rng), ..self.begin(number) };
        for (played, &action) in (1..).zip(&log.actions) {
            let playout = &mut game.playout;
            playout.apply(playout.position.check_action(start.rules().action(action)?)?);
            if !playout.position.is_jumping() {
                game.turn_began = played;
            }
        }
        game.playout.log = Some(Box::new(log));
        Ok(game)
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
}
