//! Sequential halving: the root's sampled actions are visited in turn, and after each round the
//! worse half drop out.

use super::node::{Completion, Node, ROOT};

/// How many actions of the root are sampled.
pub const CONSIDERED: usize = 16;

#[derive(Default)]
pub struct Halving {
    /// The root's children that are still in the running are the first `len`, best first.
    contenders: [u8; CONSIDERED],
    len: usize,
    /// For the child with each index from 1, its logit with Gumbel noise.
    draws: [f64; CONSIDERED],
    /// Whose turn it is, and how many more turns each has in this round.
    turn: usize,
    laps: usize,
    visits_per_round: usize,
    simulations_left: usize,
}

impl Halving {
    pub fn new(simulations: usize) -> Self {
        Self { simulations_left: simulations, ..Self::default() }
    }

    /// How many more contenders it would take.
    pub fn room(&self) -> usize {
        CONSIDERED.min(self.simulations_left) - self.len
    }

    /// Enters the root's next child.
    pub fn enter(&mut self, draw: f64) {
        (self.contenders[self.len], self.draws[self.len]) = (self.len as u8 + 1, draw);
        self.len += 1;
        let rounds = self.len.next_power_of_two().ilog2().max(1);
        self.visits_per_round = self.simulations_left / rounds as usize;
        self.laps = (self.visits_per_round / self.len).max(1);
    }

    pub fn simulations_left(&self) -> usize {
        self.simulations_left
    }

    /// The child to visit next, or None at the end of a round.
    pub fn next(&self) -> Option<usize> {
        (self.laps > 0 && self.simulations_left > 0).then(|| self.contenders[self.turn].into())
    }

    /// Counts a visit to that child.
    pub fn advance(&mut self) {
        (self.turn, self.simulations_left) = (self.turn + 1, self.simulations_left - 1);
        if self.turn == self.len {
            (self.turn, self.laps) = (0, self.laps - 1);
        }
    }

    /// Ranks the contenders, none of which waits for a value, and begins the next round.
    pub fn end_round(&mut self, nodes: &[Node]) {
        let completion = Completion::of(&nodes[ROOT], nodes);
        let mut scores = [0.0; CONSIDERED + 1];
        for index in self.contenders[..self.len].iter().map(|&index| usize::from(index)) {
            scores[index] =
                self.draws[index - 1] + f64::from(completion.bonus(nodes[index].mean()));
        }
        // No prior and no noise may pass over a certain win, or choose a certain loss.
        self.contenders[..self.len].sort_by(|&a, &b| {
            let (a, b) = (usize::from(a), usize::from(b));
            nodes[b].verdict.cmp(&nodes[a].verdict).then(scores[b].total_cmp(&scores[a]))
        });
        self.len = (self.len / 2).max(2).min(self.len);
        self.laps = (self.visits_per_round / self.len).max(1);
    }

    /// The best child, as of the last round's end.
    pub fn leader(&self) -> usize {
        self.contenders[0].into()
    }
}
