//! What searches find.

use pyo3::prelude::*;

use crate::engine::Score;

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
