//! Having the wins and losses that a search announces proved, by a prover that the caller supplies.

use super::root::Choice;
use crate::budget::Budget;
use crate::engine::Score;
use crate::error::Result;
use crate::rules::{Position, Side};

/// The prover may have as many nodes as the search has had, and this many in any case.
const LEAST_NODES: u64 = 2000;

/// Whether it has proved, within a budget, that a side wins in so many turns of its own.
pub type Prover<'a> = &'a mut dyn FnMut(&Position, Side, u16, &mut Budget) -> Result<bool>;

pub struct Verdicts<'a> {
    prover: Option<Prover<'a>>,
    budget: Budget<'a>,
    proved: Vec<(Position, Side, u16)>,
}

impl<'a> Verdicts<'a> {
    pub fn new(prover: Option<Prover<'a>>, budget: Budget<'a>) -> Self {
        Self { prover, budget, proved: Vec::new() }
    }

    pub fn nodes(&self) -> u64 {
        self.budget.used()
    }

    /// Marks the choices that it can prove. The search has had `searched` nodes, of a `limit`
    /// that the two share.
    pub fn settle(
        &mut self,
        root: &Position,
        choices: &mut [Choice],
        searched: u64,
        limit: u64,
    ) -> Result<()> {
        let Some(prover) = &mut self.prover else { return Ok(()) };
        let share = searched.max(LEAST_NODES).min(limit.saturating_sub(searched));
        self.budget.allow(share.saturating_sub(self.budget.used()));
        for (place, choice) in
            choices.iter_mut().enumerate().filter(|(_, choice)| !choice.is_proved)
        {
            let Some(length) = choice.score.turns_to_end() else { continue };
            let winner = if choice.score > Score::default() { root.turn() } else { !root.turn() };
            // The loss of the best move is that of the position, and so of every other move too.
            let is_lost = place == 0 && winner != root.turn();
            let position = if is_lost { *root } else { root.play(&choice.line[0])? };
            let turns = length as u16 / 2;
            let is_known = |known: &(Position, Side, u16)| {
                (known.0, known.1) == (position, winner) && known.2 <= turns
            };
            if self.proved.iter().any(is_known) {
                choice.is_proved = true;
            } else if self.budget.left() > 0
                && !position.is_over()
                && prover(&position, winner, turns, &mut self.budget)?
            {
                choice.is_proved = true;
                self.proved.push((position, winner, turns));
            }
        }
        Ok(())
    }
}
