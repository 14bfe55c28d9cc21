//! The engine of every environment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{PyTraverseError, PyVisit};

use super::arena::PySetup;
use super::convert::arguments::{self, Int, Object, Seed, choice};
use super::convert::arrays;
use super::encoded::{Encoded, Kept, Layout};
use super::players::PyPlayer;
use super::position::{PyPosition, read_position};
use super::positions::read_positions;
use super::runtime::exclusive::Exclusive;
use super::runtime::gil::{thread_count, without_gil};
use super::transitions::{
    Ended, Observed, Transition, observed_all, observed_one, transition_all, transition_one,
};
use crate::agent::Buffers;
use crate::envs::{Autoreset, Config, Envs, League, OnIllegal, Opponent, Phase, Plays, Slot};
use crate::players::Playout;
use crate::random::Rng;
use crate::workers::{Workers, lock};

const MAX_ENVS: usize = 1 << 20;
const PLAYS: [(&str, Plays); 3] =
    [("first", Plays::First), ("second", Plays::Second), ("either", Plays::Either)];
const ON_ILLEGAL: [(&str, OnIllegal); 3] =
    [("forfeit", OnIllegal::Forfeit), ("raise", OnIllegal::Raise), ("replace", OnIllegal::Replace)];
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

#[pyclass(name = "Envs", module = "phutball._native", frozen)]
pub struct PyEnvs {
    state: Exclusive<State>,
    threads: usize,
    /// Kept so that the garbage collector can follow the opponents' functions.
    opponents: Mutex<Vec<Py<PyPlayer>>>,
}

struct State {
    envs: Envs,
    /// Kept until the games change, so that a loop over `positions[i]` makes them once.
    positions: Option<Py<PyTuple>>,
    /// The arrays for a caller who wants no copies.
    kept: Option<Kept>,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrays {
    OfOne,
    OfAll { copy: bool },
}

impl State {
    fn change(&mut self) -> &mut Envs {
        self.positions = None;
        &mut self.envs
    }

    /// Arrays that `fill` has filled.
    fn encode<'py>(
        &mut self,
        py: Python<'py>,
        arrays: Arrays,
        fill: impl FnOnce(&mut Envs, &mut Buffers) -> PyResult<()>,
    ) -> PyResult<Encoded<'py>> {
        let Self { envs, kept, .. } = self;
        let count = (arrays != Arrays::OfOne).then_some(envs.slots.len());
        let layout = Layout { rules: envs.rules(), encoding: envs.config.encoding, count };
        if arrays != (Arrays::OfAll { copy: false }) {
            return Ok(layout.both(py, |buffers| fill(envs, buffers))?.0);
        }
        let kept = match kept {
            Some(kept) => kept,
            None => kept.insert(Kept::new(py, layout)?),
        };
        kept.refill(py, |buffers| fill(envs, buffers))
    }
}

#[pymethods]
impl PyEnvs {
    #[new]
    #[pyo3(signature = (*, num_envs, setup, encoding, shaping, plays, on_illegal, autoreset, max_episode_steps, threads, seed))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        num_envs: Int,
        setup: &PySetup,
        encoding: &Object,
        shaping: &Object,
        plays: &Object,
        on_illegal: &Object,
        autoreset: &Object,
        max_episode_steps: Option<Int>,
        threads: Option<Int>,
        seed: Seed,
    ) -> PyResult<Self> {
        let config = Config {
            setup: setup.0.clone(),
            encoding: arguments::given_encoding(encoding)?,
            league: None,
            reports_opponent: false,
            reports_level: false,
            shaping: arguments::number("shaping", shaping, 0.0..=1e6)?,
            plays: choice("plays", plays, &PLAYS)?,
            on_illegal: choice("on_illegal", on_illegal, &ON_ILLEGAL)?,
            autoreset: choice("autoreset_mode", autoreset, &AUTORESET)?,
            max_steps: max_episode_steps
                .map_or(Ok(u32::MAX), |steps| steps.within("max_episode_steps", 1..=u32::MAX))?,
        };
        // As a reset with this seed would, so that the seed can repeat an unseeded first episode.
        let seeds = (0..num_envs.within("num_envs", 1..=MAX_ENVS)?)
            .map(|index| seed.0.wrapping_add(index as u64));
        let state =
            Exclusive::new(State { envs: Envs::new(config, seeds)?, positions: None, kept: None });
        Ok(Self { state, threads: thread_count(threads)?, opponents: Mutex::default() })
    }

    /// Episodes are played against `members` from now on, and `info` has the `reported` keys too.
    /// Returns the ids of the players that it keeps.
    fn set_league(
        &self,
        py: Python,
        mut players: BTreeMap<u32, Py<PyPlayer>>,
        members: Vec<u32>,
        weights: Option<&Object>,
        is_ladder: bool,
        reported: Vec<String>,
    ) -> PyResult<BTreeSet<u32>> {
        let shares = match weights {
            Some(weights) => arrays::floats("weights", weights, &[members.len()])?.to_vec()?,
            None => vec![1.0; members.len()],
        };
        let mut state = self.state.lock(py)?;
        let needed: BTreeSet<u32> = state.envs.opponents_in_play().chain(members.clone()).collect();
        players.retain(|id, _| needed.contains(id));
        if players.len() < needed.len() {
            return Err(PyValueError::new_err(
                "a game under way has an opponent that is not known",
            ));
        }
        let cores = players.iter().map(|(&id, player)| (id, player.get().player.clone())).collect();
        let (league, config) = (League::new(cores, &members, &shares)?, &mut state.envs.config);
        config.league = Some(if is_ladder { league.into_ladder() } else { league });
        config.reports_opponent = reported.iter().any(|key| key == "opponent");
        config.reports_level = reported.iter().any(|key| key == "level");
        // Dropping a player can run any code, so the lock goes first.
        let retired =
            std::mem::replace(&mut *lock(&self.opponents), players.into_values().collect());
        drop((state, retired));
        Ok(needed)
    }

    fn reset(
        &self,
        py: Python,
        seeds: Vec<(usize, Option<Seed>)>,
        start: Option<&Object>,
    ) -> PyResult<()> {
        let rules = self.state.lock(py)?.envs.rules();
        let starts = start.map(|start| read_positions("start", start, Some(rules))).transpose()?;
        let mut state = self.state.lock(py)?;
        let envs = state.change();
        if seeds.iter().any(|(index, _)| *index >= envs.slots.len()) {
            return Err(PyValueError::new_err("there is no such environment"));
        } else if seeds.len() < envs.slots.len() && envs.slots[0].phase == Phase::Unstarted {
            return Err(PyValueError::new_err("the first reset must include every environment"));
        }
        let seeds: Vec<_> =
            seeds.into_iter().map(|(index, seed)| (index, seed.map(|seed| seed.0))).collect();
        without_gil(py, self.threads, |workers| envs.reset(&seeds, starts, workers))
    }

    fn step<'py>(
        &self,
        actions: &Object<'py>,
        copy: bool,
    ) -> PyResult<(Transition<'py>, Option<Ended>)> {
        let (py, actions) =
            (actions.py(), arrays::integer_array("actions", actions)?.try_into_readonly()?);
        let mut state = self.state.lock(py)?;
        arrays::require_shape("actions", actions.shape(), &[state.change().slots.len()])?;
        let actions = actions.as_slice()?;
        let encoded = state.encode(py, Arrays::OfAll { copy }, |envs, buffers| {
            self.play(py, envs, actions, buffers)
        })?;
        Ok((transition_all(&mut state.envs, encoded)?, Ended::of(py, &mut state.envs)?))
    }

    fn step_one<'py>(&self, py: Python<'py>, action: Int) -> PyResult<Transition<'py>> {
        let mut state = self.state.lock(py)?;
        let action = action.within("action", 0..=state.change().rules().stop_action().into())?;
        let encoded = state
            .encode(py, Arrays::OfOne, |envs, buffers| self.play(py, envs, &[action], buffers))?;
        transition_one(&state.envs, encoded)
    }

    fn observe<'py>(&self, py: Python<'py>, copy: bool) -> PyResult<Observed<'py>> {
        let mut state = self.state.lock(py)?;
        let encoded = state
            .encode(py, Arrays::OfAll { copy }, |envs, buffers| self.show(py, envs, buffers))?;
        let Envs { config, slots, report, .. } = &mut state.envs;
        observed_all(config, slots, report, encoded)
    }

    fn observe_one<'py>(&self, py: Python<'py>) -> PyResult<Observed<'py>> {
        let mut state = self.state.lock(py)?;
        let encoded =
            state.encode(py, Arrays::OfOne, |envs, buffers| self.show(py, envs, buffers))?;
        observed_one(&state.envs, encoded)
    }

    fn sample_actions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(PyArray1::from_iter(py, self.state.lock(py)?.envs.sample_actions().map(i64::from)))
    }

    #[getter]
    fn positions(&self, py: Python) -> PyResult<Py<PyTuple>> {
        let State { envs, positions, .. } = &mut *self.state.lock(py)?;
        let each = envs.slots.iter().map(|slot| PyPosition(slot.game.position));
        let tuple =
            positions.take().map_or_else(|| PyTuple::new(py, each).map(Bound::unbind), Ok)?;
        Ok(positions.insert(tuple).clone_ref(py))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        lock(&self.opponents).iter().try_for_each(|opponent| visit.call(opponent))
    }

    fn save(&self, py: Python) -> PyResult<Vec<Saved<String>>> {
        let saved = |Slot { phase, agent, steps, sampler, game, .. }: &Slot| {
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
        Ok(self.state.lock(py)?.envs.slots.iter().map(saved).collect())
    }

    /// Each game's opponent, as its id, its index and its level.
    fn save_opponents(&self, py: Python) -> PyResult<Vec<(u32, u16, u16)>> {
        let slots = &self.state.lock(py)?.envs.slots;
        Ok(slots
            .iter()
            .map(|Slot { opponent, .. }| (opponent.id, opponent.index, opponent.level))
            .collect())
    }

    /// It comes before `set_league`, which checks the opponents.
    fn load(
        &self,
        py: Python,
        saved: Vec<Saved<Object>>,
        opponents: Vec<(u32, u16, u16)>,
    ) -> PyResult<()> {
        let mut state = self.state.lock(py)?;
        let envs = state.change();
        arrays::require_shape("the saved environments", &[saved.len()], &[envs.slots.len()])?;
        let mut opponents =
            opponents.into_iter().map(|(id, index, level)| Opponent { id, index, level });
        let slot = |(phase, agent, position, turns, steps, rng, sampler): Saved<Object>| {
            let position = read_position(&position, Some(envs.rules()))?;
            Ok(Slot {
                phase: choice("phase", &phase, &PHASES)?,
                agent: agent.extract()?,
                illegal: false,
                steps,
                sampler: Rng::with_seed(sampler),
                game: Playout { turns, ..Playout::new(position, Rng::with_seed(rng)) },
                opponent: opponents.next().unwrap_or_default(),
            })
        };
        envs.slots = saved.into_iter().map(slot).collect::<PyResult<_>>()?;
        Ok(())
    }
}

impl PyEnvs {
    fn play(
        &self,
        py: Python,
        envs: &mut Envs,
        actions: &[i64],
        buffers: &mut Buffers,
    ) -> PyResult<()> {
        if envs.is_brief() {
            return Ok(envs.step(actions, buffers, &Workers::alone())?);
        }
        without_gil(py, self.threads, |workers| envs.step(actions, buffers, workers))
    }

    fn show(&self, py: Python, envs: &mut Envs, buffers: &mut Buffers) -> PyResult<()> {
        let Envs { config, slots, report, .. } = envs;
        Ok(py.detach(|| config.observe(slots, buffers, report, self.threads))?)
    }
}
