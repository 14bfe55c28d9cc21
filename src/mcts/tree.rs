//! The search of one position, which hands out leaves and goes on when they have been evaluated.
//!
//! Within a round of halving, the contenders' subtrees do not affect each other. So each contender
//! may have a leaf out at the same time, and the result is the same as if they had taken turns.

use super::Settings;
use super::evaluator::Answer;
use super::exact::{self, ROOT_NODES};
use super::halving::Halving;
use super::node::{Completion, Node, ROOT, UNKNOWN, Verdict};
use crate::agent::{Action, BoardAction};
use crate::error::Result;
use crate::kernels::{Kernel, odds, prefetch};
use crate::math::exp;
use crate::memory;
use crate::random::Rng;
use crate::rules::{Position, Rules};
use crate::workers::Workers;

/// A position that waits for its evaluation, and the place of the contender above it.
#[derive(Clone, Copy)]
pub struct Leaf {
    node: u32,
    parent: u32,
    place: u16,
}

/// What a tree has to say when it is asked for a leaf.
pub enum Progress {
    Leaf(Leaf),
    /// It has no other until those that are out have been evaluated.
    Waiting,
    Finished,
}

#[derive(Clone, Copy)]
pub(super) enum Stage {
    Fresh,
    RootIsOut,
    Halving,
    Finished,
    /// This action wins for certain, so there was no search.
    Won(Action),
}

/// It keeps its memory from one search to the next.
pub struct Tree {
    pub(super) stage: Stage,
    pub(super) settings: Settings,
    pub(super) is_quick: bool,
    pub(super) nodes: Vec<Node>,
    /// A row of [`odds`] for each node that has been evaluated, less the actions taken from it.
    odds: Vec<u8>,
    pub(super) halving: Halving,
    pub(super) root: Position,
    pub(super) root_value: f32,
    /// The root's logits, the best being 0, and `-inf` for actions that are out of the question.
    pub(super) logits: Vec<f32>,
    pub(super) rng: Rng,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            stage: Stage::Fresh,
            settings: Settings::default(),
            is_quick: false,
            nodes: Vec::new(),
            odds: Vec::new(),
            halving: Halving::default(),
            root: Position::start(Rules::STANDARD),
            root_value: 0.0,
            logits: Vec::new(),
            rng: Rng::with_seed(0),
        }
    }
}

impl Tree {
    /// The memory that a search takes. A simulation adds at most one node.
    pub fn bytes_for(rules: Rules, simulations: usize) -> usize {
        let actions = rules.num_actions();
        size_of::<Self>()
            + 4 * actions
            + (simulations + 1) * (size_of::<Node>() + odds::row_len(actions))
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let nodes = self.nodes.capacity() * size_of::<Node>();
        size_of::<Self>() + 4 * self.logits.capacity() + nodes + self.odds.capacity()
    }

    /// Begins the search of a game that is not over.
    pub fn restart(&mut self, settings: Settings, root: &Position, rng: Rng) -> Result<()> {
        // Memory from a far larger search would crowd other trees out of the spare ones.
        if self.bytes() > 4 * Self::bytes_for(root.rules(), settings.simulations) {
            *self = Self::default();
        }
        let (nodes, actions) = (settings.simulations + 1, root.rules().num_actions());
        (self.stage, self.settings, self.root, self.rng) = (Stage::Fresh, settings, *root, rng);
        let quick = settings.quick;
        self.is_quick = quick.share > 0.0 && self.rng.f64() < quick.share;
        let simulations = if self.is_quick { quick.simulations } else { settings.simulations };
        self.halving.restart(simulations, settings.considered);
        self.nodes.clear();
        self.logits.resize(actions, 0.0);
        memory::reserve(&mut self.nodes, nodes, "the search's trees")?;
        let bytes = (nodes * odds::row_len(actions)).max(self.odds.len());
        memory::resize(&mut self.odds, bytes, "the search's trees")
    }

    pub fn root(&self) -> &Position {
        &self.root
    }

    /// Has the cache fetch what [`Tree::prefetch`] reads.
    #[inline(always)]
    pub fn prefetch_early(&self) {
        self.halving.prefetch();
    }

    /// Has the cache fetch what the answer for a `leaf` and the next simulation are likely to use.
    #[inline(always)]
    pub fn prefetch(&self, leaf: Leaf) {
        let row = |node: usize| &self.odds[self.row(node)];
        prefetch(&self.nodes[self.nodes.len().saturating_sub(64)..]);
        prefetch(row(leaf.node as usize));
        if leaf.parent as usize != ROOT && self.halving.has_visits_left(leaf.place.into()) {
            prefetch(row(leaf.parent as usize));
        } else if let Some(place) = self.halving.next() {
            prefetch(row(self.halving.child(place)));
        }
    }

    /// Runs simulations until one needs an evaluation, and writes its leaf's `position`.
    #[inline]
    pub fn next_leaf(&mut self, position: &mut Position, workers: &Workers) -> Result<Progress> {
        loop {
            let leaf = match self.stage {
                Stage::Fresh => self.begin(position, workers)?,
                Stage::RootIsOut => return Ok(Progress::Waiting),
                Stage::Finished | Stage::Won(_) => return Ok(Progress::Finished),
                Stage::Halving => match self.halving.next() {
                    Some(place) => self.simulate(place, position, workers)?,
                    None if self.halving.is_waiting() => return Ok(Progress::Waiting),
                    None => self.end_round(),
                },
            };
            if let Some(leaf) = leaf {
                return Ok(Progress::Leaf(leaf));
            }
        }
    }

    /// Takes one leaf's evaluation, in the mover's frame.
    #[inline(always)]
    pub(super) fn expand(&mut self, leaf: Leaf, answer: Answer, workers: &Workers) -> Result<()> {
        let node = leaf.node as usize;
        let row = self.row(node);
        answer.write_odds(&mut self.odds[row])?;
        let value = answer.checked_value()?;
        if node == ROOT {
            self.root_value = value;
            return self.expand_root(answer, workers);
        }
        self.back_up(node, self.nodes[node].across(value));
        self.halving.end_visit(leaf.place.into());
        Ok(())
    }

    fn begin(&mut self, position: &mut Position, workers: &Workers) -> Result<Option<Leaf>> {
        if self.settings.exact
            && let Some(win) = exact::winning_jump(&self.root, ROOT_NODES, workers)?
        {
            self.stage = Stage::Won(self.root.encode(BoardAction::first_of(&win)));
            return Ok(None);
        }
        (*position, self.stage) = (self.root, Stage::RootIsOut);
        self.nodes.push(Node::new(0, 0, Verdict::Open, false));
        Ok(Some(Leaf { node: ROOT as u32, parent: ROOT as u32, place: 0 }))
    }

    fn end_round(&mut self) -> Option<Leaf> {
        // Adding values to the root as they came would round them in an order that batches decide.
        let children = self.nodes[ROOT].children(&self.nodes);
        let add =
            |(visits, total), (_, child): (_, &Node)| (visits + child.visits, total + child.total);
        (self.nodes[ROOT].visits, self.nodes[ROOT].total) =
            children.fold((1, self.root_value), add);
        self.halving.end_round(&self.nodes, self.settings.value_scale);
        if self.halving.simulations_left() == 0 {
            self.stage = Stage::Finished;
        } else {
            self.halving.begin_round();
        }
        None
    }

    /// Goes down from a contender. Gives the leaf, unless its value is certain.
    #[inline]
    fn simulate(
        &mut self,
        place: usize,
        position: &mut Position,
        workers: &Workers,
    ) -> Result<Option<Leaf>> {
        self.halving.begin_visit(place);
        if self.halving.simulations_left() % 256 == 255 {
            workers.check()?;
        }
        *position = self.root;
        let mut at = self.halving.child(place);
        position.apply_unchecked(position.decode(self.nodes[at].action));
        while self.nodes[at].visits > 0 && self.nodes[at].verdict == Verdict::Open {
            at = match self.select(at) {
                Edge::Tried(next) => {
                    position.apply_unchecked(position.decode(self.nodes[next].action));
                    next
                }
                Edge::Untried(action, odds) => {
                    let child = exact::play(position, action, odds, self.settings.exact, workers)?;
                    self.attach(at, child)
                }
            };
        }
        if let Some(value) = self.nodes[at].verdict.value() {
            self.back_up(at, value);
            self.halving.end_visit(place);
            return Ok(None);
        }
        Ok(Some(Leaf { node: at as u32, parent: self.nodes[at].parent, place: place as u16 }))
    }

    /// Adds a child, and gives its index.
    #[inline]
    pub(super) fn attach(&mut self, parent: usize, node: Node) -> usize {
        let (index, above) = (self.nodes.len(), &mut self.nodes[parent]);
        let sibling = std::mem::replace(&mut above.child, index as u32);
        above.untried_weight = UNKNOWN;
        self.nodes.push(Node { parent: parent as u32, sibling, ..node });
        index
    }

    /// Where a node's odds are.
    #[inline]
    fn row(&self, node: usize) -> std::ops::Range<usize> {
        let len = odds::row_len(self.logits.len());
        node * len..(node + 1) * len
    }

    /// `value` is for the side that played the action that leads to `at`.
    #[inline]
    fn back_up(&mut self, mut at: usize, mut value: f32) {
        while at != ROOT {
            let node = &mut self.nodes[at];
            (node.visits, node.total, at) =
                (node.visits + 1, node.total + value, node.parent as usize);
            value = self.nodes[at].across(value);
        }
    }

    /// The action whose share of the visits lags farthest behind the improved policy.
    ///
    /// All the untried actions have one completed value, so only the likeliest can be chosen,
    /// and the work is in proportion to the children rather than to the board.
    #[inline]
    fn select(&mut self, at: usize) -> Edge {
        let row = self.row(at);
        let (node, row) = (&mut self.nodes[at], &mut self.odds[row]);
        if node.untried_weight == UNKNOWN {
            (node.untried, node.untried_odds) = Kernel::Fastest.take_likeliest(row);
            if node.child as usize == ROOT {
                return Edge::Untried(node.untried, node.untried_odds);
            }
            node.untried_weight =
                odds::weight(node.untried_odds) + Kernel::Fastest.total_weight(row);
        }
        let (node, nodes) = (&self.nodes[at], &self.nodes[..]);
        let completion = Completion::of(node, nodes, self.settings.value_scale);
        let factor = |value| exp(completion.bonus(value));
        let weight = |child: &Node| odds::weight(child.odds) * factor(child.mean());
        let (mut best, mut lag, mut total) = (Edge::Tried(ROOT), f32::MIN, 0.0);
        if node.untried_odds > 0 {
            let factor = factor(completion.mixed);
            best = Edge::Untried(node.untried, node.untried_odds);
            (lag, total) = (odds::weight(node.untried_odds) * factor, node.untried_weight * factor);
        }
        // Few nodes have more children than this, so a weight is seldom worked out twice.
        let (mut weights, mut tried) = ([0.0; 8], 0.0);
        for (nth, (_, child)) in node.children(nodes).enumerate() {
            let weight = weight(child);
            tried += weight;
            if let Some(kept) = weights.get_mut(nth) {
                *kept = weight;
            }
        }
        let per_visit = (total + tried) / node.visits as f32;
        for (nth, (index, child)) in node.children(nodes).enumerate() {
            let weight = weights.get(nth).copied().unwrap_or_else(|| weight(child));
            let its_lag = weight - child.visits as f32 * per_visit;
            if its_lag > lag {
                (best, lag) = (Edge::Tried(index), its_lag);
            }
        }
        best
    }
}

enum Edge {
    /// The child's index.
    Tried(usize),
    /// The action and its odds.
    Untried(Action, u8),
}
