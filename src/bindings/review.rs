//! Reviews of games.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::convert::arguments::Int;
use super::players::PyPlayer;
use super::position::PyPosition;
use super::runtime::gil::{thread_count, without_gil_ticking};
use super::values::PyMove;
use crate::players::Player;
use crate::review::{self, Progress, Turn};
use crate::rules::Side;

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct JudgedTurn {
    best: Py<PyMove>,
    value: f32,
    value_after: f32,
    loss: f32,
    blunder: bool,
    proved_before: Option<Side>,
    proved_after: Option<Side>,
}

impl JudgedTurn {
    fn new(py: Python, turn: Turn) -> PyResult<Self> {
        let Turn { best, value, value_after, loss, is_blunder, proved_before, proved_after } = turn;
        let best = Py::new(py, PyMove(best))?;
        Ok(Self {
            best,
            value,
            value_after,
            loss,
            blunder: is_blunder,
            proved_before,
            proved_after,
        })
    }
}

#[pyfunction]
pub fn review_game(
    py: Python,
    player: &PyPlayer,
    start: &PyPosition,
    moves: Vec<PyRef<PyMove>>,
    threads: Option<Int>,
    tick: Py<PyAny>,
) -> PyResult<Vec<JudgedTurn>> {
    let Player::Engine { engine, .. } = &player.player else {
        return Err(PyTypeError::new_err("only Engine reviews"));
    };
    let moves: Vec<_> = moves.iter().map(|mv| mv.0.clone()).collect();
    let progress = Progress::default();
    let turns = without_gil_ticking(
        py,
        thread_count(threads)?.div_ceil(engine.threads),
        |py| tick.call1(py, (progress.share(moves.len()),)).map(drop),
        |workers| review::review(engine, &start.0, &moves, &progress, workers),
    )?;
    turns.into_iter().map(|turn| JudgedTurn::new(py, turn)).collect()
}
