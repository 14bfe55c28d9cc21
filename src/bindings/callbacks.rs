//! Users' Python functions, as the core calls them.

use pyo3::prelude::*;

use super::arguments::Object;
use super::arrays::{self, Seen};
use crate::error::Result;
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

pub struct Callback(pub Py<PyAny>);

impl Callback {
    fn call<'py>(&self, py: Python<'py>, positions: &[Position]) -> PyResult<Object<'py>> {
        let seen = Seen::of_all(py, positions[0].rules(), positions)?;
        let action_masks = seen.bool_masks()?.unbind();
        self.0
            .bind(py)
            .call1((Batch { observations: seen.observations.into_any().unbind(), action_masks },))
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
