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
use crate::dataset::{Columns, Entries, Finished, List, Pick, Source, Turns};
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

/// Games from outside that were found to be sound.
#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct CheckedGames {
    rules: Option<Py<PyRules>>,
    columns: Py<PyDict>,
}

#[pyfunction]
pub fn check_games(
    py: Python,
    columns: &Object,
    rules: Option<&PyRules>,
    first_row: usize,
) -> PyResult<CheckedGames> {
    let (mut games, rules) = (from_dict(columns)?, rules.map(|rules| rules.0));
    let rules = without_gil(py, 1, |workers| games.check_and_complete(rules, first_row, workers))?;
    let rules = rules.map(|rules| Py::new(py, PyRules(rules))).transpose()?;
    Ok(CheckedGames { rules, columns: to_dict(py, games)?.unbind() })
}

/// The columns of `Dataset.moves`, for some decoded games.
#[pyfunction]
pub fn list_turns<'py>(rules: &PyRules, decoded: &Object<'py>) -> PyResult<Bound<'py, PyDict>> {
    let (py, source) = (decoded.py(), source(decoded)?);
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

/// A shard's policies, as its pages are read.
#[pyclass(name = "Entries", module = "phutball._native")]
pub struct PyEntries(Entries);

#[pymethods]
impl PyEntries {
    #[new]
    fn new(capacity: usize) -> PyResult<Self> {
        Ok(Self(Entries::with_capacity(capacity)?))
    }

    fn add_weights(&mut self, page: PyReadonlyArray1<u8>) -> PyResult<bool> {
        let (py, page) = (page.py(), page.as_slice()?);
        Ok(py.detach(|| self.0.add_weights(page)).is_some())
    }

    fn add_actions(
        &mut self,
        page: PyReadonlyArray1<u8>,
        count: usize,
        dictionary: &[u8],
    ) -> PyResult<bool> {
        let (py, page) = (page.py(), page.as_slice()?);
        Ok(py.detach(|| self.0.add_actions(page, count, dictionary)).is_some())
    }

    #[getter]
    fn lengths(&self) -> (usize, usize) {
        (self.0.actions.len(), self.0.weights.len())
    }
}

/// Reads a `phutball._data.decoding.Decoded`, and takes its entries from it.
pub fn source(decoded: &Object) -> PyResult<Source> {
    let columns = decoded.getattr("columns")?;
    let (rows, indices) =
        (values::<i64>(&decoded.getattr("rows")?)?, values(&decoded.getattr("indices")?)?);
    let mut games = from_dict(&columns)?;
    if let Some(mut entries) =
        decoded.getattr("entries")?.extract::<Option<PyRefMut<PyEntries>>>()?
    {
        let Entries { actions, weights } = std::mem::take(&mut entries.0);
        (games.policy_actions.values, games.policy_weights.values) = (actions, weights);
    }
    Ok(Source {
        name: decoded.getattr("name")?.str()?.to_string_lossy().into(),
        games,
        numbers: values(&columns.get_item("game")?)?,
        picks: rows
            .into_iter()
            .zip(indices)
            .map(|(row, index)| Pick { row: row as usize, index })
            .collect(),
    })
}

fn add_list<T: Element>(arrays: &Bound<PyDict>, name: &str, list: List<T>) -> PyResult<()> {
    arrays.set_item(format!("{name}.offsets"), list.offsets.into_pyarray(arrays.py()))?;
    arrays.set_item(name, list.values.into_pyarray(arrays.py()))
}

fn to_dict(py: Python<'_>, columns: Columns) -> PyResult<Bound<'_, PyDict>> {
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

fn values<T: Element + Clone>(array: &Object) -> PyResult<Vec<T>> {
    Ok(memory::copied(array.cast::<PyArray1<T>>()?.readonly().as_slice()?, "a shard's games")?)
}

fn from_dict(columns: &Object) -> PyResult<Columns> {
    fn list<T: Element + Clone>(columns: &Object, name: &str) -> PyResult<List<T>> {
        let offsets = values(&columns.get_item(format!("{name}.offsets"))?)?;
        Ok(List { offsets, values: values(&columns.get_item(name)?)? })
    }
    Ok(Columns {
        start: list(columns, "start")?,
        actions: list(columns, "actions")?,
        turns: values(&columns.get_item("turns")?)?,
        winner: values(&columns.get_item("winner")?)?,
        resigned: values(&columns.get_item("resigned")?)?,
        policy_sizes: list(columns, "policy_sizes")?,
        policy_actions: list(columns, "policy_actions")?,
        policy_weights: list(columns, "policy_weights")?,
        search_values: list(columns, "search_values")?,
    })
}
