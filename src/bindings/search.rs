//! What the tree search finds.

use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::convert::arrays::Array;
use super::runtime::blocks::empty;
use super::runtime::gil::without_gil;
use super::values::move_tuple;
use crate::agent::Roll;
use crate::mcts::{BatchSizes, Client, Decision, Mcts};
use crate::memory;
use crate::random::{self, Rng};
use crate::rules::{Move, Position};

/// The fields of Python's `SearchResult`, which cross as a dict.
#[derive(IntoPyObject)]
pub struct SearchResult<'py> {
    actions: Array<'py, i64>,
    policy: Array<'py, f32>,
    values: Array<'py, f32>,
    visits: Array<'py, i64>,
    action_values: Array<'py, f32>,
    lines: Bound<'py, PyTuple>,
}

impl<'py> SearchResult<'py> {
    pub fn new(
        py: Python<'py>,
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
        let (visits, action_values) = (empty(py, &[count, width])?, empty(py, &[count, width])?);
        memory::require(512 * count, "so many lines")?;
        let mut lines: Vec<_> = positions.iter().map(|_| Ok(Vec::new())).collect();
        {
            let mut each = (actions.readwrite(), values.readwrite());
            let mut wide = (policy.readwrite(), visits.readwrite(), action_values.readwrite());
            let each =
                each.0.as_slice_mut()?.iter_mut().zip(each.1.as_slice_mut()?).zip(&mut lines);
            let wide = (wide.0.as_slice_mut()?.chunks_mut(width))
                .zip(wide.1.as_slice_mut()?.chunks_mut(width))
                .zip(wide.2.as_slice_mut()?.chunks_mut(width));
            let clients = each.zip(wide).enumerate().map(|(index, (each, wide))| {
                let (((action, value), line), ((policy, visits), action_values)) = (each, wide);
                // A player forks its game's generator too, so `search` and `choose` agree on a seed.
                let root = Some((positions[index], random::stream(seed, index as u64).fork()));
                let roll = search.settings.frame.roll(&positions[index]);
                Row { root, roll, action, policy, value, visits, action_values, line }
            });
            let sizes = |most| {
                if most == count { BatchSizes::one_each(most) } else { BatchSizes::up_to(most) }
            };
            without_gil(py, threads, |workers| {
                search.serve(clients, rules, count, sizes, workers)
            })?;
        }
        let lines = lines.into_iter().map(|line| move_tuple(py, line?));
        let lines = PyTuple::new(py, lines.collect::<PyResult<Vec<_>>>()?)?;
        Ok(Self { actions, policy, values, visits, action_values, lines })
    }
}

/// One position to search, and where its results go.
struct Row<'a> {
    root: Option<(Position, Rng)>,
    roll: Roll,
    action: &'a mut i64,
    policy: &'a mut [f32],
    value: &'a mut f32,
    visits: &'a mut [i64],
    action_values: &'a mut [f32],
    line: &'a mut crate::Result<Vec<Move>>,
}

impl Client for Row<'_> {
    fn next_root(&mut self) -> Option<(Position, Rng)> {
        self.root.take()
    }

    fn keep(&mut self, found: Decision) {
        *self.action = self.roll.action(found.action).into();
        (*self.value, *self.line) = (found.value, found.line());
        found.write_visits(self.roll, self.visits, self.action_values);
        self.roll.copy(found.policy, self.policy);
    }
}
