//! Listing and counting moves.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::convert::arguments::Int;
use super::encoded::{Layout, showing};
use super::runtime::gil::without_gil;
use super::values::{PyMove, move_tuple};
use crate::agent::{Afterstates, Encoding};
use crate::rules::{Bitboard, Jumps, Move, Point, Position};

#[pyclass(module = "phutball._native")]
pub struct MoveIterator {
    placements: std::vec::IntoIter<Point>,
    jumps: Jumps,
}

impl MoveIterator {
    pub fn new(placements: Bitboard, jumps: Jumps) -> Self {
        Self { placements: placements.iter().collect::<Vec<_>>().into_iter(), jumps }
    }
}

#[pymethods]
impl MoveIterator {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<PyMove>> {
        // `list` and `sum` run no bytecode between items, so nothing else would notice Ctrl-C.
        py.check_signals()?;
        Ok(match self.placements.next() {
            Some(point) => Some(PyMove(Move::Place(point))),
            None => self.jumps.next().transpose()?.map(PyMove),
        })
    }
}

/// The positions that one turn can reach, for value learners.
#[pyclass(name = "Afterstates", module = "phutball._native", frozen, get_all)]
pub struct PyAfterstates {
    /// Each `Move`.
    moves: Py<PyTuple>,
    /// `int8 (len(moves), planes, rows, cols)`, as the side that moves next sees them.
    observations: Py<PyAny>,
    /// For each move, the side that has won after it, or None.
    winners: Py<PyTuple>,
    /// False if `max_jumps` left jumps out.
    complete: bool,
}

impl PyAfterstates {
    pub fn new(
        py: Python,
        position: &Position,
        max_jumps: Int,
        encoding: Encoding,
    ) -> PyResult<Self> {
        let max_jumps = max_jumps.within("max_jumps", 0..=1_000_000)?;
        let found = without_gil(py, 1, |workers| Afterstates::of(position, max_jumps, workers))?;
        let layout =
            Layout { rules: position.rules(), encoding, count: Some(found.positions.len()) };
        let observations = layout.observations(py, showing(py, &found.positions))?;
        Ok(Self {
            observations: observations.into_any().unbind(),
            winners: PyTuple::new(py, found.positions.iter().map(Position::winner))?.unbind(),
            moves: move_tuple(py, found.moves)?,
            complete: found.complete,
        })
    }
}

#[pymethods]
impl PyAfterstates {
    fn __repr__(&self, py: Python) -> String {
        let cut = if self.complete { "" } else { ", some jumps cut off" };
        format!("<Afterstates: {} moves{cut}>", self.moves.bind(py).len())
    }
}
