//! The positions that one turn leads to.

use super::{Hop, Jumps, Move, Point, Position, Walk};
use crate::error::Result;

/// A turn that is shown to a visitor. Its move and its position are made only if asked for.
#[derive(Clone, Copy)]
pub enum Successor<'a> {
    /// A man on this point of this position.
    Placement(&'a Position, Point),
    /// The jump that the walk stands on.
    Jump(&'a Walk),
}

impl<'a> Successor<'a> {
    /// The position after the turn.
    #[inline]
    pub fn position(self) -> Position {
        match self {
            Self::Placement(&(mut position), point) => {
                position.place_unchecked(point);
                position
            }
            Self::Jump(walk) => walk.outcome(),
        }
    }

    pub fn to_move(self) -> Move {
        match self {
            Self::Placement(_, point) => Move::Place(point),
            Self::Jump(walk) => Move::from_hops(walk.path()),
        }
    }

    /// A placement and a stop have none.
    pub fn hops(self) -> &'a [Hop] {
        match self {
            Self::Placement(..) => &[],
            Self::Jump(walk) => walk.path(),
        }
    }
}

/// A visitor's answer. It can stop early, because jumps can be too many to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    Continue,
    Stop,
}

impl Visit {
    pub fn stop_if(done: bool) -> Self {
        if done { Self::Stop } else { Self::Continue }
    }
}

impl Position {
    /// Shows `visit` every placement, by row and then by column, and then one jump for each
    /// outcome. Returns the visitor's last answer.
    #[inline]
    pub fn visit_successors(
        &self,
        mut visit: impl FnMut(Successor) -> Result<Visit>,
    ) -> Result<Visit> {
        if self.visit_placements(&mut visit)? == Visit::Stop {
            return Ok(Visit::Stop);
        }
        self.visit_jumps(visit)
    }

    /// The first part of [`Position::visit_successors`].
    #[inline]
    pub fn visit_placements(
        &self,
        mut visit: impl FnMut(Successor) -> Result<Visit>,
    ) -> Result<Visit> {
        for point in self.placements().iter() {
            if visit(Successor::Placement(self, point))? == Visit::Stop {
                return Ok(Visit::Stop);
            }
        }
        Ok(Visit::Continue)
    }

    /// The second part of [`Position::visit_successors`].
    #[inline]
    pub fn visit_jumps(&self, mut visit: impl FnMut(Successor) -> Result<Visit>) -> Result<Visit> {
        if self.hops().is_empty() {
            return Ok(Visit::Continue);
        }
        let mut jumps = Jumps::distinct(self);
        while let Some(walk) = jumps.advance()? {
            if visit(Successor::Jump(walk))? == Visit::Stop {
                return Ok(Visit::Stop);
            }
        }
        Ok(Visit::Continue)
    }
}
