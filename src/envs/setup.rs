//! How games begin, and when they are cut off.

use std::ops::RangeInclusive;

use crate::error::{Result, refuse};
use crate::players::Playout;
use crate::random::{self, Rng};
use crate::rules::{Position, Rules};

/// The settings that environments, self-play and tournaments share.
#[derive(Clone, Debug)]
pub struct Setup {
    starts: Vec<Position>,
    opening: RangeInclusive<usize>,
    max_turns: u32,
}

impl Setup {
    /// Each game takes one of `starts` at random and adds men on random points, as many as it
    /// draws from `opening`.
    pub fn new(
        starts: Vec<Position>,
        opening: RangeInclusive<usize>,
        max_turns: u32,
    ) -> Result<Self> {
        let Some(first) = starts.first() else {
            refuse!(Invalid, "start is an empty list; it needs at least one position");
        };
        for start in &starts {
            start.require_rules(Some(first.rules()))?;
            let (room, most) = (start.placements().len(), *opening.end());
            if start.is_over() {
                refuse!(Invalid, "cannot start from '{start}': that game is over");
            } else if most > room {
                refuse!(
                    Invalid,
                    "opening={most} needs that many placements, but '{start}' allows {room}"
                );
            }
        }
        Ok(Self { starts, opening, max_turns })
    }

    /// The same settings with other starts.
    pub fn with_starts(&self, starts: Vec<Position>) -> Result<Self> {
        starts.iter().try_for_each(|start| start.require_rules(Some(self.rules())))?;
        Self::new(starts, self.opening.clone(), self.max_turns)
    }

    pub fn rules(&self) -> Rules {
        self.starts[0].rules()
    }

    pub fn starts(&self) -> &[Position] {
        &self.starts
    }

    pub fn opening(&self) -> RangeInclusive<usize> {
        self.opening.clone()
    }

    pub fn max_turns(&self) -> u32 {
        self.max_turns
    }

    /// The first position of a new game. The opening's men use up no turns.
    pub fn draw(&self, rng: &mut Rng) -> Position {
        self.draw_from(None, rng)
    }

    /// As [`Setup::draw`]. In the `round` that is given, the starts are taken in turn.
    #[inline]
    pub fn draw_from(&self, round: Option<u64>, rng: &mut Rng) -> Position {
        let (count, drawn) = (self.starts.len(), random::index(rng, self.starts.len()));
        let mut position =
            self.starts[round.map_or(drawn, |round| (round % count as u64) as usize)];
        let rules = position.rules();
        let (mut missing, most) = (*self.opening.start(), *self.opening.end());
        if missing < most {
            missing += random::index(rng, most - missing + 1);
        }
        while missing > 0 {
            let (row, col) = (random::index(rng, rules.rows()), random::index(rng, rules.cols()));
            let point = crate::rules::Point::new(row + 1, col);
            if position.is_free(point) {
                position.add_man_unchecked(point);
                missing -= 1;
            }
        }
        position
    }

    /// Whether the game has a winner or has used up its turns.
    #[inline]
    pub fn has_ended(&self, game: &Playout) -> bool {
        game.position.is_over() || game.turns >= self.max_turns
    }
}
