//! What judges positions for the search: a network, as a rule.

use std::sync::Arc;

use crate::agent::Buffers;
use crate::error::{Result, refuse};
use crate::rules::{Position, Rules};

/// Judges many positions at once.
pub trait Evaluator: Send + Sync {
    /// Begins a series of batches.
    fn open(&self) -> Box<dyn Exchange + '_>;
}

/// Reads the answers to one batch, and shows the positions of the next.
pub type Work<'a> = &'a mut (dyn FnMut(Answers, &mut Buffers) -> Result<()> + Send);

/// The evaluator lends its own arrays both ways, so that nothing is copied, and so that the
/// search's threads read one batch and write the next in a single pass over the trees.
pub trait Exchange: Send {
    /// Evaluates the batch that the last `work` showed, unless it is not `asked`. Then runs `work`
    /// with the answers, and with room for `rows` positions.
    fn exchange(
        &mut self,
        asked: Option<Arc<Vec<Position>>>,
        rules: Rules,
        rows: usize,
        work: Work,
    ) -> Result<()>;
}

/// A row of logits and a value for each position. Neither has been checked.
#[derive(Clone, Copy, Default)]
pub struct Answers<'a> {
    pub logits: &'a [f32],
    pub values: &'a [f32],
}

impl<'a> Answers<'a> {
    /// Logits that are finite or `-inf`, and a value from -1 to 1 for the side to move.
    #[inline]
    pub(super) fn get(self, row: usize, actions: usize) -> Result<(&'a [f32], f32)> {
        let (logits, value) = (&self.logits[row * actions..][..actions], self.values[row]);
        let is_usable = |logit: &f32| *logit < f32::INFINITY;
        // The fold has no early exit, so it is vectorised.
        if !logits.iter().fold(true, |all, logit| all & is_usable(logit))
            && let Some(logit) = logits.iter().find(|logit| !is_usable(logit))
        {
            refuse!(
                Invalid,
                "the evaluator's logits hold {logit} in row {row}; each must be finite or -inf"
            );
        }
        // Rounding may take a value a little past its bound.
        if !(-1.001..=1.001).contains(&value) {
            refuse!(
                Invalid,
                "the evaluator's values must be from -1 to 1, not {value} as in row {row}"
            );
        }
        Ok((logits, value.clamp(-1.0, 1.0)))
    }
}
