//! Users' Python functions, as the core calls them.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use super::arguments::{Object, wrong_type};
use super::arrays;
use super::encoded::{Layout, as_bool, showing};
use crate::agent::Features;
use crate::error::{Result, refuse};
use crate::mcts::Evaluator;
use crate::players::Policy;
use crate::rules::Position;

/// The games that wait for a policy or an evaluator, each in its mover's frame.
#[pyclass(module = "phutball.players", frozen, get_all)]
pub struct Batch {
    observations: Py<PyAny>,
    action_masks: Py<PyAny>,
}

#[pymethods]
impl Batch {
    fn __len__(&self, py: Python) -> PyResult<usize> {
        self.observations.bind(py).len()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("<Batch of {} games>", self.__len__(py)?))
    }
}

pub struct Callback {
    pub function: Py<PyAny>,
    pub features: Features,
}

impl Callback {
    fn call<'py>(&self, py: Python<'py>, positions: &[Position]) -> PyResult<Object<'py>> {
        let layout = Layout {
            rules: positions[0].rules(),
            features: self.features,
            count: Some(positions.len()),
        };
        let (encoded, ()) = layout.both(py, showing(positions))?;
        let action_masks = as_bool(&encoded.masks)?.unbind();
        self.function
            .bind(py)
            .call1(
                (Batch { observations: encoded.observations.into_any().unbind(), action_masks },),
            )
    }
}

impl Policy for Callback {
    fn act(&self, positions: &[Position]) -> Result<Vec<i64>> {
        Python::attach(|py| {
            let (actions, shape) =
                arrays::integers("the policy's actions", &self.call(py, positions)?)?;
            arrays::require_shape("the policy's actions", &shape, &[positions.len()])?;
            Ok(actions)
        })
    }
}

impl Evaluator for Callback {
    fn evaluate(
        &self,
        positions: &[Position],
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
