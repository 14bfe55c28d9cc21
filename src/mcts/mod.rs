//! Gumbel search with sequential halving and completed values, over many games at once
//! (Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel", 2022).
//!
//! An edge is one action, not a whole turn, so a value changes sign only where the mover changes.

mod heuristic;
mod node;
mod tree;

use std::sync::Arc;

use tree::Tree;

use crate::agent::Action;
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
    pub simulations: usize,
    /// Whether a position with a winning jump is scored as won, without asking the evaluator.
    pub exact: bool,
    /// The scale of the Gumbel noise: 1 samples from the policy, and 0 plays its best.
    pub exploration: f32,
}

/// What one search found.
#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub action: Action,
    /// The improved policy: each legal action with its weight, equal weights in random order.
    pub policy: Vec<(Action, f32)>,
    /// The value of that policy for the side to move.
    pub value: f32,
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
        while let Some(first) = games.next() {
            let others = self.batch_size(first.0.rules(), 1 + games.len(), workers)? - 1;
            let batch: Vec<_> = [first].into_iter().chain(games.by_ref().take(others)).collect();
            batch.iter().try_for_each(|(position, _)| position.require_ongoing())?;
            let mut decisions = vec![Decision::default(); batch.len()];
            match &self.evaluator {
                Some(evaluator) => {
                    self.search_together(&**evaluator, batch, &mut decisions, workers)?
                }
                None => workers.for_each(
                    batch.into_iter().zip(&mut decisions),
                    |((position, rng), decision)| {
                        *decision = self.search_alone(&position, rng, workers)?;
                        Ok(())
                    },
                )?,
            }
            decisions.into_iter().for_each(&mut keep);
        }
        Ok(())
    }

    /// How many of the `waiting` games to search at once: fewer than usual where memory is short.
    fn batch_size(&self, rules: Rules, waiting: usize, workers: &Workers) -> Result<usize> {
        let (tree, result) = (
            Tree::bytes(rules, self.simulations),
            size_of::<(Action, f32)>() * rules.num_actions(),
        );
        // With no evaluator, each thread grows one tree at a time.
        let (most, most_trees) = match self.evaluator {
            Some(_) => ((MAX_BYTES / tree).clamp(1, MAX_BATCH), MAX_BATCH),
            None => (MAX_BATCH, workers.threads()),
        };
        let mut size = most.min(waiting);
        loop {
            match memory::require(size.min(most_trees) * tree + size * result, "the search's trees")
            {
                Err(_) if size > 1 => size /= 2,
                enough => return enough.map(|()| size),
            }
        }
    }

    fn search_alone(&self, position: &Position, rng: Rng, workers: &Workers) -> Result<Decision> {
        let (mut tree, mut evaluator) = (
            Tree::new(self, position, rng, workers)?,
            heuristic::HeuristicEvaluator::new(position),
        );
        while let Some(leaf) = tree.leaf() {
            let (logits, value) = evaluator.evaluate(leaf);
            tree.expand(logits, value);
            while tree.leaf().is_none() && tree.descend(workers)? {}
        }
        Ok(tree.decision())
    }

    /// Every call of the evaluator has a row for every game, so that its shapes stay the same,
    /// as compiled networks need. A tree with nothing to ask shows its root.
    fn search_together(
        &self,
        evaluator: &dyn Evaluator,
        games: Vec<(Position, Rng)>,
        decisions: &mut [Decision],
        workers: &Workers,
    ) -> Result<()> {
        let mut trees: Vec<Tree> = games
            .into_iter()
            .map(|(position, rng)| Tree::new(self, &position, rng, workers))
            .collect::<Result<_>>()?;
        let actions = trees[0].root().rules().num_actions();
        let (mut logits, mut values) = (vec![0.0; trees.len() * actions], vec![0.0; trees.len()]);
        while trees.iter().any(|tree| tree.leaf().is_some()) {
            let positions = trees.iter().map(|tree| *tree.leaf().unwrap_or(tree.root()));
            evaluator.evaluate(positions.collect(), &mut logits, &mut values)?;
            let answers =
                logits.chunks(TREES_PER_TASK * actions).zip(values.chunks(TREES_PER_TASK));
            workers.for_each(
                trees.chunks_mut(TREES_PER_TASK).zip(answers),
                |(trees, (logits, values))| {
                    for ((tree, logits), &value) in
                        trees.iter_mut().zip(logits.chunks(actions)).zip(values)
                    {
                        tree.expand(logits, value);
                        while tree.leaf().is_none() && tree.descend(workers)? {}
                    }
                    Ok(())
                },
            )?;
        }
        workers.for_each(trees.into_iter().zip(decisions), |(mut tree, decision)| {
            *decision = tree.decision();
            Ok(())
        })
    }
}
