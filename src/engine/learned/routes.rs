//! Where the ball could go if a few more men were placed.
//!
//! This reads what a [sweep](crate::kernels::sweep) has found.

use crate::kernels::Kernel;
pub use crate::kernels::sweep::LEVELS;
use crate::kernels::sweep::{Ground, Lanes, Sweep};
use crate::rules::Point;

/// How many parts a point can play in one side's routes.
pub const ROLES: usize = (LEVELS + 1).pow(3);

/// Sides are 0 for the mover and 1 for the opponent. Rows are counted from each side's own goal.
#[derive(Default)]
pub struct Routes(Sweep);

impl Routes {
    #[inline(always)]
    pub fn follow(&mut self, ground: Ground, kernel: Kernel) {
        kernel.follow_routes(&mut self.0, ground);
    }

    /// The farthest row of each level. To land behind the goal line counts as to land on it.
    #[inline(always)]
    pub fn reach(&self, side: usize) -> [usize; LEVELS] {
        [0, 1, 2, 3].map(|level| self.0.reach.0[side * LEVELS + level] as usize)
    }

    /// On how many points a level's routes land, up to two rows `short` of the farthest.
    #[inline(always)]
    pub fn breadth(&self, side: usize, level: usize, short: usize) -> usize {
        let lane = side * LEVELS + level;
        let row = (self.0.reach.0[lane] as usize).saturating_sub(short);
        self.0.rows[row % 32].front.landings.0[lane].count_ones() as usize
    }

    /// Finds the roles, by following each level's farthest routes back.
    #[inline(always)]
    pub fn trace(&mut self, kernel: Kernel) {
        kernel.trace_routes(&mut self.0);
    }

    /// Once they are traced, the part that a point plays for each side. It is the
    /// fewest placements, or else [`LEVELS`], before a farthest route passes over it, before one
    /// lands on it, and before any route does.
    #[inline(always)]
    pub fn roles(&self, point: Point) -> [usize; 2] {
        const BASE: u32 = LEVELS as u32 + 1;
        let role = |side: usize, row: usize| {
            let [passed, landed, any] = &self.0.roles[row % 32];
            let mut sum = 0;
            for lane in side * LEVELS..(side + 1) * LEVELS {
                let lacks = |lanes: &Lanes| !lanes.0[lane] >> (point.index() % 32) & 1;
                sum += (lacks(passed) * BASE + lacks(landed)) * BASE + lacks(any);
            }
            sum as usize
        };
        [role(0, point.row()), role(1, self.0.last + 1 - point.row())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random;
    use crate::rules::{Direction, Position, Rules, Side};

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
        for kernel in [Kernel::Fastest, Kernel::Portable].into_iter().cycle().take(2000) {
            let rules = Rules::new(rng.u8(3..=25).into(), rng.u8(1..=25).into(), false).unwrap();
            let ball = Point::new(rng.usize(2..rules.rows()), rng.usize(..rules.cols()));
            let density = 0.2 * rng.f64();
            let men =
                rules.points().iter().filter(|&at| at != ball && rng.f64() < density).collect();
            let position = Position::new_unchecked(rules, ball, men, Side::Red);
            let start = [ball].into_iter().collect();
            routes.follow(Ground { rules, men: [&men; 2], starts: [&start; 2] }, kernel);
            routes.trace(kernel);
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
