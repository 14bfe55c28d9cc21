//! The positions that jumps lead to, without the paths.
//!
//! They are those of [`Jumps::distinct`](super::Jumps::distinct), in the same order. That one can
//! pause and lend its path. This one does neither and undoes no hop, which is 1.7 times as fast.

use rustc_hash::FxHashSet;

use super::{Bitboard, Directions, Key, Point, Position};
use crate::error::Result;
use crate::memory;

/// Lists the outcomes of one position after another.
pub struct Outcomes {
    /// Those of all the positions so far.
    pub found: Vec<Position>,
    max_outcomes: usize,
    max_boards: usize,
    /// How long `found` may grow for this position.
    end: usize,
    /// The boards that this position's jumps have met, keyed by the men gone and the ball.
    boards: FxHashSet<Key>,
}

/// A board that a jump has come to.
struct Reached<'a> {
    men: &'a Bitboard,
    ball: Point,
    hops: Directions,
    /// The key of the men that have gone.
    removed: Key,
}

impl Outcomes {
    /// What an error calls them when they do not fit in memory.
    pub const WHAT: &str = "so many jumps";

    /// Each position gets `max_outcomes` at most, from a search of at most `max_boards`.
    pub fn new(found: Vec<Position>, max_outcomes: usize, max_boards: usize) -> Self {
        Self { found, max_outcomes, max_boards, end: 0, boards: FxHashSet::default() }
    }

    /// Adds those of `start`. False if a limit cut them short.
    #[inline]
    pub fn add(&mut self, start: &Position) -> Result<bool> {
        self.end = self.found.len() + self.max_outcomes;
        self.boards.clear();
        self.boards.shrink_to(256); // Or each later clearing would pay for one crowded board.
        let first = Reached {
            men: start.men(),
            ball: start.ball(),
            hops: start.hops(),
            removed: Key::default(),
        };
        Ok((!start.may_stop() || self.keep(start, &first)?) && self.extend::<true>(start, first)?)
    }

    /// About how many boards the last position's jumps met.
    pub fn boards_met(&self) -> usize {
        self.boards.len()
    }

    /// Follows each hop from a board. Each takes a man, which bounds the depth.
    fn extend<const IS_FIRST: bool>(
        &mut self,
        start: &Position,
        mut from: Reached,
    ) -> Result<bool> {
        let rules = start.rules();
        while let Some(dir) = from.hops.pop_forward(start.turn()) {
            let hop = rules.hop(from.men, from.ball, dir).expect("the hop is legal");
            let (mut men, mut removed) = (*from.men, from.removed);
            for man in hop.over() {
                men.toggle(man);
                removed = removed ^ Key::man(man);
            }
            // Every other path takes a man that a first hop leaves, so that one is always new.
            if !IS_FIRST {
                self.boards.try_reserve(1).map_err(|_| memory::lacking(Self::WHAT))?;
                if !self.boards.insert(removed ^ Key::ball(hop.to)) {
                    continue;
                } else if self.boards.len() > self.max_boards {
                    return Ok(false);
                }
            }
            let next = Reached {
                men: &men,
                ball: hop.to,
                hops: rules.hop_directions(&men, hop.to),
                removed,
            };
            let is_last = next.hops.is_empty();
            if (is_last | !rules.must_continue()) && !self.keep(start, &next)?
                || !is_last && !self.extend::<false>(start, next)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// False if there is no room for it.
    #[inline(always)]
    fn keep(&mut self, start: &Position, end: &Reached) -> Result<bool> {
        if self.found.len() == self.end {
            return Ok(false);
        }
        memory::reserve(&mut self.found, 1, Self::WHAT)?;
        self.found.push(Position::with_hops(
            start.rules(),
            end.ball,
            *end.men,
            !start.turn(),
            end.hops,
        ));
        Ok(true)
    }
}
