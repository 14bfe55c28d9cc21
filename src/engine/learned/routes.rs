//! Where the ball could go if a few more men were placed.
//!
//! A route begins where the ball is or can land now. It goes on by hops that lead forward, or
//! sideways over one or two points, and each free point that it passes over costs a placement.
//! One sweep over the rows follows all the routes of both sides. Rows are counted from each side's
//! own goal.

use std::ops::{BitAnd, BitOr};

use crate::rules::{Bitboard, Point, Position};

/// A route's level is its number of placements, which is below this.
pub const LEVELS: usize = 4;
/// How many parts a point can play in one side's routes.
pub const ROLES: usize = (LEVELS + 1).pow(3);

/// One row of points for each level: the mover's levels, and then the opponent's.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Lanes([u32; 2 * LEVELS]);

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
    fn of_row(points: &Bitboard, row: usize, last: usize) -> Self {
        let (own, other) = (points.word(row), points.word(last + 1 - row));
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
#[derive(Clone, Copy, Default)]
struct Front {
    /// Where the ball could land.
    landings: Lanes,
    /// The points that it could pass over: to the left, straight on and to the right.
    flights: [Lanes; 3],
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

#[derive(Clone, Copy, Default)]
struct Row {
    men: Lanes,
    free: Lanes,
    front: Front,
}

/// Sides are 0 for the mover and 1 for the opponent.
#[derive(Default)]
pub struct Routes {
    rows: [Row; 32],
    /// No route is in a row before the first. The last is the board's.
    first: usize,
    last: usize,
    /// The farthest row of each level.
    reach: Lanes,
    /// The points that the farthest routes pass over, and land on; and where any route lands.
    roles: [[Lanes; 3]; 32],
}

impl Routes {
    /// Follows the routes from `starts`, in a position that is in the mover's frame.
    #[inline(always)]
    pub fn follow(&mut self, position: &Position, starts: &Bitboard) {
        let (last, occupied) = (position.rules().rows(), starts.occupied_rows());
        let first = (occupied.trailing_zeros() as usize).min(last + 1 - occupied.ilog2() as usize);
        (self.first, self.last) = (first.max(1), last);
        for row in [self.first - 1, self.first.saturating_sub(2)] {
            self.rows[row % 32].front = Front::default();
        }
        let board = ((1 << position.rules().cols()) - 1) << 1;
        let (mut front, mut reach) = (Front::default(), Lanes::default());
        let mut note = |landings: Lanes, row: usize| {
            reach = Lanes::from_fn(|at| if landings.0[at] != 0 { row as u32 } else { reach.0[at] });
        };
        for row in self.first..last + 1 {
            let men = Lanes::of_row(position.men(), row, last);
            let free = Lanes::from_fn(|lane| board & !men.0[lane]);
            front = front.next(men, free, Lanes::of_row(starts, row, last));
            self.rows[row % 32] = Row { men, free, front };
            note(front.landings, row);
        }
        let [left, straight, right] = front.flights;
        note(left | straight | right | Lanes::of_row(starts, last + 1, last), last);
        self.reach = reach;
    }

    /// The farthest row of each level. To land behind the goal line counts as to land on it.
    #[inline(always)]
    pub fn reach(&self, side: usize) -> [usize; LEVELS] {
        [0, 1, 2, 3].map(|level| self.reach.0[side * LEVELS + level] as usize)
    }

    /// On how many points a level's routes land, up to two rows `short` of the farthest.
    #[inline(always)]
    pub fn breadth(&self, side: usize, level: usize, short: usize) -> usize {
        let lane = side * LEVELS + level;
        let row = (self.reach.0[lane] as usize).saturating_sub(short);
        self.rows[row % 32].front.landings.0[lane].count_ones() as usize
    }

    /// Finds the roles, by following each level's farthest routes back. Those of the top level
    /// begin at level 0, so that a point is on one if its two levels add up to the top.
    #[inline(always)]
    pub fn trace(&mut self) {
        let ends = self.reach.reversed();
        let mut back =
            Front { landings: ends.all_where(self.last).accumulated(), ..Front::default() };
        self.roles[..self.first].fill(Default::default());
        self.roles[(self.last + 1) % 32] = Default::default();
        for row in (self.first..self.last + 1).rev() {
            let Row { men, free, front } = self.rows[row % 32];
            let starts = ends.all_where(row) & front.landings.reversed();
            back = back.next(men, free, starts.accumulated());
            let [left, straight, right] = self.rows[(row - 1) % 32].front.onward();
            let passed = left & back.flights[2].reversed()
                | straight & back.flights[1].reversed()
                | right & back.flights[0].reversed();
            let landed = front.landings & back.landings.reversed();
            self.roles[row % 32] = [passed.accumulated(), landed.accumulated(), front.landings];
        }
    }

    /// Once they are traced, the part that a point plays for each side. It is the
    /// fewest placements, or else [`LEVELS`], before a farthest route passes over it, before one
    /// lands on it, and before any route does.
    #[inline(always)]
    pub fn roles(&self, point: Point) -> [usize; 2] {
        const BASE: u32 = LEVELS as u32 + 1;
        let role = |side: usize, row: usize| {
            let [passed, landed, any] = &self.roles[row % 32];
            let mut sum = 0;
            for lane in side * LEVELS..(side + 1) * LEVELS {
                let lacks = |lanes: &Lanes| !lanes.0[lane] >> (point.index() % 32) & 1;
                sum += (lacks(passed) * BASE + lacks(landed)) * BASE + lacks(any);
            }
            sum as usize
        };
        [role(0, point.row()), role(1, self.last + 1 - point.row())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;
    use crate::rules::{Direction, Rules, Side};

    /// Each route in turn. `may_turn` is false just after a sideways hop.
    fn walk(
        position: &Position,
        at: Point,
        placed: usize,
        may_turn: bool,
        visit: &mut dyn FnMut(Point, usize),
    ) {
        use Direction::{E, N, NE, NW, W};
        visit(at, placed);
        let rules = position.rules();
        let sideways = [(W, 2), (E, 2)].into_iter().filter(|_| may_turn);
        for (dir, most) in [(NW, 25), (N, 25), (NE, 25)].into_iter().chain(sideways) {
            let mut placed = placed;
            for over in at.ray(dir).take(most).take_while(|&over| rules.contains(over)) {
                placed += usize::from(!position.men().contains(over));
                let to = rules.landing(over.step(dir)).filter(|&to| !position.men().contains(to));
                if let Some(to) = to.filter(|_| placed < LEVELS) {
                    walk(position, to, placed, most > 2, visit);
                }
            }
        }
    }

    #[test]
    fn the_sweep_finds_what_a_walk_does() {
        let (mut rng, mut routes) = (random::stream(0, 0), Routes::default());
        for _ in 0..2000 {
            let rules = Rules::new(rng.u8(3..=25).into(), rng.u8(1..=25).into(), false).unwrap();
            let ball = Point::new(rng.usize(2..rules.rows()), rng.usize(..rules.cols()));
            let density = 0.2 * rng.f64();
            let men =
                rules.points().iter().filter(|&at| at != ball && rng.f64() < density).collect();
            let position = Position::new_unchecked(rules, ball, men, Side::Red);
            routes.follow(&position, &[ball].into_iter().collect());
            routes.trace();
            for side in Side::BOTH {
                let seen = position.with_turn(side).seen_by_mover();
                let (mut reach, mut fewest) = ([0; LEVELS], [LEVELS; Point::COUNT]);
                walk(&seen, seen.ball(), 0, true, &mut |at, placed| {
                    fewest[at.index()] = placed.min(fewest[at.index()]);
                    for row in &mut reach[placed..] {
                        *row = at.row().min(rules.rows()).max(*row);
                    }
                });
                assert_eq!(routes.reach(side as usize), reach, "{position}");
                for at in rules.points().iter() {
                    let role = routes.roles(rules.seen_by(at, side))[side as usize];
                    let (farthest, any) = (role / (LEVELS + 1) % (LEVELS + 1), role % (LEVELS + 1));
                    assert_eq!(any, fewest[at.index()], "{at} in {seen}");
                    assert!(farthest >= any, "{at} in {seen}");
                    assert!(any == LEVELS || at.row() < reach[any] || farthest == any);
                }
            }
        }
    }
}
