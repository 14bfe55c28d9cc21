//! The bits of a board as a byte for each point.

use crate::rules::{Position, Rules};

/// The most bytes in one store. Stores overlap, each overwriting the overshoot of the one before.
pub const LANE: usize = 32;

/// Byte `i` of entry `bits` is bit `i`.
pub static BYTES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut i = 0;
    while i < 256 * 8 {
        table[i / 8][i % 8] = ((i / 8) >> (i % 8) & 1) as u8;
        i += 1;
    }
    table
};

/// How many rows up and columns right the men are moved, as the mover sees them, each less than
/// the board has. Those that leave it come back on the other side.
pub type Shift = (usize, usize);

/// Does what [`spread`] does.
pub trait Spread: Fn(Rules, &Position, Option<Shift>, &mut [u8], &mut [u8]) {}

impl<F: Fn(Rules, &Position, Option<Shift>, &mut [u8], &mut [u8])> Spread for F {}

/// A loop over positions, into which a kernel's code is inlined.
pub trait Writer {
    fn write(self, spread: impl Spread);
}

#[inline(always)]
pub(super) fn lend(_size: Rules, writer: impl Writer) {
    writer.write(spread);
}

/// Writes a byte for each point: in `men` whether it has one, and in `placements` the opposite,
/// or 0 if the mover may not place. Either may overshoot by up to [`LANE`] bytes, `men` with zeros.
#[inline(always)]
fn spread(
    size: Rules,
    position: &Position,
    shift: Option<Shift>,
    men: &mut [u8],
    placements: &mut [u8],
) {
    let open = u64::from_ne_bytes([position.may_place().into(); 8]);
    for row in 0..size.rows() {
        let bits_of = |row: usize| position.men().row(size.row_seen_by(row + 1, position.turn()));
        let bits = shift.map_or_else(
            || bits_of(row),
            |(up, right)| {
                let bits = bits_of((row + size.rows() - up) % size.rows());
                (bits << right | bits >> (size.cols() - right)) & ((1 << size.cols()) - 1)
            },
        );
        for eighth in 0..size.cols().div_ceil(8) {
            let (at, bytes) =
                (row * size.cols() + 8 * eighth, BYTES[(bits >> (8 * eighth)) as u8 as usize]);
            men[at..at + 8].copy_from_slice(&bytes);
            placements[at..at + 8]
                .copy_from_slice(&(!u64::from_ne_bytes(bytes) & open).to_ne_bytes());
        }
    }
}
