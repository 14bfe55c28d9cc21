//! A depth-first search that is pruned by flood fills and begun again in other orders.
//!
//! One early wrong turn can bury a search in a huge hopeless subtree. Another order usually
//! avoids it, and what each attempt proved hopeless is kept for the next.

use rustc_hash::FxHashSet;

use super::flood::{self, Distances};
use crate::budget::Budget;
use crate::error::Result;
use crate::random::{self, Rng};
use crate::rules::{Bitboard, Hop, Key, Point, Position};

/// The most hopeless boards that are remembered, in about 35 MB.
const MAX_HOPELESS: usize = 1_500_000;

pub struct Restarts<'a> {
    position: &'a Position,
    distances: &'a Distances,
    board: Bitboard,
    goal: Bitboard,
    hopeless: FxHashSet<Key>,
    rng: Rng,
    /// How far chance may move a hop in the order, in quarters of a hop's distance.
    jitter: usize,
}

impl<'a> Restarts<'a> {
    pub fn new(position: &'a Position, distances: &'a Distances) -> Self {
        let (board, goal) = (position.rules().points(), position.rules().goal(position.turn()));
        Self {
            position,
            distances,
            board,
            goal,
            hopeless: FxHashSet::default(),
            rng: random::stream(0, 0),
            jitter: 0,
        }
    }

    /// Searches in a new order, until it knows the answer or the budget stops it.
    pub fn run(&mut self, budget: &mut Budget) -> Result<Option<Vec<Hop>>> {
        self.jitter = self.jitter % 16 + 4;
        let mut path = Vec::new();
        Ok(self
            .wins_from(self.position.men(), self.position.ball(), &mut path, budget)?
            .then_some(path))
    }

    fn wins_from(
        &mut self,
        men: &Bitboard,
        ball: Point,
        path: &mut Vec<Hop>,
        budget: &mut Budget,
    ) -> Result<bool> {
        budget.spend(flood::COST)?;
        let Some(men) = flood::men_in_play(&self.board, &self.goal, men, ball) else {
            return Ok(false);
        };
        let key = Key::of_board(&men, ball);
        if self.hopeless.contains(&key) {
            return Ok(false);
        }
        let rules = self.position.rules();
        let mut hops: Vec<(usize, Hop)> = (rules.hops(&men, ball))
            .filter_map(|hop| {
                Some((
                    4 * self.distances.from(hop.to)? + random::index(&mut self.rng, self.jitter),
                    hop,
                ))
            })
            .collect();
        hops.sort_by_key(|&(order, _)| order);
        for (_, hop) in hops {
            let rest = men - hop.over().collect();
            path.push(hop);
            let scores = self.goal.contains(hop.to) && rules.may_stop(&rest, hop.to);
            if scores || self.wins_from(&rest, hop.to, path, budget)? {
                return Ok(true);
            }
            path.pop();
        }
        if self.hopeless.len() == MAX_HOPELESS {
            self.hopeless.clear();
        }
        self.hopeless.insert(key);
        Ok(false)
    }
}
