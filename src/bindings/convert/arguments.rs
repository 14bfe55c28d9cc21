//! Python arguments as the core's types, with errors that name the argument.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyList, PyString, PyTuple};

use crate::Error;
use crate::agent::{Encoding, Features, Frame};
use crate::random::mix;

pub type Object<'py> = Bound<'py, PyAny>;

pub fn type_name(value: &Object) -> String {
    value.get_type().name().map_or_else(|_| "an unknown type".into(), |name| name.to_string())
}

pub fn wrong_type(name: &str, expected: &str, value: &Object) -> PyErr {
    PyTypeError::new_err(format!("{name} must be {expected}, not {}", type_name(value)))
}

fn out_of_range(name: &str, range: &RangeInclusive<impl Display>, given: impl Display) -> PyErr {
    let (low, high) = (range.start(), range.end());
    PyValueError::new_err(format!("{name} must be from {low} to {high}, not {given}"))
}

/// What was passed where an integer belongs. It is judged later, when its name and its range
/// are known, so that no mistake surfaces as a bare `OverflowError`.
pub enum Int {
    Value(i128),
    Huge,
    Other(String),
}

impl Int {
    pub fn of(value: &Object) -> Self {
        // A plain `int` first, since reading 128 bits shifts it, which numpy's integers may refuse.
        let index = || value.call_method0("__index__");
        match value
            .extract::<i64>()
            .map(i128::from)
            .or_else(|_| index().and_then(|int| int.extract()))
        {
            Ok(number) if !value.is_instance_of::<PyBool>() => Self::Value(number),
            Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => Self::Huge,
            _ => Self::Other(type_name(value)),
        }
    }

    pub fn within<T>(self, name: &str, range: RangeInclusive<T>) -> PyResult<T>
    where
        T: TryFrom<i128> + PartialOrd + Display,
    {
        let given = match self {
            Self::Value(number) => match T::try_from(number) {
                Ok(number) if range.contains(&number) => return Ok(number),
                _ => number.to_string(),
            },
            Self::Huge => "a number of over 38 digits".into(),
            Self::Other(kind) => {
                return Err(PyTypeError::new_err(format!("{name} must be an integer, not {kind}")));
            }
        };
        Err(out_of_range(name, &range, given))
    }
}

impl<'a, 'py> FromPyObject<'a, 'py> for Int {
    type Error = PyErr;

    fn extract(value: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self::of(&value))
    }
}

#[pyfunction]
pub fn integer(value: Int, name: &str, low: i64, high: i64) -> PyResult<i64> {
    value.within(name, low..=high)
}

/// What was passed where a `bool` belongs, judged like an [`Int`].
pub struct Flag(pub Result<bool, String>);

impl Flag {
    pub fn named(self, name: &str) -> PyResult<bool> {
        self.0.map_err(|kind| {
            PyTypeError::new_err(format!("{name} must be True or False, not {kind}"))
        })
    }
}

impl<'a, 'py> FromPyObject<'a, 'py> for Flag {
    type Error = PyErr;

    fn extract(value: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(value.extract().map_err(|_| type_name(&value))))
    }
}

/// A seed of any size, folded into 64 bits.
pub struct Seed(pub u64);

impl<'a, 'py> FromPyObject<'a, 'py> for Seed {
    type Error = PyErr;

    fn extract(value: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        match Int::of(&value) {
            Int::Other(_) => Err(wrong_type("seed", "an integer", &value)),
            _ if value.lt(0)? => Err(PyValueError::new_err("seed must not be negative")),
            Int::Value(small) if small <= u64::MAX.into() => Ok(Self(small as u64)),
            _ => {
                let len = value.call_method0("bit_length")?.extract::<usize>()?.div_ceil(8);
                let bytes =
                    value.call_method1("to_bytes", (len, "little"))?.cast_into::<PyBytes>()?;
                Ok(Self(bytes.as_bytes().iter().fold(0, |seed, &byte| mix(seed ^ u64::from(byte)))))
            }
        }
    }
}

/// The text of a `str`. Lone surrogates become replacement characters, which no notation reads.
pub fn text<'a>(
    name: &str,
    expected: &str,
    value: &'a Object,
) -> PyResult<std::borrow::Cow<'a, str>> {
    Ok(value.cast::<PyString>().map_err(|_| wrong_type(name, expected, value))?.to_string_lossy())
}

pub fn parsed<T: FromStr<Err = Error>>(name: &str, expected: &str, value: &Object) -> PyResult<T> {
    Ok(text(name, expected, value)?.parse()?)
}

/// One of a few named options.
pub fn choice<T: Copy>(name: &str, value: &Object, options: &[(&str, T)]) -> PyResult<T> {
    let names =
        || options.iter().map(|(name, _)| format!("'{name}'")).collect::<Vec<_>>().join(" or ");
    let given = value.cast::<PyString>().map_err(|_| wrong_type(name, &names(), value))?;
    let given = given.to_string_lossy();
    match options.iter().find(|(option, _)| *option == given) {
        Some(&(_, chosen)) => Ok(chosen),
        None => {
            Err(PyValueError::new_err(format!("{name} must be {}, not {}", names(), value.repr()?)))
        }
    }
}

pub fn number(name: &str, value: &Object, range: RangeInclusive<f64>) -> PyResult<f64> {
    let number: f64 = value.extract().map_err(|_| wrong_type(name, "a number", value))?;
    if range.contains(&number) { Ok(number) } else { Err(out_of_range(name, &range, number)) }
}

/// Whether `value` is a tuple or a list.
pub fn is_listed(value: &Object) -> bool {
    value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>()
}

/// The two items of a tuple or a list.
pub fn pair<'py>(name: &str, expected: &str, value: &Object<'py>) -> PyResult<[Object<'py>; 2]> {
    if !is_listed(value) {
        return Err(wrong_type(name, expected, value));
    }
    match value.len()? {
        2 => Ok([value.get_item(0)?, value.get_item(1)?]),
        items => {
            let plural = if items == 1 { "" } else { "s" };
            Err(PyTypeError::new_err(format!(
                "{name} must be {expected}; got {items} item{plural}"
            )))
        }
    }
}

pub fn seconds(value: Option<&Object>) -> PyResult<Option<Duration>> {
    value.map(|value| number("seconds", value, 1e-4..=1e6).map(Duration::from_secs_f64)).transpose()
}

/// What was passed as `frame`, judged like an [`Int`].
pub struct FrameName(PyResult<Frame>);

impl FrameName {
    pub const MOVER: Self = Self(Ok(Frame::Mover));

    pub fn frame(self) -> PyResult<Frame> {
        self.0
    }
}

impl<'a, 'py> FromPyObject<'a, 'py> for FrameName {
    type Error = PyErr;

    fn extract(value: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(choice("frame", &value, &[("mover", Frame::Mover), ("ball", Frame::Ball)])))
    }
}

/// The encoding that a user's keywords ask for.
pub fn encoding(features: Option<&Object>, frame: FrameName) -> PyResult<Encoding> {
    let features = features.map(|value| choice("features", value, &[("jumps", Features::Jumps)]));
    Ok(Encoding {
        features: features.transpose()?.unwrap_or(Features::None),
        frame: frame.frame()?,
    })
}

/// As [`encoding`], from the dict in which the package hands those keywords on.
pub fn given_encoding(keywords: &Object) -> PyResult<Encoding> {
    let features: Option<Object> = keywords.get_item("features")?.extract()?;
    encoding(features.as_ref(), keywords.get_item("frame")?.extract()?)
}
