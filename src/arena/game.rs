//! One of a job's games, and when it ends.

use crate::error::Result;
use crate::players::{Log, Playout};
use crate::random::Rng;
use crate::rules::Position;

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
    pub(super) fn new(number: u64, start: Position, rng: Rng, hopeless: Option<f32>) -> Self {
        let playout = Playout::logged(start, rng);
        Self { number, start, playout, is_resigned: false, hopeless, turn_began: 0 }
    }

    /// The game of this number as it was: played from `start` as far as `log` goes, with its
    /// generator come to `rng`.
    pub fn resumed(self, start: Position, log: Log, rng: Rng) -> Result<Self> {
        start.require_rules(Some(self.start.rules()))?;
        let mut game = Self::new(self.number, start, rng, self.hopeless);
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
