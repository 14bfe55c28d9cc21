//! What the engine finds.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::values::move_tuple;
use crate::engine::{Score, classic, learned};
use crate::rules::Rules;

/// A score, which users see as a number.
#[pyclass(name = "Score", module = "phutball._native", frozen)]
#[derive(Clone, Copy)]
pub struct PyScore(pub Score);

#[pymethods]
impl PyScore {
    #[new]
    fn new(number: f64) -> Self {
        Self(Score::from_number(number))
    }

    fn __float__(&self) -> f64 {
        self.0.to_number()
    }

    #[getter]
    fn turns_to_end(&self) -> Option<i32> {
        self.0.turns_to_end()
    }
}

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Analysis {
    line: Py<PyTuple>,
    score: PyScore,
    value: f32,
    proved: bool,
    depth: u8,
    nodes: u64,
}

impl Analysis {
    pub fn of_classic(py: Python, found: classic::Analysis, rules: Rules) -> PyResult<Self> {
        let classic::Analysis { line, score, depth, nodes } = found;
        let (line, value) = (move_tuple(py, line)?, score.to_value(rules));
        Ok(Self { line, score: PyScore(score), value, proved: false, depth, nodes })
    }

    /// One for each move, the best first.
    pub fn of_learned(py: Python, found: learned::Analysis) -> PyResult<Vec<Self>> {
        let learned::Analysis { choices, depth, nodes, .. } = found;
        let each = choices.into_iter().map(|learned::Choice { line, score, is_proved }| {
            let (line, value) = (move_tuple(py, line)?, learned::value(score));
            Ok(Self { line, score: PyScore(score), value, proved: is_proved, depth, nodes })
        });
        each.collect()
    }
}
