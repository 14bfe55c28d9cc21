//! What environments return, in Gymnasium's terms.
//!
//! Each value has a row for each game, or for a single environment is that game's own.

use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{IntoPyObjectExt, intern};

use super::convert::arguments::Object;
use super::convert::arrays::{from_vec, taken};
use super::encoded::{Encoded, Layout};
use crate::envs::{Autoreset, Config, Envs, Report, Slot};

/// The observation and the info, as `reset` returns them.
pub type Observed<'py> = (Object<'py>, Bound<'py, PyDict>);

/// The observation, the reward, terminated, truncated and the info, as `step` returns them.
pub type Transition<'py> = (Object<'py>, Object<'py>, Object<'py>, Object<'py>, Bound<'py, PyDict>);

/// The last states of the episodes that ended and were reset in the same step.
#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Ended {
    indices: Vec<usize>,
    /// How many actions the agent took in each.
    lengths: Vec<u32>,
    observation: Py<PyAny>,
    info: Py<PyDict>,
}

impl Ended {
    /// None if the last step reset no episode.
    pub fn of(py: Python, envs: &mut Envs) -> PyResult<Option<Self>> {
        let Envs { config, report, .. } = envs;
        if config.autoreset != Autoreset::SameStep || report.ended.is_empty() {
            return Ok(None);
        }
        let (indices, mut slots): (Vec<_>, Vec<_>) = report.ended.drain(..).unzip();
        let (mut report, count) = (Report::default(), Some(slots.len()));
        let layout = Layout { rules: config.setup.rules(), encoding: config.encoding, count };
        let (encoded, ()) = layout
            .both(py, |buffers| Ok(config.observe(&mut slots, buffers, &mut report, 1)?))?;
        let (observation, info) = observed_all(config, &slots, &mut report, encoded)?;
        let lengths = slots.iter().map(|slot| slot.steps).collect();
        Ok(Some(Self { indices, lengths, observation: observation.unbind(), info: info.unbind() }))
    }
}

pub fn observed_one<'py>(envs: &Envs, encoded: Encoded<'py>) -> PyResult<Observed<'py>> {
    let (py, report) = (encoded.masks.py(), &envs.report);
    let info = PyDict::new(py);
    info.set_item(intern!(py, "action_mask"), encoded.masks)?;
    info.set_item(intern!(py, "to_move"), report.to_move[0])?;
    info.set_item(intern!(py, "ball_row"), report.ball_row[0])?;
    info.set_item(intern!(py, "illegal"), report.illegal[0])?;
    if envs.config.reports_opponent {
        info.set_item(intern!(py, "opponent"), envs.slots[0].opponent.index)?;
    }
    if envs.config.reports_level {
        info.set_item(intern!(py, "level"), envs.slots[0].opponent.level)?;
    }
    Ok((encoded.observations.into_any(), info))
}

/// The info has the dtypes and the `_key` masks that Gymnasium would give it.
pub fn observed_all<'py>(
    config: &Config,
    slots: &[Slot],
    report: &mut Report,
    encoded: Encoded<'py>,
) -> PyResult<Observed<'py>> {
    let (py, everywhere) = (encoded.masks.py(), vec![true; slots.len()]);
    let info = PyDict::new(py);
    info.set_item(intern!(py, "action_mask"), encoded.masks)?;
    info.set_item(intern!(py, "to_move"), taken(py, &mut report.to_move))?;
    info.set_item(intern!(py, "ball_row"), taken(py, &mut report.ball_row))?;
    info.set_item(intern!(py, "illegal"), array(py, &report.illegal))?;
    for key in [
        intern!(py, "_action_mask"),
        intern!(py, "_to_move"),
        intern!(py, "_ball_row"),
        intern!(py, "_illegal"),
    ] {
        info.set_item(key, array(py, &everywhere))?;
    }
    let each = |number: fn(&Slot) -> u16| {
        from_vec(py, slots.iter().map(|slot| i64::from(number(slot))).collect())
    };
    if config.reports_opponent {
        info.set_item(intern!(py, "opponent"), each(|slot| slot.opponent.index))?;
        info.set_item(intern!(py, "_opponent"), array(py, &everywhere))?;
    }
    if config.reports_level {
        info.set_item(intern!(py, "level"), each(|slot| slot.opponent.level))?;
        info.set_item(intern!(py, "_level"), array(py, &everywhere))?;
    }
    Ok((encoded.observations.into_any(), info))
}

pub fn transition_one<'py>(envs: &Envs, encoded: Encoded<'py>) -> PyResult<Transition<'py>> {
    let (py, slot) = (encoded.masks.py(), &envs.slots[0]);
    let (observation, info) = observed_one(envs, encoded)?;
    let reward = envs.report.rewards[0].into_bound_py_any(py)?;
    let terminated = slot.terminated().into_bound_py_any(py)?;
    Ok((observation, reward, terminated, envs.config.truncated(slot).into_bound_py_any(py)?, info))
}

pub fn transition_all<'py>(envs: &mut Envs, encoded: Encoded<'py>) -> PyResult<Transition<'py>> {
    let (py, Envs { config, slots, report, .. }) = (encoded.masks.py(), envs);
    let (observations, infos) = observed_all(config, slots, report, encoded)?;
    let mut flags = vec![false; 2 * slots.len()];
    let (terminated, truncated) = flags.split_at_mut(slots.len());
    for (index, slot) in &report.ended {
        (terminated[*index], truncated[*index]) = (slot.terminated(), config.truncated(slot));
    }
    Ok((
        observations,
        taken(py, &mut report.rewards).into_any(),
        array(py, terminated),
        array(py, truncated),
        infos,
    ))
}

fn array<'py, T: Element>(py: Python<'py>, values: &[T]) -> Object<'py> {
    PyArray1::from_slice(py, values).into_any()
}
