//! Where a game was won and lost.
//!
//! The engine judges each position of the game. Where a move seems to give something away, the
//! position after the engine's choice is judged too, so that both moves are seen equally deep.
//! Where it still seems to weaken a win, or to blunder into a loss, the solver tries to prove who
//! wins before it and after it.

mod judgement;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::engine::learned::Engine;
use crate::error::Result;
use crate::rules::{Move, Position, Side};
use crate::workers::Workers;
use judgement::Judgement;

/// A move that gives away this much value is a blunder. It is 20 percentage points of
/// the chances, and about what a wasted turn costs in an even game on 19x15.
const BLUNDER: f32 = 0.4;
/// A move that seems to give away less is not worth a second look.
const DOUBT: f32 = 0.1;
/// With a smaller value than this, a position can seldom be proved.
const DECIDED: f32 = 0.9;

/// One turn. Values are from -1 to 1, for its mover.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub best: Move,
    /// That of the position before the move.
    pub value: f32,
    pub value_after: f32,
    pub loss: f32,
    pub is_blunder: bool,
    /// The side that is proved to win.
    pub proved_before: Option<Side>,
    pub proved_after: Option<Side>,
}

/// How far a review has come, for another thread to read.
#[derive(Default)]
pub struct Progress {
    judged: AtomicUsize,
    /// The positions before and after each move that need no more work.
    compared: AtomicUsize,
}

impl Progress {
    /// From 0 to 1, for a game of so many turns. Most moves need no second look.
    pub fn share(&self, turns: usize) -> f64 {
        (6 * self.judged.load(Relaxed) + self.compared.load(Relaxed)) as f64
            / (8 * turns + 6) as f64
    }
}

/// Reviews the game of these `moves`. The number of `workers` changes no result.
pub fn review(
    engine: &Engine,
    start: &Position,
    moves: &[Move],
    progress: &Progress,
    workers: &Workers,
) -> Result<Vec<Turn>> {
    let mut all = vec![Judgement::of_rules(start)];
    for mv in moves {
        all.push(Judgement::of_rules(&all[all.len() - 1].position.play(mv)?));
    }
    workers.for_each(all.iter_mut(), |judgement| {
        judgement.ask_engine(engine, workers)?;
        progress.judged.fetch_add(1, Relaxed);
        Ok(())
    })?;
    share_proofs(&mut all, moves);

    let mut pairs: Vec<_> = all.windows(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
    workers.for_each(pairs.iter_mut().zip(moves), |((before, after), mv)| {
        look_again(engine, before, mv, after, workers)?;
        progress.compared.fetch_add(if needs_proof(before, after) { 0 } else { 2 }, Relaxed);
        Ok(())
    })?;
    prove(engine, &mut pairs, progress, workers)?;
    for (turn, (before, after)) in pairs.into_iter().enumerate() {
        all[turn].update(before);
        all[turn + 1].update(after);
    }
    share_proofs(&mut all, moves);
    Ok(all.windows(2).zip(moves).map(|(pair, mv)| turn(&pair[0], mv, &pair[1])).collect())
}

/// What the move to `after` gave away. The engine's own choice gives away nothing.
fn loss(before: &Judgement, after: &Judgement) -> f32 {
    if before.best_leads_to(after) { 0.0 } else { (before.value + after.value).max(0.0) }
}

fn look_again(
    engine: &Engine,
    before: &mut Judgement,
    mv: &Move,
    after: &Judgement,
    workers: &Workers,
) -> Result<()> {
    if before.winner.is_none() && loss(before, after) >= DOUBT {
        before.look_past_best(engine, workers)?;
        if before.value < -after.value {
            before.prefer(mv, after);
        }
    }
    Ok(())
}

fn needs_proof(before: &Judgement, after: &Judgement) -> bool {
    // The engine may see only that a win has weakened where in truth it is lost.
    let loss = loss(before, after);
    before.value >= DECIDED && loss >= DOUBT || after.value >= DECIDED && loss >= BLUNDER
}

/// Asks the solver about both sides of each move that needs it. A position that lies between two
/// such moves is solved once.
fn prove(
    engine: &Engine,
    pairs: &mut [(Judgement, Judgement)],
    progress: &Progress,
    workers: &Workers,
) -> Result<()> {
    let doubted = pairs.iter_mut().filter(|(before, after)| needs_proof(before, after));
    let mut sides: Vec<_> = doubted.flat_map(|(before, after)| [before, after]).collect();
    let positions: Vec<_> = sides.chunk_by_mut(|a, b| a.position == b.position).collect();
    workers.for_each(positions.into_iter(), |copies| {
        let mut open: Vec<_> = copies.iter_mut().filter(|copy| copy.winner.is_none()).collect();
        if let Some(first) = open.first()
            && let Some(proof) = first.ask_solver(engine, workers)?
        {
            open.iter_mut().try_for_each(|copy| copy.accept(&proof))?;
        }
        progress.compared.fetch_add(copies.len(), Relaxed);
        Ok(())
    })
}

/// Adds what the proofs of their neighbours imply.
fn share_proofs(all: &mut [Judgement], moves: &[Move]) {
    for (turn, mv) in moves.iter().enumerate().rev() {
        let [before, after, ..] = &mut all[turn..] else { continue };
        if before.winner.is_none() && after.winner == Some(before.position.turn()) {
            before.prefer(mv, after);
        }
    }
    for turn in 0..moves.len() {
        let [before, after, ..] = &mut all[turn..] else { continue };
        let is_lost = before.winner == Some(after.position.turn());
        if let Some(winner) = before.winner.filter(|_| after.winner.is_none())
            && (is_lost || before.is_best_proved && before.best_leads_to(after))
        {
            after.settle(winner);
        }
    }
}

fn turn(before: &Judgement, mv: &Move, after: &Judgement) -> Turn {
    let (best, loss) =
        (before.best.as_ref().filter(|_| !before.best_leads_to(after)), loss(before, after));
    Turn {
        best: best.unwrap_or(mv).clone(),
        value: before.value,
        value_after: -after.value,
        loss,
        is_blunder: loss >= BLUNDER,
        proved_before: before.winner,
        proved_after: after.winner,
    }
}
