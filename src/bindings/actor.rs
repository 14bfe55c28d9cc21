//! The games of an `Actor`.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use numpy::ToPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arena::PyJob;
use super::columns::{to_dict, values};
use super::convert::arguments::Object;
use super::position::{PyPosition, read_position};
use super::runtime::gil::without_gil_ticking;
use crate::arena::{Actor, Game, Job, Recorder};
use crate::dataset::Columns;
use crate::players::Log;
use crate::random::Rng;

#[pyclass(name = "Actor", module = "phutball._native")]
pub struct PyActor(Actor);

#[pymethods]
impl PyActor {
    #[new]
    fn new() -> Self {
        Self(Actor::default())
    }

    /// `tick` is told how many games have ended.
    fn play(
        &mut self,
        job: &PyJob,
        label: &str,
        games: NonZeroUsize,
        batch_size: NonZeroUsize,
        threads: usize,
        tick: &Object,
    ) -> PyResult<()> {
        let (py, tick, count) = (tick.py(), tick.as_unbound(), AtomicUsize::new(0));
        without_gil_ticking(
            py,
            threads,
            |py| tick.call1(py, (count.load(Relaxed),)).map(drop),
            |workers| self.0.play((&job.0, label), games.get(), batch_size.get(), &count, workers),
        )
    }

    /// The number and the label of each game that has ended.
    #[getter]
    fn ended(&self) -> Vec<(u64, &str)> {
        self.0.ended.iter().map(|(game, label)| (game.number, &**label)).collect()
    }

    /// Some of the games that have ended. It keeps them until it is told to `forget`.
    fn columns<'py>(
        &self,
        py: Python<'py>,
        first: usize,
        count: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let mut columns = Columns::default();
        let mut games = self.0.ended.iter().skip(first).take(count);
        py.detach(|| games.try_for_each(|(game, _)| columns.record(&mut game.clone())))?;
        to_dict(py, columns)
    }

    fn forget(&mut self, count: usize) {
        self.0.ended.drain(..count.min(self.0.ended.len()));
    }

    /// Pickles hold this, so each later release must load it.
    fn save<'py>(&self, py: Python<'py>) -> PyResult<(u64, Vec<Bound<'py, PyDict>>)> {
        let ended = self.0.ended.iter().map(|(game, label)| saved(py, game, Some(label)));
        let under_way = self.0.under_way.values().map(|game| saved(py, game, None));
        Ok((self.0.begun, ended.chain(under_way).collect::<PyResult<_>>()?))
    }

    fn load(&mut self, job: &PyJob, saved: (u64, Vec<Object>)) -> PyResult<()> {
        let mut actor = Actor { begun: saved.0, ..Actor::default() };
        for fields in saved.1 {
            let game = loaded(&job.0, &fields)?;
            match fields.get_item("label")?.extract()? {
                Some(label) => actor.ended.push_back((game, label)),
                None => drop(actor.under_way.insert(game.number, game)),
            }
        }
        self.0 = actor;
        Ok(())
    }
}

fn saved<'py>(py: Python<'py>, game: &Game, label: Option<&str>) -> PyResult<Bound<'py, PyDict>> {
    let (fields, log) = (PyDict::new(py), game.playout.log.as_ref().expect("its games are logged"));
    fields.set_item("label", label)?;
    fields.set_item("number", game.number)?;
    fields.set_item("start", PyPosition(game.start))?;
    fields.set_item("resigned", game.is_resigned)?;
    fields.set_item("rng", game.playout.rng.get_seed())?;
    fields.set_item("actions", log.actions.to_pyarray(py))?;
    fields.set_item("policy_sizes", log.policy_sizes.to_pyarray(py))?;
    fields.set_item("policy_actions", log.policy_actions.to_pyarray(py))?;
    fields.set_item("policy_weights", log.policy_weights.to_pyarray(py))?;
    fields.set_item("search_values", log.values.to_pyarray(py))?;
    fields.set_item("seen", log.seen.to_pyarray(py))?;
    Ok(fields)
}

fn loaded(job: &Job, fields: &Object) -> PyResult<Game> {
    let field = |name| fields.get_item(name);
    let log = Log {
        actions: values(&field("actions")?)?,
        policy_sizes: values(&field("policy_sizes")?)?,
        policy_actions: values(&field("policy_actions")?)?,
        policy_weights: values(&field("policy_weights")?)?,
        values: values(&field("search_values")?)?,
        seen: values(&field("seen")?)?,
    };
    let (number, rng) = (field("number")?.extract()?, Rng::with_seed(field("rng")?.extract()?));
    let mut game = job.begin(number).resumed(read_position(&field("start")?, None)?, log, rng)?;
    game.is_resigned = field("resigned")?.extract()?;
    Ok(game)
}
