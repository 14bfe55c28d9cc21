//! `Positions`, and the list of their jumps.

use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyList, PySlice, PyString, PyTuple};

use super::convert::arguments::{self, FrameName, Int, Object};
use super::convert::arrays::{self, Array};
use super::convert::errors;
use super::convert::indices;
use super::encoded::Layout;
use super::position::{PyPosition, read_position};
use super::runtime::blocks;
use super::runtime::gil::{threads_for, without_gil};
use super::values::{PICKLE_VERSION, PyMove, PyRules, check_pickle_version, read_rules};
use crate::agent::{self, Encoding, JumpList, packed};
use crate::memory;
use crate::rules::{Position, Rules, Side};
use crate::workers::Workers;

const WHAT: &str = "so many positions";

/// B positions of one board, which are stepped, encoded and searched for jumps in one call.
///
/// It is immutable, and calls release the GIL. `many[i]` is a `Position`, and a slice, indices
/// or a mask give a `Positions`. A wrong board, turn, action or index is an error that names its
/// row.
///
/// A method with `threads` shares a large batch among so many, by default one for each core.
/// Pass 1 where your own workers already fill the cores.
///
/// Args:
///     positions: Any positions, puzzles or texts. A generator may yield at most 4,194,304.
///     rules: For text that names no board. By default, those of the first position.
#[pyclass(name = "Positions", module = "phutball", frozen, sequence, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyPositions {
    pub rules: Rules,
    pub all: Vec<Position>,
}

#[pymethods]
impl PyPositions {
    #[new]
    #[pyo3(signature = (positions, *, rules = None))]
    pub fn new(positions: &Object, rules: Option<&Object>) -> PyResult<Self> {
        let own = positions.cast::<Self>().ok().map(|same| same.get().rules);
        let rules = read_rules(rules)?.or(own);
        let all = read_positions("positions", positions, rules)?;
        Ok(Self {
            rules: all.first().map(Position::rules).or(rules).unwrap_or(Rules::STANDARD),
            all,
        })
    }

    /// The positions with these `boards`, which are `(B, rows, cols)` and not flipped.
    ///
    /// Args:
    ///     turns: `(B,)`, with 0 for Red and 1 for Blue. By default Red is to move.
    ///     jumping: `bool (B,)`, true in mid-jump.
    ///     rules: By default, the shape gives the size.
    #[staticmethod]
    #[pyo3(signature = (boards, turns = None, *, jumping = None, rules = None))]
    fn from_arrays(
        py: Python,
        boards: &Object,
        turns: Option<&Object>,
        jumping: Option<&Object>,
        rules: Option<&Object>,
    ) -> PyResult<Self> {
        let boards = arrays::as_array("boards", boards)?;
        let [count, rows, cols] = boards.shape()[..] else {
            let shape = arrays::shape_text(boards.shape());
            return Err(PyValueError::new_err(format!(
                "boards must have shape (B, rows, cols), not {shape}"
            )));
        };
        let rules = read_rules(rules)?.map_or_else(|| Rules::STANDARD.with_size(rows, cols), Ok)?;
        arrays::require_shape("boards", boards.shape(), &[count, rules.rows(), rules.cols()])?;
        let turns = turns.map(|turns| sides(turns, count)).transpose()?;
        let jumping =
            jumping.map(|jumping| arrays::flags("jumping", jumping, count)).transpose()?;
        let state = |row: usize| {
            let turn = turns.as_ref().map_or(Side::Red, |turns| turns[row]);
            (turn, jumping.as_ref().is_some_and(|jumping| jumping[row]))
        };
        // The cells are copied, since another thread could change the array once the GIL is released.
        let all = if boards.cast::<PyArrayDyn<i8>>().is_ok() {
            let cells = arrays::copied::<i8>(&boards)?;
            without_gil(py, 1, |workers| from_cells(rules, &cells, state, workers))?
        } else {
            let (cells, _) = arrays::integers("boards", &boards)?;
            without_gil(py, 1, |workers| from_cells(rules, &cells, state, workers))?
        };
        Ok(Self { rules, all })
    }

    /// The positions in the `packed` array that `pack` gave, under the same `rules`.
    #[staticmethod]
    #[pyo3(signature = (packed, *, rules = None))]
    fn unpack(py: Python, packed: &Object, rules: Option<&Object>) -> PyResult<Self> {
        let rules = read_rules(rules)?.unwrap_or(Rules::STANDARD);
        let (packed, len) = (arrays::as_array("packed", packed)?, packed::len(rules));
        if packed.cast::<PyArrayDyn<u8>>().is_err() {
            let why = format!("packed must be uint8, as pack gives it, not {}", packed.dtype());
            return Err(PyTypeError::new_err(why));
        } else if !matches!(packed.shape(), &[_, found] if found == len) {
            return Err(PyValueError::new_err(format!(
                "packed must have shape (B, {len}) on {rules}, not {}; give the rules that it was packed with",
                arrays::shape_text(packed.shape())
            )));
        }
        let bytes = arrays::copied::<u8>(&packed)?;
        Ok(Self { rules, all: py.detach(|| packed::read(rules, &bytes))? })
    }

    /// The positions of several `batches`, one after another.
    #[staticmethod]
    fn concat(batches: &Object) -> PyResult<Self> {
        let not_a_list = || arguments::wrong_type("batches", "a list of Positions", batches);
        if batches.is_instance_of::<Self>() {
            return Err(not_a_list());
        }
        let mut joined: Option<Self> = None;
        for (index, batch) in batches.try_iter().map_err(|_| not_a_list())?.enumerate() {
            batches.py().check_signals()?;
            let (batch, name) = (batch?, format!("batch {index}"));
            let Self { rules, all } = batch
                .cast::<Self>()
                .map_err(|_| arguments::wrong_type(&name, "a Positions", &batch))?
                .get();
            let joined = joined.get_or_insert(Self { rules: *rules, all: Vec::new() });
            if joined.rules != *rules {
                return Err(PyValueError::new_err(format!(
                    "positions under different rules cannot be joined: {name} is on {rules}, and batch 0 is on {}",
                    joined.rules
                )));
            }
            memory::reserve(&mut joined.all, all.len(), WHAT)?;
            joined.all.extend_from_slice(all);
        }
        joined.ok_or_else(|| PyValueError::new_err("there are no batches to join"))
    }

    /// `uint8 (B, K)`: all of each position but its rules, for `unpack` in any later release.
    ///
    /// Unlike `boards`, it keeps a jump under way and a ball behind a goal line. K is `3 +
    /// ceil(rows * cols / 8)`, which is 39 on 19x15. Unpacked, a position takes 136 bytes.
    fn pack<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u8>> {
        let packed = blocks::empty(py, &[self.all.len(), packed::len(self.rules)])?;
        let mut open = packed.readwrite();
        let bytes = open.as_slice_mut()?;
        py.detach(|| {
            bytes.fill(0);
            packed::write(self.rules, &self.all, bytes);
        });
        drop(open);
        Ok(packed)
    }

    /// The `Rules` of all of them.
    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.rules)
    }

    /// `int8 (B, rows, cols)`: 0 for a free point, 1 for a man and 2 for the ball.
    ///
    /// They are never flipped.
    #[getter]
    fn boards<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i8>> {
        let boards = blocks::empty(py, &[self.all.len(), self.rules.rows(), self.rules.cols()])?;
        let mut open = boards.readwrite();
        let each = self.all.iter().zip(open.as_slice_mut()?.chunks_mut(self.rules.area()));
        py.detach(|| each.for_each(|(position, cells)| position.write_cells(cells)));
        drop(open);
        Ok(boards)
    }

    /// `int8 (B,)`: the side to move, 0 for Red and 1 for Blue.
    #[getter]
    fn turns<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i8>> {
        self.each(py, |position| position.turn() as i8)
    }

    /// `int8 (B,)`: 0 if Red has won, 1 if Blue has, and otherwise -1.
    #[getter]
    fn winners<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i8>> {
        self.each(py, Position::winner_code)
    }

    /// `bool (B,)`: whether the mover is in the middle of a jump.
    #[getter]
    fn is_jumping<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
        // numpy's uncleared bytes need not be 0 or 1, as a `bool` must.
        Ok(arrays::as_bool(&self.each(py, |position| position.is_jumping().into())?)?
            .cast_into()?)
    }

    /// `int8 (B, planes, rows, cols)`, each as its mover sees it, made on `threads`.
    ///
    /// The planes, `features` and `frame` are those of `Position.observation`.
    #[pyo3(
        signature = (*, features = None, frame = FrameName::MOVER, threads = None),
        text_signature = "($self, *, features=None, frame='mover', threads=None)"
    )]
    fn observations<'py>(
        &self,
        py: Python<'py>,
        features: Option<&Object>,
        frame: FrameName,
        threads: Option<Int>,
    ) -> PyResult<Array<'py, i8>> {
        let encoding = arguments::encoding(features, frame)?;
        let threads = threads_for(self.all.len(), encoding.positions_per_task(), threads)?;
        self.layout(encoding).observations(py, |buffers| {
            without_gil(py, threads, |workers| buffers.fill_in_parallel(&self.all, workers))
        })
    }

    /// `bool (B, num_actions)` in this `frame`, made on `threads`.
    ///
    /// It is true for each legal action, and so all false in a finished game.
    #[pyo3(
        signature = (*, frame = FrameName::MOVER, threads = None),
        text_signature = "($self, *, frame='mover', threads=None)"
    )]
    fn action_masks<'py>(
        &self,
        py: Python<'py>,
        frame: FrameName,
        threads: Option<Int>,
    ) -> PyResult<Object<'py>> {
        let encoding = arguments::encoding(None, frame)?;
        let threads = threads_for(self.all.len(), encoding.positions_per_task(), threads)?;
        self.layout(encoding).masks(py, |buffers| {
            without_gil(py, threads, |workers| buffers.fill_in_parallel(&self.all, workers))
        })
    }

    /// The positions after `actions`, which are `(B,)` in this `frame`, on `threads`.
    ///
    /// A finished game stays as it is, whatever its action.
    #[pyo3(
        signature = (actions, *, frame = FrameName::MOVER, threads = None),
        text_signature = "($self, actions, *, frame='mover', threads=None)"
    )]
    fn step(
        &self,
        py: Python,
        actions: &Object,
        frame: FrameName,
        threads: Option<Int>,
    ) -> PyResult<Self> {
        let frame = frame.frame()?;
        let (actions, shape) = arrays::integers("actions", actions)?;
        arrays::require_shape("actions", &shape, &[self.all.len()])?;
        let threads = threads_for(self.all.len(), agent::STEPS_PER_TASK, threads)?;
        let all = without_gil(py, threads, |workers| {
            agent::step_all(&self.all, &actions, frame, workers)
        })?;
        Ok(Self { all, ..*self })
    }

    /// A `JumpList` of the distinct outcomes of each position's jumps, found on `threads`.
    ///
    /// Forward hops are tried first, and in mid-jump stopping counts as a jump. The work is
    /// bounded: each position gives up to `max_jumps`, which may be a million at most. With
    /// `must_continue` many paths can lead to few outcomes, so it also gives up after `1024 + 16
    /// * max_jumps` boards, or 5 million.
    #[pyo3(signature = (*, max_jumps = Int::Value(64), threads = None), text_signature = "($self, *, max_jumps=64, threads=None)")]
    fn jumps(this: &Bound<Self>, max_jumps: Int, threads: Option<Int>) -> PyResult<PyJumpList> {
        let (py, Self { rules, all }) = (this.py(), this.get());
        let max_jumps = max_jumps.within("max_jumps", 0..=1_000_000)?;
        let threads = threads_for(all.len(), agent::LISTINGS_PER_TASK, threads)?;
        let list = without_gil(py, threads, |workers| JumpList::of(all, max_jumps, workers))?;
        let owners = blocks::empty(py, &[list.after.len()])?;
        list.write_owners(owners.readwrite().as_slice_mut()?);
        let JumpList { after, counts, complete } = list;
        Ok(PyJumpList {
            owners: owners.unbind(),
            after: Py::new(py, Self { rules: *rules, all: after })?,
            complete: arrays::from_vec(py, complete).unbind(),
            before: this.clone().unbind(),
            counts,
            moves: PyOnceLock::new(),
        })
    }

    fn __len__(&self) -> usize {
        self.all.len()
    }

    fn __getitem__<'py>(&self, key: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, len) = (key.py(), self.all.len());
        if let Ok(slice) = key.cast::<PySlice>() {
            let slice = slice.indices(len as isize)?;
            let rows = (0..slice.slicelength as isize)
                .map(|nth| (slice.start + nth * slice.step) as usize);
            return self.take(rows)?.into_bound_py_any(py);
        }
        // An array of one integer may pass for an integer, as PyTorch's do.
        if matches!(Int::of(key), Int::Other(_)) || key.len().is_ok() {
            let rows = indices::chosen(key, len, "position")?;
            return self.take(rows.iter().map(|&row| row as usize))?.into_bound_py_any(py);
        }
        match key.extract().ok().and_then(|index| indices::from_start(index, len)) {
            Some(row) => PyPosition(self.all[row as usize]).into_bound_py_any(py),
            None => Err(PyIndexError::new_err(format!("there is no position {key} among {len}"))),
        }
    }

    fn __iter__(this: Py<Self>) -> PositionIterator {
        PositionIterator { positions: this, next: 0 }
    }

    fn _repr_html_<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        this.py().import("phutball._drawing.page")?.call_method1("of_positions", (this,))
    }

    fn __repr__(&self) -> String {
        format!("<Positions: {} on {}>", self.all.len(), self.rules)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let bytes = PyBytes::new_with(py, self.all.len() * packed::len(self.rules), |bytes| {
            py.detach(|| packed::write(self.rules, &self.all, bytes));
            Ok(())
        })?;
        let unpack = py.get_type::<Self>().getattr("_unpack")?;
        (unpack, (PICKLE_VERSION, self.rules.to_string(), bytes)).into_bound_py_any(py)
    }

    /// Pickles call it, so it keeps its name.
    #[staticmethod]
    fn _unpack(py: Python, version: u32, rules: &str, bytes: &[u8]) -> PyResult<Self> {
        check_pickle_version("Positions", version)?;
        let rules = rules.parse()?;
        Ok(Self { rules, all: py.detach(|| packed::read(rules, bytes))? })
    }
}

impl PyPositions {
    pub fn layout(&self, encoding: Encoding) -> Layout {
        Layout { rules: self.rules, encoding, count: Some(self.all.len()) }
    }

    fn each<'py, T: Element>(
        &self,
        py: Python<'py>,
        value: impl Fn(&Position) -> T,
    ) -> PyResult<Array<'py, T>> {
        blocks::collect(py, self.all.len(), self.all.iter().map(value))
    }

    fn take(&self, rows: impl ExactSizeIterator<Item = usize>) -> PyResult<Self> {
        let mut all = Vec::new();
        memory::reserve(&mut all, rows.len(), WHAT)?;
        all.extend(rows.map(|row| self.all[row]));
        Ok(Self { all, ..*self })
    }
}

/// One position or an iterable of them, all under the same rules. A puzzle counts as its position.
pub fn read_positions<'py>(
    name: &str,
    value: &Object<'py>,
    mut rules: Option<Rules>,
) -> PyResult<Vec<Position>> {
    /// For an iterable that does not know its length, and so may have no end.
    const MOST: usize = 1 << 22;
    if let Ok(many) = value.cast::<PyPositions>().map(Bound::get) {
        Position::start(many.rules).require_rules(rules)?;
        return Ok(memory::copied(&many.all, WHAT)?);
    }
    let unwrap_puzzle = |item: Object<'py>| match item.is_instance_of::<PyPosition>() {
        true => item,
        false => item.getattr("position").unwrap_or(item),
    };
    let value = &unwrap_puzzle(value.clone());
    if value.is_instance_of::<PyString>() || value.is_instance_of::<PyPosition>() {
        return Ok(vec![read_position(value, rules)?]);
    }
    let items = value.try_iter().map_err(|_| {
        arguments::wrong_type(name, "a Position, its text or a list of them", value)
    })?;
    let (mut found, len) = (Vec::new(), value.len().unwrap_or(0));
    memory::reserve(&mut found, len, WHAT)?;
    for (row, item) in items.enumerate() {
        if row == MOST.max(len) {
            return Err(PyValueError::new_err(format!(
                "{name} may yield at most {MOST} positions; give more as a list"
            )));
        }
        value.py().check_signals()?;
        let next = read_position(&unwrap_puzzle(item?), rules)
            .map_err(|why| errors::at(value.py(), why, format_args!("row {row} of {name}")))?;
        rules = Some(next.rules());
        memory::reserve(&mut found, 1, WHAT)?;
        found.push(next);
    }
    Ok(found)
}

fn sides(turns: &Object, count: usize) -> PyResult<Vec<Side>> {
    let (numbers, shape) = arrays::integers("turns", turns)?;
    arrays::require_shape("turns", &shape, &[count])?;
    let side = |(row, number): (usize, i64)| match number {
        0 | 1 => Ok(Side::BOTH[number as usize]),
        _ => Err(PyValueError::new_err(format!(
            "row {row}: a turn is 0 for Red or 1 for Blue, not {number}"
        ))),
    };
    numbers.into_iter().enumerate().map(side).collect()
}

/// `state` gives a row's side to move, and whether it is in mid-jump.
fn from_cells<T: Copy + Into<i64>>(
    rules: Rules,
    cells: &[T],
    state: impl Fn(usize) -> (Side, bool),
    workers: &Workers,
) -> crate::Result<Vec<Position>> {
    let (boards, mut all) = (cells.chunks(rules.area()), Vec::new());
    memory::reserve(&mut all, boards.len(), WHAT)?;
    for (row, cells) in boards.enumerate() {
        if row % 4096 == 4095 {
            workers.check()?;
        }
        let (turn, is_jumping) = state(row);
        all.push(
            Position::from_cells(rules, cells, turn)
                .and_then(|position| if is_jumping { position.in_mid_jump() } else { Ok(position) })
                .map_err(|why| why.at(format_args!("row {row}")))?,
        );
    }
    Ok(all)
}

#[pyclass(module = "phutball._native")]
pub struct PositionIterator {
    positions: Py<PyPositions>,
    next: usize,
}

#[pymethods]
impl PositionIterator {
    fn __iter__(this: PyRef<'_, Self>) -> PyRef<'_, Self> {
        this
    }

    fn __next__(&mut self) -> Option<PyPosition> {
        let position = *self.positions.get().all.get(self.next)?;
        self.next += 1;
        Some(PyPosition(position))
    }
}

/// The J distinct outcomes of the jumps of B positions, those of each position together.
#[pyclass(name = "JumpList", module = "phutball._native", frozen)]
pub struct PyJumpList {
    /// `int64 (J,)`: for each jump, the index of the position that it starts from.
    #[pyo3(get)]
    owners: Py<PyArrayDyn<i64>>,
    /// A `Positions` with the position after each jump.
    #[pyo3(get)]
    after: Py<PyPositions>,
    /// `bool (B,)`: false for each position that may have more jumps than are listed.
    #[pyo3(get)]
    complete: Py<PyArray1<bool>>,
    before: Py<PyPositions>,
    counts: Vec<u32>,
    moves: PyOnceLock<Py<PyTuple>>,
}

#[pymethods]
impl PyJumpList {
    /// A `Move` for each jump. They are made when first asked for.
    #[getter]
    fn moves(&self, py: Python) -> PyResult<&Py<PyTuple>> {
        self.moves.get_or_try_init(py, || {
            let count = self.after.get().all.len();
            memory::require(count * PyMove::BYTES, "so many moves")?;
            let moves = PyList::empty(py);
            for mv in agent::listed_moves(&self.before.get().all, &self.counts) {
                py.check_signals()?;
                moves.append(PyMove(mv?))?;
            }
            Ok(moves.to_tuple().unbind())
        })
    }

    fn __len__(&self) -> usize {
        self.after.get().all.len()
    }

    fn __repr__(&self) -> String {
        format!("<JumpList: {} jumps of {} positions>", self.__len__(), self.counts.len())
    }
}
