//! Users' Python functions, as the core calls them.

use std::num::NonZero;
use std::sync::Arc;

use numpy::PyArrayDyn;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use super::convert::arguments::{self, FrameName, Object};
use super::convert::arrays::{self, Array};
use super::convert::errors;
use super::encoded::{Encoded, Layout, showing};
use super::position::PyPosition;
use super::positions::PyPositions;
use super::runtime::gil::{threads_for, without_gil};
use super::values::read_move;
use crate::agent::{Encoding, Frame};
use crate::error::Result;
use crate::mcts::{Answers, Evaluator, Exchange, Reading, Work};
use crate::memory;
use crate::players::{Function, Policy};
use crate::rules::{Move, Position, Rules};

/// The B games that wait for a policy or an evaluator. Build one to call such a function.
///
/// Args:
///     positions: Any positions of one board, or their texts.
///     features: With "jumps", the observations also show where jumps lead.
///     frame: With "ball", the observations and the masks are rolled around the ball.
#[pyclass(module = "phutball.players", frozen)]
pub struct Batch {
    shown: Shown,
    all: Arc<Vec<Position>>,
    positions: PyOnceLock<Py<PyPositions>>,
    /// Those of the call that waits for its answers, if one does.
    threads: Option<usize>,
}

/// The arrays of a batch.
struct Shown {
    rules: Rules,
    observations: Py<PyAny>,
    action_masks: Py<PyAny>,
}

#[pymethods]
impl Batch {
    #[new]
    #[pyo3(
        signature = (positions, *, features = None, frame = FrameName::MOVER),
        text_signature = "(positions, *, features=None, frame='mover')"
    )]
    fn new(
        py: Python,
        positions: &Object,
        features: Option<&Object>,
        frame: FrameName,
    ) -> PyResult<Self> {
        let encoding = arguments::encoding(features, frame)?;
        let PyPositions { rules, all } = PyPositions::new(positions, None)?;
        Self::of(py, rules, all, encoding, None)
    }

    /// `int8 (B, planes, rows, cols)`, each in its mover's frame or its ball's.
    #[getter]
    fn observations(&self) -> &Py<PyAny> {
        &self.shown.observations
    }

    /// `bool (B, num_actions)` in the same frames: true for each legal action.
    #[getter]
    fn action_masks(&self) -> &Py<PyAny> {
        &self.shown.action_masks
    }

    /// The `Positions` themselves, which are never flipped.
    #[getter]
    fn positions(&self, py: Python) -> PyResult<&Py<PyPositions>> {
        self.positions.get_or_try_init(py, || {
            let all = memory::copied(&self.all, "so many positions")?;
            Py::new(py, PyPositions { rules: self.shown.rules, all })
        })
    }

    fn __len__(&self) -> usize {
        self.all.len()
    }

    fn __repr__(&self) -> String {
        format!("<Batch of {} games>", self.__len__())
    }
}

impl Batch {
    fn of(
        py: Python,
        rules: Rules,
        all: Vec<Position>,
        encoding: Encoding,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let layout = Layout { rules, encoding, count: Some(all.len()) };
        let (encoded, ()) = layout.both(py, showing(py, &all))?;
        Ok(Shown::new(rules, encoded)?.with(Arc::new(all), threads))
    }
}

/// Calls `work` with the first row of each part of a batch, on the threads that wait for it.
///
/// So a network that releases the GIL needs no threads of its own, to compete with these.
#[pyfunction]
pub fn in_parts(py: Python, batch: &Batch, rows: NonZero<usize>, work: Py<PyAny>) -> PyResult<()> {
    let firsts = (0..batch.all.len()).step_by(rows.get());
    let threads = batch.threads.map_or_else(|| threads_for(firsts.len(), 1, None), Ok)?;
    without_gil(py, threads, |workers| {
        workers
            .for_each(firsts, |first| Ok(Python::attach(|py| work.call1(py, (first,)).map(drop))?))
    })
}

impl Shown {
    fn new(rules: Rules, encoded: Encoded) -> PyResult<Self> {
        let action_masks = arrays::as_bool(&encoded.masks)?.unbind();
        Ok(Self { rules, observations: encoded.observations.into_any().unbind(), action_masks })
    }

    fn with(self, all: Arc<Vec<Position>>, threads: Option<usize>) -> Batch {
        Batch { shown: self, all, positions: PyOnceLock::new(), threads }
    }
}

pub struct Callback {
    pub function: Py<PyAny>,
    pub name: String,
    pub encoding: Encoding,
}

impl Function for Callback {
    fn name(&self) -> &str {
        &self.name
    }

    fn choose(&self, position: &Position) -> Result<Move> {
        Python::attach(|py| {
            let answer = self.function.bind(py).call1((PyPosition(*position),))?;
            let place = format_args!("the answer of the player '{}' in '{position}'", self.name);
            Ok(read_move(&answer).map_err(|why| errors::at(py, why, place))?)
        })
    }
}

impl Policy for Callback {
    fn name(&self) -> &str {
        &self.name
    }

    fn frame(&self) -> Frame {
        self.encoding.frame
    }

    fn act(&self, positions: Vec<Position>, threads: usize) -> Result<Vec<i64>> {
        let count = positions.len();
        Python::attach(|py| {
            let batch =
                Batch::of(py, positions[0].rules(), positions, self.encoding, Some(threads))?;
            let answer = self.function.bind(py).call1((batch,))?;
            let (actions, shape) = arrays::integers("the policy's actions", &answer)?;
            arrays::require_shape("the policy's actions", &shape, &[count])?;
            Ok(actions)
        })
    }
}

impl Evaluator for Callback {
    fn open(&self, threads: usize) -> Box<dyn Exchange + '_> {
        let copies = Default::default();
        Box::new(Calls { callback: self, shown: None, threads, answers: None, copies })
    }
}

/// An evaluator, the arrays of its next call, and the answers of its last.
struct Calls<'a> {
    callback: &'a Callback,
    shown: Option<Shown>,
    threads: usize,
    /// The logits and the values, in the evaluator's own arrays or else in `copies`.
    answers: Option<[Py<PyArrayDyn<f32>>; 2]>,
    copies: [Vec<f32>; 2],
}

impl Exchange for Calls<'_> {
    fn show(&mut self, rules: Rules, rows: usize, work: Work) -> Result<()> {
        Python::attach(|py| {
            let lent = match self.answers.take() {
                Some([logits, values]) => {
                    Some([logits.bind(py).try_readonly()?, values.bind(py).try_readonly()?])
                }
                None => None,
            };
            let answers = match &lent {
                Some([logits, values]) => {
                    Answers { logits: logits.as_slice()?, values: values.as_slice()? }
                }
                None => Answers { logits: &self.copies[0], values: &self.copies[1] },
            };
            let layout = Layout { rules, encoding: self.callback.encoding, count: Some(rows) };
            let (encoded, ()) =
                layout.both(py, |buffers| Ok(py.detach(|| work(answers, buffers))?))?;
            self.shown = Some(Shown::new(rules, encoded)?);
            PyResult::Ok(())
        })?;
        Ok(())
    }

    fn evaluate(&mut self, positions: Arc<Vec<Position>>, reading: Reading) -> Result<()> {
        let shown = self.shown.take().expect("a batch is shown before it is evaluated");
        Python::attach(|py| {
            let answers = self.call(py, shown.with(positions, Some(self.threads)))?;
            if reading == Reading::AtOnce {
                self.answers = Some(answers.map(Bound::unbind));
                return Ok(());
            }
            for (copy, array) in self.copies.iter_mut().zip(answers) {
                memory::resize(copy, array.len(), "the evaluator's answers")?;
                copy.copy_from_slice(array.try_readonly()?.as_slice()?);
            }
            PyResult::Ok(())
        })?;
        Ok(())
    }
}

impl Calls<'_> {
    /// The logits and the values.
    fn call<'py>(&self, py: Python<'py>, batch: Batch) -> PyResult<[Array<'py, f32>; 2]> {
        let shape = [batch.all.len(), batch.shown.rules.num_actions()];
        let answer = self.callback.function.bind(py).call1((batch,))?;
        let [logits, values] =
            arguments::pair("the evaluator's answer", "a pair (logits, values)", &answer)?;
        Ok([
            arrays::floats("the evaluator's logits", &logits, &shape)?,
            arrays::floats("the evaluator's values", &values, &shape[..1])?,
        ])
    }
}
