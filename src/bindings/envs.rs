//! The engine of every environment.

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::arena::PySetup;
use super::arguments::{self, Int, Object, Seed, choice};
use super::arrays::{self, Encoded};
use super::gil::{thread_count, without_gil};
use super::players::PyPlayer;
use super::position::PyPosition;
use super::transitions::{Observed, Transition};
use crate::batch::{Autoreset, Config, Envs, OnIllegal, Phase, Plays, Report, Slot};
use crate::players::Playout;
use crate::random::{Rng, mix};
use crate::rules::Side;

const MAX_ENVS: usize = 1 << 20;
const PLAYS: [(&str, Plays); 3] =
    [("first", Plays::First), ("second", Plays::Second), ("either", Plays::Either)];
const ON_ILLEGAL: [(&str, OnIllegal); 2] =
    [("forfeit", OnIllegal::Forfeit), ("raise", OnIllegal::Raise)];
const AUTORESET: [(&str, Autoreset); 3] = [
    ("NextStep", Autoreset::NextStep),
    ("SameStep", Autoreset::SameStep),
    ("Disabled", Autoreset::Disabled),
];
/// These names are part of the pickle format.
const PHASES: [(&str, Phase); 5] = [
    ("unstarted", Phase::Unstarted),
    ("playing", Phase::Playing),
    ("scored", Phase::Scored),
    ("forfeited", Phase::Forfeited),
    ("truncated", Phase::Truncated),
];

/// A slot in a pickle: phase, agent, position, turns, steps, and the two random states.
type Saved<T> = (T, T, T, u32, u32, u64, u64);

#[pyclass(name = "Envs", module = "phutball._native")]
pub struct PyEnvs {
    envs: Envs,
    threads: usize,
}

#[pymethods]
impl PyEnvs {
    #[new]
    #[pyo3(signature = (*, num_envs, setup, opponent, plays, on_illegal, autoreset, max_episode_steps, threads, seed))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        num_envs: Int,
        setup: &PySetup,
        opponent: Option<&PyPlayer>,
        plays: &Object,
        on_illegal: &Object,
        autoreset: &Object,
        max_episode_steps: Option<Int>,
        threads: Option<Int>,
        seed: Seed,
    ) -> PyResult<Self> {
        let config = Config {
            setup: setup.0.clone(),
            opponent: opponent.map(|player| player.0.clone()),
            plays: choice("plays", plays, &PLAYS)?,
            on_illegal: choice("on_illegal", on_illegal, &ON_ILLEGAL)?,
            autoreset: choice("autoreset_mode", autoreset, &AUTORESET)?,
            max_steps: max_episode_steps
                .map_or(Ok(u32::MAX), |steps| steps.within("max_episode_steps", 1..=u32::MAX))?,
        };
        let seeds =
            (0..num_envs.within("num_envs", 1..=MAX_ENVS)?).map(|index| mix(seed.0 ^ index as u64));
        Ok(Self { envs: Envs::new(config, seeds)?, threads: thread_count(threads)? })
    }

    fn reset(
        &mut self,
        py: Python,
        seeds: Vec<(usize, Option<Seed>)>,
        start: Option<&Object>,
    ) -> PyResult<()> {
        let slots = &self.envs.slots;
        if seeds.iter().any(|(index, _)| *index >= slots.len()) {
            return Err(PyValueError::new_err("there is no such environment"));
        } else if seeds.len() < slots.len() && slots[0].phase == Phase::Unstarted {
            return Err(PyValueError::new_err("the first reset must include every environment"));
        }
        let starts = start
            .map(|start| arguments::positions("start", start, Some(self.envs.rules())))
            .transpose()?;
        let seeds: Vec<_> =
            seeds.into_iter().map(|(index, seed)| (index, seed.map(|seed| seed.0))).collect();
        without_gil(py, self.threads, |workers| self.envs.reset(&seeds, starts, workers))
    }

    fn step(&mut self, py: Python, actions: &Object) -> PyResult<Transition> {
        let (actions, shape) = arrays::integers("actions", actions)?;
        let count = self.envs.slots.len();
        arrays::require_shape("actions", &shape, &[count])?;
        let (encoded, report) = self.play(py, &actions, Some(count))?;
        Transition::of_all(&self.envs.config, encoded, report)
    }

    fn step_one(&mut self, py: Python, action: Int) -> PyResult<Transition> {
        let action = action.within("action", 0..=self.envs.rules().stop_action().into())?;
        let (encoded, report) = self.play(py, &[action], None)?;
        Transition::of_one(&self.envs.config, &self.envs.slots[0], encoded, report)
    }

    fn observe(&mut self, py: Python) -> PyResult<Observed> {
        Observed::of_all(py, &self.envs.config, &mut self.envs.slots, self.threads)
    }

    fn observe_one(&mut self, py: Python) -> PyResult<Observed> {
        Observed::of_one(py, &self.envs.config, &mut self.envs.slots[0])
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.envs.sample_actions().map(i64::from))
    }

    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.envs.slots.iter().map(|slot| PyPosition(slot.game.position)))
    }

    fn save(&self) -> Vec<Saved<String>> {
        let saved = |Slot { phase, agent, steps, sampler, game }: &Slot| {
            let phase =
                PHASES.iter().find(|(_, known)| known == phase).map_or("playing", |(name, _)| name);
            (
                phase.into(),
                agent.name().into(),
                game.position.to_string(),
                game.turns,
                *steps,
                game.rng.get_seed(),
                sampler.get_seed(),
            )
        };
        self.envs.slots.iter().map(saved).collect()
    }

    fn load(&mut self, saved: Vec<Saved<Object>>) -> PyResult<()> {
        arrays::require_shape("the saved environments", &[saved.len()], &[self.envs.slots.len()])?;
        let slot = |(phase, agent, position, turns, steps, rng, sampler): Saved<Object>| {
            let position = arguments::position(&position, Some(self.envs.rules()))?;
            Ok(Slot {
                phase: choice("phase", &phase, &PHASES)?,
                agent: arguments::parsed::<Side>("agent", "a side", &agent)?,
                steps,
                sampler: Rng::with_seed(sampler),
                game: Playout { turns, ..Playout::new(position, Rng::with_seed(rng)) },
            })
        };
        self.envs.slots = saved.into_iter().map(slot).collect::<PyResult<_>>()?;
        Ok(())
    }
}

impl PyEnvs {
    fn play<'py>(
        &mut self,
        py: Python<'py>,
        actions: &[i64],
        count: Option<usize>,
    ) -> PyResult<(Encoded<'py>, Report)> {
        Encoded::filled(py, self.envs.rules(), count, |buffers| {
            without_gil(py, self.threads, |workers| self.envs.step(actions, buffers, workers))
        })
    }
}
