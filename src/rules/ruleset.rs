//! The board's size, the rule options, and what a hop is.

use std::fmt;
use std::hint::select_unpredictable;

use super::{Bitboard, Direction, Directions, Point, Side};
use crate::error::{Result, refuse};

/// The size of the board and the options of play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    rows: u8,
    cols: u8,
    must_continue: bool,
}

/// The ball's passage over one unbroken line of men.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub from: Point,
    pub to: Point,
    pub dir: Direction,
    /// How many men it removes.
    pub len: u8,
}

impl Hop {
    /// The men it removes.
    pub fn over(self) -> impl Iterator<Item = Point> {
        self.from.ray(self.dir).take(self.len.into())
    }
}

impl Rules {
    pub const STANDARD: Self = Self { rows: 19, cols: 15, must_continue: false };
    /// The most rows, and the most columns: the alphabet has 25 letters without `i`.
    pub const MAX_SIDE: usize = 25;

    pub fn new(rows: usize, cols: usize, must_continue: bool) -> Result<Self> {
        if !(3..=Self::MAX_SIDE).contains(&rows) {
            refuse!(Invalid, "a board has 3 to {} rows, not {rows}", Self::MAX_SIDE);
        }
        if !(1..=Self::MAX_SIDE).contains(&cols) {
            refuse!(Invalid, "a board has 1 to {} columns, not {cols}", Self::MAX_SIDE);
        }
        Ok(Self { rows: rows as u8, cols: cols as u8, must_continue })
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

    #[inline]
    pub fn is_behind_goal(self, point: Point) -> bool {
        point.row().wrapping_sub(1) >= self.rows()
    }

    /// Turns a row of the board into `side`'s frame, or back.
    #[inline]
    pub fn row_seen_by(self, row: usize, side: Side) -> usize {
        select_unpredictable(side == Side::Red, row, self.rows() + 1 - row)
    }

    /// The row of `point`, counted from the line that `side` defends.
    #[inline]
    pub fn progress(self, point: Point, side: Side) -> usize {
        self.row_seen_by(point.row(), side)
    }

    /// Turns a point of the board into `side`'s frame, or back.
    #[inline]
    pub fn seen_by(self, point: Point, side: Side) -> Point {
        Point::new(self.progress(point, side), point.col())
    }

    /// Who scores if a turn ends with the ball on `point`.
    #[inline]
    pub fn scorer(self, point: Point) -> Option<Side> {
        match point.row() {
            0 | 1 => Some(Side::Blue),
            row => (row >= self.rows()).then_some(Side::Red),
        }
    }

    /// Where a ball that comes down on `point` rests. It may cross a goal line, but never a
    /// sideline; past a corner it takes the corner's column.
    #[inline]
    pub fn landing(self, point: Point) -> Option<Point> {
        if point.col() < self.cols() {
            return Some(point);
        }
        let corner = if point.col() == self.cols() { self.cols() - 1 } else { 0 };
        self.is_behind_goal(point).then(|| Point::new(point.row(), corner))
    }

    /// The hop from `from` toward `dir`, if it is legal among `men`.
    #[inline]
    pub fn hop(self, men: &Bitboard, from: Point, dir: Direction) -> Option<Hop> {
        let (mut end, mut len) = (from.step(dir), 0);
        while men.contains(end) {
            (end, len) = (end.step(dir), len + 1);
        }
        if len == 0 {
            return None;
        }
        Some(Hop { from, to: self.landing(end)?, dir, len })
    }

    /// The directions that have a man next to the ball: all the legal hops are among them.
    #[inline]
    pub fn adjacent_men(self, men: &Bitboard, ball: Point) -> Directions {
        if self.is_behind_goal(ball) { Directions::NONE } else { men.around(ball) }
    }

    /// The legal hops of a ball on `ball`.
    #[inline]
    pub fn hops(self, men: &Bitboard, ball: Point) -> impl Iterator<Item = Hop> {
        self.adjacent_men(men, ball).iter().filter_map(move |dir| self.hop(men, ball, dir))
    }

    /// Whether a jump that has come to `ball` may end there.
    #[inline]
    pub fn may_stop(self, men: &Bitboard, ball: Point) -> bool {
        !self.must_continue || self.hops(men, ball).next().is_none()
    }

    /// Words for a point that this board does not have.
    pub(super) fn off_board(self) -> String {
        let last = Point::new(self.rows(), self.cols() - 1);
        format!("off the {}x{} board, which runs from a1 to {last}", self.rows, self.cols)
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let option = if self.must_continue { ",must-continue" } else { "" };
        write!(f, "{}x{}{option}", self.rows, self.cols)
    }
}
