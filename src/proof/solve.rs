//! Finding a proof: for which side, on which threads, and within what limits.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::search::{Open, Search, Shared, Terms};
use super::step::Answer;
use super::strategy::Proof;
use super::work::Work;
use crate::budget::{Budget, unless_spent};
use crate::engine::learned::{Analysis, Engine, Network};
use crate::error::{Error, Result, refuse};
use crate::random::Rng;
use crate::rules::{Position, Side};
use crate::workers::Workers;

/// One of several threads goes back to the root after this many nodes, to see what the others have done.
const STINT: u64 = 500_000;

pub struct Solver {
    pub network: Arc<Network>,
    pub max_nodes: u64,
    pub time: Option<Duration>,
    /// For the steps and the plans.
    pub max_bytes: usize,
}

impl Solver {
    /// A proof for whichever side wins. Not finding one is an error of the budget.
    /// It leaves `workers` stopped if they are several. Work from a file gives only a checked proof.
    pub fn solve(&self, work: &Work, workers: &Workers) -> Result<Proof> {
        let damaged = |why| Error::Invalid(format!("the checkpoint is damaged: {why}"));
        let proof = match self.solve_on(workers.threads(), work, workers) {
            Err(Error::IllegalMove(why)) if work.is_resumed => Err(damaged(why)),
            other => other,
        }?;
        if work.is_resumed {
            match proof.check(&mut Budget::new(u64::MAX, None, &workers.again())) {
                Err(Error::Invalid(why) | Error::IllegalMove(why)) => Err(damaged(why)),
                other => other,
            }?;
        }
        Ok(proof)
    }

    /// As [`Solver::solve`], on this thread alone, so that the other `workers` go on with their own work.
    pub fn solve_alone(&self, position: &Position, workers: &Workers) -> Result<Proof> {
        self.solve_on(1, &Work::new(position), workers)
    }

    fn solve_on(&self, threads: usize, work: &Work, workers: &Workers) -> Result<Proof> {
        let position = &work.position;
        position.require_ongoing()?;
        let deadline = self.time.map(|time| Instant::now() + time);
        let shared = Shared::new(&self.network, work, self.max_bytes, threads);
        let found = OnceLock::new();
        let ended = workers.for_each(0..threads, |_| {
            let budget = Budget::new(self.max_nodes.div_ceil(threads as u64), deadline, workers);
            let stint = if threads == 1 { u64::MAX } else { STINT };
            let result = in_rounds(&shared, &mut Search::new(&shared, budget), position, stint)?;
            found.get_or_init(|| result);
            Err(Error::Stopped) // The first to finish ends the others, as a failure would.
        });
        let proof = found.get().map(|&(winner, first)| {
            let (steps, first) = work.book().needed_by(first);
            Proof::new(*position, winner, steps, first)
        });
        let limit = match (proof, ended) {
            (Some(proof), Err(Error::Stopped | Error::Budget(_))) => return Ok(proof),
            (_, Err(error)) if !matches!(error, Error::Budget(_)) => return Err(error),
            _ if shared.is_full() => format!("{} MB of memory", self.max_bytes >> 20),
            _ => match self.time.filter(|_| deadline <= Some(Instant::now())) {
                Some(time) => format!("{} seconds", time.as_secs_f64()),
                None => format!("{} nodes", self.max_nodes),
            },
        };
        refuse!(
            Budget,
            "no win was proved for either side within {limit}, and it has {} patterns; \
             allow it more, though the position may also be a draw",
            work.counts().1
        )
    }
}

/// Tries each side in turn, ever harder. The engine soon gives up for the side that is behind.
fn in_rounds(
    shared: &Shared,
    search: &mut Search,
    position: &Position,
    stint: u64,
) -> Result<(Side, Answer)> {
    loop {
        let round = shared.guide.round();
        for winner in [position.turn(), !position.turn()] {
            while shared.guide.round() == round {
                let until = search.budget.used().saturating_add(stint);
                match search.prove(
                    position,
                    winner,
                    Terms { turns: None, until, only_imitates: false },
                )? {
                    Ok(claim) => return Ok((winner, claim.answer)),
                    Err(Open::GivenUp) => break,
                    Err(Open::OutOfNodes) => {}
                }
            }
        }
        shared.guide.end_round(round);
    }
}

/// As [`Engine::analyse`], and spends part of the engine's budget on proving the wins and losses
/// that it announces.
pub fn analyse(
    engine: &Engine,
    position: &Position,
    top: usize,
    rng: &mut Rng,
    workers: &Workers,
) -> Result<Analysis> {
    const MOST_BYTES: usize = 64 << 20;
    let work = LazyCell::new(|| Work::new(position));
    let mut prover = |position: &Position, winner, turns, budget: &mut Budget| {
        let shared = &Shared::new(&engine.network, &work, MOST_BYTES, 1);
        let deadline = budget.time_left().map(|time| Instant::now() + time);
        let mut search = Search::new(shared, Budget::new(budget.left(), deadline, workers));
        let terms = Terms { turns: Some(turns), until: u64::MAX, only_imitates: false };
        let attempt = unless_spent(search.prove(position, winner, terms))?;
        if matches!(attempt, Some(Err(Open::GivenUp))) {
            shared.guide.end_round(shared.guide.round());
        }
        unless_spent(budget.spend(search.budget.used()))?;
        Ok(matches!(attempt, Some(Ok(_))))
    };
    engine.analyse_proving(position, &[], top, rng, Some(&mut prover), workers)
}
