//! What a hop is, and which hops are legal.

use super::{Bitboard, Direction, Directions, Point, Rules};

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

    /// The directions of the legal hops.
    #[inline(always)]
    pub fn hop_directions(self, men: &Bitboard, ball: Point) -> Directions {
        // Only a line of men that reaches a sideline is no hop. Looking at the six points where it
        // could takes no branch, unlike following each line.
        let (adjacent, row, last) = (self.adjacent_men(men, ball), ball.row(), self.cols() - 1);
        let ends = |away: usize, col: usize| {
            [row + away, row, row + 32 - away].map(|row| (men.row(row) >> col & 1) as u8)
        };
        let ([nw, w, sw], [ne, e, se]) = (ends(ball.col(), 0), ends(last - ball.col(), last));
        let doubtful = ne << 1 | e << 2 | se << 3 | sw << 5 | w << 6 | nw << 7;
        if adjacent.bits() & doubtful == 0 { adjacent } else { self.follow_each_line(men, ball) }
    }

    #[inline(never)]
    fn follow_each_line(self, men: &Bitboard, ball: Point) -> Directions {
        let mut directions = Directions::NONE;
        self.hops(men, ball).for_each(|hop| directions.set(hop.dir, true));
        directions
    }

    /// Whether a jump that has come to `ball` may end there.
    #[inline]
    pub fn may_stop(self, men: &Bitboard, ball: Point) -> bool {
        !self.must_continue() || self.hops(men, ball).next().is_none()
    }
}
