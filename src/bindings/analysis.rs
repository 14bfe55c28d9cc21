//! What searches find.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::values::move_tuple;
use crate::engine::{Score, classic};
use crate::mcts::Decision;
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
    depth: u8,
    nodes: u64,
}

impl Analysis {
    pub fn new(py: Python, found: classic::Analysis) -> PyResult<Self> {
        let classic::Analysis { line, score, depth, nodes } = found;
        Ok(Self { line: move_tuple(py, line)?, score: PyScore(score), depth, nodes })
    }
}

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct SearchResult {
    actions: Py<PyArray1<i64>>,
    policy: Py<PyArray2<f32>>,
    values: Py<PyArray1<f32>>,
}

impl SearchResult {
    pub fn new(py: Python, rules: Rules, found: &[Decision]) -> Self {
        let mut policy = Array2::zeros((found.len(), rules.num_actions()));
        for (row, decision) in found.iter().enumerate() {
            decision
                .policy
                .iter()
                .for_each(|&(action, weight)| policy[(row, action.into())] = weight);
        }
        Self {
            actions: PyArray1::from_iter(py, found.iter().map(|found| found.action.into()))
                .unbind(),
            policy: policy.into_pyarray(py).unbind(),
            values: PyArray1::from_iter(py, found.iter().map(|found| found.value)).unbind(),
        }
    }
}
