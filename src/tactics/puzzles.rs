//! Positions with exact solutions, grown from chains of hops among stray men.

use super::{threats, win};
use crate::budget::Budget;
use crate::error::{Error, Result, refuse};
use crate::random::{self, Rng};
use crate::rules::{Bitboard, Direction, Move, Point, Position, Rules, Side, Visit};
use crate::workers::Workers;

use rustc_hash::FxHashSet;

/// One attempt may take this many nodes; past that it is dropped.
const NODES: u64 = 1_000_000;
/// After this many nodes without a new puzzle, the board is taken to have no more.
const PATIENCE: u64 = 50 * NODES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The mover has a winning jump.
    Win,
    /// The opponent threatens one; the mover has none, but can stop it.
    Defend,
    /// The mover has none yet, but has a placement after which every reply loses.
    Force,
}

pub struct Puzzle {
    pub position: Position,
    /// One path for each winning outcome, shortest first; every defence; or every winning placement.
    pub solutions: Vec<Move>,
    /// The length of the shortest winning jump: the mover's, the threatened one, or the one
    /// that the best placement threatens.
    pub hops: usize,
}

/// `count` distinct puzzles. A smaller count gives the first of the same ones.
pub fn generate(
    kind: Kind,
    rules: Rules,
    hops: Option<usize>,
    count: usize,
    seed: u64,
    workers: &Workers,
) -> Result<Vec<Puzzle>> {
    let (mut puzzles, mut seen) = (Vec::new(), FxHashSet::default());
    let rng = &mut random::stream(seed, kind as u64);
    let longest = (rules.rows() / 2).clamp(2, if kind == Kind::Force { 4 } else { 6 });
    let (mut wasted, mut length, mut length_lasts) = (0, 0, 0);
    while puzzles.len() < count {
        // An open length is kept for a while, or those that are easy to make would crowd it out.
        if wasted >= length_lasts {
            length = hops.unwrap_or_else(|| 1 + random::index(rng, longest));
            length_lasts = wasted + NODES;
        }
        workers.check()?;
        let mut budget = Budget::new(NODES, None, workers);
        match attempt(kind, rules, length, rng, &mut budget) {
            Ok(Some(puzzle)) if seen.insert(puzzle.position) => {
                puzzles.push(puzzle);
                (wasted, length_lasts) = (0, 0);
            }
            Ok(_) | Err(Error::Budget(_)) => wasted += budget.used() + 200,
            Err(error) => return Err(error),
        }
        if wasted > PATIENCE {
            let length = hops.map_or(String::new(), |hops| format!(" of {hops} hops"));
            refuse!(
                Budget,
                "found only {} of {count} such puzzles{length} on {rules}; ask for fewer, for fewer hops, or for a larger board",
                puzzles.len()
            );
        }
    }
    Ok(puzzles)
}

fn attempt(
    kind: Kind,
    rules: Rules,
    hops: usize,
    rng: &mut Rng,
    budget: &mut Budget,
) -> Result<Option<Puzzle>> {
    let attacker = if rng.bool() { Side::Red } else { Side::Blue };
    let Some((ball, men, chain)) = grow(rules, attacker, hops, rng) else { return Ok(None) };
    let attacking = Position::new_unchecked(rules, ball, men, attacker);
    if shortest(&attacking, budget)? != Some(hops) {
        return Ok(None);
    }
    let found = match kind {
        Kind::Win => winning(attacking, hops, rng, budget)?,
        Kind::Defend => defending(attacking, rng, budget)?,
        Kind::Force => forcing(attacking, &chain, hops, rng, budget)?,
    };
    Ok(found.map(|(position, solutions)| Puzzle { position, solutions, hops }))
}

fn shortest(position: &Position, budget: &mut Budget) -> Result<Option<usize>> {
    Ok(win::shortest_win(position, budget)?.map(|win| win.len()))
}

type Solved = Option<(Position, Vec<Move>)>;

fn winning(position: Position, hops: usize, rng: &mut Rng, budget: &mut Budget) -> Result<Solved> {
    // A few obvious ones stay, so that a learner does not conclude that they never work.
    if hops >= 4 && forward_hops_win(&position, budget)? && random::index(rng, 32) > 0 {
        return Ok(None);
    }
    let mut solutions = Vec::new();
    // The shortest path first, because another path of its outcome may be the one listed.
    let shortest = Move::from_hops(&win::shortest_win(&position, budget)?.unwrap_or_default());
    let shortest_outcome = position.play(&shortest)?;
    position.visit_jumps(|next| {
        budget.spend(16)?;
        let after = next.position();
        if after.winner() == Some(position.turn()) && after != shortest_outcome {
            solutions.push(next.to_move());
        }
        Ok(Visit::Continue)
    })?;
    solutions.sort_by_key(|mv| mv.points().len());
    solutions.insert(0, shortest);
    Ok(Some((position, solutions)))
}

/// Whether some jump wins that hops forward whenever it can, and otherwise gives up least ground.
fn forward_hops_win(position: &Position, budget: &mut Budget) -> Result<bool> {
    budget.spend(1)?;
    let (rules, mover) = (position.rules(), position.turn());
    let hops = || rules.hops(position.men(), position.ball());
    let farthest = hops().map(|hop| rules.progress(hop.to, mover)).max().unwrap_or(0);
    let enough = farthest.min(rules.progress(position.ball(), mover) + 1);
    for hop in hops().filter(|hop| rules.progress(hop.to, mover) >= enough) {
        let mut after = *position;
        after.hop_unchecked(hop);
        if rules.is_goal_for(hop.to, mover)
            || after.is_jumping() && forward_hops_win(&after, budget)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn defending(mut position: Position, rng: &mut Rng, budget: &mut Budget) -> Result<Solved> {
    position.end_turn_unchecked();
    if win::winning_jump(&position, budget)?.is_some() {
        return Ok(None);
    }
    let solutions = threats::defences(&position, budget)?;
    let beside =
        |point: Point| Direction::ALL.into_iter().any(|dir| position.ball().step(dir) == point);
    let obvious = solutions.iter().any(|mv| matches!(mv, Move::Place(point) if beside(*point)));
    let keep = !solutions.is_empty() && (!obvious || random::index(rng, 8) == 0);
    Ok(keep.then_some((position, solutions)))
}

/// Takes one man out of the chain, to be the solution. Few chains cannot be stopped, so it then
/// adds and removes other men at random, keeping each change that allows no more defences.
fn forcing(
    attacking: Position,
    chain: &[Point],
    hops: usize,
    rng: &mut Rng,
    budget: &mut Budget,
) -> Result<Solved> {
    let (rules, ball, attacker) = (attacking.rules(), attacking.ball(), attacking.turn());
    let key = chain[random::index(rng, chain.len())];
    let unplaced = |men: Bitboard| {
        Position::new_unchecked(rules, ball, men - Bitboard::from_iter([key]), attacker)
    };
    if win::winning_jump(&unplaced(*attacking.men()), budget)?.is_some() {
        return Ok(None);
    }
    let defences = |men, most, budget: &mut Budget| {
        threats::first_defences(&Position::new_unchecked(rules, ball, men, !attacker), most, budget)
    };
    let mut men = *attacking.men();
    let mut left = defences(men, usize::MAX, budget)?;
    for _ in 0..100 * hops {
        let Some(defence) = left.get(random::index(rng, left.len().max(1))) else { break };
        let mut changed = men;
        let mut point = defence.points()[random::index(rng, defence.points().len())];
        for _ in 0..=random::index(rng, 2) {
            for _ in 0..=random::index(rng, 2) {
                point = point.step(Direction::ALL[random::index(rng, 8)]);
            }
            if rules.contains(point) && point != ball && point != key {
                changed.toggle(point);
            }
        }
        if shortest(&Position::new_unchecked(rules, ball, changed, attacker), budget)? == Some(hops)
            && win::winning_jump(&unplaced(changed), budget)?.is_none()
            && let now = defences(changed, left.len() + 1, budget)?
            && now.len() <= left.len()
        {
            (men, left) = (changed, now);
        }
    }
    if !left.is_empty() {
        return Ok(None);
    }
    let position = unplaced(men);
    let mut threats = Vec::new();
    for placement in threats::winning_placements(&position, budget)? {
        let built = position.play(&placement)?.with_turn(attacker);
        threats.push((shortest(&built, budget)?.unwrap_or(usize::MAX), placement));
    }
    threats.sort_by_key(|&(hops, _)| hops);
    let fits = threats.first().is_some_and(|&(shortest, _)| shortest == hops);
    Ok(fits.then(|| (position, threats.into_iter().map(|(_, placement)| placement).collect())))
}

/// Lays a chain of `hops` hops backward from the goal, and strews other men about it.
/// Gives the ball, all the men, and those of the chain.
fn grow(
    rules: Rules,
    attacker: Side,
    hops: usize,
    rng: &mut Rng,
) -> Option<(Point, Bitboard, Vec<Point>)> {
    let row = rules.row_seen_by(rules.rows() + usize::from(rng.bool()), attacker);
    let mut ball = Point::new(row, random::index(rng, rules.cols()));
    let (mut chain, mut taken) = (Vec::new(), Bitboard::from_iter([ball]));
    for _ in 0..hops {
        let backward = |rng: &mut Rng| {
            // Mostly away from the goal, so that the chain does not curl up beside it.
            let dir = match random::index(rng, 5) {
                0 | 1 => Direction::forward(!attacker)[random::index(rng, 3)],
                _ => Direction::ALL[random::index(rng, 8)],
            };
            let line: Vec<Point> =
                ball.ray(dir).take([2, 2, 2, 3, 3, 4][random::index(rng, 6)]).collect();
            let fits = line.iter().all(|&point| rules.contains(point) && !taken.contains(point));
            (fits && !rules.is_goal(line[line.len() - 1])).then_some(line)
        };
        let mut line = std::iter::repeat_n(backward, 12).find_map(|backward| backward(rng))?;
        line.iter().for_each(|&point| taken.insert(point));
        ball = line.pop()?;
        chain.extend(line);
    }
    let density = 0.04 + 0.2 * rng.f64();
    let strays = (rules.points() - taken).iter().filter(|_| rng.f64() < density);
    Some((ball, strays.chain(chain.iter().copied()).collect(), chain))
}
