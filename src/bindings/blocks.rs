//! Memory for large arrays, which is used again once nothing refers to it.
//!
//! An allocator may hand freed memory back to the system, as glibc's does on a Dask worker. Faulting
//! it in anew for each result would then take longer than writing the result.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use super::arguments::Object;
use super::arrays::fresh;

/// The sizes that are kept. Allocators keep smaller blocks themselves.
const SIZES: RangeInclusive<usize> = 64 << 10..=32 << 20;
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

/// An array of at least `bytes` that nobody is using, or None if such a one is not kept.
pub fn take(py: Python<'_>, bytes: usize) -> PyResult<Option<Object<'_>>> {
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
