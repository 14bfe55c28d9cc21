//! Users' Python functions, as the core calls them.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use super::arguments::{self, Object, wrong_type};
use super::arrays;
use super::encoded::showing;
use super::errors;
use super::position::PyPosition;
use super::positions::PyPositions;
use crate::agent::Features;
use crate::error::{Result, refuse};
use crate::mcts::Evaluator;
use crate::players::{Function, Policy};
use crate::rules::{Move, Position};

/// The games that wait for a policy or an evaluator, each in its mover's frame.
#[pyclass(module = "phutball.players", frozen, get_all)]
pub struct Batch {
    observations: Py<PyAny>,
    action_masks: Py<PyAny>,
    positions: Py<PyPositions>,
}

#[pymethods]
impl Batch {
    #[new]
    #[pyo3(signature = (positions, *, features = None))]
    fn new(py: Python, positions: &Object, features: Option<&Object>) -> PyResult<Self> {
        let features = arguments::features(features)?;
        Self::of(py, PyPositions::new(positions, None)?, features)
    }

    fn __len__(&self) -> usize {
        self.positions.get().all.len()
    }

    fn __repr__(&self) -> String {
        format!("<Batch of {} games>", self.__len__())
    }
}

impl Batch {
    /// It keeps the positions as they are, so they cost nothing unless they are used.
    fn of(py: Python, positions: PyPositions, features: Features) -> PyResult<Self> {
        let (encoded, ()) = positions.layout(features).both(py, showing(py, &positions.all))?;
        Ok(Self {
            action_masks: arrays::as_bool(&encoded.masks)?.unbind(),
            observations: encoded.observations.into_any().unbind(),
            positions: Py::new(py, positions)?,
        })
    }
}

pub struct Callback {
    pub function: Py<PyAny>,
    pub name: String,
    pub features: Features,
}

impl Callback {
    fn call<'py>(&self, py: Python<'py>, all: Vec<Position>) -> PyResult<Object<'py>> {
        let positions = PyPositions { rules: all[0].rules(), all };
        self.function.bind(py).call1((Batch::of(py, positions, self.features)?,))
    }
}

impl Function for Callback {
    fn name(&self) -> &str {
        &self.name
    }

    fn choose(&self, position: &Position) -> Result<Move> {
        Python::attach(|py| {
            let answer = self.function.bind(py).call1((PyPosition(*position),))?;
            let place = format_args!("the answer of the player '{}' in '{position}'", self.name);
            Ok(arguments::a_move(&answer).map_err(|why| errors::at(py, why, place))?)
        })
    }
}

impl Policy for Callback {
    fn name(&self) -> &str {
        &self.name
    }

    fn act(&self, positions: Vec<Position>) -> Result<Vec<i64>> {
        let count = positions.len();
        Python::attach(|py| {
            let (actions, shape) =
                arrays::integers("the policy's actions", &self.call(py, positions)?)?;
            arrays::require_shape("the policy's actions", &shape, &[count])?;
            Ok(actions)
        })
    }
}

impl Evaluator for Callback {
    fn evaluate(
        &self,
        positions: Vec<Position>,
        logits: &mut [f32],
        values: &mut [f32],
    ) -> Result<()> {
        let shape = [positions.len(), positions[0].rules().num_actions()];
        Python::attach(|py| {
            let answer = self.call(py, positions)?;
            let is_list = answer.is_instance_of::<PyTuple>() || answer.is_instance_of::<PyList>();
            if !is_list || answer.len()? != 2 {
                return Err(wrong_type(
                    "the evaluator's answer",
                    "a pair (logits, values)",
                    &answer,
                ));
            }
            arrays::copy_floats("the evaluator's logits", &answer.get_item(0)?, &shape, logits)?;
            arrays::copy_floats("the evaluator's values", &answer.get_item(1)?, &shape[..1], values)
        })?;
        let is_usable = |logit: &f32| *logit < f32::INFINITY;
        // The fold has no early exit, so it is vectorised.
        if !logits.iter().fold(true, |all, logit| all & is_usable(logit))
            && let Some(at) = logits.iter().position(|logit| !is_usable(logit))
        {
            refuse!(
                Invalid,
                "the evaluator's logits hold {} in row {}; each must be finite or -inf",
                logits[at],
                at / shape[1]
            );
        }
        for (row, value) in values.iter_mut().enumerate() {
            // Rounding may take a value a little past its bound.
            if !(-1.001..=1.001).contains(value) {
                refuse!(
                    Invalid,
                    "the evaluator's values must be from -1 to 1, not {value} as in row {row}"
                );
            }
            *value = value.clamp(-1.0, 1.0);
        }
        Ok(())
    }
}
