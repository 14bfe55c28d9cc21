//! What an engine finds.

use pyo3::prelude::*;

use super::values::{PyMove, moves};
use crate::engine::{Score, classic, learned};

/// The fields of Python's `Analysis`, which cross as a dict.
#[derive(IntoPyObject)]
pub struct Analysis {
    line: Vec<PyMove>,
    score: f64,
    depth: u8,
    nodes: u64,
}

impl Analysis {
    pub fn of_classic(classic::Analysis { line, score, depth, nodes }: classic::Analysis) -> Self {
        Self { line: moves(line), score: score.to_number(), depth, nodes }
    }

    /// One for each move, the best first, with its value and whether it is proved.
    pub fn of_learned(found: learned::Analysis) -> Vec<(Self, f32, bool)> {
        let learned::Analysis { choices, depth, nodes, .. } = found;
        let each = choices.into_iter().map(|learned::Choice { line, score, is_proved }| {
            let basics = Self { line: moves(line), score: score.to_number(), depth, nodes };
            (basics, learned::value(score), is_proved)
        });
        each.collect()
    }
}

/// The turns until the win or the loss that a score announces.
#[pyfunction]
pub fn turns_to_end(score: f64) -> Option<i32> {
    Score::from_number(score).turns_to_end()
}
