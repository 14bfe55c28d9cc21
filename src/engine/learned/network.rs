//! The network's weights, and what they make of inputs.
//!
//! The embeddings of a position's inputs are summed to a hidden layer. One small layer turns that
//! into a score. Another turns it into a query, whose product with the summed embeddings of a
//! move's inputs is that move's logit.

use bytemuck::{Pod, Zeroable};

use super::calibration::{Calibration, MOST_SCORE, SCORE_PER_LOGIT};
use super::inputs::{MOVE_INPUTS, POSITION_INPUTS};
use crate::engine::Score;
use crate::kernels::layers::{ACTIVATION_BITS, HIDDEN, Head, Layer, WEIGHT_BITS, dot};

/// The integer that stands for 1 in the embeddings of moves, as a power of two.
pub const MOVE_BITS: u32 = 8;
/// Logits of moves are in these parts of a bit.
pub const PARTS_OF_A_BIT: i32 = 16;

/// In the order of the file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Weights {
    /// On the scale of the activations.
    pub positions: [[u8; HIDDEN]; POSITION_INPUTS],
    pub value: Layer,
    /// It has no bias: any unit that is always on serves as one.
    pub output: Head,
    pub policy: Layer,
    pub moves: [Head; MOVE_INPUTS],
    pub calibration: Calibration,
}

impl Weights {
    /// From the activations of the value layer.
    #[inline(always)]
    pub fn score(&self, head: &Head) -> Score {
        let logit = i64::from(dot(head, &self.output));
        let hundredths =
            logit * i64::from(SCORE_PER_LOGIT) / (1 << (ACTIVATION_BITS + WEIGHT_BITS));
        Score::advantage((hundredths as i32).clamp(-MOST_SCORE, MOST_SCORE))
    }
}

/// From the product of the query and a move's embeddings.
#[inline(always)]
pub fn logit(product: i32) -> i32 {
    product >> (ACTIVATION_BITS + MOVE_BITS - PARTS_OF_A_BIT.ilog2())
}
