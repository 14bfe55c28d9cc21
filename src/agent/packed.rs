//! Positions as a few bytes each. Users store them, and pickles hold them, so this never changes.
//!
//! A position is its ball's row; its ball's column; a byte that has bit 0 set if Blue is to move
//! and bit 1 in mid-jump; and a bit for each point, by row and then by column, lowest bit first.

use crate::error::{Result, refuse};
use crate::memory;
use crate::rules::{Point, Position, Rules, Side};

/// The bytes that one position takes.
pub fn len(rules: Rules) -> usize {
    3 + rules.area().div_ceil(8)
}

/// Writes `positions` into `bytes`, which are all zero.
pub fn write(rules: Rules, positions: &[Position], bytes: &mut [u8]) {
    for (position, bytes) in positions.iter().zip(bytes.chunks_mut(len(rules))) {
        let (ball, state) =
            (position.ball(), position.turn() as u8 | u8::from(position.is_jumping()) << 1);
        bytes[..3].copy_from_slice(&[ball.row() as u8, ball.col() as u8, state]);
        for man in position.men().iter() {
            let bit = (man.row() - 1) * rules.cols() + man.col();
            bytes[3 + bit / 8] |= 1 << (bit % 8);
        }
    }
}

pub fn read(rules: Rules, bytes: &[u8]) -> Result<Vec<Position>> {
    let (mut positions, mut men) = (Vec::new(), Vec::new());
    memory::reserve(&mut positions, bytes.len() / len(rules), "so many positions")?;
    // The last byte's spare bits stand for points off the board, and are refused as such.
    let points: Vec<Point> = rules.points().iter().chain([Point::new(0, 0); 7]).collect();
    let mut read_one = |packed: &[u8]| {
        let (row, col, state, bits) = match *packed {
            [row @ 0..=26, col @ 0..25, state @ 0..4, ref bits @ ..]
                if packed.len() == len(rules) =>
            {
                (row, col, state, bits)
            }
            _ => refuse!(Invalid, "the packed position is damaged"),
        };
        men.clear();
        for (&(mut byte), points) in bits.iter().zip(points.chunks(8)) {
            while byte != 0 {
                men.push(points[byte.trailing_zeros() as usize]);
                byte &= byte - 1;
            }
        }
        let (ball, turn) = (Point::new(row.into(), col.into()), Side::BOTH[usize::from(state & 1)]);
        let position = Position::new(rules, ball, &men, turn)?;
        if state & 2 == 0 { Ok(position) } else { position.in_mid_jump() }
    };
    for (row, packed) in bytes.chunks(len(rules)).enumerate() {
        positions.push(read_one(packed).map_err(|why| why.at(format_args!("row {row}")))?);
    }
    Ok(positions)
}
