//! `Rules`, `Move` and `Side`, and how values are pickled.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use super::convert::arguments::{self, Flag, Int, Object};
use crate::agent::Encoding;
use crate::rules::{Move, Point, Rules, Side};

/// The version of the pickles of `Rules`, `Position` and `Move`, each of which is its text, and of
/// `Positions`.
pub const PICKLE_VERSION: u32 = 1;

/// A public function, the text to call it with, and the version, which `__setstate__` checks.
pub type Reduced<'py> = (Object<'py>, (String,), u32);

pub fn reduce(read: Object, text: String) -> Reduced {
    (read, (text,), PICKLE_VERSION)
}

pub fn check_pickle_version(kind: &str, version: u32) -> PyResult<()> {
    if version == PICKLE_VERSION {
        return Ok(());
    }
    Err(PyValueError::new_err(format!(
        "this {kind} was pickled in format {version} by a newer phutball; upgrade to read it"
    )))
}

pub fn read_rules(value: Option<&Object>) -> PyResult<Option<Rules>> {
    let read = |value: &Object| match value.cast::<PyRules>() {
        Ok(rules) => Ok(rules.get().0),
        Err(_) => arguments::parsed("rules", "a Rules or text such as '9x7'", value),
    };
    value.map(read).transpose()
}

pub fn read_move(value: &Object) -> PyResult<Move> {
    match value.cast::<PyMove>() {
        Ok(mv) => Ok(mv.get().0.clone()),
        Err(_) => arguments::parsed("a move", "a Move or text such as 'h11'", value),
    }
}

impl<'py> IntoPyObject<'py> for Side {
    type Target = PyAny;
    type Output = Object<'py>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Object<'py>> {
        static MEMBERS: [PyOnceLock<Py<PyAny>>; 2] = [PyOnceLock::new(), PyOnceLock::new()];
        let look_up =
            || py.import("phutball.side")?.call_method1("Side", (self.name(),)).map(Bound::unbind);
        Ok(MEMBERS[self as usize].get_or_try_init(py, look_up)?.bind(py).clone())
    }
}

impl<'a, 'py> FromPyObject<'a, 'py> for Side {
    type Error = PyErr;

    fn extract(value: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        arguments::parsed("side", "'red' or 'blue'", &value)
    }
}

/// Each placement is made once and then shared, since most moves are placements.
pub fn move_tuple(py: Python, moves: Vec<Move>) -> PyResult<Py<PyTuple>> {
    static PLACEMENTS: [PyOnceLock<Py<PyMove>>; Point::COUNT] =
        [const { PyOnceLock::new() }; Point::COUNT];
    let object = |mv| match mv {
        Move::Place(point) => PLACEMENTS[point.index()]
            .get_or_try_init(py, || Py::new(py, PyMove(mv)))
            .map(|shared| shared.clone_ref(py)),
        _ => Py::new(py, PyMove(mv)),
    };
    Ok(PyTuple::new(py, moves.into_iter().map(object).collect::<PyResult<Vec<_>>>()?)?.unbind())
}

pub fn moves(all: Vec<Move>) -> Vec<PyMove> {
    all.into_iter().map(PyMove).collect()
}

pub fn point_names<'py>(
    py: Python<'py>,
    points: impl Iterator<Item = Point>,
) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, points.map(|point| point.to_string()).collect::<Vec<_>>())
}

/// The size of the board and the options of play. Its text is "19x15" or "9x7,must-continue".
///
/// Args:
///     rows: From 3 to 25.
///     cols: From 1 to 25.
///     must_continue: Whether a jump goes on for as long as a hop is possible.
#[pyclass(name = "Rules", module = "phutball", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyRules(pub Rules);

#[pymethods]
impl PyRules {
    #[new]
    #[pyo3(
        signature = (rows = Int::Value(19), cols = Int::Value(15), *, must_continue = Flag(Ok(false))),
        text_signature = "(rows=19, cols=15, *, must_continue=False)"
    )]
    fn new(rows: Int, cols: Int, must_continue: Flag) -> PyResult<Self> {
        let (rows, cols) =
            (rows.within("rows", 3..=Rules::MAX_SIDE)?, cols.within("cols", 1..=Rules::MAX_SIDE)?);
        Ok(Self(Rules::new(rows, cols, must_continue.named("must_continue")?)?))
    }

    /// Read `text` such as "9x7" or "19x15,must-continue", with the rows first.
    #[staticmethod]
    fn parse(text: &Object) -> PyResult<Self> {
        arguments::parsed("text", "a str", text).map(Self)
    }

    /// How many rows the board has, the goal lines included.
    #[getter]
    fn rows(&self) -> usize {
        self.0.rows()
    }

    /// How many columns the board has.
    #[getter]
    fn cols(&self) -> usize {
        self.0.cols()
    }

    /// Whether a jump goes on while a hop is possible.
    #[getter]
    fn must_continue(&self) -> bool {
        self.0.must_continue()
    }

    /// A placement for each point, eight hops, and stop.
    #[getter]
    fn num_actions(&self) -> usize {
        self.0.num_actions()
    }

    /// `(3, rows, cols)`, the shape of an observation with no `features`.
    #[getter]
    fn observation_shape(&self) -> (usize, usize, usize) {
        Encoding::PLAIN.shape(self.0).into()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        let option = if self.0.must_continue() { ", must_continue=True" } else { "" };
        format!("Rules(rows={}, cols={}{option})", self.0.rows(), self.0.cols())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok(reduce(py.get_type::<Self>().getattr("parse")?, self.0.to_string()))
    }

    fn __setstate__(&self, version: u32) -> PyResult<()> {
        check_pickle_version("Rules", version)
    }
}

/// A whole turn, from its `text`: a placement such as "h11", or a jump such as "k6-g9-g11".
///
/// In mid-jump it is the rest of the turn, and "stop" ends the turn where the ball is. `str`
/// gives its text.
#[pyclass(name = "Move", module = "phutball", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyMove(pub Move);

impl PyMove {
    /// About the most that one takes, with its points.
    pub const BYTES: usize = 160;
}

#[pymethods]
impl PyMove {
    #[new]
    fn new(text: &Object) -> PyResult<Self> {
        read_move(text).map(Self)
    }

    /// False for a placement.
    #[getter]
    fn is_jump(&self) -> bool {
        !matches!(self.0, Move::Place(_))
    }

    /// A placement's point, or the ball's point and every landing point.
    #[getter]
    fn points<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        point_names(py, self.0.points().iter().copied())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Move('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok(reduce(py.get_type::<Self>().into_any(), self.0.to_string()))
    }

    fn __setstate__(&self, version: u32) -> PyResult<()> {
        check_pickle_version("Move", version)
    }
}
