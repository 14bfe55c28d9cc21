//! Games that come from outside, before they are stored.

use std::io::Write;

use super::stored::{Step, Stored};
use super::{Columns, List};
use crate::error::{Result, refuse};
use crate::rules::Rules;
use crate::workers::Workers;

impl Columns {
    /// Replays every game, and rewrites `start`, `turns` and `winner` as self-play would store
    /// them. Gives the rules that all share, which must be `rules` if those are known. Errors
    /// count the games from `first_row`.
    pub fn check_and_complete(
        &mut self,
        mut rules: Option<Rules>,
        first_row: usize,
        workers: &Workers,
    ) -> Result<Option<Rules>> {
        let mut starts = List::default();
        for row in 0..self.len() {
            workers.check()?;
            let in_row = |why: crate::Error| why.at(format_args!("row {}", first_row + row));
            let game = Stored::new(self, row, None).map_err(in_row)?;
            let (own, shared) = (game.start.rules(), *rules.get_or_insert(game.start.rules()));
            if own != shared {
                refuse!(
                    Invalid,
                    "row {}: games under different rules cannot be joined: this one is on {own}, and those before it are on {shared}",
                    first_row + row
                );
            }
            write!(starts.values, "{}", game.start).expect("a Vec takes any write");
            starts.close()?;
            (self.winner[row], self.turns[row]) = play_checking_targets(&game).map_err(in_row)?;
        }
        self.start = starts;
        Ok(rules)
    }
}

fn play_checking_targets(game: &Stored) -> Result<(i8, u32)> {
    if let Some(value) = game.search_values.iter().find(|value| value.abs() > 1.0) {
        refuse!(Invalid, "a search value must be from -1 to 1, or NaN, not {value}");
    }
    let mut entries = game.policy_actions.iter().zip(game.policy_weights);
    game.play(|Step { index, before, .. }| {
        let (size, mut total) = (game.policy_size(index), 0.0);
        for (&action, &weight) in entries.by_ref().take(size.into()) {
            let is_sound = before.allows(before.decode(action)) && weight >= 0.0;
            total += if is_sound { weight } else { f32::NAN };
        }
        if size > 0 && !(0.99..=1.01).contains(&total) {
            refuse!(
                Invalid,
                "the policy in '{before}' must give legal actions weights that sum to 1"
            );
        }
        Ok(())
    })
}
