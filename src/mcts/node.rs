//! One position of a tree, and how its values sharpen its policy.

use crate::agent::Action;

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
pub struct Node {
    /// The action that leads here, and its probability over that of the parent's likeliest.
    pub action: Action,
    pub prior: f32,
    pub verdict: Verdict,
    /// Whether that action ends a turn, so that values change sign.
    pub ends_turn: bool,
    pub visits: u32,
    /// The sum of the values that came up through it, for the parent's mover.
    pub total: f32,
    /// The value it was first given, for its own mover.
    pub value: f32,
    pub parent: u32,
    /// Its latest child, and the child of its parent that came before it.
    pub child: u32,
    pub sibling: u32,
    pub untried: Untried,
}

/// A node's actions that have no child yet.
#[derive(Clone, Copy, Default)]
pub enum Untried {
    /// They have not been looked at since the last child was added.
    #[default]
    Unknown,
    None,
    /// The likeliest and its prior, and the sum of the priors of all of them.
    Some {
        action: Action,
        prior: f32,
        sum: f32,
    },
}

impl Node {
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
    pub visits: f32,
    highest: f32,
    slope: f32,
}

impl Completion {
    const VISIT_OFFSET: f32 = 50.0;
    const SCALE: f32 = 0.1;
    /// Values are scaled by their spread, but not so far that noise would decide the policy.
    const LEAST_SPREAD: f32 = 0.25;

    #[inline]
    pub fn of(node: &Node, nodes: &[Node]) -> Self {
        let (mut visits, mut most, mut priors, mut weighted) = (0, 0, 0.0, 0.0);
        let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
        for (_, child) in node.children(nodes) {
            let value = child.mean();
            (visits, most) = (visits + child.visits, most.max(child.visits));
            (priors, weighted) = (priors + child.prior, weighted + child.prior * value);
            (lowest, highest) = (lowest.min(value), highest.max(value));
        }
        let visits = visits as f32;
        let mixed = (node.value + visits * weighted / priors) / (1.0 + visits);
        if !matches!(node.untried, Untried::None) {
            (lowest, highest) = (lowest.min(mixed), highest.max(mixed));
        }
        let spread = (highest - lowest).max(Self::LEAST_SPREAD);
        let slope = (Self::VISIT_OFFSET + most as f32) * Self::SCALE / spread;
        Self { mixed, visits, highest, slope }
    }

    /// What a value adds to a logit. For the highest it is 0.
    #[inline]
    pub fn bonus(&self, value: f32) -> f32 {
        self.slope * (value - self.highest)
    }
}
