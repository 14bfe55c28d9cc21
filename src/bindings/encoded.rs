//! Observations and masks as numpy arrays.

use numpy::dtype;
use numpy::prelude::*;
use pyo3::intern;
use pyo3::prelude::*;

use super::arguments::Object;
use super::arrays::{Array, empty};
use crate::agent::Buffers;
use crate::rules::{Position, Rules};

/// Fresh observations and masks, both `int8`.
pub struct Encoded<'py> {
    pub observations: Array<'py, i8>,
    pub masks: Array<'py, i8>,
}

impl<'py> Encoded<'py> {
    /// Arrays for `count` positions, or with no leading axis for one, which `fill` must fill.
    pub fn filled<T>(
        py: Python<'py>,
        rules: Rules,
        count: Option<usize>,
        fill: impl FnOnce(&mut Buffers) -> PyResult<T>,
    ) -> PyResult<(Self, T)> {
        let (games, axes) = (count.unwrap_or(1), usize::from(count.is_none())..);
        let [planes, rows, cols] = rules.observation_shape();
        let observations = empty::<i8>(py, &[games, planes, rows, cols][axes.clone()])?;
        let masks = empty::<i8>(py, &[games, rules.num_actions()][axes])?;
        let result = fill(&mut Buffers {
            rules,
            observations: bytemuck::cast_slice_mut(observations.readwrite().as_slice_mut()?),
            masks: bytemuck::cast_slice_mut(masks.readwrite().as_slice_mut()?),
        })?;
        Ok((Self { observations, masks }, result))
    }

    pub fn of_one(py: Python<'py>, position: &Position) -> PyResult<Self> {
        Self::of_each(py, position.rules(), None, std::slice::from_ref(position))
    }

    pub fn of_all(py: Python<'py>, rules: Rules, positions: &[Position]) -> PyResult<Self> {
        Self::of_each(py, rules, Some(positions.len()), positions)
    }

    fn of_each(
        py: Python<'py>,
        rules: Rules,
        count: Option<usize>,
        positions: &[Position],
    ) -> PyResult<Self> {
        let fill = |buffers: &mut Buffers| {
            buffers.fill(positions.iter());
            Ok(())
        };
        Ok(Self::filled(py, rules, count, fill)?.0)
    }

    pub fn bool_masks(&self) -> PyResult<Object<'py>> {
        let py = self.masks.py();
        self.masks.call_method1(intern!(py, "view"), (dtype::<bool>(py),))
    }
}
