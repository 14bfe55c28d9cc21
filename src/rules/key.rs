//! Keys that stand for positions: the exclusive or of a random number for each piece, for the
//! side to move and for a jump under way (Zobrist, 1970).

use std::ops::BitXor;

use super::{Bitboard, Hop, Point, Position, Side};
use crate::random::mix;

/// At 128 bits, the chance that any two of a billion positions share a key is below 1 in 10^20,
/// so exact searches may compare keys in place of positions. The rules are no part of it.
///
/// The difference between two keys is a key too, which is how a search follows its moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(u128);

static PIECES: [Key; 2 * Point::COUNT] = {
    let mut keys = [Key(0); 2 * Point::COUNT];
    let mut i = 0;
    while i < keys.len() {
        keys[i] = Key::from_seeds(2 * i as u64, 2 * i as u64 + 1);
        i += 1;
    }
    keys
};

impl Key {
    const BLUE_TO_MOVE: Self = Self::from_seeds(u64::MAX - 1, u64::MAX);
    const JUMPING: Self = Self::from_seeds(u64::MAX - 3, u64::MAX - 2);

    const fn from_seeds(high: u64, low: u64) -> Self {
        Self((mix(high) as u128) << 64 | mix(low) as u128)
    }

    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(u128::from_le_bytes(bytes))
    }

    #[inline]
    pub(super) fn man(point: Point) -> Self {
        PIECES[point.index()]
    }

    #[inline]
    pub(super) fn ball(point: Point) -> Self {
        PIECES[Point::COUNT + point.index()]
    }

    /// The key of the pieces alone.
    pub fn of_board(men: &Bitboard, ball: Point) -> Self {
        men.iter().fold(Self::ball(ball), |key, point| key ^ Self::man(point))
    }

    /// What a hop does to the key of the pieces.
    #[inline]
    pub fn of_hop(hop: Hop) -> Self {
        let moved = Self::ball(hop.from) ^ Self::ball(hop.to);
        hop.over().fold(moved, |key, point| key ^ Self::man(point))
    }

    /// What a placement does to a position's key.
    #[inline]
    pub fn of_placement(point: Point) -> Self {
        Self::man(point) ^ Self::BLUE_TO_MOVE
    }

    /// What a jump that ends the turn does to the key of `position`. No hops is a stop.
    #[inline]
    pub fn of_jump(position: &Position, hops: &[Hop]) -> Self {
        let turn_ends = Self::BLUE_TO_MOVE ^ Self::JUMPING.only_if(position.is_jumping());
        hops.iter().fold(turn_ends, |key, &hop| key ^ Self::of_hop(hop))
    }

    /// Half of it, for tables that can bear a rare mistake.
    #[inline]
    pub fn short(self) -> u64 {
        self.0 as u64
    }

    fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::default() }
    }
}

impl BitXor for Key {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Position {
    /// Its key, worked out from every man. It is not stored, because environments and training
    /// rows copy, step and mirror millions of positions a second and never ask for it.
    pub fn key(&self) -> Key {
        Key::of_board(self.men(), self.ball())
            ^ Key::BLUE_TO_MOVE.only_if(self.turn() == Side::Blue)
            ^ Key::JUMPING.only_if(self.is_jumping())
    }
}
