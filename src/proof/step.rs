//! What a proof is made of.

use crate::rules::{Bitboard, Move, Position};

/// Names a step, or its mirror image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer(pub u32);

impl Answer {
    pub fn new(step: usize, is_mirrored: bool) -> Self {
        Self((step as u32) << 1 | u32::from(is_mirrored))
    }

    pub fn step(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_mirrored(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The claim that the winner needs at most `turns` more turns of their own, in `position` and in
/// every other that differs from it only by men outside `zone`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// It has no men outside the zone.
    pub position: Position,
    pub zone: Bitboard,
    /// The winner's move. There is none if the loser is to move, as only in the first position.
    pub mv: Option<Move>,
    pub turns: u16,
    /// For each defence, one of these covers the position that it leads to.
    pub answers: Box<[Answer]>,
}

/// What a step claims, the way round that an answer takes it.
#[derive(Clone, Copy)]
pub struct Claim {
    pub answer: Answer,
    pub position: Position,
    pub zone: Bitboard,
    pub turns: u16,
}

impl Claim {
    pub fn of(steps: &[Step], answer: Answer) -> Self {
        let Step { mut position, mut zone, turns, .. } = steps[answer.step()];
        if answer.is_mirrored() {
            (position, zone) = (position.mirrored(), zone.mirrored(position.rules().cols()));
        }
        Self { answer, position, zone, turns }
    }

    pub fn covers(&self, position: &Position) -> bool {
        agree(&self.position, position, &self.zone)
    }
}

/// Whether `position` is `pattern` but for men outside `zone`.
#[inline]
pub fn agree(pattern: &Position, position: &Position, zone: &Bitboard) -> bool {
    let state = |position: &Position| (position.ball(), position.turn(), position.is_jumping());
    state(pattern) == state(position) && *position.men() & *zone == *pattern.men()
}
