//! The functions behind `phutball.tactics`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::convert::arguments::{Int, Object, Seed, choice};
use super::network::PyNetwork;
use super::position::{PyPosition, read_position};
use super::runtime::gil::{thread_count, without_gil};
use super::values::{PyMove, moves, read_rules};
use crate::budget::Budget;
use crate::proof::puzzles as forced;
use crate::rules::{Move, Position, Rules};
use crate::tactics::puzzles::{self, Kind};
use crate::tactics::{self, win};

fn solve<T: Send>(
    py: Python,
    position: &Object,
    max_nodes: Int,
    solver: fn(&Position, &mut Budget) -> crate::Result<T>,
) -> PyResult<T> {
    let position = read_position(position, None)?;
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
    solve(py, position, max_nodes, tactics::defences).map(moves)
}

#[pyfunction]
pub fn winning_placements(py: Python, position: &Object, max_nodes: Int) -> PyResult<Vec<PyMove>> {
    solve(py, position, max_nodes, tactics::winning_placements).map(moves)
}

/// A puzzle's position, solutions, hops and turns.
type Puzzle = (PyPosition, Vec<PyMove>, usize, Option<u8>);

/// The hops and the turns that were asked for.
type Length = (Option<Int>, Option<Int>);

#[pyfunction(name = "puzzles")]
pub fn make_puzzles(
    py: Python,
    kind: &Object,
    count: Int,
    length: Length,
    rules: Option<&Object>,
    seed: Seed,
    network: &PyNetwork,
) -> PyResult<Vec<Puzzle>> {
    let kinds = [
        ("win", Some(Kind::Win)),
        ("defend", Some(Kind::Defend)),
        ("force", Some(Kind::Force)),
        ("forced", None),
    ];
    let kind = choice("kind", kind, &kinds)?;
    let rules = read_rules(rules)?.unwrap_or(Rules::STANDARD);
    let count = count.within("count", 0..=1_000_000)?;
    match (kind, length) {
        (Some(kind), (hops, None)) => {
            let hops = hops.map(|hops| hops.within("hops", 1..=16)).transpose()?;
            let found = without_gil(py, 1, |workers| {
                puzzles::generate(kind, rules, hops, count, seed.0, workers)
            })?;
            let each = found.into_iter();
            Ok(each
                .map(|it| (PyPosition(it.position), moves(it.solutions), it.hops, None))
                .collect())
        }
        (None, (None, turns)) => {
            let turns = turns.map(|turns| turns.within("turns", forced::TURNS)).transpose()?;
            let found = without_gil(py, thread_count(None)?, |workers| {
                forced::generate(&network.0, rules, turns, count, seed.0, workers)
            })?;
            let each = found.into_iter();
            Ok(each
                .map(|it| (PyPosition(it.position), moves(it.solutions), 0, Some(it.turns)))
                .collect())
        }
        (Some(_), _) => Err(PyValueError::new_err(
            "only puzzles of the kind 'forced' take turns; the others take hops",
        )),
        (None, _) => {
            Err(PyValueError::new_err("puzzles of the kind 'forced' take turns, not hops"))
        }
    }
}
