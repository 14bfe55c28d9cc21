//! What a finished search has found.

use super::Memo;
use super::node::{Completion, ROOT};
use super::tree::{Stage, Tree};
use crate::agent::{Action, Roll};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::math::{exp, higher, reduce};
use crate::random::Rng;
use crate::rules::{Move, Position};

pub struct Decision<'a> {
    pub action: Action,
    /// The improved policy, with a weight for each action of the board.
    pub policy: &'a [f32],
    /// The value of that policy for the side to move.
    pub value: f32,
    pub is_quick: bool,
    /// For any further choice about this search, so that the game's own generator is left alone.
    pub rng: Rng,
    tree: &'a Tree,
}

impl Decision<'_> {
    /// Writes each action's simulations, and their mean value for the side to move or NaN.
    pub fn write_visits(&self, roll: Roll, visits: &mut [i64], values: &mut [f32]) {
        visits.fill(0);
        values.fill(f32::NAN);
        let mut write = |action: Action, count: i64, value: f32| {
            let at = usize::from(roll.action(action));
            (visits[at], values[at]) = (count, value);
        };
        if let Stage::Won(action) = self.tree.stage {
            return write(action, self.tree.settings.simulations as i64, 1.0);
        }
        let children = self.tree.nodes[ROOT].children(&self.tree.nodes).map(|(_, child)| child);
        children.filter(|c| c.visits > 0).for_each(|c| write(c.action, c.visits.into(), c.mean()));
    }

    pub fn line(&self) -> Result<Vec<Move>> {
        self.tree.line()
    }
}

impl Tree {
    /// The result of a finished search. It can be taken once.
    pub fn decide(&mut self) -> Decision<'_> {
        let (action, value) = if let Stage::Won(action) = self.stage {
            self.logits.fill(0.0);
            self.logits[usize::from(action)] = 1.0;
            (action, 1.0)
        } else {
            (self.nodes[self.halving.child(0)].action, self.improve_policy())
        };
        let (is_quick, rng) = (self.is_quick, self.rng.fork());
        Decision { action, value, is_quick, rng, policy: &self.logits, tree: self }
    }

    /// Turns the root's logits into the improved policy, and gives its value.
    fn improve_policy(&mut self) -> f32 {
        let (root, policy) = (&self.nodes[ROOT], &mut self.logits[..]);
        let completion = Completion::of(root, &self.nodes, self.settings.value_scale);
        let children =
            || root.children(&self.nodes).map(|(_, c)| (usize::from(c.action), c.mean()));
        let untried_bonus = completion.bonus(completion.mixed);
        for (action, value) in children() {
            policy[action] += completion.bonus(value) - untried_bonus;
        }
        Kernel::Fastest.run(
            #[inline(always)]
            || {
                let best = reduce(policy, f32::MIN, higher);
                policy.iter_mut().for_each(|logit| *logit = exp(*logit - best));
                let total = reduce(policy, 0.0, |a, b| a + b);
                policy.iter_mut().for_each(|weight| *weight /= total);
            },
        );
        let gains = children().map(|(action, value)| policy[action] * (value - completion.mixed));
        (completion.mixed + gains.sum::<f32>()).clamp(-1.0, 1.0)
    }
}

/// Wants searches, one after another. A result depends only on its root and its generator.
pub trait Client: Send {
    /// A game that is not over, or None if it wants nothing more.
    fn next_root(&mut self) -> Option<(Position, Rng)>;

    fn keep(&mut self, decision: Decision);

    /// Where it keeps the evaluator's answers, if it plays a game.
    fn memo(&mut self) -> Option<&mut Memo> {
        None
    }
}
