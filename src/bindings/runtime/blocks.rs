//! Memory for large arrays, which is used again once nothing refers to it.
//!
//! An allocator may hand freed memory back to the system, as glibc's does on a Dask worker. Faulting
//! it in anew for each result would then take longer than writing the result.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Mutex;

use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, dtype};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::bindings::convert::arguments::Object;
use crate::bindings::convert::arrays::Array;

/// The sizes that are kept. Allocators keep smaller blocks themselves.
const SIZES: RangeInclusive<usize> = 64 << 10..=32 << 20;
/// Up to this many bytes, an array is cleared sooner than one is asked for through Python.
const SMALL: usize = 20 << 10;
const MAX_BLOCKS: usize = 16;
const MAX_BYTES: usize = 64 << 20;

struct Block {
    array: Py<PyAny>,
    bytes: usize,
    /// What Python counts while only this refers to it. Every view of an array refers to its base.
    references: usize,
}

/// The latest first, whether they are in use or not.
static BLOCKS: Mutex<VecDeque<Block>> = Mutex::new(VecDeque::new());

/// A new array that may not be cleared: clearing would add half the cost of filling it.
pub fn empty<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Array<'py, T>> {
    static ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let bytes = shape.iter().product::<usize>() * size_of::<T>();
    if bytes <= SMALL {
        return Ok(PyArrayDyn::zeros(py, shape, false));
    }
    let Some(block) = take(py, bytes)? else { return fresh(py, shape) };
    let arguments = (PyTuple::new(py, shape)?, dtype::<T>(py), block);
    Ok(ARRAY.import(py, "numpy", "ndarray")?.call1(arguments)?.cast_into()?)
}

/// An array that is not cleared, with memory of its own.
fn fresh<'py, T: Element>(py: Python<'py>, shape: &[usize]) -> PyResult<Array<'py, T>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let arguments = (PyTuple::new(py, shape)?, dtype::<T>(py));
    Ok(EMPTY.import(py, "numpy", "empty")?.call1(arguments)?.cast_into()?)
}

/// A new array of the `len` values that `values` gives.
pub fn collect<T: Element>(
    py: Python<'_>,
    len: usize,
    values: impl Iterator<Item = T>,
) -> PyResult<Array<'_, T>> {
    let array = empty(py, &[len])?;
    array
        .readwrite()
        .as_slice_mut()?
        .iter_mut()
        .zip(values)
        .for_each(|(slot, value)| *slot = value);
    Ok(array)
}

/// An array of at least `bytes` that nobody is using, or None if such a one is not kept.
fn take(py: Python<'_>, bytes: usize) -> PyResult<Option<Object<'_>>> {
    // It never waits: Python may have switched threads, or forked, while another held the lock.
    let Some(mut blocks) = SIZES.contains(&bytes).then(|| BLOCKS.try_lock().ok()).flatten() else {
        return Ok(None);
    };
    // Batches that differ a little in size share their blocks.
    let bytes = bytes.next_multiple_of(bytes.next_power_of_two() / 16);
    let mut free = None;
    for (index, block) in blocks.iter().enumerate() {
        if block.bytes == bytes && references(block.array.bind(py))? == block.references {
            free = blocks.remove(index);
            break;
        }
    }
    let block = free.map_or_else(|| Block::new(py, bytes), Ok)?;
    let array = block.array.bind(py).clone();
    blocks.push_front(block);
    while blocks.len() > MAX_BLOCKS
        || blocks.iter().map(|block| block.bytes).sum::<usize>() > MAX_BYTES
    {
        blocks.pop_back();
    }
    Ok(Some(array))
}

impl Block {
    fn new(py: Python, bytes: usize) -> PyResult<Self> {
        let array = fresh::<u8>(py, &[bytes])?.into_any();
        Ok(Self { references: references(&array)?, array: array.unbind(), bytes })
    }
}

fn references(object: &Object) -> PyResult<usize> {
    static COUNT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    COUNT.import(object.py(), "sys", "getrefcount")?.call1((object,))?.extract()
}
