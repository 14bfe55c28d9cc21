//! What a step is worth to whoever acted.
//!
//! Shaping adds the change in a potential, which leaves the best policy as it is (Ng, Harada and
//! Russell, "Policy invariance under reward transformations", 1999).

use super::{Config, Phase, Report, Slot};
use crate::error::Result;
use crate::memory;
use crate::rules::Side;

impl Slot {
    /// 1 if the agent has won, -1 if it has lost, and otherwise 0.
    pub fn result(&self) -> i8 {
        match self.phase {
            Phase::Scored if self.game.position.winner() == Some(self.agent) => 1,
            Phase::Scored | Phase::Forfeited => -1,
            _ => 0,
        }
    }

    /// The ball's row, from -1 on the line that `side` defends to 1 on the other, and 0 once the
    /// game has a winner. A game that is cut off keeps it, since learners go on from its value.
    fn potential(&self, side: Side) -> f64 {
        let (position, rules) = (&self.game.position, self.game.position.rules());
        if self.phase == Phase::Forfeited || position.is_over() {
            return 0.0;
        }
        let (row, rows) = (rules.progress(position.ball(), side) as f64, rules.rows() as f64);
        (2.0 * row - rows - 1.0) / (rows - 1.0)
    }
}

impl Config {
    /// Notes each game's potential for the side that is about to act, if rewards are shaped.
    pub(super) fn note_potentials(&self, slots: &[Slot], potentials: &mut Vec<f64>) -> Result<()> {
        if self.shaping > 0.0 {
            memory::resize(potentials, slots.len(), "so many environments")?;
            for (potential, slot) in potentials.iter_mut().zip(slots) {
                let side =
                    if self.league.is_some() { slot.agent } else { slot.game.position.turn() };
                *potential = slot.potential(side);
            }
        }
        Ok(())
    }

    /// Writes the rewards of the step that began at the potentials `before`.
    pub(super) fn reward(&self, slots: &[Slot], before: &[f64], report: &mut Report) {
        let Report { rewards, ended, .. } = report;
        // A step that only begins an episode is worth nothing.
        let shaped = |index: usize, slot: &Slot| match before.get(index) {
            Some(before) if slot.steps > 0 => self.shaping * (slot.potential(slot.agent) - before),
            _ => 0.0,
        };
        rewards.fill(0.0);
        for (index, slot) in slots[..before.len()].iter().enumerate() {
            rewards[index] = shaped(index, slot);
        }
        for (index, slot) in ended {
            rewards[*index] = f64::from(slot.result()) + shaped(*index, slot);
        }
    }
}
