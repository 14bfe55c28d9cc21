//! Games as columns: a dict with each column under its name, and where it holds lists, their
//! bounds under `name.offsets`.

use numpy::prelude::*;
use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::Object;
use crate::replay::{Columns, Finished, List};

#[pyclass(name = "Finished", module = "phutball._native", frozen)]
pub struct PyFinished(pub Finished);

#[pymethods]
impl PyFinished {
    #[new]
    fn new() -> Self {
        Self(Finished::default())
    }

    #[getter]
    fn count(&self) -> usize {
        self.0.count()
    }

    fn take(&self, py: Python, shortest: u64) -> PyResult<Vec<PlayedGames>> {
        let played = |(first, columns): (u64, Columns)| {
            Ok(PlayedGames { first, count: columns.len(), columns: to_dict(py, columns)?.unbind() })
        };
        py.detach(|| self.0.take(shortest))?.into_iter().map(played).collect()
    }
}

/// Consecutive games.
#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct PlayedGames {
    first: u64,
    count: usize,
    columns: Py<PyDict>,
}

fn to_dict(py: Python<'_>, columns: Columns) -> PyResult<Bound<'_, PyDict>> {
    fn add<T: Element>(arrays: &Bound<PyDict>, name: &str, list: List<T>) -> PyResult<()> {
        arrays.set_item(format!("{name}.offsets"), list.offsets.into_pyarray(arrays.py()))?;
        arrays.set_item(name, list.values.into_pyarray(arrays.py()))
    }
    let arrays = PyDict::new(py);
    add(&arrays, "start", columns.start)?;
    add(&arrays, "actions", columns.actions)?;
    add(&arrays, "policy_sizes", columns.policy_sizes)?;
    add(&arrays, "policy_actions", columns.policy_actions)?;
    add(&arrays, "policy_weights", columns.policy_weights)?;
    arrays.set_item("turns", columns.turns.into_pyarray(py))?;
    arrays.set_item("winner", columns.winner.into_pyarray(py))?;
    Ok(arrays)
}

/// The columns that a replay needs.
pub fn from_dict(columns: &Object) -> PyResult<Columns> {
    fn array<T: Element>(columns: &Object, name: &str) -> PyResult<Vec<T>> {
        Ok(columns.get_item(name)?.cast::<PyArray1<T>>()?.to_vec()?)
    }
    fn list<T: Element>(columns: &Object, name: &str) -> PyResult<List<T>> {
        Ok(List {
            offsets: array(columns, &format!("{name}.offsets"))?,
            values: array(columns, name)?,
        })
    }
    Ok(Columns {
        start: list(columns, "start")?,
        actions: list(columns, "actions")?,
        turns: Vec::new(),
        winner: array(columns, "winner")?,
        policy_sizes: list(columns, "policy_sizes")?,
        policy_actions: list(columns, "policy_actions")?,
        policy_weights: list(columns, "policy_weights")?,
    })
}
