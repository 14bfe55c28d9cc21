//! What trains a network for the learned engine.

use std::collections::VecDeque;
use std::sync::Arc;

use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::convert::arguments::Int;
use super::convert::arrays;
use super::network::PyNetwork;
use super::positions::PyPositions;
use super::runtime::gil::{thread_count, without_gil};
use crate::engine::learned::training::{Course, Learner, Lesson};
use crate::{memory, random};

/// The latest `size` positions, on any boards, each with its value and its best move if known.
#[pyclass(name = "Lessons", module = "phutball._native")]
pub struct PyLessons {
    all: VecDeque<Lesson>,
    size: usize,
}

#[pymethods]
impl PyLessons {
    #[new]
    fn new(size: Int) -> PyResult<Self> {
        let (size, mut all) = (size.within("size", 1..=u32::MAX as usize)?, VecDeque::new());
        all.try_reserve_exact(size).map_err(|_| memory::lacking("so many lessons"))?;
        Ok(Self { all, size })
    }

    fn __len__(&self) -> usize {
        self.all.len()
    }

    /// Adds these rows of `positions`. Each of `afters` is the row after the best move, or -1.
    fn extend(
        &mut self,
        positions: &PyPositions,
        rows: &Bound<PyArray1<i64>>,
        afters: &Bound<PyArray1<i64>>,
        values: &Bound<PyArray1<f32>>,
    ) -> PyResult<()> {
        let (rows, afters, values) = (rows.to_vec()?, afters.to_vec()?, values.to_vec()?);
        arrays::require_shape("afters", &[afters.len()], &[rows.len()])?;
        arrays::require_shape("values", &[values.len()], &[rows.len()])?;
        let at = |row: i64| positions.all.get(usize::try_from(row).ok()?);
        let lesson = |((&row, after), value): ((_, _), f32)| match at(row) {
            Some(position) if !position.is_over() && value.abs() <= 1.0 => {
                Ok(Lesson::new(position, value, at(after)))
            }
            _ => Err(PyValueError::new_err(format!(
                "row {row} must be a game under way, with a value from -1 to 1"
            ))),
        };
        let new = rows.iter().zip(afters).zip(values).map(lesson).collect::<PyResult<Vec<_>>>()?;
        for lesson in new {
            if self.all.len() == self.size {
                self.all.pop_front();
            }
            self.all.push_back(lesson);
        }
        Ok(())
    }
}

/// A network that is learning. It begins with the weights of `start`, or with random ones.
#[pyclass(name = "Learner", module = "phutball._native")]
pub struct PyLearner(Learner);

#[pymethods]
impl PyLearner {
    #[new]
    fn new(start: Option<&PyNetwork>, seed: u64) -> Self {
        Self(Learner::new(start.map(|network| &*network.0), &mut random::stream(seed, 0)))
    }

    /// Returns the mean squared error of the values, and the mean surprise at the best move.
    fn learn(
        &mut self,
        lessons: &Bound<PyLessons>,
        steps: u64,
        batch_size: Int,
        rate: f32,
        seed: u64,
        threads: Option<Int>,
    ) -> PyResult<(f64, f64)> {
        let course =
            Course { steps, batch_size: batch_size.within("batch_size", 1..=1 << 20)?, rate };
        let (py, lessons) = (lessons.py(), &lessons.try_borrow()?.all);
        let losses = without_gil(py, thread_count(threads)?, |workers| {
            self.0.learn(lessons, course, &mut random::stream(seed, 1), workers)
        })?;
        let count = losses.lessons.max(1.0);
        Ok((losses.squared_errors / count, losses.surprises / count))
    }

    /// The running average of its weights.
    fn network(&self) -> PyNetwork {
        PyNetwork(Arc::new(self.0.network()))
    }

    /// All that it needs to go on: some numbers, and its steps so far.
    fn state<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray1<f32>>, u64) {
        (arrays::from_vec(py, self.0.state()), self.0.steps)
    }

    fn restore(&mut self, numbers: &Bound<PyArray1<f32>>, steps: u64) -> PyResult<()> {
        Ok(self.0.restore(&numbers.to_vec()?, steps)?)
    }
}
