//! Forced wins and proofs.

use std::time::Instant;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use super::convert::arguments::{self, Int, Object};
use super::network::PyNetwork;
use super::position::{PyPosition, read_position};
use super::runtime::gil::{thread_count, without_gil, without_gil_ticking};
use super::values::{PyMove, move_tuple, moves};
use crate::budget::Budget;
use crate::error::Error;
use crate::proof::{Forced, MAX_TURNS, Proof, Solver, Work};
use crate::rules::Side;

/// The first move of a quickest win, and its turns.
#[pyfunction]
pub fn forced_win(
    py: Python,
    network: &PyNetwork,
    position: &Object,
    turns: Int,
    max_nodes: Option<Int>,
    seconds: Option<&Object>,
) -> PyResult<Option<(PyMove, u8)>> {
    let (position, most) = (read_position(position, None)?, turns.within("turns", 1..=MAX_TURNS)?);
    let (max_nodes, time) = (nodes(max_nodes)?, arguments::seconds(seconds)?);
    let found = without_gil(py, 1, |workers| {
        let budget = &mut Budget::new(max_nodes, time.map(|time| Instant::now() + time), workers);
        Forced::new(&network.0, &position).quickest(most, budget)
    })?;
    Ok(found.map(|(mv, turns)| (PyMove(mv), turns)))
}

/// Every first move of a quickest win of 2 or more turns, and those turns. The test suite's maker
/// uses it.
#[pyfunction]
pub fn quickest_wins(
    py: Python,
    network: &PyNetwork,
    position: &PyPosition,
    turns: Int,
    max_nodes: Int,
) -> PyResult<Option<(Vec<PyMove>, u8)>> {
    let (most, max_nodes) = (turns.within("turns", 2..=MAX_TURNS)?, nodes(Some(max_nodes))?);
    without_gil(py, 1, |workers| {
        let budget = &mut Budget::new(max_nodes, None, workers);
        let mut forced = Forced::new(&network.0, &position.0);
        let Some((_, turns @ 2..)) = forced.quickest(most, budget)? else { return Ok(None) };
        Ok(Some((moves(forced.winning_moves(turns, budget)?), turns)))
    })
}

fn nodes(max_nodes: Option<Int>) -> PyResult<u64> {
    max_nodes.map_or(Ok(u64::MAX), |nodes| nodes.within("max_nodes", 1..=u64::MAX))
}

/// A search for a proof, which goes on from the bytes of a `checkpoint` if it is given any.
#[pyclass(name = "Proving", module = "phutball._native", frozen)]
pub struct PyProving {
    solver: Solver,
    threads: usize,
    work: Work,
}

#[pymethods]
impl PyProving {
    /// The `checkpoint` comes with its file's name, for errors.
    #[new]
    fn new(
        network: &Bound<PyNetwork>,
        position: &PyPosition,
        max_nodes: Option<Int>,
        seconds: Option<&Object>,
        max_megabytes: Int,
        threads: Option<Int>,
        checkpoint: Option<(String, Bound<PyBytes>)>,
    ) -> PyResult<Self> {
        // The most is what keeps the index of each step within an answer's 31 bits.
        let megabytes: usize = max_megabytes.within("max_megabytes", 1..=200_000)?;
        let solver = Solver {
            network: network.get().0.clone(),
            max_nodes: nodes(max_nodes)?,
            time: arguments::seconds(seconds)?,
            max_bytes: megabytes.saturating_mul(1 << 20),
        };
        let (threads, position) = (thread_count(threads)?, &position.0);
        position.require_ongoing()?;
        let work = match checkpoint.as_ref().map(|(name, file)| (name, file.as_bytes())) {
            None => Work::new(position),
            Some((name, file)) => without_gil(network.py(), 1, |_| {
                Work::read(file, position).map_err(|error| match error {
                    Error::Invalid(why) => Error::Invalid(format!("{name} {why}")),
                    other => other,
                })
            })?,
        };
        Ok(Self { solver, threads, work })
    }

    /// `tick` is told the nodes and the patterns so far.
    fn run(&self, tick: Object) -> PyResult<PyProof> {
        let (py, tick) = (tick.py(), tick.unbind());
        let found = without_gil_ticking(
            py,
            self.threads,
            |py| tick.call1(py, self.work.counts()).map(drop),
            |workers| self.solver.solve(&self.work, workers),
        );
        found.map(PyProof)
    }

    /// Its checkpoint. `tick` may ask for that.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let file = without_gil(py, 1, |_| self.work.to_bytes())?;
        PyBytes::new_with(py, file.len(), |bytes| {
            bytes.copy_from_slice(&file);
            Ok(())
        })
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
