//! A client, the tree that serves it, and the rows that the tree waits for.

use super::evaluator::Answer;
use super::tree::{Leaf, Progress, Tree};
use super::{Client, Settings, memo, spare};
use crate::agent::Roll;
use crate::error::Result;
use crate::kernels::prefetch;
use crate::rules::Position;
use crate::workers::Workers;

pub(super) struct Plot<C> {
    state: State,
    /// That of its search, in batches.
    age: u64,
    questions: Vec<Question>,
    settings: Settings,
    tree: Tree,
    client: C,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    New,
    Searching,
    Served,
}

/// A leaf that is out.
#[derive(Clone, Copy)]
struct Question {
    leaf: Leaf,
    /// The row that its evaluation will be in.
    row: u32,
    roll: Roll,
    /// That of its position, if the client has a memo.
    key: u64,
}

impl<C: Client> Plot<C> {
    pub fn new(client: C, settings: Settings) -> Self {
        Self {
            state: State::New,
            age: 0,
            questions: Vec::new(),
            settings,
            tree: spare::take(),
            client,
        }
    }

    /// Whether the client wants nothing more.
    pub fn is_served(&self) -> bool {
        self.state == State::Served
    }

    /// Whether it has leaves out.
    pub fn is_asking(&self) -> bool {
        !self.questions.is_empty()
    }

    /// Counts a batch, and gives the age of its search.
    pub fn grow_older(&mut self) -> u64 {
        self.age += 1;
        self.age
    }

    pub fn root(&self) -> &Position {
        self.tree.root()
    }

    pub fn into_client(self) -> C {
        spare::keep(self.tree);
        self.client
    }

    /// Has the cache fetch what [`Plot::prefetch`] reads.
    #[inline(always)]
    pub fn prefetch_early(&self) {
        prefetch(self.questions.get(..1).unwrap_or_default());
        self.tree.prefetch_early();
    }

    /// Has the cache fetch what the next answer and the next simulation are likely to use.
    #[inline(always)]
    pub fn prefetch(&mut self) {
        if let Some(question) = self.questions.first() {
            self.tree.prefetch(question.leaf);
        }
        if let Some(memo) = self.client.memo() {
            memo.prefetch(self.tree.root().rules());
        }
    }

    /// Goes on, from one search to the next, until it takes the `row` or must wait. If it takes
    /// the row, it has written the `position` for it.
    #[inline]
    pub fn ask(&mut self, position: &mut Position, row: usize, workers: &Workers) -> Result<bool> {
        if self.state == State::New {
            self.begin()?;
        }
        while self.state == State::Searching {
            match self.tree.next_leaf(position, workers)? {
                Progress::Leaf(leaf) => {
                    if self.needs_row(leaf, position, row, workers)? {
                        return Ok(true);
                    }
                }
                Progress::Waiting => break,
                Progress::Finished => {
                    self.client.keep(self.tree.decide());
                    workers.check()?; // A game that goes round in circles needs no rows.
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
        for (nth, Question { leaf, row, roll, key }) in self.questions.drain(..).enumerate() {
            if let Some(memo) = self.client.memo().filter(|_| nth > 0) {
                memo.prefetch_slot(self.tree.root().rules());
            }
            let mut take = |answer: Answer| {
                self.tree.expand(leaf, answer, workers)?;
                self.client.memo().map_or(Ok(()), |memo| memo.keep(key, answer))
            };
            let answer = answer(row as usize);
            if roll.is_none() { take(answer)? } else { answer.rolled(roll.inverse(), take)? }
        }
        Ok(())
    }

    /// Asks about a leaf in `row`, unless its answer is known or is on its way in another row.
    #[inline]
    fn needs_row(
        &mut self,
        leaf: Leaf,
        position: &Position,
        row: usize,
        workers: &Workers,
    ) -> Result<bool> {
        let roll = self.settings.frame.roll(position);
        let mut question = Question { leaf, row: row as u32, roll, key: 0 };
        if let Some(memo) = self.client.memo() {
            let key = memo::key(position);
            if memo.recall(key, position, |answer| self.tree.expand(leaf, answer, workers))? {
                return Ok(false);
            }
            let same = self.questions.iter().find(|other| other.key == key);
            question = Question { leaf, key, ..*same.unwrap_or(&question) };
        }
        self.questions.push(question);
        Ok(question.row == row as u32)
    }

    fn begin(&mut self) -> Result<()> {
        (self.state, self.age) = (State::Served, 0);
        if let Some((root, rng)) = self.client.next_root() {
            self.tree.restart(self.settings, &root, rng)?;
            self.state = State::Searching;
        }
        Ok(())
    }
}
