//! The AVX2 kernel, and the crate's only `unsafe`: calling it once the processor is known to
//! have the instructions.
//!
//! `cargo bench` times it beside its safe twin, [`spread`], and the tests compare the
//! two on every board size.

use std::arch::x86_64::{
    __m256i, _mm256_and_si256, _mm256_andnot_si256, _mm256_broadcastsi128_si256, _mm256_min_epu8,
    _mm256_set1_epi8, _mm256_shuffle_epi8,
};

use std::hint::select_unpredictable;

use bytemuck::{bytes_of, cast};

use super::Buffers;
use super::encode::{LANE, spread};
use crate::rules::{Position, Rules, Side};

#[inline]
pub(super) fn fill<'p>(buffers: &mut Buffers, positions: impl Iterator<Item = &'p Position>) {
    if is_x86_feature_detected!("avx2") {
        // SAFETY: `expand` is safe code whose one requirement is AVX2, just checked.
        unsafe { expand(buffers, positions) }
    } else {
        buffers.expand(positions, spread);
    }
}

/// How many rows one store covers: they are loaded four at a time.
const fn rows_per_lane(size: Rules) -> usize {
    let fit = if size.cols() <= 8 { 4 } else { LANE / size.cols() };
    if fit < size.rows() { fit } else { size.rows() }
}

/// For each byte of a store: which byte of the loaded rows holds its point, and which bit.
/// Blue's takes the rows in reverse, so turning the board costs nothing.
fn selectors(size: Rules, side: Side) -> [__m256i; 2] {
    let (mut bytes, mut bits) = ([0; LANE], [0; LANE]);
    let (rows, mut at) = (rows_per_lane(size), 0);
    for row in 0..rows {
        let word = if side == Side::Red { row } else { rows - 1 - row };
        for bit in 1..=size.cols() {
            (bytes[at], bits[at]) = ((4 * word + bit / 8) as u8, 1_u8 << (bit % 8));
            at += 1;
        }
    }
    [cast(bytes), cast(bits)]
}

#[target_feature(enable = "avx2")]
fn expand<'p>(buffers: &mut Buffers, positions: impl Iterator<Item = &'p Position>) {
    let selectors = Side::BOTH.map(|side| selectors(buffers.rules, side));
    buffers.expand(
        positions,
        #[inline(always)]
        |size, position, men, placements| {
            let [bytes, bits] = selectors[position.turn() as usize];
            let (one, open) = (_mm256_set1_epi8(1), _mm256_set1_epi8(position.may_place().into()));
            let per_lane = rows_per_lane(size);
            let last = size.rows() - per_lane;
            // Blue's rows come from the other end. A stride costs less than a choice at each lane.
            let (first, stride) =
                select_unpredictable(position.turn() == Side::Red, (1, 1), (1 + last, usize::MAX));
            for lane in 0..size.rows().div_ceil(per_lane) {
                let row = last.min(lane * per_lane);
                let lowest = first.wrapping_add(stride.wrapping_mul(row));
                let rows = _mm256_broadcastsi128_si256(cast(position.men().words(lowest)));
                let present =
                    _mm256_min_epu8(_mm256_and_si256(_mm256_shuffle_epi8(rows, bytes), bits), one);
                let at = row * size.cols();
                men[at..at + LANE].copy_from_slice(bytes_of(&present));
                placements[at..at + LANE]
                    .copy_from_slice(bytes_of(&_mm256_andnot_si256(present, open)));
            }
        },
    );
}
