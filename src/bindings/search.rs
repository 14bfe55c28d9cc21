//! What the tree search finds.

use numpy::prelude::*;
use numpy::{Element, PyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyTuple};

use super::runtime::blocks::empty;
use super::runtime::gil::without_gil;
use super::values::move_tuple;
use crate::mcts::{BatchSizes, Client, Decision, Mcts, Summary, Tried};
use crate::memory;
use crate::random::{self, Rng};
use crate::rules::Position;
use crate::workers::Workers;

#[pyclass(module = "phutball._native", frozen)]
pub struct SearchResult {
    #[pyo3(get)]
    actions: Py<PyArrayDyn<i64>>,
    #[pyo3(get)]
    policy: Py<PyArrayDyn<f32>>,
    #[pyo3(get)]
    values: Py<PyArrayDyn<f32>>,
    positions: Vec<Position>,
    summaries: Vec<Summary>,
    visits: PyOnceLock<Py<PyArrayDyn<i64>>>,
    action_values: PyOnceLock<Py<PyArrayDyn<f32>>>,
    lines: PyOnceLock<Py<PyTuple>>,
}

#[pymethods]
impl SearchResult {
    #[getter]
    fn visits(&self, py: Python) -> PyResult<&Py<PyArrayDyn<i64>>> {
        self.visits.get_or_try_init(py, || self.by_action(py, 0, |tried| tried.visits.into()))
    }

    #[getter]
    fn action_values(&self, py: Python) -> PyResult<&Py<PyArrayDyn<f32>>> {
        self.action_values.get_or_try_init(py, || self.by_action(py, f32::NAN, |tried| tried.value))
    }

    #[getter]
    fn lines(&self, py: Python) -> PyResult<&Py<PyTuple>> {
        self.lines.get_or_try_init(py, || {
            memory::require(512 * self.positions.len(), "so many lines")?;
            let (lines, workers) = (PyList::empty(py), Workers::alone());
            for (root, summary) in self.positions.iter().zip(&self.summaries) {
                py.check_signals()?;
                lines.append(move_tuple(py, summary.line(root, &workers)?)?)?;
            }
            Ok(lines.to_tuple().unbind())
        })
    }
}

impl SearchResult {
    pub fn new(
        py: Python,
        search: &Mcts,
        positions: Vec<Position>,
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
        let mut summaries = Vec::new();
        memory::resize(&mut summaries, count, "so many results")?;
        {
            let mut open = (actions.readwrite(), policy.readwrite(), values.readwrite());
            let rows =
                open.0.as_slice_mut()?.iter_mut().zip(open.1.as_slice_mut()?.chunks_mut(width));
            let rows =
                rows.zip(open.2.as_slice_mut()?).zip(&mut summaries).zip(&positions).enumerate();
            let clients = rows.map(|(index, ((((action, policy), value), summary), &position))| {
                // A player forks its game's generator too, so `search` and `choose` agree on a seed.
                let root = Some((position, random::stream(seed, index as u64).fork()));
                Row { root, action, policy, value, summary }
            });
            let rows = |most| {
                if most == count { BatchSizes::one_each(most) } else { BatchSizes::up_to(most) }
            };
            without_gil(py, threads, |workers| search.serve(clients, rules, count, rows, workers))?;
        }
        Ok(Self {
            actions: actions.unbind(),
            policy: policy.unbind(),
            values: values.unbind(),
            positions,
            summaries,
            visits: PyOnceLock::new(),
            action_values: PyOnceLock::new(),
            lines: PyOnceLock::new(),
        })
    }

    /// An entry for each action of each position, which is `untried` where it had no visit.
    fn by_action<T: Element + Copy>(
        &self,
        py: Python,
        untried: T,
        entry: impl Fn(&Tried) -> T,
    ) -> PyResult<Py<PyArrayDyn<T>>> {
        let width = self.positions[0].rules().num_actions();
        let array = empty(py, &[self.summaries.len(), width])?;
        for (row, summary) in
            array.readwrite().as_slice_mut()?.chunks_mut(width).zip(&self.summaries)
        {
            row.fill(untried);
            summary.tried().for_each(|tried| row[usize::from(tried.action)] = entry(tried));
        }
        Ok(array.unbind())
    }
}

/// One position to search, and where its results go.
struct Row<'a> {
    root: Option<(Position, Rng)>,
    action: &'a mut i64,
    policy: &'a mut [f32],
    value: &'a mut f32,
    summary: &'a mut Summary,
}

impl Client for Row<'_> {
    fn next_root(&mut self) -> Option<(Position, Rng)> {
        self.root.take()
    }

    fn keep(&mut self, found: Decision) {
        (*self.action, *self.value, *self.summary) =
            (found.action.into(), found.value, found.summary());
        self.policy.copy_from_slice(found.policy);
    }
}
