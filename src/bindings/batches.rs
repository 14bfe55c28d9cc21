//! The engine of `Dataset.batches`.

use numpy::prelude::*;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::columns::PySource;
use super::convert::arguments::{self, Flag, Object, Seed};
use super::convert::arrays::{self, Array, Vector};
use super::encoded::Layout;
use super::positions::PyPositions;
use super::runtime::blocks;
use super::runtime::gil::without_gil;
use super::values::PyRules;
use crate::agent::Encoding;
use crate::dataset::{Batches, Rows};
use crate::random;

/// The fields of a `TrainingBatch`, which cross as a dict.
#[derive(IntoPyObject)]
struct Fields<'py> {
    observations: Array<'py, i8>,
    action_masks: Object<'py>,
    actions: Vector<'py, i64>,
    policy: Array<'py, f32>,
    searched: Vector<'py, bool>,
    values: Vector<'py, f32>,
    truncated: Vector<'py, bool>,
    search_values: Vector<'py, f32>,
    games: Vector<'py, i64>,
    turns_left: Vector<'py, i64>,
    positions: PyPositions,
}

/// Decoded games, replayed. Whoever reads the rows takes them out of it.
#[pyclass(name = "Rows", module = "phutball._native")]
pub struct PyRows(Option<Rows>);

#[pymethods]
impl PyRows {
    #[new]
    fn new(py: Python, rules: &PyRules, source: &mut PySource) -> PyResult<Self> {
        let source = std::mem::take(&mut source.0);
        without_gil(py, 1, |workers| Rows::of(rules.0, &source, workers)).map(Some).map(Self)
    }
}

#[pyclass(name = "Batches", module = "phutball._native")]
pub struct PyBatches {
    batches: Batches,
    encoding: Encoding,
}

#[pymethods]
impl PyBatches {
    #[new]
    fn new(
        rules: &PyRules,
        shuffle: Flag,
        mirror: Flag,
        seed: Seed,
        part: u64,
        encoding: &Object,
    ) -> PyResult<Self> {
        let encoding = arguments::given_encoding(encoding)?;
        Ok(Self {
            batches: Batches::new(
                rules.0,
                shuffle.named("shuffle")?,
                mirror.named("mirror")?,
                encoding.frame,
                random::stream(seed.0, part),
            ),
            encoding,
        })
    }

    fn permutation(&mut self, count: usize) -> Vec<usize> {
        self.batches.permutation(count)
    }

    /// Up to `size` rows. `supply` gives the parts of the next pool, or None.
    fn take<'py>(
        &mut self,
        py: Python<'py>,
        size: usize,
        supply: Py<PyAny>,
    ) -> PyResult<Option<Fields<'py>>> {
        let next_pool = |py: Python| {
            let parts: Option<Vec<PyRefMut<PyRows>>> = supply.bind(py).call0()?.extract()?;
            let take = |mut rows: PyRefMut<PyRows>| rows.0.take();
            PyResult::Ok(parts.map(|parts| parts.into_iter().filter_map(take).collect()))
        };
        let mut supply = || Ok(Python::attach(next_pool)?);
        let batch = without_gil(py, 1, |workers| self.batches.take(size, &mut supply, workers))?;
        let (rules, count) = (self.batches.rules(), batch.positions.len());
        if count == 0 {
            return Ok(None);
        }
        let policy = blocks::empty::<f32>(py, &[count, rules.num_actions()])?;
        let layout = Layout { rules, encoding: self.encoding, count: Some(count) };
        let (encoded, ()) = layout.both(py, |buffers| {
            let mut dense = policy.readwrite();
            let dense = dense.as_slice_mut()?;
            without_gil(py, 1, |workers| {
                self.batches.write_policies(&batch, dense);
                buffers.fill_in_parallel(&batch.positions, workers)
            })
        })?;
        let truncated = PyArray1::from_iter(py, batch.values.iter().map(|&value| value == 0.0));
        Ok(Some(Fields {
            action_masks: arrays::as_bool(&encoded.masks)?,
            observations: encoded.observations,
            actions: batch.actions.into_pyarray(py),
            policy,
            searched: batch.searched.into_pyarray(py),
            values: batch.values.into_pyarray(py),
            truncated,
            search_values: batch.search_values.into_pyarray(py),
            games: batch.games.into_pyarray(py),
            turns_left: batch.turns_left.into_pyarray(py),
            positions: PyPositions { rules, all: batch.positions },
        }))
    }
}

/// A mask of `len` with exactly `count` entries true, each choice as likely as any other.
#[pyfunction]
pub fn random_mask(py: Python<'_>, len: usize, count: usize, seed: Seed) -> PyResult<Object<'_>> {
    let chosen = random::choose(random::stream(seed.0, 0), len, count);
    arrays::as_bool(&blocks::collect(py, len, chosen.map(i8::from))?)
}
