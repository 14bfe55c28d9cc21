//! What a user chooses of a search.

use crate::agent::Frame;

/// The searches that only move a game along, and whose policies are not worth learning
/// (Wu, "Accelerating self-play learning in Go", 2019: playout cap randomisation).
#[derive(Clone, Copy, Default)]
pub struct Quick {
    /// At most those of a full search.
    pub simulations: usize,
    pub share: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub simulations: usize,
    pub quick: Quick,
    /// How many actions of the root are sampled.
    pub considered: usize,
    /// How far values count against logits: the paper's `c_scale`.
    pub value_scale: f32,
    /// Whether a position with a winning jump is scored as won, without asking the evaluator.
    pub exact: bool,
    /// The scale of the Gumbel noise: 1 samples from the policy, and 0 plays its best.
    pub exploration: f32,
    /// That of the evaluator's answers. The tree itself is in the mover's.
    pub frame: Frame,
}
