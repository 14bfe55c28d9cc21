//! Where the ball could go if each man were there or not, as suits each hop.
//!
//! Every real jump is such a jump too, so what these fills cannot reach, no jump can.

use crate::rules::{Bitboard, Direction, Point, Position};

/// One fill takes about as long as this many other nodes.
pub const COST: u64 = 32;

/// Where one hop from `from` could land. The men it could jump are added to `jumped`.
fn hop(men: &Bitboard, from: &Bitboard, jumped: &mut Bitboard) -> Bitboard {
    let mut landings = Bitboard::EMPTY;
    // Written out for each direction, so that each shift is a constant.
    macro_rules! toward {
        ($($dir:ident)+) => {$(
            let mut run = from.shifted(Direction::$dir) & *men;
            while !run.is_empty() {
                let next = run.shifted(Direction::$dir);
                (*jumped, landings, run) = (*jumped | run, landings | next, next & *men);
            }
        )+};
    }
    toward!(N NE E SE S SW W NW);
    landings
}

/// Where a jump from `ball` could land, and the men that it could take.
#[inline]
pub fn reach(board: &Bitboard, men: &Bitboard, ball: Point) -> (Bitboard, Bitboard) {
    let mut frontier = Bitboard::from_iter([ball]);
    let (mut reached, mut jumped) = (Bitboard::EMPTY, Bitboard::EMPTY);
    while !frontier.is_empty() {
        let landings = hop(men, &frontier, &mut jumped);
        frontier = (landings & *board) - reached;
        reached = reached | landings;
    }
    (reached, jumped)
}

/// The men that a jump from `ball` could touch, or None if it cannot come to `goal`.
/// No other man has any bearing on the jump.
pub fn men_in_play(
    board: &Bitboard,
    goal: &Bitboard,
    men: &Bitboard,
    ball: Point,
) -> Option<Bitboard> {
    let (reached, jumped) = reach(board, men, ball);
    (!(reached & *goal).is_empty()).then_some(jumped)
}

/// For each point, a lower bound on the hops from there to the mover's goal.
pub struct Distances([u8; Point::COUNT]);

impl Distances {
    pub fn to_goal(position: &Position) -> Self {
        let (rules, mut table) = (position.rules(), [u8::MAX; Point::COUNT]);
        let (mut frontier, mut jumped) = (rules.goal(position.turn()), Bitboard::EMPTY);
        let (mut unreached, mut distance) = (rules.points(), 0);
        // These hops can be made in either direction, so the fill may start from the goal.
        while !frontier.is_empty() {
            frontier.iter().for_each(|point| table[point.index()] = distance);
            unreached = unreached - frontier;
            frontier = hop(position.men(), &frontier, &mut jumped) & unreached;
            distance = (distance + 1).min(u8::MAX - 1);
        }
        Self(table)
    }

    /// None if the goal is out of reach.
    pub fn from(&self, point: Point) -> Option<usize> {
        Some(self.0[point.index()]).filter(|&hops| hops != u8::MAX).map(usize::from)
    }
}
