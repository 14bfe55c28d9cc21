//! The settings of games, and playing them in bulk.

use std::ops::RangeInclusive;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::columns::PyFinished;
use super::convert::arguments::{self, Int, Object, Seed};
use super::players::PyPlayer;
use super::position::PyPosition;
use super::positions::read_positions;
use super::runtime::gil::without_gil_ticking;
use super::values::read_rules;
use crate::arena::{Deliver, Job};
use crate::envs::Setup;
use crate::rules::{Position, Rules};

#[pyclass(name = "Setup", module = "phutball._native", frozen)]
pub struct PySetup(pub Setup);

#[pymethods]
impl PySetup {
    #[new]
    fn new(
        rules: Option<&Object>,
        start: Option<&Object>,
        opening: &Object,
        max_turns: Int,
    ) -> PyResult<Self> {
        let rules = read_rules(rules)?;
        let starts = match start {
            Some(start) => read_positions("start", start, rules)?,
            None => vec![Position::start(rules.unwrap_or(Rules::STANDARD))],
        };
        let opening = read_opening(opening)?;
        Ok(Self(Setup::new(starts, opening, max_turns.within("max_turns", 1..=1_000_000_000)?)?))
    }

    #[getter]
    fn starts(&self) -> Vec<PyPosition> {
        self.0.starts().iter().copied().map(PyPosition).collect()
    }

    #[getter]
    fn opening(&self) -> (usize, usize) {
        self.0.opening().into_inner()
    }
}

/// A number of men, or the least and the most.
fn read_opening(opening: &Object) -> PyResult<RangeInclusive<usize>> {
    let men = |name, count, least| Int::of(count).within(name, least..=Rules::LARGEST.area());
    if !arguments::is_listed(opening) {
        return men("opening", opening, 0).map(|count| count..=count);
    }
    let [least, most] = arguments::pair("opening", "an integer or a pair (least, most)", opening)?;
    let least = men("opening's least", &least, 0)?;
    Ok(least..=men("opening's most", &most, least)?)
}

#[pyclass(name = "Job", module = "phutball._native", frozen)]
pub struct PyJob(pub Job);

#[pymethods]
impl PyJob {
    #[new]
    fn new(
        setup: &PySetup,
        players: Vec<PyRef<PyPlayer>>,
        pairings: Vec<[usize; 2]>,
        games_per_opening: u64,
        starts_in_turn: bool,
        resign: Option<&Object>,
        seed: Seed,
    ) -> PyResult<Self> {
        if pairings.is_empty()
            || games_per_opening == 0
            || pairings.iter().flatten().any(|&index| index >= players.len())
        {
            return Err(PyValueError::new_err("a job needs pairings of its own players"));
        }
        // False would pass for 0, with which a side resigns as soon as it is behind.
        if let Some(flag) = resign.filter(|bound| bound.extract::<bool>().is_ok()) {
            return Err(arguments::wrong_type("resign", "a number such as 0.95, or None", flag));
        }
        let resign =
            resign.map(|bound| arguments::number("resign", bound, 0.0..=1.0)).transpose()?;
        if resign.is_some() && !players.iter().any(|player| player.player.searches()) {
            return Err(PyValueError::new_err(
                "resign needs a player that searches, and so has a value: AlphaBeta, Engine, Mcts \
                 or a Model with simulations",
            ));
        }
        let players = players.iter().map(|player| player.player.clone()).collect();
        let (setup, resign, seed) = (setup.0.clone(), resign.map(|bound| bound as f32), seed.0);
        Ok(Self(Job { setup, players, pairings, games_per_opening, starts_in_turn, resign, seed }))
    }

    #[getter]
    fn seconds_per_game(&self) -> f64 {
        self.0.seconds_per_game()
    }

    fn play(
        &self,
        py: Python,
        supply: Py<PyAny>,
        batch_size: std::num::NonZeroUsize,
        overlap: bool,
        threads: usize,
        tick: Py<PyAny>,
    ) -> PyResult<()> {
        let next_shard = |py: Python| {
            let shard: Option<(u64, u64, Py<PyFinished>)> = supply.call0(py)?.extract(py)?;
            PyResult::Ok(shard.map(|(first, end, finished)| {
                let finished = Arc::clone(&finished.get().0);
                (first..end, Arc::new(move |first, part| finished.add(first, part)) as Deliver<_>)
            }))
        };
        without_gil_ticking(
            py,
            threads,
            |py| tick.call0(py).map(drop),
            |workers| {
                let supply = &mut || Ok(Python::attach(next_shard)?);
                self.0.play(supply, batch_size.get(), overlap, workers)
            },
        )
    }
}
