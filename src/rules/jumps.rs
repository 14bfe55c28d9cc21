//! Lazy generation of whole jumps.

use rustc_hash::FxHashSet;

use super::{Key, Move, Position, Walk};
use crate::error::{Result, refuse};
use crate::memory;

/// The ways to end the turn with the ball: in mid-jump, a stop is one of them.
pub struct Jumps {
    walk: Walk,
    stop_comes_next: bool,
    visited: Option<VisitedBoards>,
}

/// The boards met so far, keyed by how they differ from the first.
#[derive(Default)]
struct VisitedBoards {
    boards: FxHashSet<Key>,
    keys: PathKeys,
}

/// For each hop of a walk's path, how the board then differs from the first.
#[derive(Default)]
pub struct PathKeys(Vec<Key>);

impl PathKeys {
    /// The key of the board that the walk has just come to. It must be shown every hop.
    #[inline]
    pub fn follow(&mut self, walk: &Walk) -> Key {
        let depth = walk.path().len() - 1;
        self.0.truncate(depth);
        let key = self.0.last().copied().unwrap_or_default() ^ Key::of_hop(walk.path()[depth]);
        self.0.push(key);
        key
    }
}

impl Jumps {
    /// The most boards that [`Jumps::distinct`] remembers, in about 200 MB.
    pub const MAX_BOARDS: usize = 5_000_000;

    /// Every path.
    pub fn paths(position: &Position) -> Self {
        Self { walk: Walk::new(position), stop_comes_next: position.may_stop(), visited: None }
    }

    /// One path for each outcome.
    pub fn distinct(position: &Position) -> Self {
        Self { visited: Some(VisitedBoards::default()), ..Self::paths(position) }
    }

    /// Moves to the next jump and lends the walk that stands on it.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<&Walk>> {
        if std::mem::take(&mut self.stop_comes_next) {
            return Ok(Some(&self.walk));
        }
        loop {
            if self.visited.as_ref().is_some_and(|visited| visited.boards.len() > Self::MAX_BOARDS)
            {
                refuse!(
                    Budget,
                    "the jumps of this position pass through more than {} boards, which is too \
                     many to tell apart; listing every path needs no memory",
                    Self::MAX_BOARDS
                );
            }
            if !self.walk.advance() {
                return Ok(None);
            }
            if let Some(visited) = &mut self.visited
                && !visited.is_new(&self.walk)?
            {
                self.walk.prune();
            } else if self.walk.may_stop() {
                return Ok(Some(&self.walk));
            }
        }
    }
}

impl VisitedBoards {
    fn is_new(&mut self, walk: &Walk) -> Result<bool> {
        let key = self.keys.follow(walk);
        self.boards.try_reserve(1).map_err(|_| memory::lacking("telling these jumps apart"))?;
        Ok(self.boards.insert(key))
    }
}

impl Iterator for Jumps {
    type Item = Result<Move>;

    fn next(&mut self) -> Option<Result<Move>> {
        self.advance().map(|walk| walk.map(|walk| Move::from_hops(walk.path()))).transpose()
    }
}
