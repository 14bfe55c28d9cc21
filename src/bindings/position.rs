//! `Position`.

use numpy::prelude::*;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use super::convert::arguments::{self, Flag, FrameName, Int, Object, parsed, wrong_type};
use super::convert::arrays::{self, Array};
use super::encoded::{Layout, showing};
use super::listing::{MoveIterator, PyAfterstates};
use super::runtime::blocks;
use super::runtime::gil::without_gil;
use super::values::{
    PyRules, Reduced, check_pickle_version, point_names, read_move, read_rules, reduce,
};
use crate::agent::Action;
use crate::notation::{Diagram, parse_position};
use crate::rules::{Bitboard, Jumps, Point, Position, Rules, Side};

/// A state of the game: immutable, hashable and picklable, with no history and no counters.
///
/// `str` gives a diagram, and a notebook shows a picture.
///
/// Args:
///     ball: Its point, such as "h10". By default, the centre.
///     men: Their points.
///     turn: The side to move.
///     rules: By default, 19x15.
#[pyclass(name = "Position", module = "phutball", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyPosition(pub Position);

/// A position or its text. `rules` apply to text that names none, and must agree otherwise.
pub fn read_position(value: &Object, rules: Option<Rules>) -> PyResult<Position> {
    if let Ok(position) = value.cast::<PyPosition>() {
        position.get().0.require_rules(rules)?;
        return Ok(position.get().0);
    }
    Ok(parse_position(
        &arguments::text("a position", "a Position or text such as 'h7'", value)?,
        rules,
    )?)
}

#[pyfunction]
#[pyo3(signature = (position, rules = None))]
pub fn as_position(position: Option<&Object>, rules: Option<&Object>) -> PyResult<PyPosition> {
    let rules = read_rules(rules)?;
    let standard = || Ok(Position::start(rules.unwrap_or(Rules::STANDARD)));
    position.map_or_else(standard, |position| read_position(position, rules)).map(PyPosition)
}

fn side(turn: Option<&Object>) -> PyResult<Side> {
    turn.map_or(Ok(Side::Red), |turn| parsed("turn", "'red' or 'blue'", turn))
}

fn points(men: &Object) -> PyResult<Vec<Point>> {
    if let Ok(list) = men.cast::<PyString>() {
        let list = list.to_string_lossy().replace(',', " ");
        return Ok(list.split_whitespace().map(str::parse).collect::<crate::Result<_>>()?);
    }
    let items = men.try_iter().map_err(|_| wrong_type("men", "a list of points", men))?;
    // No board holds more, so an endless iterable is refused like any with a repeated point.
    items
        .take(Point::COUNT)
        .map(|item| parsed("each man", "a point such as 'h11'", &item?))
        .collect()
}

#[pymethods]
impl PyPosition {
    #[new]
    #[pyo3(
        signature = (ball = None, men = None, *, turn = None, rules = None),
        text_signature = "(ball=None, men=(), *, turn='red', rules=None)"
    )]
    fn new(
        ball: Option<&Object>,
        men: Option<&Object>,
        turn: Option<&Object>,
        rules: Option<&Object>,
    ) -> PyResult<Self> {
        let rules = read_rules(rules)?.unwrap_or(Rules::STANDARD);
        let ball =
            ball.map_or(Ok(rules.centre()), |ball| parsed("ball", "a point such as 'h10'", ball))?;
        let men = men.map_or(Ok(Vec::new()), points)?;
        Ok(Self(Position::new(rules, ball, &men, side(turn)?)?))
    }

    /// The position with this `board` and `turn`. Without `rules`, its shape gives the size.
    #[staticmethod]
    #[pyo3(signature = (board, *, turn = None, rules = None), text_signature = "(board, *, turn='red', rules=None)")]
    fn from_array(board: &Object, turn: Option<&Object>, rules: Option<&Object>) -> PyResult<Self> {
        let (cells, shape) = arrays::integers("board's values", board)?;
        let [rows, cols] = shape[..] else {
            let shape = arrays::shape_text(&shape);
            return Err(PyValueError::new_err(format!(
                "board must have shape (rows, cols), not {shape}"
            )));
        };
        let rules = read_rules(rules)?.map_or_else(|| Rules::STANDARD.with_size(rows, cols), Ok)?;
        arrays::require_shape("board", &shape, &[rules.rows(), rules.cols()])?;
        Ok(Self(Position::from_cells(rules, &cells, side(turn)?)?))
    }

    /// Read a position's `text` or its diagram. `rules` apply to text that names none.
    #[staticmethod]
    #[pyo3(signature = (text, *, rules = None))]
    fn parse(text: &Object, rules: Option<&Object>) -> PyResult<Self> {
        Ok(Self(parse_position(&arguments::text("text", "a str", text)?, read_rules(rules)?)?))
    }

    /// The ball's point, which may lie one row behind a goal line.
    #[getter]
    fn ball(&self) -> String {
        self.0.ball().to_string()
    }

    /// The men's points, by row and then by column.
    #[getter]
    fn men<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        point_names(py, self.0.men().iter())
    }

    /// The side to move; in a finished game, the one that did not move last.
    #[getter]
    fn turn(&self) -> Side {
        self.0.turn()
    }

    /// The side that has won, or None.
    #[getter]
    fn winner(&self) -> Option<Side> {
        self.0.winner()
    }

    /// Whether the mover is in the middle of a jump.
    #[getter]
    fn is_jumping(&self) -> bool {
        self.0.is_jumping()
    }

    /// Its `Rules`.
    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.0.rules())
    }

    /// `int8 (rows, cols)`: 0 for a free point, 1 for a man and 2 for the ball.
    ///
    /// It is never flipped, so `board[r, c]` is on row `r + 1`. A ball behind a goal line is
    /// shown on that line.
    #[getter]
    fn board<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i8>> {
        let board = blocks::empty(py, &[self.0.rules().rows(), self.0.rules().cols()])?;
        self.0.write_cells(board.readwrite().as_slice_mut()?);
        Ok(board)
    }

    /// One line that holds everything, for `Position.parse`.
    #[getter]
    fn text(&self) -> String {
        self.0.to_string()
    }

    /// The position after `move`, which is a whole turn.
    fn play(&self, r#move: &Object) -> PyResult<Self> {
        Ok(Self(self.0.play(&read_move(r#move)?)?))
    }

    /// A lazy iterator over every path, or with `distinct` over one path for each outcome.
    ///
    /// There can be billions, in no set order. Telling outcomes apart takes memory, so past 5
    /// million boards it raises `BudgetError`.
    #[pyo3(signature = (*, distinct = Flag(Ok(false))), text_signature = "($self, *, distinct=False)")]
    fn jumps(&self, distinct: Flag) -> PyResult<MoveIterator> {
        let jumps = if distinct.named("distinct")? { Jumps::distinct } else { Jumps::paths };
        Ok(MoveIterator::new(Bitboard::EMPTY, jumps(&self.0)))
    }

    /// A lazy iterator over the placements, and then the distinct jumps.
    fn moves(&self) -> MoveIterator {
        MoveIterator::new(self.0.placements(), Jumps::distinct(&self.0))
    }

    /// What one turn can reach: every placement, and the distinct jumps.
    ///
    /// Args:
    ///     max_jumps: The most jumps to list, up to a million.
    ///     features: As for `observation`.
    ///     frame: As for `observation`. Each has its own ball in the centre.
    #[pyo3(
        signature = (*, max_jumps, features = None, frame = FrameName::MOVER),
        text_signature = "($self, *, max_jumps, features=None, frame='mover')"
    )]
    fn afterstates(
        &self,
        py: Python,
        max_jumps: Int,
        features: Option<&Object>,
        frame: FrameName,
    ) -> PyResult<PyAfterstates> {
        PyAfterstates::new(py, &self.0, max_jumps, arguments::encoding(features, frame)?)
    }

    /// `int8 (planes, rows, cols)` of zeros and ones, in the mover's frame.
    ///
    /// The three planes hold the men, the ball, and all ones in mid-jump. `features="jumps"`
    /// adds six that show where jumps lead.
    ///
    /// `frame="ball"` rolls the planes, as `np.roll` does, until the ball lies at row index
    /// `(rows - 1) // 2` and column index `cols // 2`. Only the ball's own plane stays as it is.
    #[pyo3(
        signature = (*, features = None, frame = FrameName::MOVER),
        text_signature = "($self, *, features=None, frame='mover')"
    )]
    fn observation<'py>(
        &self,
        py: Python<'py>,
        features: Option<&Object>,
        frame: FrameName,
    ) -> PyResult<Array<'py, i8>> {
        Layout::of_one(&self.0, arguments::encoding(features, frame)?)
            .observations(py, showing(py, &[self.0]))
    }

    /// `bool (num_actions,)` in the mover's frame: true for each legal action.
    ///
    /// It is all false in a finished game. With `frame="ball"`, the placements are rolled as the
    /// observation is.
    #[pyo3(signature = (*, frame = FrameName::MOVER), text_signature = "($self, *, frame='mover')")]
    fn action_mask<'py>(&self, py: Python<'py>, frame: FrameName) -> PyResult<Object<'py>> {
        Layout::of_one(&self.0, arguments::encoding(None, frame)?).masks(py, showing(py, &[self.0]))
    }

    /// The position after one `action` in this `frame`, which need not end the turn.
    #[pyo3(
        signature = (action, *, frame = FrameName::MOVER),
        text_signature = "($self, action, *, frame='mover')"
    )]
    fn step(&self, action: Int, frame: FrameName) -> PyResult<Self> {
        let (mut after, action) =
            (self.0, action.within("action", 0..=self.0.rules().stop_action())?);
        after.apply_unchecked(self.0.check_action_in(frame.frame()?, action)?);
        Ok(Self(after))
    }

    /// The actions in this `frame` that make a `move`, with the final stop if it needs one.
    #[pyo3(
        signature = (r#move, *, frame = FrameName::MOVER),
        text_signature = "($self, move, *, frame='mover')"
    )]
    fn actions(&self, r#move: &Object, frame: FrameName) -> PyResult<Vec<Action>> {
        let roll = frame.frame()?.roll(&self.0);
        Ok(self
            .0
            .actions(&read_move(r#move)?)?
            .into_iter()
            .map(|action| roll.action(action))
            .collect())
    }

    fn _repr_svg_<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        this.py().import("phutball.display")?.call_method1("board", (this,))?.getattr("svg")
    }

    fn _repr_html_<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        this.py().import("phutball._drawing.page")?.call_method1("of_position", (this,))
    }

    fn __str__(&self) -> String {
        Diagram(&self.0).to_string()
    }

    fn __repr__(&self) -> String {
        format!("Position.parse('{}')", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok(reduce(py.get_type::<Self>().getattr("parse")?, self.0.to_string()))
    }

    fn __setstate__(&self, version: u32) -> PyResult<()> {
        check_pickle_version("Position", version)
    }
}

/// Count the sequences of `depth` turns from `position`, to check another program's moves.
///
/// A turn is a placement or a distinct outcome of a jump.
#[pyfunction]
pub fn perft(py: Python, position: &Object, depth: Int) -> PyResult<u64> {
    let (position, depth) = (read_position(position, None)?, depth.within("depth", 0..=64)?);
    without_gil(py, 1, |workers| crate::rules::perft(&position, depth, workers))
}
