//! Observations and masks as numpy arrays.

use bytemuck::cast_slice_mut;
use numpy::PyArrayDyn;
use numpy::prelude::*;
use pyo3::prelude::*;

use super::convert::arguments::Object;
use super::convert::arrays::{Array, as_bool};
use super::runtime::blocks::empty;
use super::runtime::gil::without_gil;
use crate::agent::{Buffers, Encoding};
use crate::rules::{Position, Rules};

/// The arrays to make for some positions.
#[derive(Clone, Copy)]
pub struct Layout {
    pub rules: Rules,
    pub encoding: Encoding,
    /// None for one position, with no leading axis.
    pub count: Option<usize>,
}

/// Observations and masks, both `int8`.
pub struct Encoded<'py> {
    pub observations: Array<'py, i8>,
    pub masks: Array<'py, i8>,
}

/// Arrays that are written again and again. Each time every byte is, since the caller may have
/// written to them: a tensor that shares their memory ignores a read-only flag.
pub struct Kept {
    layout: Layout,
    arrays: [Py<PyArrayDyn<i8>>; 2],
    /// What the caller gets, so that no change of their shape or flags reaches `arrays`.
    views: [Py<PyArrayDyn<i8>>; 2],
}

impl Kept {
    pub fn new(py: Python, layout: Layout) -> PyResult<Self> {
        let (observations, masks) = (layout.empty_observations(py)?, layout.empty_masks(py)?);
        let view = |array: &Array<i8>| {
            PyResult::Ok(array.call_method0("view")?.cast_into::<PyArrayDyn<i8>>()?.unbind())
        };
        let views = [view(&observations)?, view(&masks)?];
        Ok(Self { layout, arrays: [observations.unbind(), masks.unbind()], views })
    }

    pub fn refill<'py>(
        &mut self,
        py: Python<'py>,
        fill: impl FnOnce(&mut Buffers) -> PyResult<()>,
    ) -> PyResult<Encoded<'py>> {
        let [observations, masks] =
            self.arrays.each_ref().map(|array| array.bind(py).try_readwrite());
        let (mut observations, mut masks) = (observations?, masks?);
        fill(&mut self.layout.buffers(observations.as_slice_mut()?, masks.as_slice_mut()?))?;
        let [observations, masks] = self.views.each_ref().map(|view| view.bind(py).clone());
        Ok(Encoded { observations, masks })
    }
}

impl Layout {
    pub fn of_one(position: &Position, encoding: Encoding) -> Self {
        Self { rules: position.rules(), encoding, count: None }
    }

    /// Both arrays, which `fill` must fill.
    pub fn both<'py, T>(
        self,
        py: Python<'py>,
        fill: impl FnOnce(&mut Buffers) -> PyResult<T>,
    ) -> PyResult<(Encoded<'py>, T)> {
        let (observations, masks) = (self.empty_observations(py)?, self.empty_masks(py)?);
        let result =
            fill(&mut self.buffers(
                observations.readwrite().as_slice_mut()?,
                masks.readwrite().as_slice_mut()?,
            ))?;
        Ok((Encoded { observations, masks }, result))
    }

    /// The observations alone.
    pub fn observations<'py>(
        self,
        py: Python<'py>,
        fill: impl FnOnce(&mut Buffers) -> PyResult<()>,
    ) -> PyResult<Array<'py, i8>> {
        let observations = self.empty_observations(py)?;
        fill(&mut self.buffers(observations.readwrite().as_slice_mut()?, &mut []))?;
        Ok(observations)
    }

    /// The masks alone, as `bool`.
    pub fn masks<'py>(
        self,
        py: Python<'py>,
        fill: impl FnOnce(&mut Buffers) -> PyResult<()>,
    ) -> PyResult<Object<'py>> {
        let masks = self.empty_masks(py)?;
        fill(&mut self.buffers(&mut [], masks.readwrite().as_slice_mut()?))?;
        as_bool(&masks)
    }

    fn empty_observations(self, py: Python<'_>) -> PyResult<Array<'_, i8>> {
        let [planes, rows, cols] = self.encoding.shape(self.rules);
        empty(py, &[self.count.unwrap_or(1), planes, rows, cols][self.first_axis()..])
    }

    fn empty_masks(self, py: Python<'_>) -> PyResult<Array<'_, i8>> {
        empty(py, &[self.count.unwrap_or(1), self.rules.num_actions()][self.first_axis()..])
    }

    fn first_axis(self) -> usize {
        self.count.is_none().into()
    }

    fn buffers<'a>(self, observations: &'a mut [i8], masks: &'a mut [i8]) -> Buffers<'a> {
        Buffers::new(self.rules, self.encoding, cast_slice_mut(observations), cast_slice_mut(masks))
    }
}

/// Fills buffers with `positions` on this thread. A few are too brief to release the GIL for.
pub fn showing(py: Python, positions: &[Position]) -> impl FnOnce(&mut Buffers) -> PyResult<()> {
    move |buffers| {
        if positions.len() > buffers.encoding.positions_per_task() {
            return without_gil(py, 1, |workers| buffers.fill_in_parallel(positions, workers));
        }
        buffers.fill(positions.iter());
        Ok(())
    }
}
