//! One position of a tree, and how its values sharpen its policy.

use crate::agent::Action;
use crate::kernels::odds;
use crate::math::{higher, lower};

/// The root's index. It is nobody's child, so it also marks the end of a list of children.
pub const ROOT: usize = 0;

/// What is known for certain of an action, for the side that plays it. Later is better, so that
/// wins are quick and losses slow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    OwnGoal,
    Loses,
    #[default]
    Open,
    Wins,
    Goal,
}

impl Verdict {
    pub fn value(self) -> Option<f32> {
        (self != Self::Open).then_some(if self > Self::Open { 1.0 } else { -1.0 })
    }
}

/// It holds no position: playing the actions from the root is quicker than fetching one.
#[derive(Clone, Default)]
#[repr(align(32))] // Half a cache line.
pub struct Node {
    /// The action that leads here, and its [`odds`].
    pub action: Action,
    pub odds: u8,
    pub verdict: Verdict,
    /// Whether that action ends a turn, so that values change sign.
    pub ends_turn: bool,
    /// The likeliest action that has no child yet, and its odds, which are 0 if there is none.
    pub untried: Action,
    pub untried_odds: u8,
    /// The weight of all such actions. It is [`UNKNOWN`] until they are next looked at.
    pub untried_weight: f32,
    pub visits: u32,
    /// The sum of the values that came up through it, its own first, for the parent's mover.
    pub total: f32,
    pub parent: u32,
    /// Its latest child, and the child of its parent that came before it.
    pub child: u32,
    pub sibling: u32,
}

pub const UNKNOWN: f32 = -1.0;

impl Node {
    pub fn new(action: Action, odds: u8, verdict: Verdict, ends_turn: bool) -> Self {
        Self { action, odds, verdict, ends_turn, untried_weight: UNKNOWN, ..Self::default() }
    }

    /// Turns a value for its parent's mover into one for its own, or back.
    pub fn across(&self, value: f32) -> f32 {
        if self.ends_turn { -value } else { value }
    }

    /// Each with its index, the latest first.
    pub fn children<'a>(&self, nodes: &'a [Self]) -> impl Iterator<Item = (usize, &'a Self)> {
        let mut next = self.child as usize;
        std::iter::from_fn(move || {
            let (index, child) = (next, &nodes[next]);
            next = child.sibling as usize;
            (index != ROOT).then_some((index, child))
        })
    }

    /// For the parent's mover.
    pub fn mean(&self) -> f32 {
        self.total / self.visits as f32
    }
}

/// The paper's completed values and their transform, sigma, at a node whose children have visits.
pub struct Completion {
    /// Stands in for the value of each action that has no visit.
    pub mixed: f32,
    highest: f32,
    slope: f32,
}

impl Completion {
    const VISIT_OFFSET: f32 = 50.0;
    /// Values are scaled by their spread, but not so far that noise would decide the policy.
    const LEAST_SPREAD: f32 = 0.25;

    #[inline]
    pub fn of(node: &Node, nodes: &[Node], value_scale: f32) -> Self {
        let (mut most, mut totals, mut priors, mut weighted) = (0, 0.0, 0.0, 0.0);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for (_, child) in node.children(nodes) {
            let (value, prior) = (child.mean(), odds::weight(child.odds));
            (most, totals) = (most.max(child.visits), totals + child.total);
            (priors, weighted) = (priors + prior, weighted + prior * value);
            (lowest, highest) = (lower(lowest, value), higher(highest, value));
        }
        let (own, visits) = (node.across(node.total) - totals, node.visits as f32);
        let mixed = (own + (visits - 1.0) * weighted / priors) / visits;
        if node.untried_weight != 0.0 {
            (lowest, highest) = (lower(lowest, mixed), higher(highest, mixed));
        }
        let spread = higher(highest - lowest, Self::LEAST_SPREAD);
        let slope = (Self::VISIT_OFFSET + most as f32) * value_scale / spread;
        Self { mixed, highest, slope }
    }

    /// What a value adds to a logit. For the highest it is 0.
    #[inline]
    pub fn bonus(&self, value: f32) -> f32 {
        self.slope * (value - self.highest)
    }
}
