//! Many trees that share an evaluator's batches, and otherwise go each at its own pace.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::evaluator::{Answer, Exchange};
use super::plot::Plot;
use super::{BatchSizes, Client, Evaluator, Settings};
use crate::error::Result;
use crate::kernels::prefetch;
use crate::rules::Position;
use crate::workers::Workers;

const ROWS_PER_TASK: usize = 32;

pub struct Forest<'a, C> {
    exchange: Box<dyn Exchange + 'a>,
    settings: Settings,
    rows: BatchSizes,
    plots: Vec<Plot<C>>,
    /// The positions of the batch that has been shown, and whether any tree waits for its answers.
    batch: Arc<Vec<Position>>,
    is_asked: bool,
    /// That batch's masks, which the evaluator cannot change, and room for the next one's.
    masks: [Vec<u8>; 2],
}

impl<'a, C: Client> Forest<'a, C> {
    pub fn new(
        evaluator: &'a dyn Evaluator,
        settings: Settings,
        rows: BatchSizes,
        workers: &Workers,
    ) -> Self {
        let (exchange, batch) = (evaluator.open(workers.threads()), Arc::default());
        Self {
            exchange,
            settings,
            plots: Vec::with_capacity(rows.most()),
            rows,
            batch,
            is_asked: false,
            masks: Default::default(),
        }
    }

    /// How many clients it holds.
    pub fn clients(&self) -> usize {
        self.plots.len()
    }

    /// How many more it would take.
    pub fn room(&self) -> usize {
        self.rows.most() - self.plots.len()
    }

    pub fn add(&mut self, client: C) -> Result<()> {
        self.plots.push(Plot::new(client, self.settings)?);
        Ok(())
    }

    /// Searches until at least `quorum` clients, or else all of them, want nothing more. Gives
    /// those to `release`.
    pub fn serve(
        &mut self,
        quorum: usize,
        workers: &Workers,
        mut release: impl FnMut(C),
    ) -> Result<()> {
        let mut served = self.plots.iter().filter(|plot| plot.is_served()).count();
        while served < quorum.min(self.plots.len()) {
            served += self.round(workers)?;
        }
        // From the back, so that what fills a gap has been looked at.
        for index in (0..self.plots.len()).rev() {
            if self.plots[index].is_served() {
                release(self.plots.swap_remove(index).into_client());
            }
        }
        Ok(())
    }

    /// Has one batch evaluated and shows the next. Returns how many clients that has served.
    fn round(&mut self, workers: &Workers) -> Result<usize> {
        let Self { exchange, rows, plots, batch, is_asked, masks, .. } = self;
        let keeps_order = rows.keeps_order();
        let (size, trees, padding) = (rows.for_trees(plots.len()), plots.len(), *plots[0].root());
        let (asked, served) = (AtomicUsize::new(0), AtomicUsize::new(0));
        masks.swap(0, 1);
        let ([next_masks, masks], actions) = (masks, padding.rules().num_actions());
        next_masks.resize(size * actions, 0);
        let shown = is_asked.then(|| Arc::clone(batch));
        exchange.exchange(shown, padding.rules(), size, &mut |answers, buffers| {
            // The evaluator may have kept the last batch, which must then stay as it is.
            let positions = Arc::make_mut(batch);
            positions.resize(size, padding);
            let answer = |row: usize| {
                let range = row * actions..(row + 1) * actions;
                let (mask, logits) = (&masks[range.clone()], &answers.logits[range]);
                Answer { row, mask, logits, value: answers.values[row] }
            };
            let mut rest = &mut plots[..];
            let parts = positions.chunks_mut(ROWS_PER_TASK).zip((0..size).step_by(ROWS_PER_TASK));
            let tasks = parts.map(|(leaves, first_row)| {
                // In proportion to its rows, so that there is a row for each.
                let count = (first_row + leaves.len()) * trees / size - first_row * trees / size;
                let plots = rest.split_off_mut(..count).expect("the shares add up to the whole");
                Task {
                    plots,
                    leaves,
                    first_row,
                    keeps_order,
                    workers,
                    written: 0,
                    asked: 0,
                    served: 0,
                }
            });
            let arrays =
                buffers.chunks(ROWS_PER_TASK).zip(next_masks.chunks_mut(ROWS_PER_TASK * actions));
            workers.for_each_in_shares(
                || Ok(()),
                tasks.zip(arrays),
                |(mut task, (mut buffers, masks))| {
                    task.run(answer)?;
                    task.leaves[task.written..].fill(padding);
                    buffers.fill(task.leaves.iter());
                    // By rows. AMD's instruction for long copies crawls at some distances in memory.
                    let rows = masks.chunks_mut(actions).zip(buffers.masks.chunks(actions));
                    rows.for_each(|(kept, shown)| kept.copy_from_slice(shown));
                    asked.fetch_add(task.asked, Relaxed);
                    served.fetch_add(task.served, Relaxed);
                    Ok(())
                },
            )
        })?;
        *is_asked = asked.load(Relaxed) > 0;
        if *is_asked {
            rows.count(size, asked.into_inner());
        }
        Ok(served.into_inner())
    }
}

/// Some of the trees, and some of the next batch's rows.
struct Task<'a, C> {
    plots: &'a mut [Plot<C>],
    leaves: &'a mut [Position],
    first_row: usize,
    keeps_order: bool,
    workers: &'a Workers<'a>,
    /// The rows that it has written, those of them that a tree waits for, and the clients served.
    written: usize,
    asked: usize,
    served: usize,
}

impl<C: Client> Task<'_, C> {
    /// Gives each tree its answers and a row, and then offers the rows that are left all round.
    fn run<'a>(&mut self, answer: impl Fn(usize) -> Answer<'a>) -> Result<()> {
        for index in 0..self.plots.len() {
            if let Some(next) = self.plots.get(index + 1) {
                next.prefetch();
            }
            prefetch(self.plots.get(index + 2..index + 3).unwrap_or_default());
            self.plots[index].take_answers(&answer, self.workers)?;
            if !self.offer_row(index)? && self.keeps_order {
                self.leaves[self.written] = *self.plots[index].root();
                self.written += 1;
            }
        }
        let mut before = 0;
        while before < self.written {
            before = self.written;
            for index in 0..self.plots.len() {
                if self.written == self.leaves.len() {
                    return Ok(());
                }
                self.offer_row(index)?;
            }
        }
        Ok(())
    }

    /// Whether the tree takes the next row.
    #[inline]
    fn offer_row(&mut self, index: usize) -> Result<bool> {
        let (plot, leaf) = (&mut self.plots[index], &mut self.leaves[self.written]);
        let was_served = plot.is_served();
        let is_taken = plot.ask(leaf, self.first_row + self.written, self.workers)?;
        self.written += usize::from(is_taken);
        self.asked += usize::from(is_taken);
        self.served += usize::from(plot.is_served() != was_served);
        Ok(is_taken)
    }
}
