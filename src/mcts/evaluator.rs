//! What judges positions for the search: a network, as a rule.

use std::sync::Arc;

use crate::agent::{Buffers, Roll};
use crate::error::{Result, refuse};
use crate::kernels::Kernel;
use crate::rules::{Position, Rules};

/// Judges many positions at once.
pub trait Evaluator: Send + Sync {
    /// Begins a series of batches. So many `threads` can help to judge one.
    fn open(&self, threads: usize) -> Box<dyn Exchange + '_>;
}

/// Reads the answers to one batch, and shows the positions of the next.
pub type Work<'a> = &'a mut (dyn FnMut(Answers, &mut Buffers) -> Result<()> + Send);

/// The evaluator lends its own arrays both ways, so that nothing is copied, and so that the
/// search's threads read one batch and write the next in a single pass over the trees.
pub trait Exchange: Send {
    /// Runs `work` with the latest answers, and with room for `rows` positions.
    fn show(&mut self, rules: Rules, rows: usize, work: Work) -> Result<()>;

    /// Evaluates the batch that was shown last, which holds these `positions`.
    fn evaluate(&mut self, positions: Arc<Vec<Position>>, reading: Reading) -> Result<()>;
}

/// When answers are read. An evaluator may write each batch's answers over those of the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    AtOnce,
    /// During its next call or after it, so they must be copied.
    Later,
}

/// A row of logits and a value for each position. Neither has been checked.
#[derive(Clone, Copy)]
pub struct Answers<'a> {
    pub logits: &'a [f32],
    pub values: &'a [f32],
}

/// What is said of one position.
#[derive(Clone, Copy)]
pub(super) struct Answer<'a> {
    pub row: usize,
    /// The position's own mask, since the logits of illegal actions are ignored.
    pub mask: &'a [u8],
    pub logits: &'a [f32],
    pub value: f32,
}

impl Answer<'_> {
    /// Lends `take` the same answer with its actions rolled.
    #[inline(never)]
    pub fn rolled<T>(self, roll: Roll, take: impl FnOnce(Answer) -> T) -> T {
        const MOST: usize = Rules::LARGEST.num_actions();
        let len = self.logits.len();
        let (mask, logits) = (&mut [0; MOST][..len], &mut [0.0; MOST][..len]);
        roll.copy(self.mask, mask);
        roll.copy(self.logits, logits);
        take(Answer { mask, logits, ..self })
    }

    /// From -1 to 1, for the side to move.
    #[inline]
    pub fn checked_value(&self) -> Result<f32> {
        let Self { row, value, .. } = *self;
        // Rounding may take a value a little past its bound.
        if !(-1.001..=1.001).contains(&value) {
            refuse!(
                Invalid,
                "the evaluator's values must be from -1 to 1, not {value} as in row {row}"
            );
        }
        Ok(value.clamp(-1.0, 1.0))
    }

    /// Checks the logits, and writes them as [`odds`].
    #[inline]
    pub fn write_odds(&self, odds: &mut [u8]) -> Result<()> {
        if !Kernel::Fastest.fill_odds(odds, self.mask, self.logits)
            && let Some(logit) = self.logits.iter().find(|x| x.is_nan() || **x == f32::INFINITY)
        {
            refuse!(
                Invalid,
                "the evaluator's logits hold {logit} in row {}; each must be finite or -inf",
                self.row
            );
        }
        Ok(())
    }
}
