//! Sequential halving: the root's sampled actions are visited in turn, and after each round the
//! worse half drop out.

use super::node::{Completion, Node, ROOT};
use crate::kernels::prefetch;

/// One of the root's children that is still in the running.
struct Contender {
    /// Its logit with Gumbel noise.
    draw: f64,
    /// Those that it has left in this round.
    visits: u32,
    child: u16,
    /// The place of the one after it in the list of those that are ready.
    next: u16,
}

const NOBODY: u16 = u16::MAX;

#[derive(Default)]
pub struct Halving {
    /// The best first.
    contenders: Vec<Contender>,
    /// The place of the first that is ready: it has visits left, and none under way.
    ready: u16,
    visits_under_way: u16,
    considered: usize,
    visits_per_round: usize,
    simulations_left: usize,
}

impl Halving {
    pub fn restart(&mut self, simulations: usize, considered: usize) {
        self.contenders.clear();
        (self.ready, self.visits_under_way) = (NOBODY, 0);
        (self.considered, self.simulations_left) = (considered.min(simulations), simulations);
    }

    /// How many more contenders it would take.
    pub fn room(&self) -> usize {
        self.considered - self.contenders.len()
    }

    /// Enters one of the root's children.
    pub fn enter(&mut self, child: usize, draw: f64) {
        self.contenders.push(Contender { draw, visits: 0, child: child as u16, next: NOBODY });
        let rounds = self.contenders.len().next_power_of_two().ilog2().max(1);
        self.visits_per_round = self.simulations_left / rounds as usize;
    }

    pub fn simulations_left(&self) -> usize {
        self.simulations_left
    }

    /// Shares out the next round's visits. If they run out, the better contenders get the last.
    pub fn begin_round(&mut self) {
        let len = self.contenders.len();
        let visits = ((self.visits_per_round / len).max(1) * len).min(self.simulations_left);
        for place in (0..len).rev() {
            self.contenders[place].visits = (visits + len - 1 - place) as u32 / len as u32;
            self.make_ready(place);
        }
    }

    /// The place of the contender to visit next, unless all wait or are done.
    pub fn next(&self) -> Option<usize> {
        (self.ready != NOBODY).then_some(self.ready.into())
    }

    /// The index of the child in a place. At the end, place 0 has the best.
    pub fn child(&self, place: usize) -> usize {
        self.contenders[place].child.into()
    }

    pub fn has_visits_left(&self, place: usize) -> bool {
        self.contenders[place].visits > 0
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.contenders[..self.contenders.len().min(16)]);
    }

    pub fn is_waiting(&self) -> bool {
        self.visits_under_way > 0
    }

    /// `place` is the one that [`Halving::next`] gave.
    pub fn begin_visit(&mut self, place: usize) {
        self.contenders[place].visits -= 1;
        self.ready = self.contenders[place].next;
        self.visits_under_way += 1;
        self.simulations_left -= 1;
    }

    pub fn end_visit(&mut self, place: usize) {
        self.visits_under_way -= 1;
        self.make_ready(place);
    }

    /// It goes first, so that it has all its visits while its subtree is in the cache.
    fn make_ready(&mut self, place: usize) {
        if self.has_visits_left(place) {
            self.contenders[place].next = std::mem::replace(&mut self.ready, place as u16);
        }
    }

    /// Ranks the contenders, none of which waits for a value, and drops the worse half.
    pub fn end_round(&mut self, nodes: &[Node], value_scale: f32) {
        let completion = Completion::of(&nodes[ROOT], nodes, value_scale);
        let node = |contender: &Contender| &nodes[usize::from(contender.child)];
        let score = |one: &Contender| one.draw + f64::from(completion.bonus(node(one).mean()));
        // No prior and no noise may pass over a certain win, or choose a certain loss. Visits
        // differ only where the last round was cut short, and then the best of the most visited
        // is played.
        let standing = |one: &Contender| (node(one).verdict, node(one).visits);
        self.contenders.sort_by(|a, b| {
            standing(b).cmp(&standing(a)).then_with(|| score(b).total_cmp(&score(a)))
        });
        self.contenders.truncate((self.contenders.len() / 2).max(2));
    }
}
