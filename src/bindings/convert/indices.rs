//! Choosing rows as numpy does: by indices, or by a mask.

use numpy::prelude::*;
use numpy::{PyArray1, PyUntypedArray};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use super::arguments::{Object, wrong_type};
use super::arrays::{self, from_vec, shape_text};

/// The rows among `len` that `key` chooses, each from 0 up. `item` says what a row holds.
pub fn chosen(key: &Object, len: usize, item: &str) -> PyResult<Vec<i64>> {
    let array: Bound<PyUntypedArray> = arrays::as_array("an index", key)?;
    let is_mask = array.dtype().kind() == b'b';
    if array.ndim() == 0 {
        return Err(wrong_type("an index", "an integer, a slice, integers or a mask", key));
    } else if array.ndim() > 1 || is_mask && array.len() != len {
        let (what, expected) = if is_mask { ("a mask", len) } else { ("indices", array.len()) };
        let (expected, found) = (shape_text(&[expected]), shape_text(array.shape()));
        return Err(PyIndexError::new_err(format!(
            "{what} must have shape {expected}, not {found}"
        )));
    }
    let numbers =
        if is_mask { array.call_method0("nonzero")?.get_item(0)? } else { array.into_any() };
    let (mut rows, _) = arrays::integers("indices", &numbers)?;
    for (place, row) in rows.iter_mut().enumerate() {
        *row = from_start(*row, len).ok_or_else(|| {
            PyIndexError::new_err(format!(
                "row {place} of the indices: there is no {item} {row} among {len}"
            ))
        })?;
    }
    Ok(rows)
}

/// An index that may count from the end, if it is among `len`.
pub fn from_start(index: i64, len: usize) -> Option<i64> {
    let row = if index < 0 { index + len as i64 } else { index };
    (0..len as i64).contains(&row).then_some(row)
}

#[pyfunction]
pub fn chosen_rows<'py>(
    key: &Object<'py>,
    len: usize,
    item: &str,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    Ok(from_vec(key.py(), chosen(key, len, item)?))
}
