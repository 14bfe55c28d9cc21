//! What the tree search finds.

use numpy::Element;
use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use super::convert::arrays::Array;
use super::runtime::blocks::empty;
use super::runtime::gil::without_gil;
use super::values::move_tuple;
use crate::mcts::{BatchSizes, Client, Decision, Mcts, Summary, Tried};
use crate::memory;
use crate::random::{self, Rng};
use crate::rules::Position;
use crate::workers::Workers;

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
        by_action(&visits, &summaries, 0, |tried| tried.visits.into())?;
        by_action(&action_values, &summaries, f32::NAN, |tried| tried.value)?;
        let (lines, workers) = (PyList::empty(py), Workers::alone());
        for (root, summary) in positions.iter().zip(&summaries) {
            py.check_signals()?;
            lines.append(move_tuple(py, summary.line(root, &workers)?)?)?;
        }
        Ok(Self { actions, policy, values, visits, action_values, lines: lines.to_tuple() })
    }
}

/// Writes an entry for each action of each position, which is `untried` where it had no visit.
fn by_action<T: Element + Copy>(
    array: &Array<T>,
    summaries: &[Summary],
    untried: T,
    entry: impl Fn(&Tried) -> T,
) -> PyResult<()> {
    for (row, summary) in
        array.readwrite().as_slice_mut()?.chunks_mut(array.shape()[1]).zip(summaries)
    {
        row.fill(untried);
        summary.tried().for_each(|tried| row[usize::from(tried.action)] = entry(tried));
    }
    Ok(())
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
