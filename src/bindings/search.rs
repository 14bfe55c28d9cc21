//! What a search finds in many positions.

use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::convert::arrays::Array;
use super::runtime::blocks::empty;
use super::runtime::gil::without_gil;
use super::values::move_tuple;
use crate::agent::{Frame, Roll};
use crate::engine::learned::{self, Engine};
use crate::mcts::{BatchSizes, Client, Decision, Mcts, Quick, Settings};
use crate::memory;
use crate::players::Votes;
use crate::random::{self, Rng};
use crate::rules::{Move, Position};
use crate::workers::Workers;

#[derive(Clone, Copy)]
pub enum Searcher<'a> {
    Mcts(&'a Mcts),
    Engine(&'a Engine),
}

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
        searcher: Searcher,
        positions: &[Position],
        frame: Frame,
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
            let rows = each.zip(wide).enumerate().map(|(index, (each, wide))| {
                let (((action, value), line), ((policy, visits), action_values)) = (each, wide);
                let root = Some((positions[index], random::stream(seed, index as u64)));
                let roll = frame.roll(&positions[index]);
                Row { root, roll, action, policy, value, visits, action_values, line }
            });
            let sizes = |most| {
                if most == count { BatchSizes::one_each(most) } else { BatchSizes::up_to(most) }
            };
            without_gil(py, threads, |workers| match searcher {
                Searcher::Mcts(search) => {
                    let settings = Settings { quick: Quick::default(), ..search.settings };
                    Mcts { settings, ..search.clone() }.serve(rows, rules, count, sizes, workers)
                }
                Searcher::Engine(engine) => {
                    workers.for_each(rows, |row| row.analyse(engine, workers))
                }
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

impl Row<'_> {
    /// The engine has no simulations, so its action counts as the only one visited.
    fn analyse(self, engine: &Engine, workers: &Workers) -> crate::Result<()> {
        let Some((position, mut rng)) = self.root else { return Ok(()) };
        let mut analysis = engine.analyse(&position, &[], 1, &mut rng, workers)?;
        let (votes, best) = (Votes::new(&position, &analysis)?, analysis.choices.swap_remove(0));
        let (action, weights) = (self.roll.action(votes.best()[0]), votes.weights(0));
        let (value, total) = (learned::value(best.score), weights.iter().map(|w| w.1).sum::<f32>());
        (*self.action, *self.value, *self.line) = (action.into(), value, Ok(best.line));
        self.policy.fill(0.0);
        for (voted, weight) in weights {
            self.policy[usize::from(self.roll.action(voted))] = weight / total;
        }
        self.visits.fill(0);
        self.action_values.fill(f32::NAN);
        (self.visits[usize::from(action)], self.action_values[usize::from(action)]) = (1, value);
        Ok(())
    }
}

impl Client for Row<'_> {
    fn next_root(&mut self) -> Option<(Position, Rng)> {
        // A player forks its game's generator too, so `search` and `choose` agree on a seed.
        self.root.take().map(|(position, mut rng)| (position, rng.fork()))
    }

    fn keep(&mut self, found: Decision) {
        *self.action = self.roll.action(found.action).into();
        (*self.value, *self.line) = (found.value, found.line());
        found.write_visits(self.roll, self.visits, self.action_values);
        self.roll.copy(found.policy, self.policy);
    }
}
