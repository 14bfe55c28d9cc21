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
use crate::mcts::{Client, Decision, Mcts, Rows};
use crate::random::{self, Rng};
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
        let Some(rules) = positions.first().map(Position::rules) else {
            return Err(PyValueError::new_err("positions must hold at least one position"));
        };
        positions.iter().try_for_each(Position::require_ongoing)?;
        // numpy makes the results, so that a lack of memory is an error before the work begins.
        let (count, width) = (positions.len(), rules.num_actions());
        let (actions, policy, values) =
            (empty(py, &[count])?, empty(py, &[count, width])?, empty(py, &[count])?);
        {
            let mut open = (actions.readwrite(), policy.readwrite(), values.readwrite());
            let rows =
                open.0.as_slice_mut()?.iter_mut().zip(open.1.as_slice_mut()?.chunks_mut(width));
            let rows = rows.zip(open.2.as_slice_mut()?).zip(positions).enumerate();
            let clients = rows.map(|(index, (((action, policy), value), &position))| {
                // A player forks its game's generator too, so `search` and `choose` agree on a seed.
                let root = Some((position, random::stream(seed, index as u64).fork()));
                Row { root, action, policy, value }
            });
            let rows = |most| if most == count { Rows::one_each(most) } else { Rows::up_to(most) };
            without_gil(py, threads, |workers| search.serve(clients, rules, count, rows, workers))?;
        }
        Ok(Self { actions: actions.unbind(), policy: policy.unbind(), values: values.unbind() })
    }
}

/// One position to search, and where its results go.
struct Row<'a> {
    root: Option<(Position, Rng)>,
    action: &'a mut i64,
    policy: &'a mut [f32],
    value: &'a mut f32,
}

impl Client for Row<'_> {
    fn next_root(&mut self) -> Option<(Position, Rng)> {
        self.root.take()
    }

    fn keep(&mut self, found: Decision) {
        (*self.action, *self.value) = (found.action.into(), found.value);
        self.policy.copy_from_slice(found.policy);
    }
}
