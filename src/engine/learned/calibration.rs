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

/// After a long search, a lead is worth far more on 11 rows than on 13, which no curve of a few terms
/// follows. So these lengths have coefficients of their own, and a board between two has a blend.
const LENGTHS: [usize; 7] = [7, 9, 11, 13, 15, 19, Rules::MAX_SIDE];
const PER_LENGTH: usize = 10;

impl Calibration {
    /// Those that all boards share, and then those of each length.
    pub const TERMS: usize = (1 + LENGTHS.len()) * PER_LENGTH;

    /// Those of a score of so many logits. Their meaning is part of the network format.
    pub fn terms(rules: Rules, nodes: u64, logits: f32) -> [f32; Self::TERMS] {
        let effort = ln(nodes.clamp(50, 50_000) as f32 / 2000.0) / 4.0;
        let size = ln(1.0 + logits.abs().min(8.0));
        let narrowness = 4.0 / rules.cols().max(4) as f32;
        let option = f32::from(u8::from(rules.must_continue()));
        let shared: [f32; PER_LENGTH] = [
            1.0,
            effort,
            effort * effort,
            size,
            size * size,
            size * effort,
            size * size * effort,
            narrowness,
            option,
            option * effort,
        ];
        let rows = rules.rows().max(LENGTHS[0]);
        let above = LENGTHS.partition_point(|&length| length < rows).max(1);
        let (shorter, longer) = (LENGTHS[above - 1], LENGTHS[above]);
        let share = (rows - shorter) as f32 / (longer - shorter) as f32;
        let mut terms = [[0.0; PER_LENGTH]; 1 + LENGTHS.len()];
        for (place, weight) in [(0, 1.0), (above, 1.0 - share), (above + 1, share)] {
            terms[place] = shared.map(|term| weight * term);
        }
        bytemuck::cast(terms)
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
