//! The engine of `Dataset.batches`.

use numpy::prelude::*;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::columns::PySource;
use super::convert::arguments::{self, Flag, Int, Object, Seed};
use super::convert::arrays::{self, Array, Vector};
use super::encoded::Layout;
use super::positions::PyPositions;
use super::runtime::blocks;
use super::runtime::gil::without_gil;
use super::values::PyRules;
use crate::agent::Encoding;
use crate::dataset::{Batches, Source};
use crate::random;

/// The fields of a `TrainingBatch`, which cross as a dict.
#[derive(IntoPyObject)]
struct Fields<'py> {
    observations: Array<'py, i8>,
    action_masks: Object<'py>,
    actions: Vector<'py, i64>,
    policy: Array<'py, f32>,
    values: Vector<'py, f32>,
    truncated: Vector<'py, bool>,
    search_values: Vector<'py, f32>,
    games: Vector<'py, i64>,
    turns_left: Vector<'py, i64>,
    positions: PyPositions,
}

#[pyclass(name = "Batches", module = "phutball._native")]
pub struct PyBatches {
    batches: Batches,
    batch_size: usize,
    encoding: Encoding,
}

#[pymethods]
impl PyBatches {
    #[new]
    fn new(
        rules: &PyRules,
        batch_size: Int,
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
            batch_size: batch_size.within("batch_size", 1..=1 << 20)?,
            encoding,
        })
    }

    fn order(&mut self, count: usize) -> Vec<u32> {
        self.batches.order(count).into_iter().rev().collect()
    }

    fn take<'py>(&mut self, py: Python<'py>, supply: Py<PyAny>) -> PyResult<Option<Fields<'py>>> {
        let mut supply = || Ok(Python::attach(|py| source(&supply.bind(py).call0()?))?);
        let batch =
            without_gil(py, 1, |workers| self.batches.take(self.batch_size, &mut supply, workers))?;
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
            values: batch.values.into_pyarray(py),
            truncated,
            search_values: batch.search_values.into_pyarray(py),
            games: batch.games.into_pyarray(py),
            turns_left: batch.turns_left.into_pyarray(py),
            positions: PyPositions { rules, all: batch.positions },
        }))
    }
}

/// Reads None, or a shard that has been decoded.
fn source(shard: &Object) -> PyResult<Option<Source>> {
    let shard: Option<PyRefMut<PySource>> = shard.extract()?;
    Ok(shard.map(|mut shard| std::mem::take(&mut shard.0)))
}

/// A mask of `len` with exactly `count` entries true, each choice as likely as any other.
#[pyfunction]
pub fn random_mask(py: Python<'_>, len: usize, count: usize, seed: Seed) -> PyResult<Object<'_>> {
    let chosen = random::choose(random::stream(seed.0, 0), len, count);
    arrays::as_bool(&blocks::collect(py, len, chosen.map(i8::from))?)
}
