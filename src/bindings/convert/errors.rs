//! The core's errors as Python's, and back.

use pyo3::create_exception;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::Error;

create_exception!(phutball, NotationError, PyValueError, "Text that cannot be read.");
create_exception!(
    phutball,
    IllegalMoveError,
    PyValueError,
    "A move or an action that the rules forbid."
);
create_exception!(
    phutball,
    BudgetError,
    PyRuntimeError,
    "A search that ran out before it knew the answer. It never stands for \"no\"."
);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(why) => PyValueError::new_err(why),
            Error::Notation(why) => NotationError::new_err(why),
            Error::IllegalMove(why) => IllegalMoveError::new_err(why),
            Error::Budget(why) => BudgetError::new_err(why),
            Error::Memory(why) => PyMemoryError::new_err(why),
            Error::Caller(cause) => match cause.downcast::<PyErr>() {
                Ok(original) => *original,
                Err(other) => PyRuntimeError::new_err(other.to_string()),
            },
            Error::Stopped => PyRuntimeError::new_err(error.to_string()),
        }
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::Caller(Box::new(error))
    }
}

/// As [`Error::at`], for an error of our own that is Python's already.
pub fn at(py: Python, error: PyErr, place: impl std::fmt::Display) -> PyErr {
    PyErr::from_type(error.get_type(py), format!("{place}: {}", error.value(py)))
}
