//! [Men as bytes](crate::kernels::spread), up to four rows at a time.

use std::arch::x86_64::*;
use std::hint::select_unpredictable;

use bytemuck::{bytes_of, cast};

use crate::kernels::spread::{LANE, Shift, Writer};
use crate::rules::{Position, Rules, Side};

/// How many rows one store covers: they are loaded four at a time.
const fn rows_per_lane(size: Rules) -> usize {
    let fit = if size.cols() <= 8 { 4 } else { LANE / size.cols() };
    if fit < size.rows() { fit } else { size.rows() }
}

/// By columns, rows in a store and side, for each byte of the store: which byte of the loaded rows holds
/// its point, and which bit.
/// Blue's takes the rows in reverse, so turning the board costs nothing.
static SELECTORS: [[[[[u8; LANE]; 2]; 2]; 4]; Rules::MAX_SIDE] = {
    let mut table = [[[[[0; LANE]; 2]; 2]; 4]; Rules::MAX_SIDE];
    let mut i = 0;
    while i < Rules::MAX_SIDE * 4 * LANE {
        let (cols, rows, at) = (i / (4 * LANE) + 1, i / LANE % 4 + 1, i % LANE);
        let ([red, blue], row, bit) = (&mut table[cols - 1][rows - 1], at / cols, at % cols + 1);
        if row < rows {
            (red[0][at], red[1][at]) = ((4 * row + bit / 8) as u8, 1 << (bit % 8));
            (blue[0][at], blue[1][at]) = ((4 * (rows - 1 - row) + bit / 8) as u8, 1 << (bit % 8));
        }
        i += 1;
    }
    table
};

/// As [`SELECTORS`], by columns and by a shift to the right, for rows that are loaded in order. So
/// shifting the columns costs nothing either.
static SHIFTED: [[[[u8; LANE]; 2]; Rules::MAX_SIDE]; Rules::MAX_SIDE] = {
    let mut table = [[[[0; LANE]; 2]; Rules::MAX_SIDE]; Rules::MAX_SIDE];
    let mut i = 0;
    while i < Rules::MAX_SIDE * Rules::MAX_SIDE * LANE {
        let (cols, right, at) =
            (i / LANE / Rules::MAX_SIDE + 1, i / LANE % Rules::MAX_SIDE, i % LANE);
        let (row, bit) = (at / cols, (at + cols - right % cols) % cols + 1);
        if row < 4 && (row + 1) * cols <= LANE {
            table[cols - 1][right][0][at] = (4 * row + bit / 8) as u8;
            table[cols - 1][right][1][at] = 1 << (bit % 8);
        }
        i += 1;
    }
    table
};

/// By rows and side: the board's rows in the order that the side sees them, round and round.
static CYCLES: [[[u8; 64]; 2]; Rules::MAX_SIDE] = {
    let mut table = [[[0; 64]; 2]; Rules::MAX_SIDE];
    let mut i = 0;
    while i < Rules::MAX_SIDE * 64 {
        let (rows, at) = (i / 64 + 1, i % 64);
        table[rows - 1][0][at] = (at % rows + 1) as u8;
        table[rows - 1][1][at] = (rows - at % rows) as u8;
        i += 1;
    }
    table
};

#[target_feature(enable = "avx2")]
pub fn lend(size: Rules, writer: impl Writer) {
    let selectors = &SELECTORS[size.cols() - 1][rows_per_lane(size) - 1];
    writer.write(
        #[inline(always)]
        |size: Rules,
         position: &Position,
         shift: Option<Shift>,
         men: &mut [u8],
         placements: &mut [u8]| {
            let (side, (up, right)) = (position.turn() as usize, shift.unwrap_or_default());
            let selectors = cast(match shift {
                None => selectors[side],
                Some(_) => SHIFTED[size.cols() - 1][right],
            });
            let cycle = &CYCLES[size.rows() - 1][side][(size.rows() - up) % 32..][..32];
            let open = _mm256_set1_epi8(position.may_place().into());
            let per_lane = rows_per_lane(size);
            let last = size.rows() - per_lane;
            let rows = (0..size.rows().div_ceil(per_lane)).map(|lane| last.min(lane * per_lane));
            // Blue's rows come from the other end. A stride costs less than a choice at each lane.
            let (first, stride) =
                select_unpredictable(position.turn() == Side::Red, (1, 1), (1 + last, usize::MAX));
            // Where the lanes can wait in registers, the placements are written after all the men.
            // Taking turns between two arrays makes unaligned stores half as slow again.
            let (mut waiting, is_standard) = ([open; 10], size.has_standard_size());
            for (lane, row) in rows.clone().enumerate() {
                let lowest = first.wrapping_add(stride.wrapping_mul(row));
                let rows = match shift {
                    None => _mm256_broadcastsi128_si256(cast(position.men().words(lowest))),
                    // Shifting the board first would make a step half as long again.
                    Some(_) => {
                        gathered(per_lane, |nth| position.men().word(cycle[row + nth].into()))
                    }
                };
                let present = bytes_of_rows(rows, selectors);
                store(men, row * size.cols(), present);
                if is_standard {
                    waiting[lane] = _mm256_andnot_si256(present, open);
                } else {
                    store(placements, row * size.cols(), _mm256_andnot_si256(present, open));
                }
            }
            for (row, free) in rows.zip(waiting).filter(|_| is_standard) {
                store(placements, row * size.cols(), free);
            }
        },
    );
}

/// The first `count` words, up to four, in both halves.
#[inline]
#[target_feature(enable = "avx2")]
fn gathered(count: usize, word: impl Fn(usize) -> u32) -> __m256i {
    let row = |nth| _mm256_set1_epi32(if nth < count { word(nth) as i32 } else { 0 });
    let two = _mm256_blend_epi32::<0x22>(row(0), row(1));
    if count <= 2 {
        return two;
    }
    _mm256_blend_epi32::<0xCC>(two, _mm256_blend_epi32::<0x88>(row(2), row(3)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn bytes_of_rows(rows: __m256i, [bytes, bits]: [__m256i; 2]) -> __m256i {
    _mm256_min_epu8(_mm256_and_si256(_mm256_shuffle_epi8(rows, bytes), bits), _mm256_set1_epi8(1))
}

#[inline(always)]
fn store(array: &mut [u8], at: usize, lane: __m256i) {
    array[at..at + LANE].copy_from_slice(bytes_of(&lane));
}
