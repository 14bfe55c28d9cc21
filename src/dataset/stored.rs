//! Reading games back from their columns. Nothing in them is trusted.

use super::Columns;
use crate::agent::{Action, BoardAction};
use crate::error::{Error, Result, refuse};
use crate::notation::parse_position;
use crate::rules::{Position, Rules};

/// Some of a shard's games, and what to call them in an error.
#[derive(Default)]
pub struct Source {
    pub name: String,
    pub games: Columns,
    /// The number of each of `games`.
    pub numbers: Vec<i64>,
    /// Those that are wanted, in order.
    pub picks: Vec<Pick>,
}

#[derive(Clone, Copy)]
pub struct Pick {
    pub row: usize,
    /// The game's index in the caller's dataset.
    pub index: i64,
}

impl Source {
    /// Shows a game to `read`, and names it in any error.
    pub(super) fn read(
        &self,
        rules: Rules,
        pick: Pick,
        read: impl FnOnce(&Stored) -> Result<()>,
    ) -> Result<()> {
        Stored::new(&self.games, pick.row, Some(rules)).and_then(|game| read(&game)).map_err(
            |why| match (why, self.numbers.get(pick.row)) {
                (why @ Error::Memory(_), _) | (why, None) => why,
                (why, Some(number)) => {
                    Error::Invalid(format!("{}: game {number} does not replay: {why}", self.name))
                }
            },
        )
    }
}

/// One game, whose lists have the lengths that they should.
pub(super) struct Stored<'a> {
    pub start: Position,
    pub actions: &'a [Action],
    pub turns: u32,
    pub winner: i8,
    pub resigned: bool,
    pub policy_sizes: &'a [u8],
    pub policy_actions: &'a [Action],
    pub policy_weights: &'a [f32],
    pub search_values: &'a [f32],
}

/// An action, and where it was played.
pub(super) struct Step<'a> {
    /// Its place among the game's actions.
    pub index: usize,
    /// How many turns had ended.
    pub turns: u32,
    pub before: &'a Position,
    pub decoded: BoardAction,
    pub after: &'a Position,
}

impl<'a> Stored<'a> {
    pub fn new(games: &'a Columns, row: usize, rules: Option<Rules>) -> Result<Self> {
        let missing = || Error::Invalid("a column is missing".into());
        let start = games.start.get(row).ok_or_else(missing)?;
        let game = Self {
            start: parse_position(&String::from_utf8_lossy(start), rules)?,
            actions: games.actions.get(row).ok_or_else(missing)?,
            turns: *games.turns.get(row).ok_or_else(missing)?,
            winner: *games.winner.get(row).ok_or_else(missing)?,
            resigned: *games.resigned.get(row).ok_or_else(missing)?,
            policy_sizes: games.policy_sizes.get(row).ok_or_else(missing)?,
            policy_actions: games.policy_actions.get(row).ok_or_else(missing)?,
            policy_weights: games.policy_weights.get(row).ok_or_else(missing)?,
            search_values: games.search_values.get(row).ok_or_else(missing)?,
        };
        let is_one_each = |len| len == 0 || len == game.actions.len();
        let entries: usize = game.policy_sizes.iter().map(|&size| usize::from(size)).sum();
        let highest = game.policy_actions.iter().copied().max().unwrap_or(0);
        if !is_one_each(game.policy_sizes.len())
            || entries != game.policy_actions.len()
            || entries != game.policy_weights.len()
            || highest > game.start.rules().stop_action()
        {
            refuse!(Invalid, "its policies do not fit its actions");
        } else if !is_one_each(game.search_values.len()) {
            refuse!(Invalid, "its search values do not fit its actions");
        }
        Ok(game)
    }

    /// NaN where no search ran.
    pub fn search_value(&self, index: usize) -> f32 {
        self.search_values.get(index).copied().unwrap_or(f32::NAN)
    }

    pub fn policy_size(&self, index: usize) -> u8 {
        self.policy_sizes.get(index).copied().unwrap_or(0)
    }

    /// Shows each action to `visit`, and checks the stored result.
    #[inline]
    pub fn verify(&self, visit: impl FnMut(Step) -> Result<()>) -> Result<()> {
        let (winner, turns) = self.play(visit)?;
        if winner != self.winner {
            refuse!(Invalid, "its actions do not lead to the stored winner");
        } else if turns != self.turns {
            refuse!(Invalid, "its actions make {turns} turns, not {}", self.turns);
        }
        Ok(())
    }

    /// Shows each action to `visit`, and gives the winner and the turns that they come to. After
    /// a resignation, the winner is the stored one.
    #[inline]
    pub fn play(&self, mut visit: impl FnMut(Step) -> Result<()>) -> Result<(i8, u32)> {
        let (mut position, mut turns) = (self.start, 0);
        for (index, &action) in self.actions.iter().enumerate() {
            let decoded = position.check_action(position.rules().action(action)?)?;
            let before = position;
            position.apply_unchecked(decoded);
            visit(Step { index, turns, before: &before, decoded, after: &position })?;
            turns += u32::from(!position.is_jumping());
        }
        if position.is_jumping() && !self.actions.is_empty() {
            refuse!(IllegalMove, "the actions end in the middle of a jump");
        }
        match (self.resigned, position.winner()) {
            (false, _) => Ok((position.winner_code(), turns)),
            (true, None) if self.winner >= 0 => Ok((self.winner, turns)),
            (true, None) => refuse!(Invalid, "a game that was resigned needs a winner"),
            (true, Some(_)) => refuse!(Invalid, "it ends in a goal, so it was not resigned"),
        }
    }
}
