//! Routes of the ball, for both sides at once, in one sweep over the rows.
//!
//! A route goes on by hops that lead forward, or sideways over one or two points, and each free
//! point that it passes over costs a placement. Rows are counted from each side's own goal.

use std::ops::{BitAnd, BitOr};

use bytemuck::{Pod, Zeroable};

use crate::rules::{Bitboard, Rules};

/// A route's level is its number of placements, which is below this.
pub const LEVELS: usize = 4;

/// One row of points for each level: the mover's levels, and then the opponent's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Lanes(pub [u32; 2 * LEVELS]);

impl Lanes {
    #[inline(always)]
    fn from_fn(word: impl Fn(usize) -> u32) -> Self {
        let mut words = [0; 2 * LEVELS];
        for (lane, slot) in words.iter_mut().enumerate() {
            *slot = word(lane);
        }
        Self(words)
    }

    /// The same points at each level, on a board whose last row is `last`.
    #[inline(always)]
    fn of_row(points: [&Bitboard; 2], row: usize, last: usize) -> Self {
        let (own, other) = (points[0].word(row), points[1].word(last + 1 - row));
        Self::from_fn(|lane| if lane < LEVELS { own } else { other })
    }

    #[inline(always)]
    fn left(self) -> Self {
        Self::from_fn(|lane| self.0[lane] >> 1)
    }

    #[inline(always)]
    fn right(self) -> Self {
        Self::from_fn(|lane| self.0[lane] << 1)
    }

    /// Each level's points at the next.
    #[inline(always)]
    fn raised(self) -> Self {
        let [a, b, c, _, e, f, g, _] = self.0;
        Self([0, a, b, c, 0, e, f, g])
    }

    /// Each level with the points of those below it.
    #[inline(always)]
    fn accumulated(self) -> Self {
        let twos = self | self.raised();
        twos | twos.raised().raised()
    }

    /// The levels in reverse order.
    #[inline(always)]
    fn reversed(self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.0;
        Self([d, c, b, a, h, g, f, e])
    }

    /// Every point in the lanes that hold this number, and none in the others.
    #[inline(always)]
    fn all_where(self, number: usize) -> Self {
        Self::from_fn(|lane| if self.0[lane] == number as u32 { !0 } else { 0 })
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self::from_fn(|lane| self.0[lane] & other.0[lane])
    }
}

impl BitOr for Lanes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self::from_fn(|lane| self.0[lane] | other.0[lane])
    }
}

/// What routes do in one row. Each level has the points of those below it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Front {
    /// Where the ball could land.
    pub landings: Lanes,
    /// The points that it could pass over: to the left, straight on and to the right.
    pub flights: [Lanes; 3],
}

impl Front {
    /// The points of the next row that it could set out over, in each direction.
    #[inline(always)]
    fn onward(&self) -> [Lanes; 3] {
        let [left, straight, right] = self.flights;
        [(left | self.landings).left(), straight | self.landings, (right | self.landings).right()]
    }

    /// The next row's, where more routes begin at `starts`.
    #[inline(always)]
    fn next(&self, men: Lanes, free: Lanes, starts: Lanes) -> Self {
        let over = |points: Lanes| points & men | points.raised() & free;
        let [left, straight, right] = self.flights;
        let landed = (left.left() | straight | right.right()) & free | starts;
        let (west, east) = (over(landed.left()).left(), over(landed.right()).right());
        let sideways = west | over(west).left() | east | over(east).right();
        let [left, straight, right] = self.onward();
        Self {
            landings: landed | sideways & free,
            flights: [over(left), over(straight), over(right)],
        }
    }
}

/// The men and the starts of each side's routes, all in the mover's frame.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub rules: Rules,
    pub men: [&'a Bitboard; 2],
    pub starts: [&'a Bitboard; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub men: Lanes,
    pub free: Lanes,
    pub front: Front,
}

#[derive(Default)]
pub struct Sweep {
    pub rows: [Row; 32],
    /// No route is in a row before the first. The last is the board's.
    pub first: usize,
    pub last: usize,
    /// The farthest row of each level.
    pub reach: Lanes,
    /// The points that the farthest routes pass over, and land on; and where any route lands.
    pub roles: [[Lanes; 3]; 32],
}

impl Sweep {
    #[inline(always)]
    pub(super) fn begin(&mut self, ground: Ground) {
        let (last, [own, other]) = (ground.rules.rows(), ground.starts);
        let first = (own.occupied_rows().trailing_zeros() as usize)
            .min(last + 1 - other.occupied_rows().ilog2() as usize);
        (self.first, self.last) = (first.max(1), last);
        for row in [self.first - 1, self.first.saturating_sub(2)] {
            self.rows[row % 32].front = Front::default();
        }
    }

    #[inline(always)]
    pub(super) fn begin_tracing(&mut self) {
        self.roles[..self.first].fill(Default::default());
        self.roles[(self.last + 1) % 32] = Default::default();
    }
}

pub(super) fn follow(sweep: &mut Sweep, ground: Ground) {
    let (last, board) = (sweep.last, ((1 << ground.rules.cols()) - 1) << 1);
    let (mut front, mut reach) = (Front::default(), Lanes::default());
    let mut note = |landings: Lanes, row: usize| {
        reach = Lanes::from_fn(|at| if landings.0[at] != 0 { row as u32 } else { reach.0[at] });
    };
    for row in sweep.first..last + 1 {
        let men = Lanes::of_row(ground.men, row, last);
        let free = Lanes::from_fn(|lane| board & !men.0[lane]);
        front = front.next(men, free, Lanes::of_row(ground.starts, row, last));
        sweep.rows[row % 32] = Row { men, free, front };
        note(front.landings, row);
    }
    let [left, straight, right] = front.flights;
    note(left | straight | right | Lanes::of_row(ground.starts, last + 1, last), last);
    sweep.reach = reach;
}

/// The farthest routes of the top level begin back at level 0, so that a point is on one if its
/// two levels add up to the top.
pub(super) fn trace(sweep: &mut Sweep) {
    let ends = sweep.reach.reversed();
    let mut back = Front { landings: ends.all_where(sweep.last).accumulated(), ..Front::default() };
    for row in (sweep.first..sweep.last + 1).rev() {
        let Row { men, free, front } = sweep.rows[row % 32];
        let starts = ends.all_where(row) & front.landings.reversed();
        back = back.next(men, free, starts.accumulated());
        let [left, straight, right] = sweep.rows[(row - 1) % 32].front.onward();
        let passed = left & back.flights[2].reversed()
            | straight & back.flights[1].reversed()
            | right & back.flights[0].reversed();
        let landed = front.landings & back.landings.reversed();
        sweep.roles[row % 32] = [passed.accumulated(), landed.accumulated(), front.landings];
    }
}
