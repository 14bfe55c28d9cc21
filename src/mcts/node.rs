//! One position of a tree, and how its values sharpen its policy.

use std::ops::Range;

use crate::rules::Position;

pub struct Node {
    pub position: Position,
    pub parent: usize,
    /// Which of the tree's edges leads here.
    pub edge: usize,
    /// The exponential of that edge's logit.
    pub prior: f64,
    /// Its own edges: the legal actions, once it has been evaluated.
    pub edges: Range<usize>,
    /// Each edge that has been tried, and the index of its child.
    pub links: Vec<(u32, u32)>,
    /// The value it was first given, for its mover.
    pub value: f32,
    /// Whether that value is certain, so that there is nothing to search below.
    pub solved: bool,
    pub visits: u32,
    /// The sum of the values that came up through it, for its mover.
    pub total: f32,
    /// The sum of `exp(logit)` over its edges; 0 until it is first needed.
    pub mass: f64,
    /// The edge with the highest logit among those that have no child yet.
    pub untried: Option<usize>,
}

impl Node {
    pub fn new(position: Position, parent: usize, edge: usize) -> Self {
        Self {
            position,
            parent,
            edge,
            prior: 0.0,
            edges: 0..0,
            links: Vec::new(),
            value: 0.0,
            solved: false,
            visits: 0,
            total: 0.0,
            mass: 0.0,
            untried: None,
        }
    }

    pub fn children<'a>(&'a self, nodes: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        self.links.iter().map(|link| &nodes[link.1 as usize])
    }

    /// Whether coming here is a certain loss for the mover of `parent`.
    pub fn loses_for(&self, parent: &Self) -> bool {
        self.solved && (self.value > 0.0) != (self.position.turn() == parent.position.turn())
    }

    /// Its mean value, for the mover of `parent`.
    pub fn value_for(&self, parent: &Self) -> f64 {
        let mean = f64::from(self.total) / f64::from(self.visits);
        if self.position.turn() == parent.position.turn() { mean } else { -mean }
    }
}

/// The paper's completed values and their transform, sigma, at one node.
pub struct Completion {
    /// Stands in for the value of each action that has no visit.
    pub mixed: f64,
    pub visits: f64,
    highest: f64,
    slope: f64,
}

impl Completion {
    const VISIT_OFFSET: f64 = 50.0;
    const SCALE: f64 = 0.1;
    /// Values are scaled by their spread, but not so far that noise would decide the policy.
    const LEAST_SPREAD: f64 = 0.25;

    pub fn of(node: &Node, nodes: &[Node]) -> Self {
        let (mut visits, mut most, mut prior, mut weighted) = (0.0, 0.0_f64, 0.0, 0.0);
        let (mut lowest, mut highest) = (f64::MAX, f64::MIN);
        for child in node.children(nodes) {
            let (value, weight) = (child.value_for(node), child.prior);
            (visits, most) = (visits + f64::from(child.visits), most.max(child.visits.into()));
            (prior, weighted) = (prior + weight, weighted + weight * value);
            (lowest, highest) = (lowest.min(value), highest.max(value));
        }
        let mixed = (f64::from(node.value) + visits * weighted / prior.max(f64::MIN_POSITIVE))
            / (1.0 + visits);
        if node.links.len() < node.edges.len() {
            (lowest, highest) = (lowest.min(mixed), highest.max(mixed));
        }
        let slope =
            (Self::VISIT_OFFSET + most) * Self::SCALE / (highest - lowest).max(Self::LEAST_SPREAD);
        Self { mixed, visits, highest, slope }
    }

    /// What a value adds to a logit. Its exponential neither overflows nor vanishes.
    pub fn bonus(&self, value: f64) -> f64 {
        (self.slope * (value - self.highest)).clamp(-500.0, 0.0)
    }
}
