//! What the engine finds.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::values::move_tuple;
use crate::engine::{Score, classic};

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
