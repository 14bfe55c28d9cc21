//! What the package asks of a position, beyond the methods that users see.

use std::collections::BTreeMap;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::convert::arguments::{FrameName, Int, Object};
use super::position::PyPosition;
use super::values::{PyMove, read_move};
use crate::agent::{Action, BoardAction};
use crate::players::Playout;
use crate::random::Rng;
use crate::rules::{Side, Status};

/// A move with the ball's point, and the position after it.
#[pyfunction]
pub fn resolve(position: &PyPosition, r#move: &Object) -> PyResult<(PyMove, PyPosition)> {
    let (full, after) = position.0.resolve(&read_move(r#move)?)?;
    Ok((PyMove(full), PyPosition(after)))
}

#[pyfunction]
pub fn actions_of(start: &PyPosition, moves: Vec<PyRef<PyMove>>) -> PyResult<Vec<Action>> {
    let mut game = Playout::logged(start.0, Rng::with_seed(0));
    moves.iter().try_for_each(|mv| game.play(&mv.0))?;
    Ok(game.log.map(|log| log.actions).unwrap_or_default())
}

#[pyfunction]
pub fn moves_from(start: &PyPosition, actions: Vec<Action>) -> PyResult<Vec<PyMove>> {
    Ok(start.0.moves_from(&actions)?.into_iter().map(PyMove).collect())
}

/// The same pieces with `side` to act, and so in that side's frame.
#[pyfunction]
pub fn with_turn(position: &PyPosition, side: Side) -> PyPosition {
    PyPosition(position.0.with_turn(side))
}

/// The ball's row in the frame of `side`.
#[pyfunction]
pub fn ball_row(position: &PyPosition, side: Side) -> usize {
    position.0.rules().progress(position.0.ball(), side)
}

#[pyfunction]
pub fn with_handicap(start: &PyPosition, side: Side, rows: Int) -> PyResult<PyPosition> {
    Ok(PyPosition(start.0.with_handicap(side, rows.within("handicap", i64::MIN..=i64::MAX)?)?))
}

/// Whose turn it is, or who has won and how, in a game that a side may have `resigned`.
#[pyfunction]
pub fn status(position: &PyPosition, resigned: Option<Side>) -> String {
    let by_resignation = resigned.map(|loser| Status::Resignation { winner: !loser });
    by_resignation.unwrap_or(position.0.status()).to_string()
}

/// Whether the turn that led to it was one.
#[pyfunction]
pub fn is_own_goal(position: &PyPosition) -> bool {
    matches!(position.0.status(), Status::OwnGoal { .. })
}

#[pyfunction]
pub fn may_stop(position: &PyPosition) -> bool {
    position.0.may_stop()
}

/// Where each legal hop lands, and its action.
#[pyfunction]
pub fn landings(position: &PyPosition) -> BTreeMap<String, Action> {
    let hops = position.0.hops().iter().filter_map(|dir| position.0.hop(dir));
    hops.map(|hop| (hop.to.to_string(), position.0.encode(BoardAction::Hop(hop.dir)))).collect()
}

/// For each action of the mover's frame, its number in `frame`.
#[pyfunction]
pub fn actions_in(position: &PyPosition, frame: FrameName) -> PyResult<Vec<Action>> {
    let roll = frame.frame()?.roll(&position.0);
    Ok((0..=position.0.rules().stop_action()).map(|action| roll.action(action)).collect())
}

/// On the board as it lies: a placement's point, a hop's step up and right, or None for stop.
#[pyfunction]
pub fn target<'py>(position: &Bound<'py, PyPosition>, action: Action) -> PyResult<Object<'py>> {
    let py = position.py();
    match position.get().0.decode(action) {
        BoardAction::Place(point) => point.to_string().into_bound_py_any(py),
        BoardAction::Hop(dir) => dir.offset().into_bound_py_any(py),
        BoardAction::Stop => Ok(py.None().into_bound(py)),
    }
}
