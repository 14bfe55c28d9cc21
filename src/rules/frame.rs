//! A side's frame: the board turned so that this side plays toward the last row.
//!
//! Red's frame is the board as it lies. In Blue's, the rows are flipped and the columns kept.

use std::hint::select_unpredictable;

use super::{Direction, Directions, Point, Rules, Side};

impl Rules {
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
}

impl Direction {
    /// Turns a direction of the board into `side`'s frame, or back.
    pub const fn seen_by(self, side: Side) -> Self {
        match side {
            Side::Red => self,
            Side::Blue => Self::ALL[(12 - self as usize) % 8],
        }
    }

    /// The three directions toward the line where `side` scores.
    pub const fn forward(side: Side) -> [Self; 3] {
        [Self::N.seen_by(side), Self::NE.seen_by(side), Self::NW.seen_by(side)]
    }
}

/// For each side and each set: the set in that side's frame, and its most forward member.
static BY_SIDE: [[(u8, Option<Direction>); 256]; 2] = {
    use Direction::{E, N, NE, NW, S, SE, SW, W};
    let mut table = [[(0, None); 256]; 2];
    let mut i = 0;
    while i < 2 * 256 * 8 {
        let (side, set) = (i / 2048, i / 8 % 256);
        let seen = [SW, SE, S, W, E, NW, NE, N][i % 8];
        let dir = seen.seen_by(Side::BOTH[side]);
        if set >> dir as u8 & 1 == 1 {
            table[side][set] = (table[side][set].0 | 1 << seen as u8, Some(dir));
        }
        i += 1;
    }
    table
};

impl Directions {
    #[inline]
    pub fn seen_by(self, side: Side) -> Self {
        Self::from_bits(BY_SIDE[side as usize][self.bits() as usize].0)
    }

    /// Takes out the member that leads most directly to the line where `side` scores.
    #[inline]
    pub fn pop_forward(&mut self, side: Side) -> Option<Direction> {
        let dir = BY_SIDE[side as usize][self.bits() as usize].1?;
        *self = Self::from_bits(self.bits() ^ 1 << dir as u8);
        Some(dir)
    }
}
