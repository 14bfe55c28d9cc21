//! The ball's frame: the mover's, rolled so that the ball lies in the centre.
//!
//! What leaves the board on one side comes back on the other, as with numpy's `roll`. So every
//! placement keeps a number, and one number always means the same place beside the ball.

use std::hint::select_unpredictable;

use super::{Action, BoardAction};
use crate::error::Result;
use crate::kernels::spread::Shift;
use crate::rules::{Point, Position, Rules, Side};

impl Rules {
    /// The row of `point` in `side`'s frame. Behind a goal line, it is drawn on that line.
    #[inline(always)]
    pub(super) fn drawn_row(self, point: Point, side: Side) -> usize {
        self.progress(point, side).clamp(1, self.rows())
    }
}

/// How the points of observations, and the placements among actions, are numbered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Frame {
    #[default]
    Mover,
    Ball,
}

impl Frame {
    /// What takes `position` from the mover's frame into this one.
    #[inline(always)]
    pub fn roll(self, position: &Position) -> Roll {
        let (up, right) = match self {
            Self::Mover => (0, 0),
            Self::Ball => centring(position.rules(), position),
        };
        Roll { rules: position.rules(), up: up as u8, right: right as u8 }
    }

    /// The number in this frame of an action in the mover's.
    #[inline]
    pub fn shown(self, position: &Position, action: Action) -> Action {
        self.roll(position).action(action)
    }

    /// What an action in this frame does, given what its number `decoded` to in the mover's.
    #[inline(always)]
    pub fn meant(self, position: &Position, decoded: BoardAction) -> BoardAction {
        let (Self::Ball, BoardAction::Place(point)) = (self, decoded) else { return decoded };
        // On the board as it lies, the point is as far from the ball as it was from the centre.
        let (rules, ball) = (position.rules(), position.ball());
        let (rows, cols) = (rules.rows(), rules.cols());
        let centre = rules.seen_by(rules.centre(), position.turn());
        let up = wrapped(ball.row().clamp(1, rows) + rows - centre.row(), rows);
        let right = wrapped(ball.col() + cols - centre.col(), cols);
        BoardAction::Place(Point::new(
            wrapped(point.row() - 1 + up, rows) + 1,
            wrapped(point.col() + right, cols),
        ))
    }
}

impl Position {
    /// As [`Position::check_action`], for an action in any frame.
    #[inline(always)]
    pub fn check_action_in(&self, frame: Frame, action: Action) -> Result<BoardAction> {
        self.check_decoded(action, frame.meant(self, self.decode(action)))
    }
}

/// A shift of all the points of the mover's frame. Hops and stop keep their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Roll {
    rules: Rules,
    up: u8,
    right: u8,
}

impl Roll {
    pub const NONE: Self = Self { rules: Rules::STANDARD, up: 0, right: 0 };

    #[inline]
    pub fn is_none(self) -> bool {
        (self.up, self.right) == (0, 0)
    }

    /// The one that takes everything back.
    #[inline]
    pub fn inverse(self) -> Self {
        let back = |by: u8, len| wrapped(len - usize::from(by), len) as u8;
        let (up, right) = (back(self.up, self.rules.rows()), back(self.right, self.rules.cols()));
        Self { up, right, ..self }
    }

    /// Where a point of the mover's frame comes to lie in a plane.
    #[inline(always)]
    pub(super) fn cell(self, row: usize, col: usize) -> usize {
        let (rows, cols) = (self.rules.rows(), self.rules.cols());
        wrapped(row - 1 + usize::from(self.up), rows) * cols
            + wrapped(col + usize::from(self.right), cols)
    }

    #[inline]
    pub fn action(self, action: Action) -> Action {
        if self.is_none() {
            return action;
        }
        match self.rules.decode_for_red(action) {
            BoardAction::Place(point) => self.cell(point.row(), point.col()) as Action,
            _ => action,
        }
    }

    /// Copies a list with an entry for each action, and moves each entry with its action.
    #[inline]
    pub fn copy<T: Copy>(self, from: &[T], to: &mut [T]) {
        if self.is_none() {
            return to.copy_from_slice(from);
        }
        let (cols, area, right) = (self.rules.cols(), self.rules.area(), usize::from(self.right));
        let (stay, wrap) = from[..area].split_at(area - usize::from(self.up) * cols);
        for (from, to) in wrap.chunks(cols).chain(stay.chunks(cols)).zip(to.chunks_mut(cols)) {
            to[right..].copy_from_slice(&from[..cols - right]);
            to[..right].copy_from_slice(&from[cols - right..]);
        }
        to[area..].copy_from_slice(&from[area..]);
    }
}

/// What takes the ball to the centre of a board of this `size`.
#[inline(always)]
pub(super) fn centring(size: Rules, position: &Position) -> Shift {
    let (ball, centre) = (position.ball(), size.centre());
    let row = size.drawn_row(ball, position.turn());
    (
        wrapped(centre.row() + size.rows() - row, size.rows()),
        wrapped(centre.col() + size.cols() - ball.col(), size.cols()),
    )
}

/// The remainder of a number below `2 * len`.
#[inline(always)]
fn wrapped(number: usize, len: usize) -> usize {
    select_unpredictable(number < len, number, number.wrapping_sub(len))
}
