//! The search of one position, which pauses whenever it needs a leaf evaluated.

use super::node::{Completion, Node};
use super::{Decision, Mcts};
use crate::agent::{Action, BoardAction};
use crate::budget::Budget;
use crate::error::Result;
use crate::random::{self, Rng};
use crate::rules::{Position, Rules};
use crate::tactics::win;
use crate::workers::Workers;

/// How many actions of the root are sampled, before halving.
const CONSIDERED: usize = 16;
/// The budgets of the exact check. When one runs out, the evaluator judges as usual.
const ROOT_NODES: u64 = 100_000;
const LEAF_NODES: u64 = 400;
/// No logit lies farther below its node's best, so that every sum of exponentials is positive.
const LOGIT_RANGE: f32 = 50.0;

/// An action of the root that is still in the running.
#[derive(Clone, Copy)]
struct Contender {
    edge: usize,
    /// Its logit, with Gumbel noise.
    draw: f64,
}

pub struct Tree {
    nodes: Vec<Node>,
    /// The edges of all the nodes. A node's are its legal actions, in rising order.
    logits: Vec<f32>,
    /// The node that waits for its evaluation.
    leaf: Option<usize>,
    /// The first action of a winning jump from the root.
    win: Option<Action>,
    contenders: Vec<Contender>,
    /// The visits that each halving shares out, and those left before the next.
    visits_per_round: usize,
    visits_left: usize,
    simulations_left: usize,
    exact: bool,
    exploration: f32,
    rng: Rng,
}

impl Tree {
    /// The most memory that a tree takes.
    pub fn bytes(rules: Rules, simulations: usize) -> usize {
        let nodes = 2 * (simulations + rules.num_actions());
        (simulations + 4) * 4 * rules.num_actions() + nodes * (size_of::<Node>() + 16)
    }

    pub fn new(settings: &Mcts, root: &Position, rng: Rng, workers: &Workers) -> Result<Self> {
        let win =
            if settings.exact { first_action_of_win(root, ROOT_NODES, workers)? } else { None };
        let room = if win.is_some() { 1 } else { settings.simulations + 1 };
        let mut nodes = Vec::with_capacity(room);
        nodes.push(Node::new(*root, 0, 0));
        Ok(Self {
            nodes,
            logits: Vec::with_capacity(room * root.rules().num_actions()),
            leaf: win.is_none().then_some(0),
            win,
            contenders: Vec::new(),
            visits_per_round: 0,
            visits_left: 0,
            simulations_left: room - 1,
            exact: settings.exact,
            exploration: settings.exploration,
            rng,
        })
    }

    pub fn root(&self) -> &Position {
        &self.nodes[0].position
    }

    /// The position that waits for its evaluation.
    pub fn leaf(&self) -> Option<&Position> {
        self.leaf.map(|leaf| &self.nodes[leaf].position)
    }

    /// Takes the evaluation of the leaf, if one waits. Only legal actions' logits are kept.
    pub fn expand(&mut self, logits: &[f32], value: f32) {
        let Some(leaf) = self.leaf.take() else { return };
        let (node, first) = (&mut self.nodes[leaf], self.logits.len());
        node.position.extend_with_legal(logits, &mut self.logits);
        (node.edges, node.value) = (first..self.logits.len(), value);
        self.back_up(leaf);
    }

    /// Runs a simulation down to a leaf, or to its end if the rules give its value.
    /// Returns false if none is left to run.
    pub fn descend(&mut self, workers: &Workers) -> Result<bool> {
        if self.simulations_left == 0 {
            return Ok(false);
        } else if self.simulations_left.is_multiple_of(64) {
            workers.check()?;
        }
        let (mut at, mut edge) = (0, self.choose_at_root(workers)?);
        self.simulations_left -= 1;
        while let Some(child) = self.child(at, edge) {
            if self.nodes[child].solved {
                self.back_up(child);
                return Ok(true);
            }
            (at, edge) = (child, self.choose_below_root(child));
        }

        let node = self.judge(at, edge, workers)?;
        self.leaf = self.attach(node);
        Ok(true)
    }

    /// The node that `edge` leads to, with its value if the rules or the exact check give it.
    fn judge(&self, parent: usize, edge: usize, workers: &Workers) -> Result<Node> {
        let mut node = Node::new(self.nodes[parent].position, parent, edge);
        node.position.apply_unchecked(node.position.decode(self.action(parent, edge)));
        if let Some(winner) = node.position.winner() {
            (node.solved, node.value) =
                (true, if winner == node.position.turn() { 1.0 } else { -1.0 });
        } else if self.exact && first_action_of_win(&node.position, LEAF_NODES, workers)?.is_some()
        {
            (node.solved, node.value) = (true, 1.0);
        }
        Ok(node)
    }

    /// Adds a node, and gives its index if it needs an evaluation.
    fn attach(&mut self, mut node: Node) -> Option<usize> {
        // A first child is its parent's likeliest, and may come before the logits are shifted.
        let shifted = node.parent == 0 || !self.nodes[node.parent].links.is_empty();
        node.prior = if shifted { f64::from(self.logits[node.edge].exp()) } else { 1.0 };
        let (index, solved) = (self.nodes.len(), node.solved);
        self.nodes[node.parent].links.push((node.edge as u32, index as u32));
        self.nodes[node.parent].untried = None;
        self.nodes.push(node);
        if solved {
            self.back_up(index);
        }
        (!solved).then_some(index)
    }

    /// The result, once every simulation has run.
    pub fn decision(&mut self) -> Decision {
        if let Some(action) = self.win {
            return Decision { action, policy: vec![(action, 1.0)], value: 1.0 };
        }
        let root = &self.nodes[0];
        let completion = Completion::of(root, &self.nodes);
        let mut values = vec![completion.mixed; root.edges.len()];
        for child in root.children(&self.nodes) {
            values[child.edge] = child.value_for(root);
        }
        let weight = |(&logit, &value)| (f64::from(logit) + completion.bonus(value)).exp();
        let mut weights: Vec<f64> = self.logits.iter().zip(&values).map(weight).collect();
        // Hundreds of certain losses, each unlikely, could together outweigh the one way out.
        let lost = || root.children(&self.nodes).filter(|child| child.loses_for(root));
        if lost().count() < weights.len() {
            lost().for_each(|child| weights[child.edge] = 0.0);
        }
        let total: f64 = weights.iter().sum();
        let value =
            weights.iter().zip(&values).map(|(weight, value)| weight * value).sum::<f64>() / total;
        let mut policy = Vec::with_capacity(weights.len());
        root.position.for_each_action(|action| {
            policy.push((action, (weights[policy.len()] / total) as f32))
        });
        random::shuffle(&mut self.rng, &mut policy);
        self.rank_contenders();
        Decision {
            action: self.action(0, self.contenders[0].edge),
            policy,
            value: value.clamp(-1.0, 1.0) as f32,
        }
    }

    fn action(&self, node: usize, edge: usize) -> Action {
        let node = &self.nodes[node];
        node.position.nth_action(edge - node.edges.start).expect("each edge is a legal action")
    }

    fn child(&self, node: usize, edge: usize) -> Option<usize> {
        let link = self.nodes[node].links.iter().find(|link| link.0 as usize == edge);
        link.map(|link| link.1 as usize)
    }

    fn back_up(&mut self, leaf: usize) {
        let (value, side) = (self.nodes[leaf].value, self.nodes[leaf].position.turn());
        let mut at = Some(leaf);
        while let Some(index) = at {
            let node = &mut self.nodes[index];
            node.visits += 1;
            node.total += if node.position.turn() == side { value } else { -value };
            at = (index > 0).then_some(node.parent);
        }
    }

    /// Shifts a node's logits so that the best is 0. Most leaves never need it.
    fn normalise(&mut self, node: usize) {
        let logits = &mut self.logits[self.nodes[node].edges.clone()];
        let best = highest(logits);
        logits.iter_mut().for_each(|logit| *logit = (logit.max(f32::MIN) - best).max(-LOGIT_RANGE));
        if node > 0 {
            self.nodes[node].mass = logits.iter().map(|logit| f64::from(logit.exp())).sum();
        }
    }

    /// Sequential halving: the contenders are visited in turn, and then the worse half drops out.
    fn choose_at_root(&mut self, workers: &Workers) -> Result<usize> {
        if self.visits_left == 0 {
            if self.contenders.is_empty() {
                self.sample_contenders(workers)?;
            } else {
                self.rank_contenders();
                self.contenders.truncate((self.contenders.len() / 2).max(2));
            }
            self.visits_left =
                (self.visits_per_round / self.contenders.len()).max(1) * self.contenders.len();
        }
        self.visits_left -= 1;
        Ok(self.contenders[self.contenders.len() - 1 - self.visits_left % self.contenders.len()]
            .edge)
    }

    /// The Gumbel top-k trick: a sample without replacement from the root's policy.
    ///
    /// With the exact check, an action that loses at once takes no place in the sample. Otherwise
    /// a network that has never seen the one defence to a threat would never be shown it.
    fn sample_contenders(&mut self, workers: &Workers) -> Result<()> {
        self.normalise(0);
        // Even with no exploration a trace of noise stays, to break ties fairly.
        let scale = f64::from(self.exploration.max(1e-6));
        let mut gumbel = || f64::from(-(-self.rng.f32().max(1e-30).ln()).ln());
        let draws = self
            .logits
            .iter()
            .enumerate()
            .map(|(edge, &logit)| Contender { edge, draw: f64::from(logit) + scale * gumbel() });
        let mut waiting: Vec<Contender> = draws.collect();
        let (wanted, mut lost) = (CONSIDERED.min(self.simulations_left), Vec::new());
        while self.contenders.len() < wanted && !waiting.is_empty() {
            let rest = waiting.len().saturating_sub(wanted - self.contenders.len());
            waiting.select_nth_unstable_by(rest, |a, b| a.draw.total_cmp(&b.draw));
            for contender in waiting.split_off(rest) {
                let node = self.judge(0, contender.edge, workers)?;
                if self.exact && node.loses_for(&self.nodes[0]) {
                    self.attach(node);
                    lost.push(contender);
                } else {
                    self.contenders.push(contender);
                }
            }
        }
        if self.contenders.is_empty() {
            self.contenders = lost;
        }
        let rounds = self.contenders.len().next_power_of_two().ilog2().max(1);
        self.visits_per_round = self.simulations_left / rounds as usize;
        Ok(())
    }

    /// Best first. Every contender has been visited.
    fn rank_contenders(&mut self) {
        let root = &self.nodes[0];
        let completion = Completion::of(root, &self.nodes);
        let score = |contender: Contender| {
            let child = self.child(0, contender.edge).map(|child| &self.nodes[child]);
            let value = child.map_or(completion.mixed, |child| child.value_for(root));
            // No prior and no noise may pass over a certain win, or choose a certain loss. A goal
            // now counts double, so that wins are quick and losses slow.
            let certainty = child
                .map_or(0, |child| u8::from(child.solved) + u8::from(child.position.is_over()));
            (
                contender.draw + completion.bonus(value) + 1e9 * f64::from(certainty) * value,
                contender,
            )
        };
        let mut ranked: Vec<_> = self.contenders.iter().copied().map(score).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.contenders = ranked.into_iter().map(|(_, contender)| contender).collect();
    }

    /// The action whose share of the visits lags farthest behind the improved policy.
    ///
    /// All the untried actions have one completed value, so only the likeliest can be chosen,
    /// and the work is in proportion to the children rather than to the board.
    fn choose_below_root(&mut self, at: usize) -> usize {
        if self.nodes[at].links.is_empty() {
            // Most nodes get no second visit, and so never need their exponentials.
            let edges = self.nodes[at].edges.clone();
            let best = highest(&self.logits[edges.clone()]);
            return edges.clone().rfind(|&edge| self.logits[edge] >= best).unwrap_or(edges.end - 1);
        } else if self.nodes[at].mass == 0.0 {
            self.normalise(at);
        }
        if self.nodes[at].untried.is_none() {
            self.nodes[at].untried = self.likeliest_untried(at);
        }
        let node = &self.nodes[at];
        let completion = Completion::of(node, &self.nodes);
        let prior = |edge: usize| f64::from(self.logits[edge].exp());
        let children = || node.children(&self.nodes);
        let weight = |child: &Node| child.prior * completion.bonus(child.value_for(node)).exp();
        let untried_mass = node.untried.map_or(0.0, |edge| {
            (node.mass - children().map(|child| child.prior).sum::<f64>()).max(prior(edge))
        });
        let untried_factor = completion.bonus(completion.mixed).exp();
        let total = children().map(weight).sum::<f64>() + untried_mass * untried_factor;
        let tried = children().map(|child| {
            (
                weight(child) / total - f64::from(child.visits) / (1.0 + completion.visits),
                child.edge,
            )
        });
        let untried = node.untried.map(|edge| (prior(edge) * untried_factor / total, edge));
        tried
            .chain(untried)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("a game that is not over has an action")
            .1
    }

    /// Of equal logits the last wins, so that a flat policy tries hops before placements.
    fn likeliest_untried(&self, at: usize) -> Option<usize> {
        let edges = self.nodes[at].edges.clone();
        let mut untried = [0.0; Rules::LARGEST.num_actions()];
        let untried = &mut untried[..edges.len()];
        untried.copy_from_slice(&self.logits[edges.clone()]);
        self.nodes[at]
            .links
            .iter()
            .for_each(|link| untried[link.0 as usize - edges.start] = f32::NEG_INFINITY);
        let best = highest(untried);
        untried.iter().rposition(|&logit| logit >= best).map(|index| edges.start + index)
    }
}

/// The highest logit, or the lowest finite number. Eight running maxima let it be vectorised.
fn highest(logits: &[f32]) -> f32 {
    let higher = |a: f32, b: &f32| if *b > a { *b } else { a };
    let ((eights, rest), mut lanes) = (logits.as_chunks::<8>(), [f32::MIN; 8]);
    for eight in eights {
        lanes.iter_mut().zip(eight).for_each(|(lane, logit)| *lane = higher(*lane, logit));
    }
    lanes.iter().chain(rest).fold(f32::MIN, higher)
}

/// None if there is no winning jump, or if none was found within `nodes`.
fn first_action_of_win(
    position: &Position,
    nodes: u64,
    workers: &Workers,
) -> Result<Option<Action>> {
    if position.hops().is_empty() {
        return Ok(None);
    }
    let win = Budget::new(u64::MAX, None, workers)
        .attempt(nodes, |budget| win::winning_jump(position, budget))?;
    Ok(win.flatten().map(|hops| position.encode(BoardAction::first_of(&hops))))
}
