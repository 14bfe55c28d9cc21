//! The engine of every environment.

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::arena::PySetup;
use super::arguments::{self, Int, Object, Seed, choice};
use super::arrays::{self, Encoded};
use super::gil::{thread_count, without_gil};
use super::players::PyPlayer;
use super::position::PyPosition;
use crate::batch::{Autoreset, Config, Envs, Info, OnIllegal, Phase, Plays, Report, Slot};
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
        Ok(Self { envs: Envs::new(config, seeds), threads: thread_count(threads)? })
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

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: &Object<'py>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (actions, shape) = arrays::integers("actions", actions)?;
        let count = self.envs.slots.len();
        arrays::require_shape("actions", &shape, &[count])?;
        let (encoded, report) = self.play(py, &actions, Some(count))?;
        let (mut rewards, mut terminated, mut truncated) =
            (vec![0.0; count], vec![false; count], vec![false; count]);
        for (index, slot) in &report.ended {
            (rewards[*index], terminated[*index], truncated[*index]) =
                (slot.reward(), slot.terminated(), self.envs.config.truncated(slot));
        }
        let mut last = None;
        if self.envs.config.autoreset == Autoreset::SameStep && !report.ended.is_empty() {
            let (indices, mut slots): (Vec<_>, Vec<_>) = report.ended.into_iter().unzip();
            let (encoded, report) =
                look(py, &self.envs.config, &mut slots, 1, Some(indices.len()))?;
            let agents: Vec<_> = slots.iter().map(|slot| slot.agent as i64).collect();
            last = Some((
                indices,
                agents,
                encoded.observations.clone(),
                infos(&encoded, &report.infos)?,
            ));
        }
        let infos = infos(&encoded, &report.infos)?;
        (
            encoded.observations,
            rewards.into_pyarray(py),
            terminated.into_pyarray(py),
            truncated.into_pyarray(py),
            infos,
            last,
        )
            .into_pyobject(py)
    }

    fn step_one<'py>(&mut self, py: Python<'py>, action: Int) -> PyResult<Bound<'py, PyTuple>> {
        let action = action.within("action", 0..=self.envs.rules().stop_action().into())?;
        let (encoded, report) = self.play(py, &[action], None)?;
        let (slot, info) = (&self.envs.slots[0], info(&encoded, report.infos[0])?);
        (
            encoded.observations,
            slot.reward(),
            slot.terminated(),
            self.envs.config.truncated(slot),
            info,
        )
            .into_pyobject(py)
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let count = Some(self.envs.slots.len());
        let (encoded, report) =
            look(py, &self.envs.config, &mut self.envs.slots, self.threads, count)?;
        (&encoded.observations, infos(&encoded, &report.infos)?).into_pyobject(py)
    }

    fn observe_one<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (encoded, report) = look(py, &self.envs.config, &mut self.envs.slots[..1], 1, None)?;
        (&encoded.observations, info(&encoded, report.infos[0])?).into_pyobject(py)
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

fn look<'py>(
    py: Python<'py>,
    config: &Config,
    slots: &mut [Slot],
    threads: usize,
    count: Option<usize>,
) -> PyResult<(Encoded<'py>, Report)> {
    Encoded::filled(py, config.setup.rules(), count, |buffers| {
        Ok(py.detach(|| config.observe(slots, buffers, threads))?)
    })
}

/// One environment's `info`.
fn info<'py>(encoded: &Encoded<'py>, info: Info) -> PyResult<Bound<'py, PyDict>> {
    let py = encoded.masks.py();
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "action_mask"), &encoded.masks)?;
    dict.set_item(intern!(py, "to_move"), info.to_move as i64)?;
    dict.set_item(intern!(py, "ball_row"), info.ball_row)?;
    dict.set_item(intern!(py, "illegal"), info.illegal)?;
    Ok(dict)
}

/// A vector `info`, with the dtypes and the `_key` masks that Gymnasium would give it.
fn infos<'py>(encoded: &Encoded<'py>, infos: &[Info]) -> PyResult<Bound<'py, PyDict>> {
    let (py, each) = (encoded.masks.py(), || infos.iter());
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "action_mask"), &encoded.masks)?;
    dict.set_item(
        intern!(py, "to_move"),
        PyArray1::from_iter(py, each().map(|info| info.to_move as i64)),
    )?;
    dict.set_item(
        intern!(py, "ball_row"),
        PyArray1::from_iter(py, each().map(|info| i64::from(info.ball_row))),
    )?;
    dict.set_item(
        intern!(py, "illegal"),
        PyArray1::from_iter(py, each().map(|info| info.illegal)),
    )?;
    let everywhere = vec![true; infos.len()];
    for key in [
        intern!(py, "_action_mask"),
        intern!(py, "_to_move"),
        intern!(py, "_ball_row"),
        intern!(py, "_illegal"),
    ] {
        dict.set_item(key, PyArray1::from_slice(py, &everywhere))?;
    }
    Ok(dict)
}
