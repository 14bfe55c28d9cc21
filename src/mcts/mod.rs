//! Gumbel search with sequential halving and completed values, over many games at once
//! (Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel", 2022).
//!
//! An edge is one action, not a whole turn, so a value changes sign only where the mover changes.

mod decision;
mod evaluator;
mod exact;
mod forest;
mod halving;
mod heuristic;
mod lane;
mod line;
mod memo;
mod node;
mod plot;
mod root;
mod settings;
mod sizes;
mod spare;
mod task;
mod tree;

use std::sync::Arc;

pub use decision::{Client, Decision};
pub use evaluator::{Answers, Evaluator, Exchange, Reading, Work};
pub use forest::Forest;
pub use lane::Queue;
pub use memo::Memo;
pub use settings::{Quick, Settings};
pub use sizes::BatchSizes;
use tree::Tree;

use crate::error::Result;
use crate::memory;
use crate::rules::Rules;
use crate::workers::Workers;

/// The most memory that the trees of one forest take. Further games wait for a tree to be free.
const MAX_BYTES: usize = 512 << 20;
const MAX_TREES: usize = 16_384;

#[derive(Clone)]
pub struct Mcts {
    /// With none, the engine's own judgement.
    pub evaluator: Option<Arc<dyn Evaluator>>,
    pub settings: Settings,
}

impl Mcts {
    /// Serves each client, in memory that does not grow with their number. `rows` makes the
    /// evaluator's batches, given how many of `seats` trees there can be.
    pub fn serve<C: Client>(
        &self,
        clients: impl ExactSizeIterator<Item = C> + Send,
        rules: Rules,
        seats: usize,
        rows: impl FnOnce(usize) -> BatchSizes,
        workers: &Workers,
    ) -> Result<()> {
        let Some(evaluator) = &self.evaluator else {
            return workers
                .for_each(clients, |client| heuristic::serve(client, self.settings, workers));
        };
        let rows = rows(self.most_trees(rules, seats)?);
        let mut queue = Once { clients, room: rows.most() };
        Forest::new(&**evaluator, rules, self.settings, rows, workers).serve(
            usize::MAX,
            &mut queue,
            workers,
        )
    }

    /// How many of the `wanted` trees to grow at once: fewer than usual where memory is short.
    pub fn most_trees(&self, rules: Rules, wanted: usize) -> Result<usize> {
        // A row of a batch, with the jump planes and with the evaluator's answer.
        let row = 16 * rules.num_actions();
        let tree = Tree::bytes_for(rules, self.settings.simulations);
        let mut count = (MAX_BYTES / tree).clamp(1, MAX_TREES).min(wanted);
        loop {
            let memo = Memo::new(rules, self.settings.simulations, count.max(1)).bytes(rules);
            match memory::require(count * (tree + row + memo), "the search's trees") {
                Err(_) if count > 1 => count /= 2,
                enough => return enough.map(|()| count),
            }
        }
    }
}

/// Clients that are dropped once they have been served.
struct Once<I> {
    clients: I,
    /// How many more trees there may be.
    room: usize,
}

impl<I: ExactSizeIterator + Send> Queue<I::Item> for Once<I> {
    fn waiting(&self) -> usize {
        self.clients.len().min(self.room)
    }

    fn pull(&mut self) -> Result<Option<I::Item>> {
        let client = self.clients.by_ref().take(self.room).next();
        self.room -= usize::from(client.is_some());
        Ok(client)
    }

    fn release(&mut self, _: I::Item) -> Result<()> {
        self.room += 1;
        Ok(())
    }
}
