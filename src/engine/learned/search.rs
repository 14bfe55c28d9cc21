//! One thread's principal variation search, for one iteration.
//!
//! Threads share the table, and put off a move that another is searching (after Weill, 1996).

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::candidates::{Candidate, Group};
use super::corrections::Corrections;
use super::depth::*;
use super::judge::Judge;
use super::notes::Notes;
use super::reader::Ranked;
use super::root::Root;
use super::table::{Entry, Table};
use crate::budget::Budget;
use crate::engine::Score;
use crate::engine::table::Bound;
use crate::error::{Error, Result};
use crate::rules::{Key, Move, Position};

/// The longest line.
pub const MAX_PLY: usize = 160;

/// A move of the root, and what it leads to.
#[derive(Clone, Debug)]
pub struct Variation {
    /// Its index among the root's moves.
    pub index: usize,
    pub score: Score,
    pub line: Vec<Move>,
}

/// What the threads of an iteration have in common.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub root: &'a Root,
    pub table: &'a Table,
    pub notes: &'a Notes,
    /// Set by the first of several threads to finish. A thread that is alone has none.
    pub finished: Option<&'a AtomicBool>,
}

/// Each thread writes to its own at every node, so no two share a cache line.
#[repr(align(128))]
pub struct Search<'a> {
    pub judge: Judge<'a>,
    pub corrections: Corrections,
    pub budget: Budget<'a>,
    /// For the exact solver.
    pub exact: Budget<'a>,
    /// The keys of the game's earlier positions, and then of the line that is being searched.
    pub trail: Vec<u64>,
    /// The best line from the position that was last searched with an open window, last move first.
    pub line: Vec<Move>,
}

/// The scores that matter lie strictly between these.
#[derive(Clone, Copy)]
struct Window {
    alpha: Score,
    beta: Score,
}

impl Window {
    fn is_open(self) -> bool {
        self.beta - self.alpha > 1
    }

    /// The one that asks only whether a score is above `alpha`.
    fn closed(self) -> Self {
        Self { beta: self.alpha + 1, ..self }
    }

    fn of_opponent(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }
}

/// A position of the line that is being searched.
#[derive(Clone, Copy)]
struct Node<'a> {
    position: &'a Position,
    key: Key,
    ply: usize,
}

/// What the moves of a node have come to so far.
struct Best {
    score: Score,
    candidate: Option<Candidate>,
    /// Last move first.
    line: Vec<Move>,
    window: Window,
}

/// How far a node has come in its ranked moves, and the most that one of this group may cost.
struct Order {
    group: Group,
    index: usize,
    most: i32,
}

fn is_loss(score: Score) -> bool {
    score < -Score::MAX_ADVANTAGE
}

impl Search<'_> {
    /// Fills `best` with the `top` best moves, best first. If it is cut short, they are the best of
    /// those that it came to.
    pub fn search_root(
        &mut self,
        shared: Shared,
        depth: i32,
        top: usize,
        best: &mut Vec<Variation>,
    ) -> Result<()> {
        let (root, trail) = (shared.root, self.trail.len());
        let (mut fresh, mut put_off) = (0..root.moves.len(), VecDeque::new());
        while let Some((index, may_wait)) =
            fresh.next().map(|index| (index, true)).or_else(|| put_off.pop_front())
        {
            let (own, worst) = (&root.moves[index], best.get(top - 1).map(|last| last.score));
            if worst.is_some_and(|worst| !is_loss(worst))
                && cost(own.surprise) > depth + ROOT_OVERDRAFT
            {
                continue;
            }
            let after = root.position.play(&own.mv)?;
            let node = Node { position: &after, key: after.key(), ply: 1 };
            if may_wait
                && worst.is_some()
                && shared.finished.is_some()
                && shared.table.is_busy(node.key)
            {
                put_off.push_back((index, false));
                continue;
            }
            let window = Window { alpha: worst.unwrap_or(-Score::WON), beta: Score::WON };
            let tried = self.try_move(shared, node, depth, own.surprise, window, worst.is_none());
            self.trail.truncate(trail);
            let mut score = tried?;
            if score <= window.alpha {
                continue;
            }
            let mut line: Vec<Move> =
                [own.mv.clone()].into_iter().chain(self.line.drain(..).rev()).collect();
            if let Some(win) = own.refutation(&after, &mut self.exact)? {
                (score, line) = (-Score::win_in(2), vec![own.mv.clone(), win.clone()]);
            }
            best.insert(
                best.partition_point(|other| other.score >= score),
                Variation { index, score, line },
            );
            best.truncate(top);
        }
        Ok(())
    }

    /// The score of the move that leads to `node`, from a position that had `depth` left.
    #[inline]
    fn try_move(
        &mut self,
        shared: Shared,
        node: Node,
        depth: i32,
        surprise: i32,
        window: Window,
        is_first: bool,
    ) -> Result<Score> {
        // A move that turns out to matter never costs more than a turn.
        let (reduced, full) = (depth - cost(surprise), depth - cost(surprise).min(TURN));
        if !is_first {
            let announces = shared.finished.is_some() && depth >= SHARED_DEPTH;
            let closed = window.closed().of_opponent();
            if announces {
                shared.table.set_busy(node.key, true);
            }
            let mut score = -self.search(shared, node, reduced, closed)?;
            if score > window.alpha && reduced < full {
                score = -self.search(shared, node, full, closed)?;
            }
            if announces {
                shared.table.set_busy(node.key, false);
            }
            if score <= window.alpha || score >= window.beta {
                return Ok(score);
            }
        }
        Ok(-self.search(shared, node, full, window.of_opponent())?)
    }

    fn search(&mut self, shared: Shared, node: Node, depth: i32, window: Window) -> Result<Score> {
        let Node { position, key, ply } = node;
        if depth > 0 {
            shared.table.expect(key);
        }
        self.budget.spend(1)?;
        if shared.finished.is_some_and(|finished| finished.load(Relaxed)) {
            return Err(Error::Stopped);
        } else if window.is_open() {
            self.line.clear();
        }
        let win_now = Score::win_in(ply as i32 + 1);
        if let Some(winner) = position.winner() {
            let won = Score::win_in(ply as i32);
            return Ok(if winner == position.turn() { won } else { -won });
        } else if window.alpha >= win_now {
            return Ok(win_now);
        } else if self.trail.iter().fold(false, |any, &earlier| any | (earlier == key.short())) {
            return Ok(Score::default());
        }
        let glance = self.judge.glance(shared.notes, position, key, ply);
        if glance.score == Score::win_in(1) {
            if window.is_open() {
                self.line.extend(self.judge.win(position, ply));
            }
            return Ok(win_now);
        }
        let floor = if glance.is_threatened { -THREAT_DEPTH } else { 0 };
        let guess = self.corrections.correct(glance.jumps, glance.score);
        if depth <= floor || ply == MAX_PLY {
            return Ok(guess);
        }
        let known = shared.table.get(key);
        // An open window takes nothing on trust, so that its line leads to its score.
        if !window.is_open() {
            if let Some(entry) = known.filter(|entry| entry.depth >= depth) {
                // The table counts a win from its own position, and the search from the root.
                let score = entry.score.counted_from(-(ply as i32));
                match entry.bound {
                    Bound::AtLeast if score < window.beta => {}
                    Bound::AtMost if score > window.alpha => {}
                    _ => return Ok(score),
                }
            }
            if !glance.is_threatened
                && !is_loss(window.beta)
                && guess - window.beta >= futility_margin(depth)
            {
                return Ok(guess);
            }
        }

        let mut best = Best { score: -Score::WON, candidate: None, line: Vec::new(), window };
        let first = known.and_then(|entry| entry.best);
        self.trail.push(key.short());
        self.try_moves(shared, node, depth, floor, first, &mut best)?;
        self.trail.pop();
        let bound = match best.score {
            score if score >= window.beta => Bound::AtLeast,
            score if score <= window.alpha => Bound::AtMost,
            _ => Bound::Exact,
        };
        self.corrections.learn(glance.jumps, glance.score, best.score, bound, depth);
        let kept = if bound == Bound::AtMost { first } else { best.candidate };
        shared.table.put(
            key,
            Entry { score: best.score.counted_from(ply as i32), depth, bound, best: kept },
        );
        if window.is_open() {
            self.line = best.line;
        }
        Ok(best.score)
    }

    /// Tries `first`, and then the moves that are likely enough, until one is good enough.
    #[inline]
    fn try_moves(
        &mut self,
        shared: Shared,
        node: Node,
        depth: i32,
        floor: i32,
        first: Option<Candidate>,
        best: &mut Best,
    ) -> Result<()> {
        let Node { position, ply, .. } = node;
        if let Some(first) = first {
            let mut near = (0..)
                .map_while(|at| self.judge.ranked(shared.notes, position, ply, Group::Near, at));
            let surprise = match near.find(|ranked| ranked.candidate() == first) {
                Some(own) => own.surprise(),
                None => self.judge.idle_surprise(ply) + LEAST_FAR_SURPRISE,
            };
            let own = Ranked::new(first, surprise * KEPT_SURPRISE / 16);
            if self.consider(shared, node, depth, own, best, None)? {
                return Ok(());
            }
        }
        let may_put_off = shared.finished.is_some() && depth >= SHARED_DEPTH;
        let mut put_off = Vec::new();
        let mut order = Order { group: Group::Near, index: 0, most: depth - floor + OVERDRAFT };
        while let Some(ranked) =
            self.next_move(shared, node, depth, is_loss(best.score), &mut order)
        {
            let put_off = may_put_off.then_some(&mut put_off);
            if Some(ranked.candidate()) != first
                && self.consider(shared, node, depth, ranked, best, put_off)?
            {
                return Ok(());
            }
        }
        for ranked in put_off {
            if self.consider(shared, node, depth, ranked, best, None)? {
                return Ok(());
            }
        }
        if is_loss(best.score) && floor == 0 && depth >= THOROUGH_DEPTH {
            // Those that have been tried cost a node each, since the table has them.
            for point in position.seen_by_mover().placements().iter() {
                let ranked = Ranked::new(Candidate::place(point), Ranked::MOST_SURPRISE);
                if self.consider(shared, node, depth, ranked, best, None)? || !is_loss(best.score) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The next move that is likely enough. Any near one is, while all so far lose.
    #[inline]
    fn next_move(
        &mut self,
        shared: Shared,
        node: Node,
        depth: i32,
        is_lost: bool,
        order: &mut Order,
    ) -> Option<Ranked> {
        let Node { position, ply, .. } = node;
        if order.group == Group::Near {
            let near = self.judge.ranked(shared.notes, position, ply, Group::Near, order.index);
            order.index += 1;
            if near.is_some_and(|near| is_lost || cost(near.surprise()) <= order.most) {
                return near;
            }
            *order = Order { group: Group::Far, index: 0, most: depth + FAR_OVERDRAFT };
        }
        let idle = self.judge.idle_surprise(ply);
        if cost(idle + LEAST_FAR_SURPRISE) > order.most {
            return None;
        }
        let far =
            self.judge.ranked(shared.notes, position, ply, Group::Far, order.index)?.after(idle);
        order.index += 1;
        (cost(far.surprise()) <= order.most).then_some(far)
    }

    /// Searches one move, unless it can be put off. True if no other need be tried.
    #[inline]
    fn consider(
        &mut self,
        shared: Shared,
        node: Node,
        depth: i32,
        ranked: Ranked,
        best: &mut Best,
        put_off: Option<&mut Vec<Ranked>>,
    ) -> Result<bool> {
        let (Node { position, key, ply }, candidate) = (node, ranked.candidate());
        let mut after = *position;
        let change = candidate.play(&mut after, || self.judge.survey(position, ply));
        let (next, is_first) =
            (Node { position: &after, key: key ^ change, ply: ply + 1 }, best.candidate.is_none());
        self.judge.expect(shared.notes, next.key);
        if let Some(put_off) = put_off.filter(|_| !is_first && shared.table.is_busy(next.key)) {
            put_off.push(ranked);
            return Ok(false);
        }
        let score = self.try_move(shared, next, depth, ranked.surprise(), best.window, is_first)?;
        if score > best.score {
            (best.score, best.candidate) = (score, Some(candidate));
        }
        if score > best.window.alpha && score < best.window.beta {
            best.window.alpha = score;
            std::mem::swap(&mut best.line, &mut self.line);
            best.line.push(candidate.to_move(position, || self.judge.survey(position, ply)));
        }
        Ok(score >= best.window.beta)
    }
}
