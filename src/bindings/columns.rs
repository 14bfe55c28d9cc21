//! Games as columns: a dict with each column under its name, and where it holds lists, their
//! bounds under `name.offsets`.

use std::sync::Arc;

use numpy::prelude::*;
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::convert::arguments::Object;
use super::runtime::gil::without_gil;
use super::values::PyRules;
use crate::dataset::{Columns, Finished, List, Pick, Source, Turns};
use crate::memory;

#[pyclass(name = "Finished", module = "phutball._native", frozen)]
pub struct PyFinished(pub Arc<Finished>);

#[pymethods]
impl PyFinished {
    #[new]
    fn new() -> Self {
        Self(Arc::default())
    }

    #[getter]
    fn count(&self) -> usize {
        self.0.count()
    }

    fn take(&self, py: Python, shortest: u64) -> PyResult<Vec<PlayedGames>> {
        let taken = py.detach(|| self.0.take(shortest))?;
        taken.into_iter().map(|run| PlayedGames::new(py, run)).collect()
    }

    fn take_from(&self, py: Python, first: u64) -> PyResult<Option<PlayedGames>> {
        py.detach(|| self.0.take_from(first))?.map(|run| PlayedGames::new(py, run)).transpose()
    }
}

/// Consecutive games.
#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct PlayedGames {
    first: u64,
    count: usize,
    columns: Py<PyDict>,
}

impl PlayedGames {
    fn new(py: Python, (first, columns): (u64, Columns)) -> PyResult<Self> {
        Ok(Self { first, count: columns.len(), columns: to_dict(py, columns)?.unbind() })
    }
}

/// Games from outside, with their results and their rules, if they are sound.
#[pyfunction]
pub fn check_games<'py>(
    py: Python<'py>,
    columns: &Object,
    rules: Option<&PyRules>,
    first_row: usize,
) -> PyResult<(Bound<'py, PyDict>, Option<PyRules>)> {
    let (mut games, rules) = (Columns::default(), rules.map(|rules| rules.0));
    extend(&mut games, columns)?;
    let rules = without_gil(py, 1, |workers| games.check_and_complete(rules, first_row, workers))?;
    Ok((to_dict(py, games)?, rules.map(PyRules)))
}

/// The columns of `Dataset.moves`, for some decoded games.
#[pyfunction]
pub fn list_turns<'py>(
    py: Python<'py>,
    rules: &PyRules,
    source: &mut PySource,
) -> PyResult<Bound<'py, PyDict>> {
    let source = std::mem::take(&mut source.0);
    let turns = without_gil(py, 1, |workers| Turns::of(rules.0, &source, workers))?;
    let arrays = PyDict::new(py);
    arrays.set_item("game", turns.game.into_pyarray(py))?;
    arrays.set_item("turn", turns.turn.into_pyarray(py))?;
    arrays.set_item("side", turns.side.into_pyarray(py))?;
    add_list(&arrays, "move", turns.r#move)?;
    add_list(&arrays, "ball", turns.ball)?;
    arrays.set_item("search_value", turns.search_value.into_pyarray(py))?;
    Ok(arrays)
}

/// Stored games that are being decoded. Whoever reads them takes them out of it.
#[pyclass(name = "Source", module = "phutball._native")]
pub struct PySource(pub Source);

#[pymethods]
impl PySource {
    /// `rows` are those that are wanted, and `indices` what the caller's dataset calls them.
    #[new]
    fn new(name: &Object, rows: &Object, indices: &Object) -> PyResult<Self> {
        let pairs = values::<i64>(rows)?.into_iter().zip(values(indices)?);
        let picks = pairs.map(|(row, index)| Pick { row: row as usize, index }).collect();
        Ok(Self(Source { name: name.str()?.to_string_lossy().into(), picks, ..Source::default() }))
    }

    /// Makes room for so many entries of policies. Growing would take as long as decoding them.
    fn reserve(&mut self, entries: usize) -> PyResult<()> {
        let Columns { policy_actions, policy_weights, .. } = &mut self.0.games;
        memory::reserve(&mut policy_actions.values, entries, "a shard's games")?;
        Ok(memory::reserve(&mut policy_weights.values, entries, "a shard's games")?)
    }

    fn extend(&mut self, columns: &Object) -> PyResult<()> {
        self.0.numbers.extend(values::<i64>(&columns.get_item("game")?)?);
        extend(&mut self.0.games, columns)
    }
}

fn add_list<T: Element>(arrays: &Bound<PyDict>, name: &str, list: List<T>) -> PyResult<()> {
    arrays.set_item(format!("{name}.offsets"), list.offsets.into_pyarray(arrays.py()))?;
    arrays.set_item(name, list.values.into_pyarray(arrays.py()))
}

pub fn to_dict(py: Python<'_>, columns: Columns) -> PyResult<Bound<'_, PyDict>> {
    let arrays = PyDict::new(py);
    add_list(&arrays, "start", columns.start)?;
    add_list(&arrays, "actions", columns.actions)?;
    add_list(&arrays, "policy_sizes", columns.policy_sizes)?;
    add_list(&arrays, "policy_actions", columns.policy_actions)?;
    add_list(&arrays, "policy_weights", columns.policy_weights)?;
    add_list(&arrays, "search_values", columns.search_values)?;
    arrays.set_item("turns", columns.turns.into_pyarray(py))?;
    arrays.set_item("winner", columns.winner.into_pyarray(py))?;
    arrays.set_item("resigned", columns.resigned.into_pyarray(py))?;
    Ok(arrays)
}

pub fn values<T: Element + Clone>(array: &Object) -> PyResult<Vec<T>> {
    Ok(memory::copied(array.cast::<PyArray1<T>>()?.readonly().as_slice()?, "a shard's games")?)
}

fn extend(games: &mut Columns, columns: &Object) -> PyResult<()> {
    fn lists<T: Element + Copy>(list: &mut List<T>, columns: &Object, name: &str) -> PyResult<()> {
        let offsets = values(&columns.get_item(format!("{name}.offsets"))?)?;
        let entries: PyReadonlyArray1<T> = columns.get_item(name)?.extract()?;
        let entries = entries.as_slice()?;
        Ok(columns.py().detach(|| list.extend(&offsets, entries))?)
    }
    games.turns.extend(values::<u32>(&columns.get_item("turns")?)?);
    games.winner.extend(values::<i8>(&columns.get_item("winner")?)?);
    games.resigned.extend(values::<bool>(&columns.get_item("resigned")?)?);
    lists(&mut games.start, columns, "start")?;
    lists(&mut games.actions, columns, "actions")?;
    lists(&mut games.policy_sizes, columns, "policy_sizes")?;
    lists(&mut games.policy_actions, columns, "policy_actions")?;
    lists(&mut games.policy_weights, columns, "policy_weights")?;
    lists(&mut games.search_values, columns, "search_values")
}
