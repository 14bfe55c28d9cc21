//! The settings of games, and playing them in bulk.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{self, Int, Object, Seed};
use super::columns::PyFinished;
use super::gil::without_gil_ticking;
use super::players::PyPlayer;
use super::position::PyPosition;
use super::values::PyRules;
use crate::arena::Job;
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
        let players = players.iter().map(|player| player.player.clone()).collect();
        Ok(Self(Job { setup: setup.0.clone(), players, pairings, games_per_opening, seed: seed.0 }))
    }

    #[getter]
    fn seconds_per_game(&self) -> f64 {
        self.0.seconds_per_game()
    }

    #[allow(clippy::too_many_arguments)]
    fn play(
        &self,
        py: Python,
        first: u64,
        count: u32,
        batch_size: std::num::NonZeroUsize,
        threads: usize,
        finished: &PyFinished,
        tick: Py<PyAny>,
    ) -> PyResult<()> {
        let (games, finished) = (first..first + u64::from(count), &finished.0);
        let deliver = |first, part| finished.add(first, part);
        without_gil_ticking(
            py,
            threads,
            |py| tick.call0(py).map(drop),
            |workers| self.0.play(games, batch_size.get(), &deliver, workers),
        )
    }
}
