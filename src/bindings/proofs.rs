//! Forced wins and proofs.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use super::convert::arguments::{self, Int, Object};
use super::network::PyNetwork;
use super::position::{PyPosition, read_position};
use super::runtime::gil::{thread_count, without_gil, without_gil_ticking};
use super::values::{PyMove, move_tuple};
use crate::budget::Budget;
use crate::proof::{Forced, MAX_TURNS, Progress, Proof, Solver};
use crate::rules::Side;

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct ForcedWin {
    first: Py<PyMove>,
    turns: u8,
}

#[pyfunction]
pub fn forced_win(
    py: Python,
    network: &PyNetwork,
    position: &Object,
    turns: Int,
    max_nodes: Option<Int>,
    seconds: Option<&Object>,
) -> PyResult<Option<ForcedWin>> {
    let (position, most) = (read_position(position, None)?, turns.within("turns", 1..=MAX_TURNS)?);
    let (max_nodes, time) = (nodes(max_nodes)?, arguments::seconds(seconds)?);
    let found = without_gil(py, 1, |workers| {
        let budget = &mut Budget::new(max_nodes, time.map(|time| Instant::now() + time), workers);
        Forced::new(&network.0, &position).quickest(most, budget)
    })?;
    found.map(|(mv, turns)| Ok(ForcedWin { first: Py::new(py, PyMove(mv))?, turns })).transpose()
}

fn nodes(max_nodes: Option<Int>) -> PyResult<u64> {
    max_nodes.map_or(Ok(u64::MAX), |nodes| nodes.within("max_nodes", 1..=u64::MAX))
}

#[pyclass(name = "Solver", module = "phutball._native", frozen)]
pub struct PySolver {
    solver: Solver,
    threads: usize,
}

#[pymethods]
impl PySolver {
    #[new]
    fn new(
        network: &PyNetwork,
        max_nodes: Option<Int>,
        seconds: Option<&Object>,
        max_megabytes: Int,
        threads: Option<Int>,
    ) -> PyResult<Self> {
        // The most is what keeps the index of each step within an answer's 31 bits.
        let megabytes: usize = max_megabytes.within("max_megabytes", 1..=200_000)?;
        let solver = Solver {
            network: network.0.clone(),
            max_nodes: nodes(max_nodes)?,
            time: arguments::seconds(seconds)?,
            max_bytes: megabytes.saturating_mul(1 << 20),
        };
        Ok(Self { solver, threads: thread_count(threads)? })
    }

    fn solve(&self, py: Python, position: &PyPosition, tick: Py<PyAny>) -> PyResult<PyProof> {
        let progress = Progress::default();
        let counts = || (progress.nodes.load(Relaxed), progress.steps.load(Relaxed));
        let found = without_gil_ticking(
            py,
            self.threads,
            |py| tick.call1(py, counts()).map(drop),
            |workers| self.solver.solve(&position.0, &progress, workers),
        );
        found.map(PyProof)
    }
}

#[pyclass(name = "Proof", module = "phutball._native", frozen)]
pub struct PyProof(Proof);

#[pymethods]
impl PyProof {
    #[new]
    fn new(py: Python, file: &[u8]) -> PyResult<Self> {
        without_gil(py, 1, |_| Proof::read(file)).map(Self)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    #[getter]
    fn position(&self) -> PyPosition {
        PyPosition(*self.0.position())
    }

    #[getter]
    fn winner(&self) -> Side {
        self.0.winner()
    }

    #[getter]
    fn turns(&self) -> u16 {
        self.0.turns()
    }

    #[getter]
    fn size(&self) -> usize {
        self.0.steps().len()
    }

    fn choose(&self, position: &Object) -> PyResult<PyMove> {
        // Text that names no board is read as being on the proof's.
        let rules = (!position.is_instance_of::<PyPosition>()).then(|| self.0.position().rules());
        Ok(PyMove(self.0.choose(&read_position(position, rules)?)?))
    }

    fn line(&self, py: Python) -> PyResult<Py<PyTuple>> {
        let line =
            without_gil(py, 1, |workers| self.0.line(&mut Budget::new(u64::MAX, None, workers)))?;
        move_tuple(py, line)
    }

    fn check(&self, py: Python) -> PyResult<()> {
        without_gil(py, 1, |workers| self.0.check(&mut Budget::new(u64::MAX, None, workers)))
    }
}
