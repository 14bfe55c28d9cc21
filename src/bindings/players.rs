//! The handle behind each class of `phutball.players`.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{self, Object, Seed, wrong_type};
use super::game::PyMove;
use super::release::released;
use crate::players::Player;
use crate::random;

#[pyclass(name = "Player", module = "phutball._native", frozen)]
pub struct PyPlayer(pub Player);

fn number(name: &str, value: &Object, range: std::ops::RangeInclusive<f64>) -> PyResult<f64> {
    let number: f64 = value.extract().map_err(|_| wrong_type(name, "a number", value))?;
    if !range.contains(&number) {
        return Err(PyValueError::new_err(format!(
            "{name} must be from {} to {}, not {number}",
            range.start(),
            range.end()
        )));
    }
    Ok(number)
}

#[pymethods]
impl PyPlayer {
    #[staticmethod]
    fn random() -> Self {
        Self(Player::Random)
    }

    #[staticmethod]
    fn greedy(noise: &Object) -> PyResult<Self> {
        Ok(Self(Player::Greedy { noise: number("noise", noise, 0.0..=1.0)? }))
    }

    #[getter]
    fn is_batched(&self) -> bool {
        self.0.is_batched()
    }

    fn choose(&self, py: Python, position: &Object, seed: Seed) -> PyResult<PyMove> {
        let position = arguments::position(position, None)?;
        released(py, 1, |crew| self.0.choose(&position, random::stream(seed.0, 0), crew))
            .map(PyMove)
    }
}
