//! The search of one position, which hands out leaves and goes on when they have been evaluated.
//!
//! Within a round of halving, the contenders' subtrees do not affect each other. So each contender
//! may have a leaf out at the same time, and the result is the same as if they had taken turns.

use super::halving::{CONSIDERED, Halving};
use super::judge::{self, ROOT_NODES};
use super::math::exp;
use super::node::{Completion, Node, ROOT, Untried, Verdict};
use super::{Settings, priors};
use crate::agent::{Action, BoardAction};
use crate::error::Result;
use crate::memory;
use crate::random::Rng;
use crate::rules::{Position, Rules};
use crate::workers::Workers;

/// What a tree has to say when it is asked for a leaf.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Leaf,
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
    pub(super) nodes: Vec<Node>,
    /// A row of [`priors`] for each node.
    priors: Vec<u8>,
    /// The leaves that are out, each with the row that its evaluation will be in.
    leaves: Vec<(u32, u32)>,
    /// A bit for each child of the root that has one of those leaves below it.
    busy: u32,
    pub(super) halving: Halving,
    pub(super) root: Position,
    /// The root's logits, the best being 0, and `-inf` for actions that are out of the question.
    pub(super) logits: Vec<f32>,
    pub(super) rng: Rng,
}

impl Default for Tree {
    fn default() -> Self {
        Self {
            stage: Stage::Fresh,
            settings: Settings::default(),
            nodes: Vec::new(),
            priors: Vec::new(),
            leaves: Vec::with_capacity(CONSIDERED),
            busy: 0,
            halving: Halving::default(),
            root: Position::start(Rules::STANDARD),
            logits: Vec::new(),
            rng: Rng::with_seed(0),
        }
    }
}

impl Tree {
    /// The memory that a search takes. A simulation adds at most one node.
    pub fn bytes_for(rules: Rules, simulations: usize) -> usize {
        let actions = rules.num_actions();
        size_of::<Self>() + 4 * actions + (simulations + 1) * (size_of::<Node>() + actions)
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let nodes = self.nodes.capacity() * size_of::<Node>();
        size_of::<Self>() + 4 * self.logits.capacity() + nodes + self.priors.capacity()
    }

    /// Begins the search of a game that is not over.
    pub fn restart(&mut self, settings: Settings, root: &Position, rng: Rng) -> Result<()> {
        let (nodes, actions) = (settings.simulations + 1, root.rules().num_actions());
        (self.stage, self.settings, self.root, self.rng) = (Stage::Fresh, settings, *root, rng);
        (self.halving, self.busy) = (Halving::new(settings.simulations), 0);
        self.leaves.clear();
        self.nodes.clear();
        self.priors.clear();
        self.logits.resize(actions, 0.0);
        memory::reserve(&mut self.nodes, nodes, "the search's trees")?;
        memory::reserve(&mut self.priors, nodes * actions, "the search's trees")
    }

    pub fn root(&self) -> &Position {
        &self.root
    }

    /// Runs simulations until one needs an evaluation, and writes its position into `leaf`.
    /// That evaluation will be in `row`.
    #[inline]
    pub fn next_leaf(
        &mut self,
        leaf: &mut Position,
        row: usize,
        workers: &Workers,
    ) -> Result<Progress> {
        loop {
            let node = match self.stage {
                Stage::Fresh => self.begin(leaf, workers)?,
                Stage::RootIsOut => return Ok(Progress::Waiting),
                Stage::Finished | Stage::Won(_) => return Ok(Progress::Finished),
                Stage::Halving => match self.halving.next() {
                    Some(child) if self.busy >> child & 1 == 0 => {
                        self.simulate(child, leaf, workers)?
                    }
                    _ if self.busy != 0 => return Ok(Progress::Waiting),
                    _ => self.end_round(),
                },
            };
            if let Some(node) = node {
                self.leaves.push((node as u32, row as u32));
                return Ok(Progress::Leaf);
            }
        }
    }

    /// Takes the logits and the value of each leaf that is out, which `answer` gives by row.
    #[inline]
    pub fn expand<'a>(
        &mut self,
        answer: impl Fn(usize) -> Result<(&'a [f32], f32)>,
        workers: &Workers,
    ) -> Result<()> {
        while let Some((leaf, row)) = self.leaves.pop() {
            let (leaf, (logits, value)) = (leaf as usize, answer(row as usize)?);
            self.nodes[leaf].value = value;
            if leaf == ROOT {
                self.expand_root(logits, workers)?;
            } else {
                priors::fill(self.row(leaf), logits);
                self.back_up(leaf, if self.nodes[leaf].ends_turn { -value } else { value });
            }
        }
        self.busy = 0;
        Ok(())
    }

    fn begin(&mut self, leaf: &mut Position, workers: &Workers) -> Result<Option<usize>> {
        if self.settings.exact
            && let Some(win) = judge::winning_jump(&self.root, ROOT_NODES, workers)?
        {
            self.stage = Stage::Won(self.root.encode(BoardAction::first_of(&win)));
            return Ok(None);
        }
        (*leaf, self.stage) = (self.root, Stage::RootIsOut);
        self.nodes.push(Node::default());
        leaf.append_mask(&mut self.priors);
        Ok(Some(ROOT))
    }

    fn end_round(&mut self) -> Option<usize> {
        self.halving.end_round(&self.nodes);
        if self.halving.simulations_left() == 0 {
            self.stage = Stage::Finished;
        }
        None
    }

    /// Goes down from a child of the root. Gives the leaf, unless its value is certain.
    #[inline]
    fn simulate(
        &mut self,
        child: usize,
        position: &mut Position,
        workers: &Workers,
    ) -> Result<Option<usize>> {
        self.halving.advance();
        if self.halving.simulations_left() % 256 == 255 {
            workers.check()?;
        }
        *position = self.root;
        position.apply_unchecked(position.decode(self.nodes[child].action));
        let mut at = child;
        while self.nodes[at].visits > 0 && self.nodes[at].verdict == Verdict::Open {
            at = match self.select(at) {
                Edge::Tried(next) => {
                    position.apply_unchecked(position.decode(self.nodes[next].action));
                    next
                }
                Edge::Untried(action, prior) => {
                    let mover = position.turn();
                    let verdict = judge::play(position, action, self.settings.exact, workers)?;
                    let ends_turn = position.turn() != mover;
                    self.attach(
                        at,
                        Node { action, prior, verdict, ends_turn, ..Node::default() },
                        position,
                    )
                }
            };
        }
        if let Some(value) = self.nodes[at].verdict.value() {
            self.back_up(at, value);
            return Ok(None);
        }
        self.busy |= 1 << child;
        Ok(Some(at))
    }

    /// Adds the node of `position`, and gives its index.
    #[inline]
    pub(super) fn attach(&mut self, parent: usize, node: Node, position: &Position) -> usize {
        let (index, sibling) = (self.nodes.len(), self.nodes[parent].child);
        (self.nodes[parent].child, self.nodes[parent].untried) = (index as u32, Untried::Unknown);
        self.nodes.push(Node { parent: parent as u32, sibling, ..node });
        position.append_mask(&mut self.priors);
        index
    }

    pub(super) fn row(&mut self, node: usize) -> &mut [u8] {
        &mut self.priors[node * self.logits.len()..][..self.logits.len()]
    }

    /// `value` is for the side that played the action that leads to `at`.
    #[inline]
    fn back_up(&mut self, mut at: usize, mut value: f32) {
        while at != ROOT {
            let node = &mut self.nodes[at];
            (node.visits, node.total, at) =
                (node.visits + 1, node.total + value, node.parent as usize);
            value = if self.nodes[at].ends_turn { -value } else { value };
        }
    }

    /// The action whose share of the visits lags farthest behind the improved policy.
    ///
    /// All the untried actions have one completed value, so only the likeliest can be chosen,
    /// and the work is in proportion to the children rather than to the board.
    #[inline]
    fn select(&mut self, at: usize) -> Edge {
        if let Untried::Unknown = self.nodes[at].untried {
            let is_childless = self.nodes[at].child as usize == ROOT;
            self.nodes[at].untried = match priors::take_likeliest(self.row(at)) {
                Some((action, prior)) if is_childless => return Edge::Untried(action, prior),
                Some((action, prior)) => {
                    Untried::Some { action, prior, sum: prior + priors::weight(self.row(at)) }
                }
                None => Untried::None,
            };
        }
        let (node, nodes) = (&self.nodes[at], &self.nodes[..]);
        let completion = Completion::of(node, nodes);
        let factor = |value| exp(completion.bonus(value));
        let weight = |child: &Node| child.prior * factor(child.mean());
        let (mut best, mut lag, mut total) = (Edge::Tried(ROOT), f32::MIN, 0.0);
        if let Untried::Some { action, prior, sum } = node.untried {
            let factor = factor(completion.mixed);
            (best, lag, total) = (Edge::Untried(action, prior), prior * factor, sum * factor);
        }
        total += node.children(nodes).map(|(_, child)| weight(child)).sum::<f32>();
        let per_visit = total / (1.0 + completion.visits);
        for (index, child) in node.children(nodes) {
            let its_lag = weight(child) - child.visits as f32 * per_visit;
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
    /// The action and its prior.
    Untried(Action, f32),
}
