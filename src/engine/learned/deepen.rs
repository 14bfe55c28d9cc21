//! Iterative deepening, on one thread or several.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::corrections::Corrections;
use super::depth::{STEP, TURN};
use super::file::Network;
use super::judge::{Judge, Memory};
use super::notes::Notes;
use super::root::{self, Choice, Root};
use super::search::{MAX_PLY, Search, Shared, Variation};
use super::table::Table;
use super::verdicts::{Prover, Verdicts};
use crate::budget::{Budget, unless_spent};
use crate::engine::{Limits, Score};
use crate::error::{Error, Result, refuse};
use crate::kernels::Kernel;
use crate::random::Rng;
use crate::rules::{Move, Position};
use crate::workers::Workers;

/// The turns of the deepest iteration.
pub const MAX_DEPTH: u8 = 60;
/// How many of a game's earlier positions a search tries not to repeat.
pub const REMEMBERED: usize = 32;
/// Until a search has had this many nodes, an iteration is too short to start threads for.
const NODES_ALONE: u64 = 2000;
/// A thread keeps the memory of this many, itself included, for its next search.
const KEPT_MEMORIES: usize = 16;

#[derive(Clone)]
pub struct Engine {
    pub network: Arc<Network>,
    pub limits: Limits,
    pub threads: usize,
    pub kernel: Kernel,
    /// A search reads only the notes that searches with the same owner have left.
    pub owner: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// The best first. There is at least one.
    pub choices: Vec<Choice>,
    /// The best move of each iteration, of which the last is the best choice's.
    pub favourites: Vec<Move>,
    /// The whole turns of the last iteration that was finished.
    pub depth: u8,
    pub nodes: u64,
    /// Those of the exact solver, which no limit on nodes counts.
    pub exact_nodes: u64,
}

/// Those that all the threads of a search use.
#[derive(Default)]
struct Tables {
    table: Table,
    notes: Notes,
}

impl Tables {
    fn shared<'a>(&'a self, root: &'a Root, finished: Option<&'a AtomicBool>) -> Shared<'a> {
        Shared { root, table: &self.table, notes: &self.notes, finished }
    }
}

/// The calling thread's memory, kept between searches.
#[derive(Default)]
struct Workspace {
    tables: Tables,
    /// Its own, and then its helpers'.
    memories: Vec<Memory>,
}

thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());

impl Engine {
    /// One that plays games. Notes save time, so if its time is limited it keeps its own. Otherwise
    /// it would profit from its opponent's thinking, and a match would hide much of their difference.
    pub fn player(network: Arc<Network>, limits: Limits, threads: usize) -> Self {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let owner = limits.time.map_or(0, |_| hasher.hash_one((limits, threads)));
        Self { network, limits, threads, kernel: Kernel::Fastest, owner }
    }

    /// Finds the `top` best moves of a game that is not over. `earlier` has the short keys of
    /// positions that the game has been through, and `rng` settles near ties.
    pub fn analyse(
        &self,
        position: &Position,
        earlier: &[u64],
        top: usize,
        rng: &mut Rng,
        workers: &Workers,
    ) -> Result<Analysis> {
        self.analyse_proving(position, earlier, top, rng, None, workers)
    }

    /// As [`Engine::analyse`], and `prover` has part of the budget for the results that it announces.
    pub fn analyse_proving<'a>(
        &self,
        position: &Position,
        earlier: &[u64],
        top: usize,
        rng: &mut Rng,
        prover: Option<Prover<'a>>,
        workers: &'a Workers,
    ) -> Result<Analysis> {
        position.require_ongoing()?;
        let deadline = self.limits.time.map(|time| Instant::now() + time);
        // Taken out rather than borrowed, since a signal handler may search in the middle of a search.
        let mut space = WORKSPACE.take();
        while space.memories.len() < self.threads {
            space.memories.push(Memory::new(MAX_PLY + 1));
        }
        let trail =
            [&earlier[earlier.len().saturating_sub(REMEMBERED)..], &[position.key().short()]]
                .concat();
        let searches = space.memories[..self.threads].iter_mut().map(|memory| Search {
            judge: Judge::new(&self.network, position, self.kernel, self.owner, memory),
            corrections: Corrections::new(),
            budget: Budget::new(u64::MAX, deadline, workers),
            exact: Budget::new(u64::MAX, deadline, workers),
            trail: trail.clone(),
            line: Vec::new(),
        });
        let mut searches: Vec<Search> = searches.collect();
        let verdicts = Verdicts::new(prover, Budget::new(0, deadline, workers));
        let analysis = self.deepen(position, top, rng, &mut space.tables, &mut searches, verdicts);
        let exact_nodes = searches.iter().map(|search| search.exact.used()).sum();
        space.memories.truncate(KEPT_MEMORIES);
        WORKSPACE.set(space);
        Ok(Analysis { exact_nodes, ..analysis? })
    }

    fn deepen(
        &self,
        position: &Position,
        top: usize,
        rng: &mut Rng,
        tables: &mut Tables,
        searches: &mut [Search],
        mut verdicts: Verdicts,
    ) -> Result<Analysis> {
        let Search { judge, exact, .. } = &mut searches[0];
        let win = unless_spent(root::winning_move(position, exact))?.flatten();
        if let Some(win) = win.clone().filter(|_| top == 1) {
            let choice =
                Choice { line: vec![win.clone()], score: Score::win_in(1), is_proved: true };
            return Ok(Analysis {
                choices: vec![choice],
                favourites: vec![win],
                depth: 1,
                nodes: 1,
                exact_nodes: 0,
            });
        }
        let mut root = Root::new(position, win, judge, exact, rng)?;
        let top = top.min(root.moves.len());
        let mut analysis = Analysis {
            choices: vec![root.unsearched()?],
            favourites: Vec::new(),
            depth: 0,
            nodes: 0,
            exact_nodes: 0,
        };
        tables.table.clear();
        let deepest = i32::from(self.limits.depth.unwrap_or(MAX_DEPTH)) * TURN;
        for depth in (STEP..=deepest).step_by(STEP as usize) {
            tables.table.grow(analysis.nodes)?;
            tables.notes.grow(analysis.nodes)?;
            let threads = if analysis.nodes < NODES_ALONE { 1 } else { searches.len() };
            let share = self
                .limits
                .nodes
                .map_or(u64::MAX, |nodes| (nodes - analysis.nodes) / threads as u64);
            searches.iter_mut().for_each(|search| search.budget.allow(share));
            let (best, is_finished) = iterate(&root, tables, &mut searches[..threads], depth, top)?;
            let searched = searches.iter().map(|search| search.budget.used()).sum();
            if is_finished {
                analysis.depth = (depth / TURN) as u8;
            }
            // Part of an iteration counts once it has looked again at all that the last one chose.
            if best.len() >= analysis.choices.len() {
                let indices: Vec<usize> = best.iter().map(|variation| variation.index).collect();
                analysis.choices.clear();
                for (place, Variation { score, line, .. }) in best.into_iter().enumerate() {
                    let proof = root.proves(&line[0], score, place == 0, &mut searches[0].exact);
                    analysis.choices.push(Choice {
                        line,
                        score,
                        is_proved: unless_spent(proof)? == Some(true),
                    });
                }
                analysis.favourites.push(analysis.choices[0].line[0].clone());
                root.promote(&indices);
                let limit = self.limits.nodes.unwrap_or(u64::MAX);
                verdicts.settle(position, &mut analysis.choices, searched, limit)?;
            }
            analysis.nodes = searched + verdicts.nodes();
            if !is_finished || analysis.choices.iter().all(|choice| choice.is_proved) {
                break;
            }
        }
        if analysis.favourites.is_empty() {
            analysis.favourites.push(analysis.choices[0].line[0].clone());
        }
        for Choice { score, .. } in &mut analysis.choices {
            let calibration = self.network.weights.calibration;
            *score = calibration.apply(*score, position.rules(), analysis.nodes);
        }
        Ok(analysis)
    }
}

/// One iteration: the best moves by the first thread to finish it, or else the best that any came
/// to; and whether any finished.
fn iterate(
    root: &Root,
    tables: &mut Tables,
    searches: &mut [Search],
    depth: i32,
    top: usize,
) -> Result<(Vec<Variation>, bool)> {
    let results = match searches {
        [own] => vec![search_root(own, tables.shared(root, None), depth, top)],
        _ => together(root, tables, searches, depth, top)?,
    };
    let (mut whole, mut parts) = (None, Vec::new());
    for (best, result) in results {
        match result {
            Ok(()) => whole = whole.or(Some(best)),
            Err(Error::Budget(_) | Error::Stopped) => parts.push(best),
            Err(error) => return Err(error),
        }
    }
    Ok(whole.map_or_else(|| (best_part(parts), false), |best| (best, true)))
}

/// Each thread searches the first move, and they may differ a little about it. But only one of them
/// may have come to a move that beats it.
fn best_part(parts: Vec<Vec<Variation>>) -> Vec<Variation> {
    let worth =
        |part: &Vec<Variation>| (part.len(), part.first().map(|best| (best.index > 0, best.score)));
    parts.into_iter().max_by_key(worth).unwrap_or_default()
}

/// What one thread made of an iteration, and why it ended early if it did.
type Outcome = (Vec<Variation>, Result<()>);

fn search_root(search: &mut Search, shared: Shared, depth: i32, top: usize) -> Outcome {
    let mut best = Vec::new();
    let result = search.search_root(shared, depth, top, &mut best);
    (best, result)
}

/// Runs the first search on this thread, and each other on a new one, until any has finished.
fn together(
    root: &Root,
    tables: &mut Tables,
    searches: &mut [Search],
    depth: i32,
    top: usize,
) -> Result<Vec<Outcome>> {
    let (own, helpers) = searches.split_first_mut().expect("there is a thread");
    let finished = AtomicBool::new(false);
    tables.table.share();
    let shared = tables.shared(root, Some(&finished));
    let run = |search: &mut Search| {
        let outcome = search_root(search, shared, depth, top);
        // A thread that has spent its share of the nodes leaves the others to spend theirs.
        if !matches!(outcome.1, Err(Error::Budget(_))) {
            finished.store(true, Relaxed);
        }
        outcome
    };
    // These are not the pool's threads, which may all be playing games that wait for this search.
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for helper in helpers {
            let sender = sender.clone();
            let spawned = thread::Builder::new().spawn_scoped(scope, move || {
                sender.send(run(helper)).ok();
            });
            if let Err(why) = spawned {
                finished.store(true, Relaxed);
                refuse!(Invalid, "cannot start a thread: {why}");
            }
        }
        drop(sender);
        let mut results = vec![run(own)];
        // Only this thread hears Ctrl-C, so it listens while the others spend their shares.
        loop {
            own.budget.check_caller().inspect_err(|_| finished.store(true, Relaxed))?;
            match receiver.recv_timeout(Duration::from_millis(10)) {
                Ok(result) => results.push(result),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(results),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    #[test]
    fn a_player_with_a_time_limit_has_none_of_its_opponents_notes() {
        let network = Arc::new(Network::new(bytemuck::zeroed_box()));
        let position = Position::start(Rules::STANDARD);
        let (mut notes, mut memory) = (Notes::default(), Memory::new(1));
        notes.grow(0).unwrap();
        // This leaves its note under the empty board's key, which gives away whoever reads it.
        let threat: Position = "ball h2 men h1".parse().unwrap();
        let mut is_threatened = |milliseconds: Option<u64>, threads, seen: &Position| {
            let time = milliseconds.map(Duration::from_millis);
            let limits = Limits { depth: None, nodes: None, time };
            let Engine { owner, kernel, .. } = Engine::player(network.clone(), limits, threads);
            let mut judge = Judge::new(&network, &position, kernel, owner, &mut memory);
            judge.glance(&notes, seen, position.key(), 0).is_threatened
        };
        assert!(is_threatened(None, 1, &threat) && is_threatened(None, 2, &position));
        assert!(is_threatened(Some(50), 2, &threat) && is_threatened(Some(50), 2, &position));
        assert!(!is_threatened(Some(50), 1, &position) && !is_threatened(Some(99), 2, &position));
    }

    #[test]
    fn a_better_move_that_only_one_thread_came_to_is_kept() {
        let part =
            |index, score| vec![Variation { index, score: Score::advantage(score), line: vec![] }];
        let parts = vec![part(0, 30), part(5, 25), part(2, 20), Vec::new()];
        assert_eq!(best_part(parts)[0].index, 5);
    }
}
