//! numpy arrays in and out.

use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDescr, PyArrayDyn, PyUntypedArray, dtype};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use super::arguments::{Int, Object};
use crate::memory;

pub type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;
pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;

/// Up to this many elements, a list is copied sooner than an object is made to own it.
const SHORT: usize = 256;

pub fn from_vec<T: Element>(py: Python<'_>, mut values: Vec<T>) -> Bound<'_, PyArray1<T>> {
    taken(py, &mut values)
}

/// Takes a long list's memory, and leaves a short one as it is.
pub fn taken<'py, T: Element>(py: Python<'py>, values: &mut Vec<T>) -> Bound<'py, PyArray1<T>> {
    if values.len() <= SHORT {
        values.to_pyarray(py)
    } else {
        std::mem::take(values).into_pyarray(py)
    }
}

/// The same zeros and ones as `bool`.
pub fn as_bool<'py>(array: &Array<'py, i8>) -> PyResult<Object<'py>> {
    let py = array.py();
    array.call_method1(intern!(py, "view"), (dtype::<bool>(py),))
}

/// `value` as an array, if numpy can make one of it.
pub fn as_array<'py>(name: &str, value: &Object<'py>) -> PyResult<Bound<'py, PyUntypedArray>> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if let Ok(array) = value.cast::<PyUntypedArray>() {
        return Ok(array.clone());
    }
    let py = value.py();
    match AS_ARRAY.import(py, "numpy", "asarray")?.call1((value,)) {
        Ok(array) => Ok(array.cast_into()?),
        Err(why) if why.is_instance_of::<pyo3::exceptions::PyException>(py) => {
            Err(PyTypeError::new_err(format!(
                "{name} must be a numpy array or convert to one: {}",
                why.value(py)
            )))
        }
        Err(interrupt) => Err(interrupt),
    }
}

/// `array` with the element type `T`, aligned and in C order; copied only if it is not so already.
fn converted<'py, T: Element>(array: &Bound<'py, PyUntypedArray>) -> PyResult<Array<'py, T>> {
    match array.cast::<PyArrayDyn<T>>() {
        Ok(same) if same.is_c_contiguous() && same.is_aligned() => Ok(same.clone()),
        _ => {
            let wanted: Bound<PyArrayDescr> = dtype::<T>(array.py());
            Ok(array.call_method1("astype", (wanted, "C"))?.cast_into()?)
        }
    }
}

/// The elements of `array` as `T`, in C order.
pub fn copied<T: Element + Clone>(array: &Bound<PyUntypedArray>) -> PyResult<Vec<T>> {
    Ok(memory::copied(converted::<T>(array)?.try_readonly()?.as_slice()?, "so large an array")?)
}

/// A shape as Python prints it.
pub fn shape_text(shape: &[usize]) -> String {
    match shape {
        [only] => format!("({only},)"),
        _ => format!("({})", shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")),
    }
}

pub fn require_shape(name: &str, shape: &[usize], expected: &[usize]) -> PyResult<()> {
    if shape == expected {
        return Ok(());
    }
    Err(PyValueError::new_err(format!(
        "{name} must have shape {}, not {}",
        shape_text(expected),
        shape_text(shape)
    )))
}

/// The values and the shape of an [`integer_array`].
pub fn integers(name: &str, value: &Object) -> PyResult<(Vec<i64>, Vec<usize>)> {
    let array = integer_array(name, value)?;
    Ok((copied(array.as_untyped())?, array.shape().to_vec()))
}

/// Integers of any dtype and layout, or lists of them, as `int64` in C order.
pub fn integer_array<'py>(name: &str, value: &Object<'py>) -> PyResult<Array<'py, i64>> {
    let array = as_array(name, value)?;
    match array.dtype().kind() {
        _ if array.is_empty() => Ok(PyArrayDyn::zeros(value.py(), array.shape(), false)),
        b'i' => converted(&array),
        // numpy keeps Python integers past 64 bits as objects, and `astype` would wrap `uint64`.
        b'u' if array.dtype().itemsize() < 8 => converted(&array),
        b'u' | b'O' => {
            let each = |item: PyResult<Object>| {
                Int::of(&item?).within(&format!("each of the {name}"), i64::MIN..=i64::MAX)
            };
            let values = array.getattr("flat")?.try_iter()?.map(each).collect::<PyResult<_>>()?;
            from_vec(value.py(), values).reshape(array.shape())
        }
        _ => Err(PyTypeError::new_err(format!("{name} must be integers, not {}", array.dtype()))),
    }
}

/// One `bool` for each of `count` rows.
pub fn flags(name: &str, value: &Object, count: usize) -> PyResult<Vec<bool>> {
    let array = as_array(name, value)?;
    if array.dtype().kind() != b'b' && !array.is_empty() {
        return Err(PyTypeError::new_err(format!("{name} must be bool, not {}", array.dtype())));
    }
    require_shape(name, array.shape(), &[count])?;
    // A view can make a `bool` of any byte, which Rust's may not be.
    Ok(copied::<u8>(&array)?.into_iter().map(|byte| byte != 0).collect())
}

/// Numbers of any dtype and layout, which must have the given shape, as `float32` in C order.
pub fn floats<'py>(name: &str, value: &Object<'py>, shape: &[usize]) -> PyResult<Array<'py, f32>> {
    let array = as_array(name, value)?;
    // Half-precision types from outside numpy, such as JAX's bfloat16, count as void.
    let dtype = array.dtype();
    if !matches!(dtype.kind(), b'f' | b'i' | b'u') && !dtype.to_string().contains("float") {
        return Err(PyTypeError::new_err(format!("{name} must be numbers, not {dtype}")));
    }
    require_shape(name, array.shape(), shape)?;
    converted(&array)
}
