//! The settings of games, and playing them in bulk.

use std::sync::atomic::{AtomicU64, Ordering};

use numpy::{Element, IntoPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{self, Int, Object, Seed};
use super::gil::without_gil_ticking;
use super::players::PyPlayer;
use super::position::PyPosition;
use super::values::PyRules;
use crate::arena::{Columns, Job, List};
use crate::batch::Setup;
use crate::rules::{Position, Rules};

#[pyclass(name = "Setup", module = "phutball._native", frozen)]
pub struct PySetup(pub Setup);

#[pymethods]
impl PySetup {
    #[new]
    fn new(
        rules: Option<&Object>,
        start: Option<&Object>,
        opening: Int,
        max_turns: Int,
    ) -> PyResult<Self> {
        let rules = arguments::rules(rules)?;
        let starts = match start {
            Some(start) => arguments::positions("start", start, rules)?,
            None => vec![Position::start(rules.unwrap_or(Rules::STANDARD))],
        };
        let opening = opening.within("opening", 0..=Rules::LARGEST.area())?;
        Ok(Self(Setup::new(starts, opening, max_turns.within("max_turns", 1..=1_000_000_000)?)?))
    }

    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.0.rules())
    }

    #[getter]
    fn starts(&self) -> Vec<PyPosition> {
        self.0.starts().iter().copied().map(PyPosition).collect()
    }

    #[getter]
    fn opening(&self) -> usize {
        self.0.opening()
    }

    #[getter]
    fn max_turns(&self) -> u32 {
        self.0.max_turns()
    }
}

#[pyclass(name = "Job", module = "phutball._native", frozen)]
pub struct PyJob(Job);

#[pymethods]
impl PyJob {
    #[new]
    fn new(
        setup: &PySetup,
        players: Vec<PyRef<PyPlayer>>,
        pairings: Vec<[usize; 2]>,
        games_per_opening: u64,
        seed: Seed,
    ) -> PyResult<Self> {
        if pairings.is_empty()
            || games_per_opening == 0
            || pairings.iter().flatten().any(|&index| index >= players.len())
        {
            return Err(PyValueError::new_err("a job needs pairings of its own players"));
        }
        let players = players.iter().map(|player| player.0.clone()).collect();
        Ok(Self(Job { setup: setup.0.clone(), players, pairings, games_per_opening, seed: seed.0 }))
    }

    #[getter]
    fn seconds_per_game(&self) -> f64 {
        self.0.seconds_per_game()
    }

    fn play<'py>(
        &self,
        py: Python<'py>,
        first: u64,
        count: u32,
        batch_size: std::num::NonZeroUsize,
        threads: usize,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let done = AtomicU64::new(0);
        let report = |py: Python| match &progress {
            Some(progress) => progress.call1(py, (done.swap(0, Ordering::Relaxed),)).map(drop),
            None => Ok(()),
        };
        let games = first..first + u64::from(count);
        let columns = without_gil_ticking(py, threads, report, |workers| {
            self.0.play(games, batch_size.get(), &done, workers)
        })?;
        report(py)?;
        arrays(py, columns)
    }
}

/// Each column under its name, and a list's offsets under `name.offsets`.
fn arrays(py: Python<'_>, columns: Columns) -> PyResult<Bound<'_, PyDict>> {
    fn add<T: Element>(arrays: &Bound<PyDict>, name: &str, list: List<T>) -> PyResult<()> {
        arrays.set_item(format!("{name}.offsets"), list.offsets.into_pyarray(arrays.py()))?;
        arrays.set_item(name, list.values.into_pyarray(arrays.py()))
    }
    let arrays = PyDict::new(py);
    add(&arrays, "start", columns.start)?;
    add(&arrays, "actions", columns.actions)?;
    add(&arrays, "policy_sizes", columns.policy_sizes)?;
    add(&arrays, "policy_actions", columns.policy_actions)?;
    add(&arrays, "policy_weights", columns.policy_weights)?;
    arrays.set_item("turns", columns.turns.into_pyarray(py))?;
    arrays.set_item("winner", columns.winner.into_pyarray(py))?;
    Ok(arrays)
}
