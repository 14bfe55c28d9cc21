//! What searches find.

use numpy::PyArrayDyn;
use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::arrays::empty;
use super::gil::without_gil;
use super::values::move_tuple;
use crate::engine::{Score, classic};
use crate::mcts::Mcts;
use crate::random;
use crate::rules::Position;

/// A score, which users see as a number.
#[pyclass(name = "Score", module = "phutball._native", frozen)]
#[derive(Clone, Copy)]
pub struct PyScore(pub Score);

#[pymethods]
impl PyScore {
    #[new]
    fn new(number: f64) -> Self {
        Self(Score::from_number(number))
    }

    fn __float__(&self) -> f64 {
        self.0.to_number()
    }

    #[getter]
    fn turns_to_end(&self) -> Option<i32> {
        self.0.turns_to_end()
    }
}

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Analysis {
    line: Py<PyTuple>,
    score: PyScore,
    depth: u8,
    nodes: u64,
}

impl Analysis {
    pub fn new(py: Python, found: classic::Analysis) -> PyResult<Self> {
        let classic::Analysis { line, score, depth, nodes } = found;
        Ok(Self { line: move_tuple(py, line)?, score: PyScore(score), depth, nodes })
    }
}

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct SearchResult {
    actions: Py<PyArrayDyn<i64>>,
    policy: Py<PyArrayDyn<f32>>,
    values: Py<PyArrayDyn<f32>>,
}

impl SearchResult {
    pub fn new(
        py: Python,
        search: &Mcts,
        positions: &[Position],
        seed: u64,
        threads: usize,
    ) -> PyResult<Self> {
        let Some(width) = positions.first().map(|first| first.rules().num_actions()) else {
            return Err(PyValueError::new_err("positions must hold at least one position"));
        };
        positions.iter().try_for_each(Position::require_ongoing)?;
        // numpy makes the results, so that a lack of memory is an error before the work begins.
        let count = positions.len();
        let (actions, policy, values) =
            (empty(py, &[count])?, empty(py, &[count, width])?, empty(py, &[count])?);
        {
            let mut open = (actions.readwrite(), policy.readwrite(), values.readwrite());
            let mut rows = open
                .0
                .as_slice_mut()?
                .iter_mut()
                .zip(open.1.as_slice_mut()?.chunks_mut(width))
                .zip(open.2.as_slice_mut()?);
            // A player forks its game's generator too, so `search` and `choose` agree on a seed.
            let games = positions
                .iter()
                .enumerate()
                .map(|(index, &position)| (position, random::stream(seed, index as u64).fork()));
            without_gil(py, threads, |workers| {
                search.search(games, workers, |found| {
                    let ((action, policy), value) =
                        rows.next().expect("there is a row for each game");
                    (*action, *value) = (found.action.into(), found.value);
                    policy.copy_from_slice(found.policy);
                })
            })?;
        }
        Ok(Self { actions: actions.unbind(), policy: policy.unbind(), values: values.unbind() })
    }
}
