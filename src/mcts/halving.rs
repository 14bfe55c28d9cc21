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
    /// For each contender, its visits left in this round, and a bit for each that has any.
    visits: [u32; CONSIDERED],
    due: u16,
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
    }

    pub fn simulations_left(&self) -> usize {
        self.simulations_left
    }

    /// Shares out the next round's visits. If they run out, the better contenders get the last.
    pub fn begin_round(&mut self) {
        let visits =
            ((self.visits_per_round / self.len).max(1) * self.len).min(self.simulations_left);
        for (place, share) in self.visits[..self.len].iter_mut().enumerate() {
            *share = (visits + self.len - 1 - place) as u32 / self.len as u32;
        }
        self.due = u16::MAX >> (CONSIDERED - self.len.min(visits));
    }

    /// The place of the contender to visit next, of those whose bit in `busy` is not set. One has
    /// all its visits before the next, since its subtree is then in the cache.
    pub fn next(&self, busy: u16) -> Option<usize> {
        (self.due & !busy != 0).then(|| (self.due & !busy).trailing_zeros() as usize)
    }

    /// The index of the child in a place. At the end, place 0 has the best.
    pub fn child(&self, place: usize) -> usize {
        self.contenders[place].into()
    }

    pub fn count_visit(&mut self, place: usize) {
        (self.visits[place], self.simulations_left) =
            (self.visits[place] - 1, self.simulations_left - 1);
        self.due &= !(u16::from(self.visits[place] == 0) << place);
    }

    /// Ranks the contenders, none of which waits for a value, and drops the worse half.
    pub fn end_round(&mut self, nodes: &[Node]) {
        let completion = Completion::of(&nodes[ROOT], nodes);
        let mut scores = [0.0; CONSIDERED + 1];
        for index in self.contenders[..self.len].iter().map(|&index| usize::from(index)) {
            scores[index] =
                self.draws[index - 1] + f64::from(completion.bonus(nodes[index].mean()));
        }
        // No prior and no noise may pass over a certain win, or choose a certain loss. Visits
        // differ only where the last round was cut short, and then the best of the most visited
        // is played.
        let standing = |index: usize| (nodes[index].verdict, nodes[index].visits);
        self.contenders[..self.len].sort_by(|&a, &b| {
            let (a, b) = (usize::from(a), usize::from(b));
            standing(b).cmp(&standing(a)).then(scores[b].total_cmp(&scores[a]))
        });
        self.len = (self.len / 2).max(2).min(self.len);
    }
}
