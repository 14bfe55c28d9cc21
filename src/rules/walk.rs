//! A depth-first walk over the paths of a jump.

use super::{Bitboard, Directions, Hop, Point, Position, Rules, Side};

/// Visits every path, one hop at a time, forward hops first.
///
/// The caller drives it, so it can stop or prune at any moment. Its only memory is the current
/// path, which grows as needed and is kept by [`Walk::restart`].
#[derive(Clone, Debug)]
pub struct Walk {
    rules: Rules,
    mover: Side,
    men: Bitboard,
    ball: Point,
    untried: Directions,
    path: Vec<Hop>,
    /// For each hop of the path, the directions left to try in its place.
    alternatives: Vec<Directions>,
}

impl Walk {
    pub fn new(position: &Position) -> Self {
        Self {
            rules: position.rules(),
            mover: position.turn(),
            men: *position.men(),
            ball: position.ball(),
            untried: position.hops(),
            path: Vec::new(),
            alternatives: Vec::new(),
        }
    }

    /// Begins again from another position, without allocating.
    #[inline]
    pub fn restart(&mut self, position: &Position) {
        (self.rules, self.mover) = (position.rules(), position.turn());
        (self.men, self.ball, self.untried) = (*position.men(), position.ball(), position.hops());
        self.path.clear();
        self.alternatives.clear();
    }

    /// Moves to the next path, which is one hop longer than some earlier one.
    /// Returns false when there is none.
    #[inline(always)]
    pub fn advance(&mut self) -> bool {
        loop {
            while let Some(dir) = self.untried.pop_forward(self.mover) {
                if let Some(hop) = self.rules.hop(&self.men, self.ball, dir) {
                    self.path.push(hop);
                    self.alternatives.push(self.untried);
                    hop.over().for_each(|man| self.men.toggle(man));
                    self.ball = hop.to;
                    self.untried = self.rules.adjacent_men(&self.men, self.ball);
                    return true;
                }
            }
            let (Some(hop), Some(untried)) = (self.path.pop(), self.alternatives.pop()) else {
                return false;
            };
            hop.over().for_each(|man| self.men.toggle(man));
            (self.ball, self.untried) = (hop.from, untried);
        }
    }

    /// Skips every path that extends the current one.
    pub fn prune(&mut self) {
        self.untried = Directions::NONE;
    }

    /// Whether the current path is a whole jump.
    #[inline]
    pub fn may_stop(&self) -> bool {
        self.rules.may_stop(&self.men, self.ball)
    }

    pub fn ball(&self) -> Point {
        self.ball
    }

    pub fn men(&self) -> &Bitboard {
        &self.men
    }

    pub fn path(&self) -> &[Hop] {
        &self.path
    }

    /// The position if the turn ends here.
    pub fn outcome(&self) -> Position {
        Position::new_unchecked(self.rules, self.ball, self.men, !self.mover)
    }
}
