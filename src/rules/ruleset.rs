//! The board's size and the rule options.

use std::fmt;

use super::{Bitboard, Point};
use crate::error::{Result, refuse};

/// The size of the board and the options of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    rows: u8,
    cols: u8,
    must_continue: bool,
}

impl Rules {
    pub const STANDARD: Self = Self { rows: 19, cols: 15, must_continue: false };
    /// The most rows, and the most columns: the alphabet has 25 letters without `i`.
    pub const MAX_SIDE: usize = 25;
    pub const LARGEST: Self =
        Self { rows: Self::MAX_SIDE as u8, cols: Self::MAX_SIDE as u8, ..Self::STANDARD };

    pub fn new(rows: usize, cols: usize, must_continue: bool) -> Result<Self> {
        Self { must_continue, ..Self::STANDARD }.with_size(rows, cols)
    }

    /// The same options on a board of another size.
    pub fn with_size(self, rows: usize, cols: usize) -> Result<Self> {
        if !(3..=Self::MAX_SIDE).contains(&rows) {
            refuse!(Invalid, "a board has 3 to {} rows, not {rows}", Self::MAX_SIDE);
        }
        if !(1..=Self::MAX_SIDE).contains(&cols) {
            refuse!(Invalid, "a board has 1 to {} columns, not {cols}", Self::MAX_SIDE);
        }
        Ok(Self { rows: rows as u8, cols: cols as u8, ..self })
    }

    pub const fn rows(self) -> usize {
        self.rows as usize
    }

    pub const fn cols(self) -> usize {
        self.cols as usize
    }

    pub const fn must_continue(self) -> bool {
        self.must_continue
    }

    /// How many points the board has.
    pub const fn area(self) -> usize {
        self.rows() * self.cols()
    }

    pub fn centre(self) -> Point {
        Point::new(self.rows().div_ceil(2), self.cols() / 2)
    }

    /// Every point of the board.
    pub fn points(self) -> Bitboard {
        let row = (1 << self.cols) - 1;
        Bitboard::from_rows(|r| if (1..=self.rows()).contains(&r) { row } else { 0 })
    }

    #[inline]
    pub fn contains(self, point: Point) -> bool {
        !self.is_behind_goal(point) && point.col() < self.cols()
    }

    /// Words for a point that this board does not have.
    pub(super) fn off_board(self) -> String {
        let last = Point::new(self.rows(), self.cols() - 1);
        format!("off the {}x{} board, which runs from a1 to {last}", self.rows, self.cols)
    }

    #[inline(always)]
    pub fn has_standard_size(self) -> bool {
        (self.rows(), self.cols()) == (Self::STANDARD.rows(), Self::STANDARD.cols())
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let option = if self.must_continue { ",must-continue" } else { "" };
        write!(f, "{}x{}{option}", self.rows, self.cols)
    }
}
