//! From a search's score to the odds of a win.
//!
//! What a lead is worth depends on the board, and on the nodes that it has stood up to.
//! So a network has coefficients that were fitted to its own games.

use bytemuck::{Pod, Zeroable};

use crate::engine::Score;
use crate::math::{exp, ln, tanh};
use crate::rules::Rules;

/// A score is the logarithm of the odds of a win. Near the centre, a row is worth about 1.
pub const SCORE_PER_LOGIT: i32 = 100;
pub const MOST_SCORE: i32 = 100 * SCORE_PER_LOGIT;

/// A score is multiplied by the exponential of the sum of its terms, each times its coefficient.
/// So zeros change nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Calibration(pub [f32; Calibration::TERMS]);

impl Calibration {
    pub const TERMS: usize = 16;

    /// Those of a score of so many logits. Their meaning is part of the network format.
    pub fn terms(rules: Rules, nodes: u64, logits: f32) -> [f32; Self::TERMS] {
        let length = ln(rules.rows().max(7) as f32 / 19.0);
        let effort = ln(nodes.clamp(30, 100_000) as f32 / 2000.0) / 4.0;
        let size = ln(1.0 + logits.abs().min(8.0));
        let narrowness = 4.0 / rules.cols().max(4) as f32;
        let option = f32::from(u8::from(rules.must_continue()));
        let square = length * length;
        [
            1.0,
            length,
            square,
            square * length,
            effort,
            effort * effort,
            effort * square,
            size,
            size * length,
            size * effort,
            size * square,
            size * size,
            size * size * length,
            narrowness,
            option,
            option * length,
        ]
    }

    /// The score of a search that had so many `nodes`. It keeps its sign, and a win stays a win.
    pub fn apply(&self, score: Score, rules: Rules, nodes: u64) -> Score {
        if score.turns_to_end().is_some() {
            return score;
        }
        let size = score.hundredths().abs() as f32;
        let terms = Self::terms(rules, nodes, size / SCORE_PER_LOGIT as f32);
        let sum: f32 = terms.iter().zip(self.0).map(|(term, weight)| term * weight).sum();
        let size = (size * exp(sum.clamp(-4.0, 4.0))).round() as i32;
        Score::advantage(size.clamp(1, MOST_SCORE) * score.hundredths().signum())
    }
}

/// From -1 to 1: the chance of a win less that of a loss.
pub fn value(score: Score) -> f32 {
    match score.turns_to_end() {
        Some(_) => score.hundredths().signum() as f32,
        None => tanh(score.hundredths() as f32 / (2 * SCORE_PER_LOGIT) as f32),
    }
}
