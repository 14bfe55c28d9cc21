//! Game records, and what a drawing needs to know of points.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};

use super::convert::arguments::{self, Object};
use super::position::PyPosition;
use super::values::{PyMove, move_tuple, read_rules};
use crate::notation::many::Records;
use crate::notation::{self, looks_like_position, record};
use crate::rules::{Point, Rules, Side};

#[pyclass(module = "phutball._native", frozen, get_all)]
pub struct Record {
    tags: Py<PyDict>,
    positions: Py<PyTuple>,
    moves: Py<PyTuple>,
    comments: Py<PyDict>,
    resigned: Option<Side>,
}

impl Record {
    fn new(py: Python, record: record::Record) -> PyResult<Self> {
        Ok(Self {
            tags: record.tags.into_py_dict(py)?.unbind(),
            positions: PyTuple::new(py, record.positions.into_iter().map(PyPosition))?.unbind(),
            moves: move_tuple(py, record.moves)?,
            comments: record.comments.into_py_dict(py)?.unbind(),
            resigned: record.resigned,
        })
    }
}

#[pyfunction]
#[pyo3(signature = (text, rules = None))]
pub fn read_record(py: Python, text: &Object, rules: Option<&Object>) -> PyResult<Record> {
    let (text, rules) = (arguments::text("text", "a str", text)?, read_rules(rules)?);
    Record::new(py, py.detach(|| record::parse(&text, rules))?)
}

/// An iterator over the records of a text.
#[pyclass(name = "Records", module = "phutball._native")]
pub struct PyRecords(Records);

#[pymethods]
impl PyRecords {
    #[new]
    fn new(py: Python, text: &Object) -> PyResult<Self> {
        let text = arguments::text("text", "a str", text)?;
        Ok(Self(py.detach(|| Records::new(&text))?))
    }

    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Record>> {
        py.detach(|| self.0.next()).map(|record| Record::new(py, record?)).transpose()
    }
}

#[pyfunction]
pub fn write_record(
    tags: Vec<(Object, Object)>,
    start: &PyPosition,
    moves: Vec<PyRef<PyMove>>,
    comments: Vec<(arguments::Int, Object)>,
    resigned: Option<Side>,
) -> PyResult<String> {
    let read = |(name, value): &(Object, Object)| {
        let name = arguments::text("a tag's name", "a str", name)?.into_owned();
        let value = arguments::text(&format!("the tag {name:?}"), "a str", value)?.into_owned();
        Ok((name, value))
    };
    let tags = tags.iter().map(read).collect::<PyResult<Vec<_>>>()?;
    let comments = comments.into_iter().map(|(turn, words)| {
        let turn = turn.within("a comment's turn", 0..=moves.len())?;
        let name = format!("the comment on turn {turn}");
        Ok((turn, arguments::text(&name, "a str", &words)?.into_owned()))
    });
    let comments = comments.collect::<PyResult<_>>()?;
    let moves: Vec<_> = moves.iter().map(|mv| mv.0.clone()).collect();
    Ok(record::write(&tags, &start.0, &moves, &comments, resigned)?)
}

/// The side that a line of a comment says has resigned.
#[pyfunction]
pub fn resigned_in(comment: &Object) -> Option<Side> {
    notation::resigned(&arguments::text("comment", "a str", comment).ok()?)
}

#[pyfunction]
pub fn is_position(text: &Object) -> PyResult<bool> {
    Ok(looks_like_position(&arguments::text("text", "a str", text)?))
}

#[pyfunction]
pub fn locate(point: &str) -> PyResult<(usize, usize)> {
    let point: Point = point.parse()?;
    Ok((point.row(), point.col()))
}

#[pyfunction]
pub fn point_name(row: arguments::Int, col: arguments::Int) -> PyResult<String> {
    Ok(Point::new(
        row.within("row", 0..=Rules::MAX_SIDE + 1)?,
        col.within("col", 0..=Rules::MAX_SIDE - 1)?,
    )
    .to_string())
}
