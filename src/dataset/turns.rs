//! Stored games as a table of turns, in board notation.

use super::stored::{Step, Stored};
use super::{List, Source};
use crate::agent::BoardAction;
use crate::error::Result;
use crate::memory;
use crate::rules::Rules;
use crate::workers::Workers;

/// One entry in each column for each turn.
#[derive(Default)]
pub struct Turns {
    pub game: Vec<i64>,
    /// From 1, both sides' counted.
    pub turn: Vec<i32>,
    pub side: Vec<i8>,
    pub r#move: List<u8>,
    /// Where the ball is after the move.
    pub ball: List<u8>,
    /// That of the turn's first action; NaN where no search ran.
    pub search_value: Vec<f32>,
}

impl Turns {
    pub fn of(rules: Rules, source: &Source, workers: &Workers) -> Result<Self> {
        // Twice what a turn of a placement takes, since the lists grow by doubling.
        memory::require(64 * source.games.actions.values.len(), "so many moves")?;
        let mut turns = Self::default();
        for (count, &pick) in source.picks.iter().enumerate() {
            if count % 256 == 255 {
                workers.check()?;
            }
            source.read(rules, pick, |game| turns.add(game, pick.index))?;
        }
        Ok(turns)
    }

    fn add(&mut self, game: &Stored, game_index: i64) -> Result<()> {
        let mut first_index = 0;
        game.verify(|Step { index, turns, before, decoded, after }| {
            let (is_first, text) = (index == first_index, &mut self.r#move.values);
            match decoded {
                BoardAction::Place(point) => point.write(text),
                BoardAction::Hop(_) => {
                    if is_first {
                        before.ball().write(text);
                    }
                    text.push(b'-');
                    after.ball().write(text);
                }
                BoardAction::Stop if is_first => text.extend(b"stop"),
                BoardAction::Stop => {}
            }
            if after.is_jumping() {
                return Ok(());
            }
            self.game.push(game_index);
            self.turn.push(turns as i32 + 1);
            self.side.push(before.turn() as i8);
            self.search_value.push(game.search_value(first_index));
            first_index = index + 1;
            after.ball().write(&mut self.ball.values);
            self.ball.close()?;
            self.r#move.close()
        })
    }
}
