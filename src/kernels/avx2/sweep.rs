//! [The sweep for routes](crate::kernels::sweep), with all the levels of a row in one vector.

use std::arch::x86_64::{_mm256_and_si256 as and, _mm256_or_si256 as or, *};

use bytemuck::cast;

use crate::kernels::sweep::{Ground, Row, Sweep};
use crate::rules::Bitboard;

/// The landings, and the three flights.
type Front = [__m256i; 4];

#[inline]
#[target_feature(enable = "avx2")]
fn of_row(points: [&Bitboard; 2], row: usize, last: usize) -> __m256i {
    let all = |side: usize, row| _mm256_set1_epi32(points[side].word(row) as i32);
    _mm256_blend_epi32::<0xf0>(all(0, row), all(1, last + 1 - row))
}

#[inline]
#[target_feature(enable = "avx2")]
fn accumulated(levels: __m256i) -> __m256i {
    let twos = or(levels, _mm256_slli_si256::<4>(levels));
    or(twos, _mm256_slli_si256::<8>(twos))
}

#[inline]
#[target_feature(enable = "avx2")]
fn onward([landings, left, straight, right]: Front) -> [__m256i; 3] {
    let [left, straight, right] = [or(left, landings), or(straight, landings), or(right, landings)];
    [_mm256_srli_epi32::<1>(left), straight, _mm256_slli_epi32::<1>(right)]
}

#[inline]
#[target_feature(enable = "avx2")]
fn next(front: Front, men: __m256i, free: __m256i, starts: __m256i) -> Front {
    let left = |points| _mm256_srli_epi32::<1>(points);
    let right = |points| _mm256_slli_epi32::<1>(points);
    let over = |points| or(and(points, men), and(_mm256_slli_si256::<4>(points), free));
    let landed = or(and(or(or(left(front[1]), right(front[3])), front[2]), free), starts);
    let (west, east) = (left(over(left(landed))), right(over(right(landed))));
    let sideways = or(or(west, east), or(left(over(west)), right(over(east))));
    let flights = onward(front);
    [or(landed, and(sideways, free)), over(flights[0]), over(flights[1]), over(flights[2])]
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn follow(sweep: &mut Sweep, ground: Ground) {
    let (last, none) = (sweep.last, _mm256_setzero_si256());
    let board = _mm256_set1_epi32(((1 << ground.rules.cols()) - 1) << 1);
    let (mut front, mut reach) = ([none; 4], none);
    let mut note = |landings, row: usize| {
        let is_empty = _mm256_cmpeq_epi32(landings, none);
        reach = _mm256_max_epi32(reach, _mm256_andnot_si256(is_empty, cast([row as u32; 8])));
    };
    for row in sweep.first..last + 1 {
        let men = of_row(ground.men, row, last);
        let free = _mm256_andnot_si256(men, board);
        front = next(front, men, free, of_row(ground.starts, row, last));
        sweep.rows[row % 32] = Row { men: cast(men), free: cast(free), front: cast(front) };
        note(front[0], row);
    }
    note(or(or(front[1], front[2]), or(front[3], of_row(ground.starts, last + 1, last))), last);
    sweep.reach = cast(reach);
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn trace(sweep: &mut Sweep) {
    let reversed = |levels| _mm256_shuffle_epi32::<0b00_01_10_11>(levels);
    let (ends, none) = (reversed(cast(sweep.reach)), _mm256_setzero_si256());
    let ending_in = |row: usize| _mm256_cmpeq_epi32(ends, cast([row as u32; 8]));
    let mut back = [accumulated(ending_in(sweep.last)), none, none, none];
    for row in (sweep.first..sweep.last + 1).rev() {
        let Row { men, free, front } = sweep.rows[row % 32];
        let starts = and(ending_in(row), reversed(cast(front.landings)));
        back = next(back, cast(men), cast(free), accumulated(starts));
        let [left, straight, right] = onward(cast(sweep.rows[(row - 1) % 32].front));
        let slanting = or(and(left, reversed(back[3])), and(right, reversed(back[1])));
        let passed = or(slanting, and(straight, reversed(back[2])));
        let landed = and(cast(front.landings), reversed(back[0]));
        sweep.roles[row % 32] =
            [cast(accumulated(passed)), cast(accumulated(landed)), front.landings];
    }
}
