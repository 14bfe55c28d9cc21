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
use crate::random::Rng;
use crate::rules::Position;
use crate::workers::Workers;

/// The most memory that the trees of one batch take. More games are searched in several batches.
const MAX_BYTES: usize = 512 << 20;
const TREES_PER_TASK: usize = 64;

/// Judges many positions at once.
pub trait Evaluator: Send + Sync {
    /// Fills `logits`, a row for each position with no NaN or positive infinity in it, and
    /// `values`, each from -1 to 1 for the side to move.
    fn evaluate(
        &self,
        positions: &[Position],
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
    /// Searches games that are not over. Each result depends only on its own game and generator.
    pub fn search(
        &self,
        games: &mut [(Position, &mut Rng)],
        workers: &Workers,
    ) -> Result<Vec<Decision>> {
        games.iter().try_for_each(|(position, _)| position.require_ongoing())?;
        let mut decisions = vec![Decision::default(); games.len()];
        let Some(rules) = games.first().map(|(position, _)| position.rules()) else {
            return Ok(decisions);
        };
        let Some(evaluator) = &self.evaluator else {
            workers.for_each(
                games.iter_mut().zip(&mut decisions),
                |((position, rng), decision)| {
                    *decision = self.search_alone(position, rng, workers)?;
                    Ok(())
                },
            )?;
            return Ok(decisions);
        };
        let width = (MAX_BYTES / Tree::bytes(rules, self.simulations)).clamp(1, 1 << 14);
        for (games, decisions) in games.chunks_mut(width).zip(decisions.chunks_mut(width)) {
            self.search_together(&**evaluator, games, decisions, workers)?;
        }
        Ok(decisions)
    }

    fn search_alone(
        &self,
        position: &Position,
        rng: &mut Rng,
        workers: &Workers,
    ) -> Result<Decision> {
        let (mut tree, mut evaluator) = (
            Tree::new(self, position, rng.fork(), workers)?,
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
        games: &mut [(Position, &mut Rng)],
        decisions: &mut [Decision],
        workers: &Workers,
    ) -> Result<()> {
        let mut trees: Vec<Tree> = games
            .iter_mut()
            .map(|(position, rng)| Tree::new(self, position, rng.fork(), workers))
            .collect::<Result<_>>()?;
        let actions = games[0].0.rules().num_actions();
        let (mut logits, mut values) = (vec![0.0; trees.len() * actions], vec![0.0; trees.len()]);
        let mut positions = Vec::with_capacity(trees.len());
        while trees.iter().any(|tree| tree.leaf().is_some()) {
            positions.clear();
            positions.extend(trees.iter().map(|tree| *tree.leaf().unwrap_or(tree.root())));
            evaluator.evaluate(&positions, &mut logits, &mut values)?;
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
