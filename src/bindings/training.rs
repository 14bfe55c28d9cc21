//! The engine of `Dataset.batches`.

use numpy::prelude::*;
use numpy::{Element, IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::arguments::{Flag, Int, Object, Seed};
use super::arrays::{self, Seen};
use super::game::PyRules;
use super::release::released;
use crate::arena::{Columns, List, Rows, Source};

#[pyclass(name = "Rows", module = "phutball._native")]
pub struct PyRows {
    rows: Rows,
    batch_size: usize,
}

#[pymethods]
impl PyRows {
    #[new]
    fn new(
        rules: &PyRules,
        batch_size: Int,
        shuffle: Flag,
        mirror: Flag,
        seed: Seed,
    ) -> PyResult<Self> {
        Ok(Self {
            rows: Rows::new(rules.0, shuffle.named("shuffle")?, mirror.named("mirror")?, seed.0),
            batch_size: batch_size.within("batch_size", 1..=1 << 20)?,
        })
    }

    fn order(&mut self, count: usize) -> Vec<u32> {
        self.rows.order(count).into_iter().rev().collect()
    }

    fn take<'py>(
        &mut self,
        py: Python<'py>,
        supply: Py<PyAny>,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let mut supply = || Ok(Python::attach(|py| source(&supply.bind(py).call0()?))?);
        let batch = released(py, 1, |crew| self.rows.take(self.batch_size, &mut supply, crew))?;
        let (rules, count) = (self.rows.rules(), batch.positions.len());
        if count == 0 {
            return Ok(None);
        }
        let policy = arrays::empty::<f32>(py, &[count, rules.num_actions()])?;
        let (seen, ()) = Seen::filled(py, rules, Some(count), |views| {
            let mut dense = policy.readwrite();
            let dense = dense.as_slice_mut()?;
            py.detach(|| {
                views.fill(batch.positions.iter());
                batch.write_policies(dense);
            });
            Ok(())
        })?;
        let truncated = PyArray1::from_iter(py, batch.values.iter().map(|&value| value == 0.0));
        let arrays = (
            &seen.observations,
            seen.bool_masks()?,
            batch.actions.into_pyarray(py),
            policy,
            batch.values.into_pyarray(py),
            truncated,
        );
        arrays.into_pyobject(py).map(Some)
    }
}

/// Reads None, or a shard's name, the number of its first game, and its columns.
fn source(supplied: &Object) -> PyResult<Option<Source>> {
    fn array<T: Element>(columns: &Object, name: &str) -> PyResult<Vec<T>> {
        Ok(columns.get_item(name)?.cast::<PyArray1<T>>()?.to_vec()?)
    }
    fn list<T: Element>(columns: &Object, name: &str) -> PyResult<List<T>> {
        Ok(List {
            offsets: array(columns, &format!("{name}.offsets"))?,
            values: array(columns, name)?,
        })
    }
    let Some((name, first_game, columns)) = supplied.extract::<Option<(String, u64, Object)>>()?
    else {
        return Ok(None);
    };
    let games = Columns {
        start: list(&columns, "start")?,
        actions: list(&columns, "actions")?,
        turns: Vec::new(),
        winner: array(&columns, "winner")?,
        policy_sizes: list(&columns, "policy_sizes")?,
        policy_actions: list(&columns, "policy_actions")?,
        policy_weights: list(&columns, "policy_weights")?,
    };
    Ok(Some(Source { name, first_game, games }))
}
