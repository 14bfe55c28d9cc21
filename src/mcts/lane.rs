//! Trees that share one series of batches, and otherwise go each at its own pace.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::evaluator::{Answer, Answers, Exchange, Reading};
use super::plot::Plot;
use super::task::{Gaps, Sharing, Task};
use super::{BatchSizes, Client, Settings};
use crate::agent::Buffers;
use crate::error::Result;
use crate::rules::{Position, Rules};
use crate::workers::{Workers, lock};

const ROWS_PER_TASK: usize = 32;

/// Where clients come from, and where they go once they want nothing more.
pub trait Queue<C>: Send {
    /// How many wait now.
    fn waiting(&self) -> usize;

    fn pull(&mut self) -> Result<Option<C>>;

    fn release(&mut self, client: C) -> Result<()>;
}

pub(super) struct Lane<'a, C> {
    pub plots: Vec<Plot<C>>,
    exchange: Box<dyn Exchange + 'a>,
    rules: Rules,
    settings: Settings,
    /// The positions of the batch that has been shown, and whether it is yet to be evaluated.
    batch: Arc<Vec<Position>>,
    is_asked: bool,
    /// That batch's masks, which the evaluator cannot change, and room for the next one's.
    masks: [Vec<u8>; 2],
}

impl<'a, C: Client> Lane<'a, C> {
    pub fn new(exchange: Box<dyn Exchange + 'a>, rules: Rules, settings: Settings) -> Self {
        let (plots, batch, masks) = Default::default();
        Self { plots, exchange, rules, settings, batch, is_asked: false, masks }
    }

    pub fn add(&mut self, client: C) {
        self.plots.push(Plot::new(client, self.settings));
    }

    /// Has its batch evaluated, if that waits.
    pub fn evaluate(&mut self, reading: Reading) -> Result<()> {
        if std::mem::take(&mut self.is_asked) {
            self.exchange.evaluate(Arc::clone(&self.batch), reading)?;
        }
        Ok(())
    }

    /// Gives its trees their answers, and then hands them all to `other`.
    pub fn merge_into(&mut self, other: &mut Self, workers: &Workers) -> Result<()> {
        self.evaluate(Reading::AtOnce)?;
        let (plots, masks, rules) = (&mut self.plots, &self.masks[0], self.rules);
        self.exchange.show(rules, 0, &mut |answers, _| {
            let answer = by_row(answers, masks, rules);
            plots.iter_mut().try_for_each(|plot| plot.take_answers(&answer, workers))
        })?;
        other.plots.append(plots);
        Ok(())
    }

    /// Gives its trees their answers and shows its next batch, while the batch of `other` is
    /// evaluated. Returns how many clients it has released.
    pub fn advance(
        &mut self,
        other: &mut Self,
        sizes: &mut BatchSizes,
        queue: &mut impl Queue<C>,
        workers: &Workers,
    ) -> Result<usize> {
        self.evaluate(Reading::AtOnce)?;
        let Self { plots, exchange, rules, settings, batch, is_asked, masks } = self;
        let keeps_order = sizes.keeps_order();
        let sharing = match other.plots.is_empty() {
            _ if keeps_order => Sharing::InOrder,
            true => Sharing::Evenly,
            false => Sharing::InTurns,
        };
        let (size, trees) = (sizes.for_trees(plots.len()), plots.len());
        let (actions, padding) = (rules.num_actions(), Position::start(*rules));
        masks.swap(0, 1);
        let [next_masks, masks] = masks;
        next_masks.resize(size * actions, 0);
        let (mut asked, mut released) = (0, 0);
        exchange.show(*rules, size, &mut |answers, buffers| {
            // The evaluator may have kept the last batch, which must then stay as it is.
            let positions = Arc::make_mut(batch);
            positions.resize(size, padding);
            let (answer, gaps) = (by_row(answers, masks, *rules), Mutex::new(Gaps::default()));
            let mut rest = &mut plots[..];
            let parts = positions.chunks_mut(ROWS_PER_TASK).zip((0..size).step_by(ROWS_PER_TASK));
            let tasks = parts.map(|(leaves, first_row)| {
                // In proportion to its rows, so that there is a row for each.
                let first_plot = first_row * trees / size;
                let count = (first_row + leaves.len()) * trees / size - first_plot;
                let plots = rest.split_off_mut(..count).expect("the shares add up to the whole");
                Task { plots, first_plot, leaves, first_row, written: 0, workers }
            });
            let arrays =
                buffers.chunks(ROWS_PER_TASK).zip(next_masks.chunks_mut(ROWS_PER_TASK * actions));
            let (waits, mut evaluate) = (other.is_asked, || other.evaluate(Reading::Later));
            workers.for_each_in_shares(
                waits.then_some(&mut evaluate),
                tasks.zip(arrays),
                |(mut task, (mut buffers, masks))| {
                    task.run(sharing, &answer)?;
                    task.leaves[task.written..].fill(padding);
                    fill(&mut buffers, masks, task.leaves);
                    task.report(&gaps);
                    Ok(())
                },
            )?;

            // In order, so that the threads decide nothing.
            let Gaps { mut rows, mut served } = std::mem::take(&mut *lock(&gaps));
            rows.sort_unstable_by_key(|rows| rows.start);
            served.sort_unstable();
            asked = size - rows.iter().map(Range::len).sum::<usize>();
            if keeps_order && served.len() < trees {
                return Ok(());
            } else if keeps_order {
                asked = 0;
            }
            released = served.len();
            for index in served.into_iter().rev() {
                queue.release(plots.swap_remove(index).into_client())?;
            }
            let mut free = rows.into_iter().flatten().peekable();
            while let Some(&row) = free.peek()
                && plots.len() < sizes.most()
                && let Some(client) = queue.pull()?
            {
                plots.push(Plot::new(client, *settings));
                let (plot, mut leaf) = (plots.last_mut().expect("one was added"), padding);
                if plot.ask(&mut leaf, row, workers)? {
                    let mut one = buffers.skip(row);
                    let mut one = one.chunks(1).next().expect("the row is in the batch");
                    fill(&mut one, &mut next_masks[row * actions..], &[leaf]);
                    (positions[row], asked) = (leaf, asked + 1);
                    free.next();
                } else if let Some(plot) = plots.pop() {
                    released += 1;
                    queue.release(plot.into_client())?;
                }
            }
            Ok(())
        })?;
        *is_asked = asked > 0;
        if *is_asked {
            sizes.count(size, asked);
        }
        Ok(released)
    }
}

fn by_row<'a>(answers: Answers<'a>, masks: &'a [u8], rules: Rules) -> impl Fn(usize) -> Answer<'a> {
    let actions = rules.num_actions();
    move |row| {
        let range = row * actions..(row + 1) * actions;
        let (mask, logits) = (&masks[range.clone()], &answers.logits[range]);
        Answer { row, mask, logits, value: answers.values[row] }
    }
}

/// Shows `positions`, and keeps a copy of their masks.
#[inline]
fn fill(buffers: &mut Buffers, masks: &mut [u8], positions: &[Position]) {
    buffers.fill(positions.iter());
    // By rows. AMD's instruction for long copies crawls at some distances in memory.
    let actions = buffers.rules.num_actions();
    let rows = masks.chunks_mut(actions).zip(buffers.masks.chunks(actions));
    rows.for_each(|(kept, shown)| kept.copy_from_slice(shown));
}
