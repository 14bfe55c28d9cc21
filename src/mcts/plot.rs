//! A client, the tree that serves it, and the rows that the tree waits for.

use super::evaluator::Answer;
use super::tree::{Leaf, Progress, Tree};
use super::{Client, Settings, spare};
use crate::agent::Roll;
use crate::error::Result;
use crate::rules::Position;
use crate::workers::Workers;

pub(super) struct Plot<C> {
    is_served: bool,
    questions: Vec<Question>,
    settings: Settings,
    tree: Tree,
    client: C,
}

/// A leaf that is out.
#[derive(Clone, Copy)]
struct Question {
    leaf: Leaf,
    /// The row that its evaluation will be in.
    row: u32,
    roll: Roll,
}

impl<C: Client> Plot<C> {
    pub fn new(client: C, settings: Settings) -> Result<Self> {
        let mut plot =
            Self { is_served: false, questions: Vec::new(), settings, tree: spare::take(), client };
        plot.begin()?;
        Ok(plot)
    }

    /// Whether the client wants nothing more.
    pub fn is_served(&self) -> bool {
        self.is_served
    }

    pub fn root(&self) -> &Position {
        self.tree.root()
    }

    pub fn into_client(self) -> C {
        spare::keep(self.tree);
        self.client
    }

    /// Has the cache fetch what the next answer and the next simulation are likely to use.
    /// Doing so one tree ahead saves a sixth of the time.
    #[inline]
    pub fn prefetch(&self) {
        self.tree.prefetch(self.questions.first().map(|question| question.leaf));
    }

    /// Goes on, from one search to the next, until it takes the `row` or must wait. If it takes
    /// the row, it has written the `position` for it.
    #[inline]
    pub fn ask(&mut self, position: &mut Position, row: usize, workers: &Workers) -> Result<bool> {
        while !self.is_served {
            match self.tree.next_leaf(position, workers)? {
                Progress::Leaf(leaf) => {
                    let roll = self.settings.frame.roll(position);
                    self.questions.push(Question { leaf, row: row as u32, roll });
                    return Ok(true);
                }
                Progress::Waiting => break,
                Progress::Finished => {
                    self.client.keep(self.tree.decide());
                    self.begin()?;
                }
            }
        }
        Ok(false)
    }

    /// Takes the evaluation of each leaf that is out, which `answer` gives by row.
    #[inline]
    pub fn take_answers<'a>(
        &mut self,
        answer: impl Fn(usize) -> Answer<'a>,
        workers: &Workers,
    ) -> Result<()> {
        for Question { leaf, row, roll } in self.questions.drain(..) {
            let answer = answer(row as usize);
            if roll.is_none() {
                self.tree.expand(leaf, answer, workers)?;
            } else {
                answer.rolled(roll.inverse(), |answer| self.tree.expand(leaf, answer, workers))?;
            }
        }
        Ok(())
    }

    fn begin(&mut self) -> Result<()> {
        match self.client.next_root() {
            Some((root, rng)) => self.tree.restart(self.settings, &root, rng)?,
            None => self.is_served = true,
        }
        Ok(())
    }
}
