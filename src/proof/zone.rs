//! The points that a move depends on, and those that all the jumps of a position do.
//!
//! These zones may stray into the margin around the board, where no man ever stands.

use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::error::Result;
use crate::rules::{Bitboard, Hop, Key, Move, PathKeys, Point, Position, Rules, Walk};
use crate::tactics::win::{self, flood};

/// Adds the points that decide which hops a ball has: in each direction, as far as the first
/// point with no man.
#[inline]
pub fn add_rays(zone: &mut Bitboard, rules: Rules, men: &Bitboard, ball: Point) {
    if rules.is_behind_goal(ball) {
        return;
    }
    zone.insert_around(ball);
    for dir in men.around(ball).iter() {
        let mut point = ball.step(dir);
        while men.contains(point) {
            point = point.step(dir);
            zone.insert(point);
        }
    }
}

/// Adds the points that make a jump legal, which leads to `after`.
pub fn add_jump(zone: &mut Bitboard, hops: &[Hop], after: &Position) {
    for hop in hops {
        hop.from.ray(hop.dir).take(usize::from(hop.len) + 1).for_each(|point| zone.insert(point));
    }
    if after.rules().must_continue() {
        add_rays(zone, after.rules(), after.men(), after.ball());
    }
}

/// The position after a move, and the points that make the move legal.
pub fn play(position: &Position, mv: &Move) -> Result<(Position, Bitboard)> {
    let (mut zone, mut hops) = (Bitboard::EMPTY, Vec::new());
    let after = position.follow(mv, |hop| hops.push(hop))?;
    match mv {
        Move::Place(point) => zone.insert(*point),
        _ => add_jump(&mut zone, &hops, &after),
    }
    Ok((after, zone))
}

/// Whether the mover has a winning jump, between turns, and the zone of that answer.
#[inline]
pub fn of_winning_jump(position: &Position, budget: &mut Budget) -> Result<(bool, Bitboard)> {
    const PLAIN_HOPS: usize = 96;
    let (rules, mut zone) = (position.rules(), Bitboard::EMPTY);
    add_rays(&mut zone, rules, position.men(), position.ball());
    let mut walk = Walk::new(position);
    for _ in 0..PLAIN_HOPS {
        if !walk.advance() {
            return Ok((false, zone));
        }
        budget.spend(1)?;
        if rules.is_goal_for(walk.ball(), position.turn()) && walk.may_stop() {
            let mut zone = Bitboard::EMPTY;
            add_jump(&mut zone, walk.path(), &walk.outcome());
            return Ok((true, zone));
        }
        add_rays(&mut zone, rules, walk.men(), walk.ball());
    }
    if let Some(hops) = win::winning_jump(position, budget)? {
        return Ok((true, play(position, &Move::from_hops(&hops))?.1));
    }
    // The jumps are too many to follow, so it takes in wherever the ball could conceivably go.
    budget.spend(flood::COST)?;
    let (landings, _) = flood::reach(&rules.points(), position.men(), position.ball());
    Ok((false, zone | landings.grown()))
}

/// Walks to each outcome of a position's jumps, within a budget, and gathers their zone.
pub struct ZonedJumps {
    walk: Walk,
    rules: Rules,
    stop_comes_next: bool,
    boards: FxHashSet<Key>,
    keys: PathKeys,
    /// Once there are no more, every position that agrees on these points has the same jumps.
    pub zone: Bitboard,
}

impl ZonedJumps {
    /// It remembers this many boards, in 2 MB. Past that, it may come to an outcome twice.
    const MOST_BOARDS: usize = 50_000;

    pub fn new(position: &Position) -> Self {
        let mut zone = Bitboard::EMPTY;
        add_rays(&mut zone, position.rules(), position.men(), position.ball());
        Self {
            walk: Walk::new(position),
            rules: position.rules(),
            stop_comes_next: position.may_stop(),
            boards: FxHashSet::default(),
            keys: PathKeys::default(),
            zone,
        }
    }

    /// Lends the walk that stands on the next jump.
    pub fn advance(&mut self, budget: &mut Budget) -> Result<Option<&Walk>> {
        if std::mem::take(&mut self.stop_comes_next) {
            return Ok(Some(&self.walk));
        }
        while self.walk.advance() {
            budget.spend(1)?;
            if !self.is_new() {
                self.walk.prune();
                continue;
            }
            add_rays(&mut self.zone, self.rules, self.walk.men(), self.walk.ball());
            if self.walk.may_stop() {
                return Ok(Some(&self.walk));
            }
        }
        Ok(None)
    }

    fn is_new(&mut self) -> bool {
        let key = self.keys.follow(&self.walk);
        // Short paths seldom meet, and most positions then need no memory at all.
        match self.walk.path().len() {
            1 | 2 => true,
            _ if self.boards.len() < Self::MOST_BOARDS => self.boards.insert(key),
            _ => !self.boards.contains(&key),
        }
    }
}
