//! The functions behind `phutball.tactics`.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::arguments::{self, Int, Object, Seed, choice};
use super::gil::without_gil;
use super::position::PyPosition;
use super::values::{PyMove, move_tuple};
use crate::budget::Budget;
use crate::rules::{Move, Position, Rules};
use crate::tactics::puzzles::{self, Kind};
use crate::tactics::{self, win};

fn solve<T: Send>(
    py: Python,
    position: &Object,
    max_nodes: Int,
    solver: fn(&Position, &mut Budget) -> crate::Result<T>,
) -> PyResult<T> {
    let position = arguments::position(position, None)?;
    let max_nodes = max_nodes.within("max_nodes", 1..=u64::MAX)?;
    without_gil(py, 1, |workers| solver(&position, &mut Budget::new(max_nodes, None, workers)))
}

#[pyfunction]
pub fn winning_jump(py: Python, position: &Object, max_nodes: Int) -> PyResult<Option<PyMove>> {
    Ok(solve(py, position, max_nodes, win::winning_jump)?
        .map(|hops| PyMove(Move::from_hops(&hops))))
}

#[pyfunction]
pub fn threat(py: Python, position: &Object, max_nodes: Int) -> PyResult<Option<PyMove>> {
    Ok(solve(py, position, max_nodes, tactics::threat)?.map(|hops| PyMove(Move::from_hops(&hops))))
}

#[pyfunction]
pub fn defences(py: Python, position: &Object, max_nodes: Int) -> PyResult<Vec<PyMove>> {
    Ok(solve(py, position, max_nodes, tactics::defences)?.into_iter().map(PyMove).collect())
}

#[pyfunction]
pub fn winning_placements(py: Python, position: &Object, max_nodes: Int) -> PyResult<Vec<PyMove>> {
    let placements = solve(py, position, max_nodes, tactics::winning_placements)?;
    Ok(placements.into_iter().map(PyMove).collect())
}

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Puzzle {
    position: Py<PyPosition>,
    solutions: Py<PyTuple>,
    hops: usize,
}

#[pyfunction(name = "puzzles")]
pub fn make_puzzles(
    py: Python,
    kind: &Object,
    count: Int,
    hops: Option<Int>,
    rules: Option<&Object>,
    seed: Seed,
) -> PyResult<Vec<Puzzle>> {
    let kind = choice(
        "kind",
        kind,
        &[("win", Kind::Win), ("defend", Kind::Defend), ("force", Kind::Force)],
    )?;
    let rules = arguments::rules(rules)?.unwrap_or(Rules::STANDARD);
    let (count, hops) = (
        count.within("count", 0..=1_000_000)?,
        hops.map(|hops| hops.within("hops", 1..=16)).transpose()?,
    );
    let found =
        without_gil(py, 1, |workers| puzzles::generate(kind, rules, hops, count, seed.0, workers))?;
    let convert = |puzzles::Puzzle { position, solutions, hops }| {
        let position = Py::new(py, PyPosition(position))?;
        Ok(Puzzle { position, solutions: move_tuple(py, solutions)?, hops })
    };
    found.into_iter().map(convert).collect()
}
