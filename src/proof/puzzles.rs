//! Positions with a forced win of a given length, taken from quick games of the engine.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Forced;
use crate::budget::{Budget, unless_spent};
use crate::engine::learned::{Engine, Network};
use crate::engine::{Limits, Score};
use crate::error::{Result, refuse};
use crate::random::{self, Rng};
use crate::rules::{Move, Point, Position, Rules, Side};
use crate::workers::Workers;

pub const TURNS: RangeInclusive<u8> = 2..=5;
/// The engine's nodes for a move of a game, and for judging how long a win will take.
const PLAYING_NODES: u64 = 100;
const JUDGING_NODES: u64 = 3000;
const LONGEST_GAME: usize = 150;
/// A position is dropped past these nodes, for ruling out a quicker win and for finding all the
/// solutions. The second takes about 80 times as long, so the first drops the hard ones cheaply.
const QUICKER_NODES: u64 = 400_000;
const SOLUTION_NODES: u64 = 80_000_000;
/// After this many games without a new puzzle, the board is taken to have no more.
const PATIENCE: usize = 2000;

pub struct Puzzle {
    pub position: Position,
    /// Every placement, and one path for each outcome, that wins in `turns`.
    pub solutions: Vec<Move>,
    /// The mover's own turns in the quickest forced win.
    pub turns: u8,
}

/// `count` distinct puzzles. A smaller count gives the first of the same ones, and the threads
/// change nothing.
pub fn generate(
    network: &Arc<Network>,
    rules: Rules,
    turns: Option<u8>,
    count: usize,
    seed: u64,
    workers: &Workers,
) -> Result<Vec<Puzzle>> {
    let (mut puzzles, mut seen) = (Vec::new(), FxHashSet::default());
    let (mut games, mut wasted) = (0, 0);
    while puzzles.len() < count {
        let batch = if workers.threads() == 1 {
            1
        } else {
            (count - puzzles.len()).clamp(workers.threads(), 16 * workers.threads())
        };
        let mut found: Vec<Option<Puzzle>> = (0..batch).map(|_| None).collect();
        workers.for_each(found.iter_mut().enumerate(), |(index, slot)| {
            let rng = &mut random::stream(seed, (games + index) as u64);
            let turns = turns.unwrap_or_else(|| rng.u8(2..=4));
            *slot = attempt(network, rules, turns, rng, workers)?;
            Ok(())
        })?;
        games += batch;
        for puzzle in found {
            wasted += 1;
            if puzzles.len() == count {
                break;
            } else if let Some(puzzle) = puzzle.filter(|puzzle| seen.insert(puzzle.position)) {
                puzzles.push(puzzle);
                wasted = 0;
            } else if wasted > PATIENCE {
                let length = turns.map_or(String::new(), |turns| format!(" of {turns} turns"));
                refuse!(
                    Budget,
                    "found only {} of {count} such puzzles{length} on {rules}; ask for fewer, for fewer turns, or for a larger board",
                    puzzles.len()
                );
            }
        }
    }
    Ok(puzzles)
}

/// Plays a game, and looks back from its end for a position whose quickest win takes `turns`.
fn attempt(
    network: &Arc<Network>,
    rules: Rules,
    turns: u8,
    rng: &mut Rng,
    workers: &Workers,
) -> Result<Option<Puzzle>> {
    let engine = |nodes| {
        let limits = Limits { depth: None, nodes: Some(nodes), time: None };
        Engine::player(network.clone(), limits, 1)
    };
    let (mut position, mut game, mut keys) = (opening(rules, rng), Vec::new(), Vec::new());
    while !position.is_over() && game.len() < LONGEST_GAME {
        workers.check()?;
        let found = engine(PLAYING_NODES).analyse(&position, &keys, 1, rng, workers)?;
        game.push(position);
        keys.push(position.key().short());
        position = position.play(&found.choices[0].line[0])?;
    }
    let winners = game.iter().rev().filter(|before| Some(before.turn()) == position.winner());
    for before in winners.skip(usize::from(turns) - 1).take(3) {
        let score = engine(JUDGING_NODES).analyse(before, &[], 1, rng, workers)?.choices[0].score;
        if score == Score::win_in(2 * i32::from(turns) - 1) {
            let budget = &mut Budget::new(QUICKER_NODES, None, workers);
            return Ok(unless_spent(solved(network, before, turns, budget))?.flatten());
        }
    }
    Ok(None)
}

/// The ball anywhere in play, among a few men, with either side to move.
fn opening(rules: Rules, rng: &mut Rng) -> Position {
    let ball =
        Point::new(2 + random::index(rng, rules.rows() - 2), random::index(rng, rules.cols()));
    let (density, turn) = (0.1 * rng.f64(), Side::BOTH[usize::from(rng.bool())]);
    let men = rules.points().iter().filter(|&point| point != ball && rng.f64() < density);
    Position::new_unchecked(rules, ball, men.collect(), turn)
}

fn solved(
    network: &Network,
    position: &Position,
    turns: u8,
    budget: &mut Budget,
) -> Result<Option<Puzzle>> {
    let mut forced = Forced::new(network, position);
    if forced.quickest(turns - 1, budget)?.is_some() {
        return Ok(None);
    }
    budget.allow(SOLUTION_NODES);
    let solutions = forced.winning_moves(turns, budget)?;
    Ok((!solutions.is_empty()).then_some(Puzzle { position: *position, solutions, turns }))
}
