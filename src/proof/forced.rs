//! Whether the mover wins within so many turns, decided exactly.
//!
//! It is a plain search of every move by both sides, less those that a zone shows to change
//! nothing. The network only says which to try first.

use super::patterns::Patterns;
use super::zone::{self, ZonedJumps};
use crate::budget::Budget;
use crate::engine::learned::Network;
use crate::error::Result;
use crate::rules::{Bitboard, Move, Point, Position, Side, Visit};
use crate::tactics::win;

/// The longest win that can be asked for, which bounds the depth of the search.
pub const MAX_TURNS: u8 = 25;
/// The memory for what is known. When it is full, the search forgets it all.
const MOST_BYTES: usize = 100 << 20;
/// What a position and a look at the network cost, in the hops that a budget counts.
const POSITION_COST: u64 = 2;
const NETWORK_COST: u64 = 32;

/// Whether the attacker wins in time, here and in each position that agrees on the zone.
#[derive(Clone, Copy)]
struct Verdict {
    wins: bool,
    zone: Bitboard,
}

/// A verdict with the attacker to move.
struct Known {
    verdict: Verdict,
    men: Bitboard,
    turns: u8,
}

/// Answers questions about one position, and reuses what it has learned from one to the next.
pub struct Forced<'a> {
    network: &'a Network,
    root: Position,
    known: Vec<Known>,
    patterns: Patterns,
}

/// The moves of one position, as far as they have failed.
struct Failures {
    /// The placements that may yet do better.
    untried: Bitboard,
    zone: Bitboard,
    /// Whether some placement failed outside its own zone, as one on any such point would.
    is_local: bool,
}

impl<'a> Forced<'a> {
    /// The mover of `position` is the attacker.
    pub fn new(network: &'a Network, position: &Position) -> Self {
        Self { network, root: *position, known: Vec::new(), patterns: Patterns::default() }
    }

    /// A first move of the quickest win within `most` turns, and how many that win takes.
    pub fn quickest(&mut self, most: u8, budget: &mut Budget) -> Result<Option<(Move, u8)>> {
        let root = self.root;
        if root.is_over() {
            return Ok(None);
        } else if let Some(hops) = win::winning_jump(&root, budget)? {
            return Ok(Some((Move::from_hops(&hops), 1)));
        }
        for turns in 2..=most {
            if let (Some(mv), _) = self.try_moves(&root, turns, budget)? {
                return Ok(Some((mv, turns)));
            }
        }
        Ok(None)
    }

    /// Every move that wins within `turns`, of at least 2, in the order of [`Position::visit_successors`].
    pub fn winning_moves(&mut self, turns: u8, budget: &mut Budget) -> Result<Vec<Move>> {
        let (root, mut found) = (self.root, Vec::new());
        root.visit_successors(|next| {
            if self.decide(&next.position(), turns - 1, budget)?.wins {
                found.push(next.to_move());
            }
            Ok(Visit::Continue)
        })?;
        Ok(found)
    }

    fn attacker(&self) -> Side {
        self.root.turn()
    }

    /// The attacker has `turns` left, at least one.
    fn decide(&mut self, position: &Position, turns: u8, budget: &mut Budget) -> Result<Verdict> {
        budget.spend(POSITION_COST)?;
        if let Some(winner) = position.winner() {
            return Ok(Verdict { wins: winner == self.attacker(), zone: Bitboard::EMPTY });
        }
        let attacks = position.turn() == self.attacker();
        let (wins_now, zone) = zone::of_winning_jump(position, budget)?;
        if wins_now || attacks && turns == 1 {
            return Ok(Verdict { wins: wins_now && attacks, zone });
        } else if let Some(verdict) = attacks.then(|| self.recall(position, turns)).flatten() {
            return Ok(verdict);
        }
        let (mv, zone) = self.try_moves(position, turns, budget)?;
        let verdict = Verdict { wins: mv.is_some() == attacks, zone };
        if attacks {
            self.remember(position, turns, verdict);
        }
        Ok(verdict)
    }

    /// A move with which the mover has their way, if there is one, and the zone of that answer.
    fn try_moves(
        &mut self,
        position: &Position,
        turns: u8,
        budget: &mut Budget,
    ) -> Result<(Option<Move>, Bitboard)> {
        let attacks = position.turn() == self.attacker();
        if attacks && let Some(zone) = out_of_reach(position, turns) {
            return Ok((None, zone));
        }
        let left = turns - u8::from(attacks);
        let mut likely = Vec::new();
        if left >= 2 {
            budget.spend(NETWORK_COST)?;
            likely = self.network.instinct(position).1;
        }
        let free = position.placements();
        let mut failures = Failures { untried: free, zone: Bitboard::EMPTY, is_local: false };
        // If the likeliest move fails, the failure of an idle one rules out most of the others.
        if let Some(point) = idle(position, &free) {
            likely.insert(likely.len().min(1), Move::Place(point));
        }
        for mv in likely {
            let zone = match mv {
                Move::Place(point) => {
                    self.try_placement(position, point, left, &mut failures, budget)?
                }
                Move::Jump(_) if !attacks => {
                    let (after, zone) = zone::play(position, &mv)?;
                    let verdict = self.decide(&after, left, budget)?;
                    (!verdict.wins).then(|| zone | verdict.zone)
                }
                _ => None,
            };
            if let Some(zone) = zone {
                return Ok((Some(mv), zone));
            }
        }
        while let Some(point) = idle(position, &failures.untried) {
            if let Some(zone) = self.try_placement(position, point, left, &mut failures, budget)? {
                return Ok((Some(Move::Place(point)), zone));
            }
        }
        let mut outcomes = ZonedJumps::new(position);
        while let Some(walk) = outcomes.advance(budget)? {
            let after = walk.outcome();
            let Verdict { wins, mut zone } = self.decide(&after, left, budget)?;
            if wins == attacks {
                zone::add_jump(&mut zone, walk.path(), &after);
                return Ok((Some(Move::from_hops(walk.path())), zone));
            }
            failures.zone = failures.zone | zone;
        }
        // Otherwise it may matter that a point far away is taken, since there is no pass.
        let whole = position.rules().points();
        Ok((None, if failures.is_local { failures.zone | outcomes.zone } else { whole }))
    }

    /// The zone of a placement with which the mover has their way.
    fn try_placement(
        &mut self,
        position: &Position,
        point: Point,
        left: u8,
        failures: &mut Failures,
        budget: &mut Budget,
    ) -> Result<Option<Bitboard>> {
        if !failures.untried.contains(point) {
            return Ok(None);
        }
        let mut after = *position;
        after.place_unchecked(point);
        let Verdict { wins, mut zone } = self.decide(&after, left, budget)?;
        if wins == (position.turn() == self.attacker()) {
            zone.insert(point);
            return Ok(Some(zone));
        }
        failures.untried.toggle(point);
        failures.zone = failures.zone | zone;
        if !zone.contains(point) {
            (failures.untried, failures.is_local) = (failures.untried & zone, true);
        }
        Ok(None)
    }

    fn recall(&self, position: &Position, turns: u8) -> Option<Verdict> {
        let mut best: Option<&Verdict> = None;
        self.patterns.visit(position, |index| {
            let Known { verdict, men, turns: known } = &self.known[index];
            let applies = if verdict.wins { *known <= turns } else { *known >= turns };
            if applies
                && *position.men() & verdict.zone == *men
                && best.is_none_or(|best| verdict.zone.len() < best.zone.len())
            {
                best = Some(verdict);
            }
        });
        best.copied()
    }

    fn remember(&mut self, position: &Position, turns: u8, verdict: Verdict) {
        if 2 * self.known.len() * size_of::<Known>() + self.patterns.bytes() > MOST_BYTES {
            (self.known, self.patterns) = (Vec::new(), Patterns::default());
        }
        let men = *position.men() & verdict.zone;
        self.patterns.insert(self.known.len(), position.ball(), &men);
        self.known.push(Known { verdict, men, turns });
    }
}

/// One of `points` that is unlikely to matter: near the goal line that is farther from the ball,
/// and at the end of its row that is.
fn idle(position: &Position, points: &Bitboard) -> Option<Point> {
    let (rules, ball, rows) = (position.rules(), position.ball(), points.occupied_rows());
    let (first, last) = (rows.trailing_zeros(), rows.checked_ilog2()?);
    let row = if 2 * ball.row() > rules.rows() { first } else { last } as usize;
    Some(position.far_end(points, row))
}

/// The zone of a position whose mover cannot win in `turns` because too many rows are empty.
///
/// The ball crosses two empty rows only once a man is put on them, which takes a turn. The
/// defender needs only somewhere else to put their own men.
fn out_of_reach(position: &Position, turns: u8) -> Option<Bitboard> {
    let (rules, mover, turns) = (position.rules(), position.turn(), usize::from(turns));
    let (taken, mut gaps, mut count) = (position.men().occupied_rows(), 0_u32, 0);
    for row in (rules.progress(position.ball(), mover) + 1..rules.rows()).rev() {
        let pair = 1 << rules.row_seen_by(row, mover) | 1 << rules.row_seen_by(row + 1, mover);
        if pair & (taken | gaps) == 0 && count < turns {
            (gaps, count) = (gaps | pair, count + 1);
        }
    }
    if count < turns {
        return None;
    }
    let mut zone = Bitboard::from_rows(|row| if gaps >> row & 1 == 1 { u32::MAX } else { 0 });
    // Each turn of either side uses up at most one of them.
    for _ in 0..2 * turns {
        zone.insert(idle(position, &(position.placements() - zone))?);
    }
    Some(zone)
}
