//! Gumbel search with sequential halving and completed values, over many games at once
//! (Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel", 2022).
//!
//! An edge is one action, not a whole turn, so a value changes sign only where the mover changes.

mod decision;
mod halving;
mod heuristic;
mod judge;
mod math;
mod node;
mod priors;
mod root;
mod tree;

use std::sync::Arc;

pub use decision::Decision;
use tree::{Progress, Tree};

use crate::error::Result;
use crate::memory;
use crate::random::Rng;
use crate::rules::{Position, Rules};
use crate::workers::Workers;

/// The most memory that the trees of one batch take. More games are searched in several batches.
const MAX_BYTES: usize = 512 << 20;
const MAX_BATCH: usize = 16_384;
const TREES_PER_TASK: usize = 64;

/// Judges many positions at once.
pub trait Evaluator: Send + Sync {
    /// Fills `logits`, a row for each position with no NaN or positive infinity in it, and
    /// `values`, each from -1 to 1 for the side to move.
    fn evaluate(
        &self,
        positions: Vec<Position>,
        logits: &mut [f32],
        values: &mut [f32],
    ) -> Result<()>;
}

#[derive(Clone)]
pub struct Mcts {
    /// With none, the engine's own judgement.
    pub evaluator: Option<Arc<dyn Evaluator>>,
    pub settings: Settings,
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub simulations: usize,
    /// Whether a position with a winning jump is scored as won, without asking the evaluator.
    pub exact: bool,
    /// The scale of the Gumbel noise: 1 samples from the policy, and 0 plays its best.
    pub exploration: f32,
}

impl Mcts {
    /// Searches games that are not over, each with its own generator, and gives `keep` each result
    /// in order. A result depends on nothing else, and the memory does not grow with their number.
    pub fn search(
        &self,
        mut games: impl ExactSizeIterator<Item = (Position, Rng)>,
        workers: &Workers,
        mut keep: impl FnMut(Decision),
    ) -> Result<()> {
        let mut trees = Vec::new();
        while let Some(first) = games.next() {
            trees.resize_with(self.batch_size(first.0.rules(), 1 + games.len())?, Tree::default);
            for (tree, (root, rng)) in trees.iter_mut().zip([first].into_iter().chain(&mut games)) {
                root.require_ongoing()?;
                tree.restart(self.settings, &root, rng)?;
            }
            match &self.evaluator {
                Some(evaluator) => search_together(&**evaluator, &mut trees, workers)?,
                None => {
                    workers.for_each(trees.iter_mut(), |tree| heuristic::search(tree, workers))?
                }
            }
            trees.iter_mut().for_each(|tree| keep(tree.decide()));
        }
        Ok(())
    }

    /// How many of the `waiting` games to search at once: fewer than usual where memory is short.
    fn batch_size(&self, rules: Rules, waiting: usize) -> Result<usize> {
        let tree = Tree::bytes_for(rules, self.settings.simulations);
        let mut size = (MAX_BYTES / tree).clamp(1, MAX_BATCH).min(waiting);
        loop {
            match memory::require(2 * size * tree, "the search's trees") {
                Err(_) if size > 1 => size /= 2,
                enough => return enough.map(|()| size),
            }
        }
    }
}

/// Every call of the evaluator has a row for every game, so that its shapes stay the same,
/// as compiled networks need. A tree with nothing to ask shows its root.
fn search_together(evaluator: &dyn Evaluator, trees: &mut [Tree], workers: &Workers) -> Result<()> {
    let actions = trees[0].root().rules().num_actions();
    let (mut logits, mut values) = (vec![0.0; trees.len() * actions], vec![0.0; trees.len()]);
    loop {
        let mut leaves = vec![*trees[0].root(); trees.len()];
        let tasks = trees.chunks_mut(TREES_PER_TASK).zip(leaves.chunks_mut(TREES_PER_TASK));
        workers.for_each(tasks.enumerate(), |(task, (trees, leaves))| {
            for ((row, tree), leaf) in (task * TREES_PER_TASK..).zip(trees).zip(leaves) {
                tree.expand(|row| Ok((&logits[row * actions..][..actions], values[row])), workers)?;
                if tree.next_leaf(leaf, row, workers)? != Progress::Leaf {
                    *leaf = *tree.root();
                }
            }
            Ok(())
        })?;
        if trees
            .iter()
            .all(|tree| matches!(tree.stage, tree::Stage::Finished | tree::Stage::Won(_)))
        {
            return Ok(());
        }
        evaluator.evaluate(leaves, &mut logits, &mut values)?;
    }
}
