//! The learned engine's network, and the lessons that train one.

use std::collections::VecDeque;
use std::sync::Arc;

use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::convert::arguments::Int;
use super::convert::arrays;
use super::position::PyPosition;
use super::positions::PyPositions;
use super::runtime::gil::{thread_count, without_gil};
use super::values::PyMove;
use crate::engine::learned::lessons::{Inputs, Lesson};
use crate::engine::learned::{self, Network};
use crate::kernels::layers;
use crate::memory;

/// The learned engine's weights. An error in a file is worded to follow the file's name.
#[pyclass(name = "Network", module = "phutball._native", frozen)]
pub struct PyNetwork(pub Arc<Network>);

#[pymethods]
impl PyNetwork {
    #[classattr]
    const BYTES: usize = Network::BYTES;
    #[classattr]
    const POSITION_INPUTS: usize = learned::POSITION_INPUTS;
    #[classattr]
    const MOVE_INPUTS: usize = learned::MOVE_INPUTS;
    #[classattr]
    const PER_MOVE: usize = learned::PER_MOVE;
    #[classattr]
    const HIDDEN: usize = layers::HIDDEN;
    #[classattr]
    const HEAD: usize = layers::HEAD;
    #[classattr]
    const ACTIVATION_BITS: u32 = layers::ACTIVATION_BITS;

    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(Network::read(file)?)))
    }

    #[staticmethod]
    fn from_floats(floats: &Bound<PyArray1<f32>>) -> PyResult<Self> {
        Ok(Self(Arc::new(Network::from_floats(floats.try_readonly()?.as_slice()?)?)))
    }

    /// The same network with its scores multiplied.
    fn scaled(&self, factor: f32) -> Self {
        Self(Arc::new(self.0.scaled(factor)))
    }

    /// Its score with no search, and its moves, likeliest first.
    fn instinct(&self, position: &PyPosition) -> PyResult<(f64, Vec<PyMove>)> {
        position.0.require_ongoing()?;
        let (score, moves) = self.0.instinct(&position.0);
        Ok((score.to_number(), moves.into_iter().map(PyMove).collect()))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }
}

/// A queue of positions on any boards, each with the position after its best move if known.
#[pyclass(name = "Lessons", module = "phutball._native")]
#[derive(Default)]
pub struct PyLessons(VecDeque<Lesson>);

#[pymethods]
impl PyLessons {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// Adds these rows of `positions`. Each of `afters` is a row too, or -1.
    fn extend(
        &mut self,
        positions: &PyPositions,
        rows: &Bound<PyArray1<i64>>,
        afters: &Bound<PyArray1<i64>>,
    ) -> PyResult<()> {
        let (rows, afters) = (rows.to_vec()?, afters.to_vec()?);
        arrays::require_shape("afters", &[afters.len()], &[rows.len()])?;
        let at = |row: i64| positions.all.get(usize::try_from(row).ok()?).copied();
        let lesson = |(&row, &after)| {
            let position = at(row).filter(|position| !position.is_over());
            let position = position
                .ok_or_else(|| PyValueError::new_err(format!("row {row} is no game under way")))?;
            Ok(Lesson { position, after: at(after) })
        };
        let lessons = rows.iter().zip(&afters).map(lesson).collect::<PyResult<Vec<_>>>()?;
        self.0.try_reserve(lessons.len()).map_err(|_| memory::lacking("so many lessons"))?;
        self.0.extend(lessons);
        Ok(())
    }

    /// Drops the oldest.
    fn forget(&mut self, count: usize) {
        self.0.drain(..count.min(self.0.len()));
    }

    /// Index `2 * i` is lesson `i`, and the next is its mirror image.
    fn inputs(
        &self,
        py: Python,
        indices: &Bound<PyArray1<i64>>,
        threads: Option<Int>,
    ) -> PyResult<PyInputs> {
        let indices = indices.to_vec()?;
        if let Some(index) =
            indices.iter().find(|&&index| !(0..2 * self.0.len() as i64).contains(&index))
        {
            return Err(PyIndexError::new_err(format!("there is no lesson {index}")));
        }
        let lesson = |at: usize| match (self.0[indices[at] as usize / 2], indices[at] % 2) {
            (lesson, 0) => lesson,
            (lesson, _) => lesson.mirrored(),
        };
        let found = without_gil(py, thread_count(threads)?, |workers| {
            Inputs::of(indices.len(), lesson, workers)
        })?;
        Ok(PyInputs {
            on: arrays::from_vec(py, found.on).unbind(),
            on_counts: arrays::from_vec(py, found.on_counts).unbind(),
            move_counts: arrays::from_vec(py, found.move_counts).unbind(),
            moves: arrays::from_vec(py, bytemuck::cast_vec(found.moves)).unbind(),
            labels: arrays::from_vec(py, found.labels).unbind(),
        })
    }
}

#[pyclass(name = "Inputs", module = "phutball._native", frozen, get_all)]
pub struct PyInputs {
    on: Py<PyArray1<i16>>,
    on_counts: Py<PyArray1<i32>>,
    move_counts: Py<PyArray1<i32>>,
    moves: Py<PyArray1<i16>>,
    labels: Py<PyArray1<i32>>,
}
