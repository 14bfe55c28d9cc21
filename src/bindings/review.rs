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

/// Fields of a `ReviewedTurn`, and `value_after`. They cross as a dict.
#[derive(IntoPyObject)]
pub struct JudgedTurn {
    best: PyMove,
    value: f32,
    value_after: f32,
    loss: f32,
    blunder: bool,
    proved_before: Option<Side>,
    proved_after: Option<Side>,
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
    let judged = turns.into_iter().map(|turn| {
        let Turn { value, value_after, loss, proved_before, proved_after, .. } = turn;
        let (best, blunder) = (PyMove(turn.best), turn.is_blunder);
        JudgedTurn { best, value, value_after, loss, blunder, proved_before, proved_after }
    });
    Ok(judged.collect())
}
