//! Keys that stand for boards: the exclusive or of a random number for each piece (Zobrist, 1970).

use super::{Bitboard, Hop, Point};
use crate::random::mix;

/// At 128 bits, the chance that any two of a billion boards share a key is below 1 in 10^20,
/// so exact searches may compare keys in place of boards.
pub type Key = u128;

static KEYS: [Key; 2 * Point::COUNT] = {
    let mut keys = [0; 2 * Point::COUNT];
    let mut i = 0;
    while i < keys.len() {
        keys[i] = (mix(2 * i as u64) as Key) << 64 | mix(2 * i as u64 + 1) as Key;
        i += 1;
    }
    keys
};

#[inline]
pub fn man(point: Point) -> Key {
    KEYS[point.index()]
}

#[inline]
pub fn ball(point: Point) -> Key {
    KEYS[Point::COUNT + point.index()]
}

pub fn board(men: &Bitboard, ball_at: Point) -> Key {
    men.iter().fold(ball(ball_at), |key, point| key ^ man(point))
}

/// What a hop does to a board's key.
#[inline]
pub fn change(hop: Hop) -> Key {
    hop.over().fold(ball(hop.from) ^ ball(hop.to), |key, point| key ^ man(point))
}
