//! One thread's search for a proof: one move for the attacker, and every move for the defender.
//!
//! A step is added only once all its answers are there, so none can lean on a cycle. All threads
//! begin at the root, and put off a defence that another is working on (after Weill, 1996).

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::guide::Guide;
use super::plans::Task;
use super::step::{Answer, Claim, Step};
use super::work::Work;
use super::zone::{self, ZonedJumps};
use crate::budget::Budget;
use crate::engine::learned::Network;
use crate::error::{Result, refuse};
use crate::rules::{Bitboard, Move, Point, Position, Side};
use crate::tactics::win;

/// The attacker gives up a line of more turns than this, or a move that allows more jumps. That
/// keeps a thread's line of positions within 50 MB.
const LONGEST_LINE: usize = 100;
const MOST_JUMPS: usize = 2000;
/// What it costs to look a position up.
const LOOKUP_COST: u64 = 4;
/// The nodes for trying a like position's proof on this one, and for shortening a winning jump.
const IMITATION_NODES: u64 = 2000;
const SHORTENING_NODES: u64 = 2000;
/// With so few free points in the first round, a move may win just because there is no pass.
const FEW_POINTS: usize = 16;
const BUSY_SLOTS: usize = 1 << 12;

/// What the threads have in common.
pub struct Shared<'a> {
    work: &'a Work,
    pub guide: Guide<'a>,
    /// The short keys of positions that some thread is working on. A thread that is alone has none.
    busy: Vec<AtomicU64>,
    max_bytes: usize,
}

impl<'a> Shared<'a> {
    pub fn new(network: &Arc<Network>, work: &'a Work, max_bytes: usize, threads: usize) -> Self {
        let slots = if threads == 1 { 0 } else { BUSY_SLOTS };
        let busy = (0..slots).map(|_| AtomicU64::default()).collect();
        Self { work, guide: Guide::new(network.clone(), &work.plans), busy, max_bytes }
    }

    pub fn is_full(&self) -> bool {
        self.work.bytes() > self.max_bytes
    }

    fn busy_slot(&self, key: u64) -> Option<&AtomicU64> {
        self.busy.get((key as usize).checked_rem(self.busy.len())?)
    }

    fn is_busy(&self, position: &Position) -> bool {
        !self.busy.is_empty() && {
            let key = position.key().short();
            self.busy_slot(key).is_some_and(|slot| slot.load(Relaxed) == key)
        }
    }
}

/// Why a position has no proof yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Open {
    /// It seems to have none, which is a guess.
    GivenUp,
    OutOfNodes,
}

pub type Attempt<T> = std::result::Result<T, Open>;

/// How a position is to be searched.
#[derive(Clone, Copy)]
pub struct Terms {
    /// The turns that the attacker has, if they are limited.
    pub turns: Option<u16>,
    /// The count of the budget at which to stop.
    pub until: u64,
    /// Whether it may only imitate the proofs of like positions, and not ask the engine.
    pub only_imitates: bool,
}

impl Terms {
    fn allows(self, turns: u16) -> bool {
        self.turns.is_none_or(|most| turns <= most)
    }

    /// For the position after the attacker's move.
    fn after_move(self, until: u64) -> Self {
        let turns = self.turns.map(|turns| turns - 1);
        Self { turns, until: self.until.min(until), ..self }
    }
}

/// The answers to a position's defences, and all that they depend on.
#[derive(Default)]
struct Cover {
    claims: Vec<Claim>,
    zone: Bitboard,
}

#[derive(Clone, Copy)]
enum Defence {
    Pass,
    Place(Point),
    /// By its index among the outcomes.
    Jump(usize),
}

pub struct Search<'a> {
    shared: &'a Shared<'a>,
    pub budget: Budget<'a>,
    /// The short keys of the attacker's positions in the line.
    trail: Vec<u64>,
    /// The nodes that the work has been told of.
    reported: u64,
}

impl<'a> Search<'a> {
    pub fn new(shared: &'a Shared<'a>, budget: Budget<'a>) -> Self {
        Self { shared, budget, trail: Vec::new(), reported: 0 }
    }

    /// Tries to prove that `winner` wins a game that is not over.
    pub fn prove(
        &mut self,
        position: &Position,
        winner: Side,
        terms: Terms,
    ) -> Result<Attempt<Claim>> {
        if position.turn() == winner {
            return self.attack(position, None, terms);
        }
        match self.defend(position, &[], terms)? {
            Ok(cover) => self.add(position, None, cover).map(Ok),
            Err(open) => Ok(Err(open)),
        }
    }

    fn report(&mut self) {
        let used = self.budget.used();
        self.shared.work.nodes.fetch_add(used - self.reported, Relaxed);
        self.reported = used;
    }

    /// The attacker is to move. `model` has proved a like position.
    fn attack(
        &mut self,
        position: &Position,
        model: Option<Answer>,
        terms: Terms,
    ) -> Result<Attempt<Claim>> {
        if let Some(claim) = self.known(position)?.filter(|claim| terms.allows(claim.turns)) {
            return Ok(Ok(claim));
        }
        let task = Task { key: position.key(), turns: terms.turns };
        let key = task.key.short();
        if !terms.allows(2) || self.trail.contains(&key) || self.trail.len() == LONGEST_LINE {
            return Ok(Err(Open::GivenUp));
        } else if self.budget.used() >= terms.until {
            return Ok(Err(Open::OutOfNodes));
        }
        let slot = self.shared.busy_slot(key);
        slot.inspect(|slot| slot.store(key, Relaxed));
        self.trail.push(key);
        let mut attempt = Err(Open::GivenUp);
        if let Some(model) = model.filter(|_| !self.shared.guide.has_begun(task)) {
            attempt = self.imitate(position, model, terms)?;
        }
        if attempt.is_err() && !terms.only_imitates {
            attempt = self.follow_advice(task, position, terms)?;
        }
        self.trail.pop();
        slot.inspect(|slot| slot.store(0, Relaxed));
        Ok(attempt)
    }

    /// A step that is there already, or a new one for a winning jump.
    fn known(&mut self, position: &Position) -> Result<Option<Claim>> {
        self.budget.spend(LOOKUP_COST)?;
        let claim = self.shared.work.book().find(position);
        if claim.is_some_and(|claim| claim.turns == 1) || !win::is_within_reach(position) {
            return Ok(claim);
        }
        let Some(hops) = win::winning_jump(position, &mut self.budget)? else { return Ok(claim) };
        // The fewer its landings, the fewer placements can spoil it.
        let shortest =
            self.budget.attempt(SHORTENING_NODES, |budget| win::shortest_win(position, budget))?;
        let mv = Move::from_hops(&shortest.flatten().unwrap_or(hops));
        let (_, zone) = zone::play(position, &mv)?;
        self.add(position, Some(mv), Cover { claims: Vec::new(), zone }).map(Some)
    }

    /// Most men change only a few lines of a proof, and none of its moves (after Kawano, 1996).
    fn imitate(
        &mut self,
        position: &Position,
        model: Answer,
        terms: Terms,
    ) -> Result<Attempt<Claim>> {
        let (mv, models) = {
            let book = self.shared.work.book();
            (book.move_of(model), book.sequels(model))
        };
        let Some(mv) = mv.filter(|mv| position.play(mv).is_ok()) else {
            return Ok(Err(Open::GivenUp));
        };
        let terms =
            Terms { only_imitates: true, ..terms.after_move(self.budget.used() + IMITATION_NODES) };
        self.try_move(position, &mv, &models, terms)
    }

    fn follow_advice(
        &mut self,
        task: Task,
        position: &Position,
        terms: Terms,
    ) -> Result<Attempt<Claim>> {
        let guide = &self.shared.guide;
        loop {
            self.report();
            if self.shared.is_full() {
                refuse!(Budget, "the memory is full");
            }
            let earlier = &self.trail[..self.trail.len() - 1];
            let Some((mv, nodes)) = guide.advise(task, position, earlier, &mut self.budget)? else {
                return Ok(Err(Open::GivenUp));
            };
            let began = self.budget.used();
            let attempt = self.try_move(position, &mv, &[], terms.after_move(began + nodes));
            // A run that goes on from a checkpoint must know what this one has spent.
            let attempt =
                attempt.inspect_err(|_| guide.charge(task, &mv, self.budget.used() - began))?;
            match attempt {
                Ok(_) => {
                    guide.forget(task);
                    return Ok(attempt);
                }
                Err(Open::GivenUp) => guide.refute(task, mv),
                Err(Open::OutOfNodes) => guide.charge(task, &mv, self.budget.used() - began),
            }
            if self.budget.used() >= terms.until {
                return Ok(Err(Open::OutOfNodes));
            }
        }
    }

    fn try_move(
        &mut self,
        position: &Position,
        mv: &Move,
        models: &[Claim],
        terms: Terms,
    ) -> Result<Attempt<Claim>> {
        let (after, zone) = zone::play(position, mv)?;
        // The attacker had no winning jump, so this is an own goal.
        if after.is_over() {
            return Ok(Err(Open::GivenUp));
        }
        match self.defend(&after, models, terms)? {
            Ok(cover) => self
                .add(position, Some(mv.clone()), Cover { zone: zone | cover.zone, ..cover })
                .map(Ok),
            Err(open) => Ok(Err(open)),
        }
    }

    /// The defender is to move. `models` have answered the defences of a like position.
    fn defend(
        &mut self,
        position: &Position,
        models: &[Claim],
        terms: Terms,
    ) -> Result<Attempt<Cover>> {
        let Some((jumps, zone)) = self.jumps(position)? else { return Ok(Err(Open::GivenUp)) };
        let (mut cover, mut untried) = (Cover { claims: Vec::new(), zone }, position.placements());
        let pass = position.may_place().then_some(Defence::Pass);
        let first = pass.into_iter().chain((0..jumps.len()).map(Defence::Jump));
        let mut queue: VecDeque<_> = first.map(|defence| (defence, true)).collect();
        let mut pass_answer = None;
        while let Some((defence, may_wait)) = queue.pop_front() {
            let mut after = *position;
            match defence {
                Defence::Pass => after.end_turn_unchecked(),
                Defence::Place(point) if untried.contains(point) => after.place_unchecked(point),
                Defence::Place(_) => continue,
                Defence::Jump(index) => after = jumps[index],
            }
            if cover.claims.iter().any(|claim| claim.covers(&after))
                && !matches!(defence, Defence::Pass)
            {
                continue;
            } else if may_wait && self.shared.is_busy(&after) {
                queue.push_back((defence, false));
                continue;
            }
            let is_placement = matches!(defence, Defence::Place(_));
            let model = nearest(models, &after).or(pass_answer.filter(|_| is_placement));
            match (self.attack(&after, model, terms)?, defence) {
                (Ok(claim), _) => {
                    let is_idle = match defence {
                        Defence::Pass => true,
                        Defence::Place(point) => !claim.zone.contains(point),
                        Defence::Jump(_) => false,
                    };
                    if is_idle {
                        untried = untried & claim.zone;
                        pass_answer.get_or_insert(claim.answer);
                    }
                    cover.zone = cover.zone | claim.zone;
                    cover.claims.push(claim);
                }
                (Err(Open::GivenUp), Defence::Pass)
                    if !terms.only_imitates && self.is_cramped(&untried) => {}
                (Err(open), _) => return Ok(Err(open)),
            }
            if matches!(defence, Defence::Pass) {
                // Those nearest to the ball are likeliest to refute the move.
                let (mut points, ball): (Vec<Point>, _) =
                    (untried.iter().collect(), position.ball());
                points.sort_by_key(|at| {
                    at.row().abs_diff(ball.row()).pow(2) + at.col().abs_diff(ball.col()).pow(2)
                });
                let place = queue.partition_point(|&(_, may_wait)| may_wait);
                let put_off = queue.split_off(place);
                queue.extend(
                    points.into_iter().map(|point| (Defence::Place(point), true)).chain(put_off),
                );
            }
        }
        if pass_answer.is_none() {
            cover.zone = position.rules().points();
        }
        Ok(Ok(cover))
    }

    fn is_cramped(&self, free: &Bitboard) -> bool {
        free.len() <= FEW_POINTS << self.shared.guide.round().min(8)
    }

    /// The positions that the defender's jumps lead to, but for own goals, and their zone.
    /// None if one wins, or they are too many.
    fn jumps(&mut self, position: &Position) -> Result<Option<(Vec<Position>, Bitboard)>> {
        let (mut outcomes, mut jumps) = (ZonedJumps::new(position), Vec::new());
        let listed = self.budget.attempt(16 * MOST_JUMPS as u64, |budget| {
            while let Some(walk) = outcomes.advance(budget)? {
                let after = walk.outcome();
                if after.winner() == Some(position.turn()) || jumps.len() == MOST_JUMPS {
                    return Ok(false);
                }
                jumps.extend(Some(after).filter(|after| !after.is_over()));
            }
            Ok(true)
        })?;
        Ok((listed == Some(true)).then_some((jumps, outcomes.zone)))
    }

    fn add(&mut self, position: &Position, mv: Option<Move>, cover: Cover) -> Result<Claim> {
        let (rules, Cover { claims, zone }) = (position.rules(), cover);
        let (position, zone) = match position.is_jumping() {
            true => (*position, rules.points()),
            false => {
                let men = *position.men() & zone;
                (
                    Position::new_unchecked(rules, position.ball(), men, position.turn()),
                    zone & rules.points(),
                )
            }
        };
        let turns =
            claims.iter().map(|claim| claim.turns).max().unwrap_or(0) + u16::from(mv.is_some());
        let answers = claims.iter().map(|claim| claim.answer).collect();
        self.shared.work.book_mut().add(Step { position, zone, mv, turns, answers })
    }
}

/// The one of `claims` that would cover a position but for the fewest men.
fn nearest(claims: &[Claim], position: &Position) -> Option<Answer> {
    let men = *position.men();
    let fits = |claim: &&Claim| {
        claim.position.ball() == position.ball() && (*claim.position.men() - men).is_empty()
    };
    let best = claims
        .iter()
        .filter(fits)
        .min_by_key(|claim| ((men & claim.zone) - *claim.position.men()).len());
    best.map(|claim| claim.answer)
}
