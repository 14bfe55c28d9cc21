//! Proving that there is no win by following only a few men exactly.
//!
//! Tracked men obey the rules; each other man is there or not, as suits each hop. If no goal is
//! reachable even so, there is no win. A path that does reach it either is a real win or misuses
//! some man, who is tracked from then on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::flood::Distances;
use crate::budget::Budget;
use crate::error::{Result, refuse};
use crate::rules::{Direction, Hop, Point, Position};

/// The most states in one search, in about 100 MB.
const MAX_STATES: usize = 1_500_000;

/// A set of tracked men, a bit for each.
type Tracked = u64;

pub struct Refinement<'a> {
    position: &'a Position,
    distances: &'a Distances,
    /// For each point, the bit of its man if he is tracked, and otherwise 0.
    bits: Vec<Tracked>,
    tracked: u32,
}

/// How a state was first reached.
#[derive(Clone, Copy)]
struct Arrival {
    removed: Tracked,
    hop: Hop,
    previous: Option<u32>,
}

impl<'a> Refinement<'a> {
    pub fn new(position: &'a Position, distances: &'a Distances) -> Self {
        Self { position, distances, bits: vec![0; Point::COUNT], tracked: 0 }
    }

    /// Refines until it knows the answer or the budget stops it. Of the men that a path misuses, it
    /// takes up to `at_once`, those nearest the goal first.
    pub fn run(mut self, at_once: u32, budget: &mut Budget) -> Result<Option<Vec<Hop>>> {
        loop {
            let Some(path) = self.shortest_path(budget)? else { return Ok(None) };
            let misused = self.misused(&path);
            if misused.is_empty() {
                return Ok(Some(path));
            }
            let before = self.tracked;
            for man in misused.into_iter().rev() {
                if self.bits[man.index()] == 0 && self.tracked < Tracked::BITS.min(before + at_once)
                {
                    self.bits[man.index()] = 1 << self.tracked;
                    self.tracked += 1;
                }
            }
            if self.tracked == before {
                refuse!(Budget, "too many men bear on the answer to track them all");
            }
        }
    }

    /// A* over the ball's point and the tracked men that have gone.
    fn shortest_path(&self, budget: &mut Budget) -> Result<Option<Vec<Hop>>> {
        let (rules, mut arrivals) = (self.position.rules(), Vec::<Arrival>::new());
        let mut seen = FxHashSet::default();
        let mut open = BinaryHeap::from([(Reverse(0), 0_u16, None::<u32>)]);
        while let Some((_, hops, state)) = open.pop() {
            let arrival = state.map(|state| arrivals[state as usize]);
            let (from, removed) =
                arrival.map_or((self.position.ball(), 0), |at| (at.hop.to, at.removed));
            let on_goal = state.is_some() && rules.is_goal_for(from, self.position.turn());
            if on_goal && !self.must_go_on(from, removed) {
                let trail =
                    std::iter::successors(arrival, |at| Some(arrivals[at.previous? as usize]));
                let mut path: Vec<Hop> = trail.map(|at| at.hop).collect();
                path.reverse();
                return Ok(Some(path));
            }
            budget.spend(2)?;
            if arrivals.len() > MAX_STATES {
                refuse!(Budget, "the tracked men have too many states to remember");
            }
            for dir in rules.adjacent_men(self.position.men(), from).iter() {
                let mut removed = removed;
                for (len, over) in (1..).zip(from.ray(dir)) {
                    if !self.may_be_there(over, removed) {
                        break;
                    }
                    removed |= self.bits[over.index()];
                    let beyond = over.step(dir);
                    if !self.is_surely_there(beyond, removed)
                        && let Some(to) = rules.landing(beyond)
                        && let Some(left) = self.distances.from(to)
                        && seen.insert((removed, to))
                    {
                        let hops = hops.saturating_add(1);
                        open.push((
                            Reverse(u32::from(hops) + left as u32),
                            hops,
                            Some(arrivals.len() as u32),
                        ));
                        arrivals.push(Arrival {
                            removed,
                            hop: Hop { from, to, dir, len },
                            previous: state,
                        });
                    }
                }
            }
        }
        Ok(None)
    }

    fn may_be_there(&self, point: Point, removed: Tracked) -> bool {
        self.position.men().contains(point) && self.bits[point.index()] & removed == 0
    }

    fn is_surely_there(&self, point: Point, removed: Tracked) -> bool {
        self.bits[point.index()] & !removed != 0
    }

    /// Whether `must_continue` forbids a stop on `ball`, whichever untracked men are there.
    fn must_go_on(&self, ball: Point, removed: Tracked) -> bool {
        let rules = self.position.rules();
        let is_legal = |dir: Direction| {
            let end = ball.ray(dir).find(|&point| !self.may_be_there(point, removed));
            self.is_surely_there(ball.step(dir), removed)
                && end.and_then(|end| rules.landing(end)).is_some()
        };
        rules.must_continue() && rules.adjacent_men(self.position.men(), ball).iter().any(is_legal)
    }

    /// Men that `path` jumps after they have gone or lands on before. With none, it is real.
    fn misused(&self, path: &[Hop]) -> Vec<Point> {
        let (rules, mut men) = (self.position.rules(), *self.position.men());
        let mut misused = Vec::new();
        for hop in path {
            misused.extend(hop.over().find(|&man| !men.contains(man)));
            misused.extend(Some(hop.to).filter(|&to| men.contains(to)));
            men = men - hop.over().collect();
        }
        if let Some(last) = path.last().filter(|_| misused.is_empty() && rules.must_continue())
            && let Some(onward) = rules.hops(&men, last.to).next()
        {
            // These two decide that the jump had to go on.
            let deciders = [last.to.step(onward.dir), onward.to];
            misused
                .extend(deciders.into_iter().filter(|&point| self.position.men().contains(point)));
        }
        misused
    }
}
