//! Many trees that share an evaluator's batches, and otherwise go each at its own pace.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::evaluator::{Answers, Exchange};
use super::tree::{Progress, Tree};
use super::{Client, Evaluator, Rows, Settings, spare};
use crate::error::Result;
use crate::rules::Position;
use crate::workers::Workers;

const ROWS_PER_TASK: usize = 32;

pub struct Forest<'a, C> {
    exchange: Box<dyn Exchange + 'a>,
    settings: Settings,
    rows: Rows,
    plots: Vec<Plot<C>>,
    /// The positions of the batch that has been shown, and whether any tree waits for its answers.
    batch: Arc<Vec<Position>>,
    is_asked: bool,
}

/// A client, and the tree that serves it.
struct Plot<C> {
    is_served: bool,
    tree: Tree,
    client: C,
}

impl<'a, C: Client> Forest<'a, C> {
    pub fn new(evaluator: &'a dyn Evaluator, settings: Settings, rows: Rows) -> Self {
        let (exchange, batch) = (evaluator.open(), Arc::default());
        Self { exchange, settings, rows, plots: Vec::new(), batch, is_asked: false }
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
        let mut plot = Plot { is_served: false, tree: spare::take(), client };
        plot.begin(self.settings)?;
        self.plots.push(plot);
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
        let mut served = self.plots.iter().filter(|plot| plot.is_served).count();
        while served < quorum.min(self.plots.len()) {
            served += self.round(workers)?;
        }
        // From the back, so that what fills a gap has been looked at.
        for index in (0..self.plots.len()).rev() {
            if self.plots[index].is_served {
                let Plot { tree, client, .. } = self.plots.swap_remove(index);
                spare::keep(tree);
                release(client);
            }
        }
        Ok(())
    }

    /// Has one batch evaluated and shows the next. Returns how many clients that has served.
    fn round(&mut self, workers: &Workers) -> Result<usize> {
        let Self { exchange, settings, rows, plots, batch, is_asked } = self;
        let (size, trees, padding) =
            (rows.for_trees(plots.len()), plots.len(), *plots[0].tree.root());
        let (asked, served) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let shown = is_asked.then(|| Arc::clone(batch));
        exchange.exchange(shown, padding.rules(), size, &mut |answers, buffers| {
            // The evaluator may have kept the last batch, which must then stay as it is.
            let positions = Arc::make_mut(batch);
            positions.resize(size, padding);
            let mut rest = &mut plots[..];
            let parts = positions.chunks_mut(ROWS_PER_TASK).zip(buffers.chunks(ROWS_PER_TASK));
            let tasks = parts.enumerate().map(|(index, (leaves, buffers))| {
                // In proportion to its rows, so that there is a row for each.
                let first_row = index * ROWS_PER_TASK;
                let count = (first_row + leaves.len()) * trees / size - first_row * trees / size;
                let plots = rest.split_off_mut(..count).expect("the shares add up to the whole");
                (Task { plots, leaves, first_row }, buffers)
            });
            workers.for_each(tasks, |(mut task, mut buffers)| {
                let tally = task.run(answers, *settings, rows.keeps_order(), workers)?;
                task.leaves[tally.rows..].fill(padding);
                buffers.fill(task.leaves.iter());
                asked.fetch_add(tally.asked, Relaxed);
                served.fetch_add(tally.served, Relaxed);
                Ok(())
            })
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
}

#[derive(Default)]
struct Tally {
    /// The rows that have been written, and those of them that a tree waits for.
    rows: usize,
    asked: usize,
    served: usize,
}

impl<C: Client> Task<'_, C> {
    /// Gives each tree its answers and a row, and then offers the rows that are left all round.
    fn run(
        &mut self,
        answers: Answers,
        settings: Settings,
        keeps_order: bool,
        workers: &Workers,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        loop {
            let before = tally.rows;
            for plot in self.plots.iter_mut() {
                let Some(leaf) = self.leaves.get_mut(tally.rows) else { return Ok(tally) };
                if before == 0 {
                    let actions = plot.tree.root().rules().num_actions();
                    plot.tree.expand(|row| answers.get(row, actions), workers)?;
                }
                let was_served = plot.is_served;
                let asks = plot.ask(leaf, self.first_row + tally.rows, settings, workers)?;
                if keeps_order && !asks {
                    *leaf = *plot.tree.root();
                }
                tally.rows += usize::from(asks | keeps_order);
                tally.asked += usize::from(asks);
                tally.served += usize::from(plot.is_served != was_served);
            }
            if tally.rows == before {
                return Ok(tally);
            }
        }
    }
}

impl<C: Client> Plot<C> {
    fn begin(&mut self, settings: Settings) -> Result<()> {
        match self.client.next_root() {
            Some((root, rng)) => self.tree.restart(settings, &root, rng)?,
            None => self.is_served = true,
        }
        Ok(())
    }

    /// Goes on, from one search to the next, until there is a leaf or the tree must wait.
    #[inline]
    fn ask(
        &mut self,
        leaf: &mut Position,
        row: usize,
        settings: Settings,
        workers: &Workers,
    ) -> Result<bool> {
        while !self.is_served {
            match self.tree.next_leaf(leaf, row, workers)? {
                Progress::Finished => self.client.keep(self.tree.decide()),
                progress => return Ok(progress == Progress::Leaf),
            }
            self.begin(settings)?;
        }
        Ok(false)
    }
}
