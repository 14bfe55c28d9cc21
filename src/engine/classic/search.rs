//! Iterative deepening over whole turns, with a principal variation search.
//!
//! It is selective. It tries the moves that a [`Survey`] lists, searches late ones less deeply,
//! and answers a threat without using up depth.

use std::cell::RefCell;
use std::time::Instant;

use super::survey::{MAX_JUMPS, Survey};
use crate::budget::{Budget, unless_spent};
use crate::engine::table::{Bound, Entry, Table};
use crate::engine::{Limits, Score};
use crate::error::Result;
use crate::random::{self, Rng};
use crate::rules::{Move, Point, Position};
use crate::tactics::{self, win};
use crate::workers::Workers;

/// The deepest iteration.
pub const MAX_DEPTH: u8 = 60;
/// The longest line, answers to threats included.
const MAX_PLY: usize = 100;
/// How many jumps are looked at in the root.
const MAX_ROOT_JUMPS: usize = 512;
/// Reverse futility pruning: within this depth of the leaves, a position that leads by the margin
/// for each turn of depth is not searched.
const FUTILITY_DEPTH: i32 = 3;
const FUTILITY_MARGIN: i32 = 48;
/// The history heuristic: a point's count lies within this, either way...
const MAX_HISTORY: i32 = 1024;
/// ...and at its highest adds this much to the priority of a placement there.
const MAX_HISTORY_BONUS: i32 = 295;

/// The nodes that a search makes room for. They size its table and the exact solver's share, and so
/// decide its play: these numbers are part of the engine, and no estimate to keep up to date.
pub fn planned_nodes(limits: &Limits) -> u64 {
    let by_depth = limits.depth.map(|depth| 3_u64.saturating_pow(depth.into()).saturating_mul(30));
    let by_time = limits.time.map(|time| (time.as_secs_f64() * 1.5e6) as u64);
    [by_depth, by_time, limits.nodes].into_iter().flatten().min().unwrap_or(u64::MAX)
}

#[derive(Clone, Debug)]
pub struct Analysis {
    /// The best move, then the play that is expected to follow.
    pub line: Vec<Move>,
    pub score: Score,
    /// The last iteration that was finished.
    pub depth: u8,
    pub nodes: u64,
}

/// One thread's memory, kept between searches.
#[derive(Default)]
struct Workspace {
    table: Table,
    /// One for each ply.
    surveys: Vec<Survey>,
    /// For each side and point, how often a man there refuted something.
    history: Vec<i32>,
}

thread_local!(static WORKSPACE: RefCell<Workspace> = RefCell::default());

/// Searches a game that is not over. `rng` breaks ties between moves.
pub fn analyse(
    position: &Position,
    limits: &Limits,
    rng: &mut Rng,
    workers: &Workers,
) -> Result<Analysis> {
    position.require_ongoing()?;
    let deadline = limits.time.map(|time| Instant::now() + time);
    let budget = Budget::new(limits.nodes.unwrap_or(u64::MAX), deadline, workers);
    // Taken out rather than borrowed, since a signal handler may search in the middle of a search.
    let mut space = WORKSPACE.take();
    space.table.begin(planned_nodes(limits));
    space.surveys.resize_with(MAX_PLY + 1, || Survey::new(position));
    space.history.clear();
    space.history.resize(2 * Point::COUNT, 0);
    let exact_nodes = (planned_nodes(limits) / 4).min(1 << 20);
    let mut search =
        Search { space, budget, root_key: position.key().short(), exact_nodes, last_ply: 0 };
    let analysis = search.deepen(position, limits.depth.unwrap_or(MAX_DEPTH), rng);
    WORKSPACE.set(search.space);
    analysis
}

struct Search<'a> {
    space: Workspace,
    budget: Budget<'a>,
    root_key: u64,
    /// What the exact solver may spend at the root of a crowded board.
    exact_nodes: u64,
    /// Where even threats are no longer followed, in this iteration.
    last_ply: usize,
}

impl Search<'_> {
    fn deepen(&mut self, position: &Position, max_depth: u8, rng: &mut Rng) -> Result<Analysis> {
        if let Some(win) = self.look_at_root(position)? {
            return Ok(Analysis {
                line: vec![win],
                score: Score::win_in(1),
                depth: 1,
                nodes: self.budget.used().max(1),
            });
        }
        let root = &mut self.space.surveys[0];
        root.list(MAX_ROOT_JUMPS, true);
        random::shuffle(rng, &mut root.candidates);
        root.candidates.sort_by_key(|candidate| -candidate.priority);
        let (mut score, mut depth) = (root.score(), 0);
        while depth < max_depth && score.turns_to_end().is_none_or(|turns| turns > depth.into()) {
            if unless_spent(self.search_root(i32::from(depth) + 1, &mut score))?.is_none() {
                break;
            }
            depth += 1;
        }
        Ok(Analysis { line: self.line(), score, depth, nodes: self.budget.used() })
    }

    /// Surveys the root, with the exact solver where that is not enough, and gives any win.
    fn look_at_root(&mut self, position: &Position) -> Result<Option<Move>> {
        let (root, budget, nodes) =
            (&mut self.space.surveys[0], &mut self.budget, self.exact_nodes);
        root.look(position, MAX_ROOT_JUMPS);
        if let Some(hops) = root.win() {
            return Ok(Some(Move::from_hops(hops)));
        } else if root.is_complete() {
            return Ok(None);
        }
        let mut solve = |solver: fn(&Position, &mut Budget) -> Result<Option<win::Win>>| {
            unless_spent(budget.attempt(nodes, |budget| solver(position, budget)))
                .map(|win| win.flatten().flatten())
        };
        if let Some(hops) = solve(win::winning_jump)? {
            return Ok(Some(Move::from_hops(&hops)));
        } else if let Some(hops) = solve(tactics::threat)? {
            root.note_threat(hops);
        }
        Ok(None)
    }

    /// One iteration. The best move so far is kept first, and its score in `best`.
    fn search_root(&mut self, depth: i32, best: &mut Score) -> Result<()> {
        self.last_ply = (2 * depth as usize + 4).min(MAX_PLY);
        let mut alpha = -Score::WON;
        for index in 0..self.space.surveys[0].candidates.len() {
            let score = self.try_move(
                self.root_key,
                0,
                index,
                depth - 1,
                reduction(depth, index),
                alpha,
                Score::WON,
            )?;
            if score > alpha {
                (alpha, *best) = (score, score);
                self.space.surveys[0].candidates[..=index].rotate_right(1);
            }
        }
        Ok(())
    }

    /// The score of candidate `index` at `ply`, if it lies between `alpha` and `beta`.
    #[allow(clippy::too_many_arguments)]
    fn try_move(
        &mut self,
        key: u64,
        ply: usize,
        index: usize,
        depth: i32,
        reduction: i32,
        alpha: Score,
        beta: Score,
    ) -> Result<Score> {
        let survey = &self.space.surveys[ply];
        let candidate = &survey.candidates[index];
        let (after, key) = (survey.after(candidate), key ^ candidate.change);
        if index > 0 {
            let mut score = -self.search(
                &after,
                key,
                ply + 1,
                (depth - reduction).max(0),
                -(alpha + 1),
                -alpha,
            )?;
            if score > alpha && reduction > 0 && depth > 0 {
                score = -self.search(&after, key, ply + 1, depth, -(alpha + 1), -alpha)?;
            }
            if score <= alpha || score >= beta {
                return Ok(score);
            }
        }
        Ok(-self.search(&after, key, ply + 1, depth, -beta, -alpha)?)
    }

    fn search(
        &mut self,
        position: &Position,
        key: u64,
        ply: usize,
        depth: i32,
        mut alpha: Score,
        beta: Score,
    ) -> Result<Score> {
        self.budget.spend(1)?;
        let win_now = Score::win_in(ply as i32 + 1);
        if let Some(winner) = position.winner() {
            let won = Score::win_in(ply as i32);
            return Ok(if winner == position.turn() { won } else { -won });
        } else if alpha >= win_now {
            return Ok(win_now);
        }
        let known = if depth > 0 { self.space.table.get(key) } else { None };
        if let Some(entry) =
            known.filter(|entry| i32::from(entry.depth) >= depth && beta - alpha == 1)
        {
            // The table counts a win from its own position, and the search from the root.
            let score = Score::from_bits(entry.score).counted_from(-(ply as i32));
            match entry.bound {
                Bound::AtLeast if score < beta => {}
                Bound::AtMost if score > alpha => {}
                _ => return Ok(score),
            }
        }
        if self.look(position, ply)? {
            return Ok(win_now);
        }
        let survey = &mut self.space.surveys[ply];
        let (threatened, static_score) = (survey.is_threatened(), survey.score());
        let is_null_window = beta - alpha == 1 && beta.abs() < Score::MAX_ADVANTAGE;
        let leads_safely = is_null_window
            && depth <= FUTILITY_DEPTH
            && static_score - beta >= FUTILITY_MARGIN * depth;
        if ply >= self.last_ply || !threatened && (depth == 0 || leads_safely) {
            return Ok(static_score);
        }

        survey.list(MAX_JUMPS, false);
        let history = position.turn() as usize * Point::COUNT;
        for candidate in &mut survey.candidates {
            if known.is_some_and(|entry| entry.best == candidate.id) {
                candidate.priority = i32::MAX;
            } else if let Some(point) = candidate.placement() {
                candidate.priority +=
                    self.space.history[history + point.index()] * MAX_HISTORY_BONUS / MAX_HISTORY;
            }
        }
        survey.candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.priority));

        let count = survey.candidates.len();
        let (mut best, mut best_index, first_alpha) = (-Score::WON, 0, alpha);
        for index in 0..count {
            if !threatened && best > -Score::MAX_ADVANTAGE && index as i32 >= 3 + 3 * depth {
                break;
            }
            let (left, reduction) =
                if threatened { (depth, 0) } else { (depth - 1, reduction(depth, index)) };
            let score = self.try_move(key, ply, index, left, reduction, alpha, beta)?;
            if score > best {
                (best, best_index, alpha) = (score, index, alpha.max(score));
            }
            if score >= beta {
                self.remember_refutation(history, ply, index, depth);
                break;
            }
        }
        let bound = match best {
            _ if best >= beta => Bound::AtLeast,
            _ if best <= first_alpha => Bound::AtMost,
            _ => Bound::Exact,
        };
        let id = self.space.surveys[ply].candidates[best_index].id;
        let score = best.counted_from(ply as i32).to_bits();
        self.space.table.put(key, Entry { score, depth: depth as i8, bound, best: id });
        Ok(best)
    }

    /// Surveys a position below the root, and says whether its mover wins at once.
    fn look(&mut self, position: &Position, ply: usize) -> Result<bool> {
        let survey = &mut self.space.surveys[ply];
        survey.look(position, MAX_JUMPS);
        if survey.win().is_some() || survey.is_complete() || ply > 1 {
            return Ok(survey.win().is_some());
        }
        // A win overlooked here would be the opponent's very next move.
        let win = self
            .budget
            .attempt(self.exact_nodes / 16, |budget| win::winning_jump(position, budget))?;
        Ok(win.flatten().is_some())
    }

    /// Moves the history of the refutation up, and of the placements tried before it down.
    fn remember_refutation(&mut self, history: usize, ply: usize, index: usize, depth: i32) {
        let step = (27 * depth * depth).min(MAX_HISTORY / 2);
        for (tried, candidate) in self.space.surveys[ply].candidates[..=index].iter().enumerate() {
            if let Some(point) = candidate.placement() {
                let count = &mut self.space.history[history + point.index()];
                *count += if tried == index { step } else { -step } - *count * step / MAX_HISTORY;
            }
        }
    }

    /// The best move, and what the table remembers of the play after it.
    fn line(&mut self) -> Vec<Move> {
        let survey = &mut self.space.surveys[0];
        let (mut line, mut key, mut next) = (Vec::new(), self.root_key, Some(survey.candidates[0]));
        while let Some(candidate) = next.take() {
            line.push(survey.to_move(&candidate));
            let position = survey.after(&candidate);
            key ^= candidate.change;
            if position.is_over() || line.len() >= self.last_ply {
                break;
            }
            survey.look(&position, MAX_JUMPS);
            if let Some(hops) = survey.win() {
                line.push(Move::from_hops(hops));
            } else if let Some(entry) = self.space.table.get(key) {
                survey.list(MAX_JUMPS, false);
                next =
                    survey.candidates.iter().find(|candidate| candidate.id == entry.best).copied();
            }
        }
        line
    }
}

/// How much less deeply the move in place `index` is searched at first.
fn reduction(depth: i32, index: usize) -> i32 {
    ((depth.max(1) as u32 * 2 - 1).ilog2() * (index as u32).max(1).ilog2()) as i32 * 2 / 5
}
