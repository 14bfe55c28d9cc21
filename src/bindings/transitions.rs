//! What environments return, in Gymnasium's terms.
//!
//! Each field has a row for each game, or for a single environment is that game's own value.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{IntoPyObjectExt, intern};

use super::arrays::from_vec;
use super::encoded::{Encoded, Layout};
use crate::batch::{Autoreset, Config, Info, Report, Slot};

/// What the environments show now.
#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Observed {
    observation: Py<PyAny>,
    info: Py<PyDict>,
}

/// The result of a step.
#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Transition {
    observation: Py<PyAny>,
    reward: Py<PyAny>,
    terminated: Py<PyAny>,
    truncated: Py<PyAny>,
    info: Py<PyDict>,
    /// The episodes that ended and were reset in the same step, if there are any.
    ended: Option<Py<Ended>>,
}

/// The last states of some episodes.
#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Ended {
    indices: Vec<usize>,
    /// How many actions the agent took in each.
    lengths: Vec<u32>,
    observation: Py<PyAny>,
    info: Py<PyDict>,
}

impl Observed {
    pub fn of_one(py: Python, config: &Config, slot: &mut Slot) -> PyResult<Self> {
        let (encoded, report) = encode(py, config, std::slice::from_mut(slot), 1, None)?;
        let info = info(config, slot, &encoded, report.infos[0])?.unbind();
        Ok(Self { observation: encoded.observations.into_any().unbind(), info })
    }

    pub fn of_all(
        py: Python,
        config: &Config,
        slots: &mut [Slot],
        threads: usize,
    ) -> PyResult<Self> {
        let count = Some(slots.len());
        let (encoded, report) = encode(py, config, slots, threads, count)?;
        let info = infos(config, slots, &encoded, &report.infos)?.unbind();
        Ok(Self { observation: encoded.observations.into_any().unbind(), info })
    }
}

impl Transition {
    pub fn of_one(
        config: &Config,
        slot: &Slot,
        encoded: Encoded,
        report: Report,
    ) -> PyResult<Self> {
        let py = encoded.masks.py();
        Ok(Self {
            info: info(config, slot, &encoded, report.infos[0])?.unbind(),
            observation: encoded.observations.into_any().unbind(),
            reward: slot.reward().into_py_any(py)?,
            terminated: slot.terminated().into_py_any(py)?,
            truncated: config.truncated(slot).into_py_any(py)?,
            ended: None,
        })
    }

    pub fn of_all(
        config: &Config,
        slots: &[Slot],
        encoded: Encoded,
        report: Report,
    ) -> PyResult<Self> {
        let (py, count) = (encoded.masks.py(), report.infos.len());
        let (mut reward, mut terminated, mut truncated) =
            (vec![0.0; count], vec![false; count], vec![false; count]);
        for (index, slot) in &report.ended {
            (reward[*index], terminated[*index], truncated[*index]) =
                (slot.reward(), slot.terminated(), config.truncated(slot));
        }
        let was_reset = config.autoreset == Autoreset::SameStep && !report.ended.is_empty();
        let ended = was_reset.then(|| Py::new(py, Ended::new(py, config, report.ended)?));
        Ok(Self {
            info: infos(config, slots, &encoded, &report.infos)?.unbind(),
            observation: encoded.observations.into_any().unbind(),
            reward: from_vec(py, reward).into_any().unbind(),
            terminated: from_vec(py, terminated).into_any().unbind(),
            truncated: from_vec(py, truncated).into_any().unbind(),
            ended: ended.transpose()?,
        })
    }
}

impl Ended {
    fn new(py: Python, config: &Config, ended: Vec<(usize, Slot)>) -> PyResult<Self> {
        let (indices, mut slots): (Vec<_>, Vec<_>) = ended.into_iter().unzip();
        let Observed { observation, info } = Observed::of_all(py, config, &mut slots, 1)?;
        let lengths = slots.iter().map(|slot| slot.steps).collect();
        Ok(Self { indices, lengths, observation, info })
    }
}

fn encode<'py>(
    py: Python<'py>,
    config: &Config,
    slots: &mut [Slot],
    threads: usize,
    count: Option<usize>,
) -> PyResult<(Encoded<'py>, Report)> {
    Layout { rules: config.setup.rules(), features: config.features, count }
        .both(py, |buffers| Ok(py.detach(|| config.observe(slots, buffers, threads))?))
}

/// One environment's `info`.
fn info<'py>(
    config: &Config,
    slot: &Slot,
    encoded: &Encoded<'py>,
    info: Info,
) -> PyResult<Bound<'py, PyDict>> {
    let py = encoded.masks.py();
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "action_mask"), &encoded.masks)?;
    dict.set_item(intern!(py, "to_move"), info.to_move as i64)?;
    dict.set_item(intern!(py, "ball_row"), info.ball_row)?;
    dict.set_item(intern!(py, "illegal"), info.illegal)?;
    if config.reports_opponent {
        dict.set_item(intern!(py, "opponent"), slot.opponent.index)?;
    }
    Ok(dict)
}

/// A vector `info`, with the dtypes and the `_key` masks that Gymnasium would give it.
fn infos<'py>(
    config: &Config,
    slots: &[Slot],
    encoded: &Encoded<'py>,
    infos: &[Info],
) -> PyResult<Bound<'py, PyDict>> {
    let py = encoded.masks.py();
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "action_mask"), &encoded.masks)?;
    dict.set_item(
        intern!(py, "to_move"),
        from_vec(py, infos.iter().map(|info| info.to_move as i64).collect()),
    )?;
    dict.set_item(
        intern!(py, "ball_row"),
        from_vec(py, infos.iter().map(|info| i64::from(info.ball_row)).collect()),
    )?;
    dict.set_item(
        intern!(py, "illegal"),
        from_vec(py, infos.iter().map(|info| info.illegal).collect()),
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
    if config.reports_opponent {
        let indices = slots.iter().map(|slot| i64::from(slot.opponent.index));
        dict.set_item(intern!(py, "opponent"), from_vec(py, indices.collect()))?;
        dict.set_item(intern!(py, "_opponent"), from_vec(py, everywhere))?;
    }
    Ok(dict)
}
