//! The learned engine's network.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::position::PyPosition;
use super::values::{PyMove, PyRules};
use crate::engine::learned::{Calibration, Network};

/// The learned engine's weights. An error in a file is worded to follow the file's name.
#[pyclass(name = "Network", module = "phutball._native", frozen)]
pub struct PyNetwork(pub Arc<Network>);

#[pymethods]
impl PyNetwork {
    #[classattr]
    const BYTES: usize = Network::BYTES;
    #[classattr]
    const TERMS: usize = Calibration::TERMS;

    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Network::read(file)?)))
    }

    /// Those of a score that a search of so many nodes has found.
    #[staticmethod]
    fn calibration_terms(rules: &PyRules, nodes: u64, score: f32) -> [f32; Calibration::TERMS] {
        Calibration::terms(rules.0, nodes, score)
    }

    /// The same network with these coefficients for the terms.
    fn calibrated(&self, coefficients: [f32; Calibration::TERMS]) -> Self {
        Self(Arc::new(self.0.calibrated(Calibration(coefficients))))
    }

    /// Its score with no search, and its near moves, likeliest first.
    fn instinct(&self, position: &PyPosition) -> PyResult<(f64, Vec<PyMove>)> {
        position.0.require_ongoing()?;
        let (score, moves) = self.0.instinct(&position.0);
        Ok((score.to_number(), moves.into_iter().map(PyMove).collect()))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }
}
