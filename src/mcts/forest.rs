//! All the trees of one evaluator, in two lanes: while it judges the batch of one, the other
//! threads prepare that of the other.

use super::lane::{Lane, Queue};
use super::plot::Plot;
use super::{BatchSizes, Client, Evaluator, Settings};
use crate::error::Result;
use crate::rules::Rules;
use crate::workers::Workers;

pub struct Forest<'a, C> {
    /// The first is the next to advance. The second is empty unless the trees outnumber the rows
    /// of a batch, since two batches would only hold more padding.
    lanes: [Lane<'a, C>; 2],
    sizes: BatchSizes,
}

impl<'a, C: Client> Forest<'a, C> {
    pub fn new(
        evaluator: &'a dyn Evaluator,
        rules: Rules,
        settings: Settings,
        sizes: BatchSizes,
        workers: &Workers,
    ) -> Self {
        let lanes = [(); 2].map(|()| Lane::new(evaluator.open(workers.threads()), rules, settings));
        Self { lanes, sizes }
    }

    /// How many clients it holds.
    pub fn clients(&self) -> usize {
        self.lanes.iter().map(|lane| lane.plots.len()).sum()
    }

    /// Its clients, whose searches are dropped.
    pub fn into_clients(self) -> impl Iterator<Item = C> {
        self.lanes.into_iter().flat_map(|lane| lane.plots).map(Plot::into_client)
    }

    /// Searches until it has released at least `quorum` clients, or else all of them.
    pub fn serve(
        &mut self,
        quorum: usize,
        queue: &mut impl Queue<C>,
        workers: &Workers,
    ) -> Result<()> {
        let mut released = 0;
        while released < quorum {
            self.arrange(queue, workers)?;
            let [front, back] = &mut self.lanes;
            if front.plots.is_empty() {
                break;
            }
            released += front.advance(back, &mut self.sizes, queue, workers)?;
            if !back.plots.is_empty() {
                self.lanes.swap(0, 1);
            }
        }
        Ok(())
    }

    /// Takes in the clients that wait, in one lane or in two.
    fn arrange(&mut self, queue: &mut impl Queue<C>, workers: &Workers) -> Result<()> {
        let (most, clients, waiting) = (self.sizes.most(), self.clients(), queue.waiting());
        let [front, back] = &mut self.lanes;
        let could_split = !back.plots.is_empty() || 2 * waiting >= most;
        let lanes = if could_split && clients + waiting > most { 2 } else { 1 };
        if lanes == 1 && !back.plots.is_empty() {
            front.merge_into(back, workers)?;
            self.lanes.swap(0, 1);
        }
        for _ in clients..(clients + waiting).min(lanes * most) {
            let lane = self.lanes[..lanes].iter_mut().min_by_key(|lane| lane.plots.len());
            if let Some((lane, client)) = lane.zip(queue.pull()?) {
                lane.add(client);
            }
        }
        Ok(())
    }
}
