//! The AVX2 kernels, and the crate's only `unsafe`: using instructions once the processor is known
//! to have them.
//!
//! `cargo bench` times each kernel beside its safe twin, and the tests compare the two on every
//! board size. The twin of [`vectorised`] is a plain call, and that of [`prefetch`] does nothing.

use std::arch::x86_64::*;
use std::hint::select_unpredictable;

use bytemuck::{bytes_of, cast, cast_slice, pod_read_unaligned};

use super::encode::{LANE, spread};
use super::layers::{HIDDEN, Head, Hidden, Layer};
use super::{Buffers, avx2_layers, odds};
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

#[inline]
pub(super) fn fill_odds(row: &mut [u8], mask: &[u8], logits: &[f32]) -> bool {
    if logits.len() >= LANE && is_x86_feature_detected!("avx2") {
        // SAFETY: `shrink` is safe code whose one requirement is AVX2, just checked.
        unsafe { shrink(row, mask, logits) }
    } else {
        odds::fill_plainly(row, mask, logits)
    }
}

/// This and the next two are false, and do nothing, on a processor without AVX2.
#[inline]
pub(super) fn embed(table: &[[u8; HIDDEN]], rows: &[u16], hidden: &mut Hidden) -> bool {
    // SAFETY: this and the next two call safe code whose one requirement is AVX2, just checked.
    is_x86_feature_detected!("avx2")
        .then(|| unsafe { avx2_layers::embed(table, rows, hidden) })
        .is_some()
}

#[inline]
pub(super) fn apply(layer: &Layer, hidden: &Hidden, head: &mut Head) -> bool {
    is_x86_feature_detected!("avx2")
        .then(|| unsafe { avx2_layers::apply(layer, hidden, head) })
        .is_some()
}

#[inline]
pub(super) fn products<const N: usize>(
    table: &[Head],
    sets: &[[u16; N]],
    query: &Head,
    products: &mut Vec<i32>,
) -> bool {
    is_x86_feature_detected!("avx2")
        .then(|| unsafe { avx2_layers::products(table, sets, query, products) })
        .is_some()
}

#[inline(always)]
pub(super) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    #[target_feature(enable = "avx2")]
    fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    // SAFETY: `with_avx2` is safe code whose one requirement is AVX2, just checked.
    if is_x86_feature_detected!("avx2") { unsafe { with_avx2(work) } } else { work() }
}

#[inline(always)]
pub(super) fn prefetch(address: *const i8) {
    // SAFETY: every x86-64 has the instruction, and it is only a hint, whatever the address.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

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

#[target_feature(enable = "avx2")]
fn expand<'p>(buffers: &mut Buffers, positions: impl Iterator<Item = &'p Position>) {
    let selectors = &SELECTORS[buffers.rules.cols() - 1][rows_per_lane(buffers.rules) - 1];
    buffers.expand(
        positions,
        #[inline(always)]
        |size, position, men, placements| {
            let selectors = cast(selectors[position.turn() as usize]);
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
                let present = bytes_of_rows(position.men().words(lowest), selectors);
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

#[inline]
#[target_feature(enable = "avx2")]
fn bytes_of_rows(rows: [u32; 4], [bytes, bits]: [__m256i; 2]) -> __m256i {
    let rows = _mm256_broadcastsi128_si256(cast(rows));
    _mm256_min_epu8(_mm256_and_si256(_mm256_shuffle_epi8(rows, bytes), bits), _mm256_set1_epi8(1))
}

#[inline(always)]
fn store(array: &mut [u8], at: usize, lane: __m256i) {
    array[at..at + LANE].copy_from_slice(bytes_of(&lane));
}

/// [`odds::fill`], for at least a lane of actions. The last lane overlaps the one before.
#[target_feature(enable = "avx2")]
fn shrink(row: &mut [u8], mask: &[u8], logits: &[f32]) -> bool {
    let (row, mask) = (&mut row[..logits.len()], &mask[..logits.len()]);
    let starts = || (0..logits.len()).step_by(LANE).map(|at| at.min(logits.len() - LANE));
    let load = |at: usize| pod_read_unaligned::<[__m256; 4]>(cast_slice(&logits[at..at + LANE]));
    let (lowest, infinity) = (_mm256_set1_ps(f32::MIN), _mm256_set1_ps(f32::INFINITY));

    let (mut highest, mut unusable) = ([lowest; 4], _mm256_setzero_ps());
    for at in starts() {
        let masks = pod_read_unaligned::<[i64; 4]>(&mask[at..at + LANE]);
        for ((highest, logits), mask) in highest.iter_mut().zip(load(at)).zip(masks) {
            // An illegal action's logit becomes NaN, and a maximum then gives its second operand.
            let illegal = _mm256_add_epi32(_mm256_cvtepu8_epi32(cast([mask, 0])), cast([-1; 8]));
            *highest = _mm256_max_ps(_mm256_or_ps(logits, cast(illegal)), *highest);
            unusable = _mm256_or_ps(unusable, _mm256_cmp_ps::<_CMP_NLT_UQ>(logits, infinity));
        }
    }
    let [a, b, c, d] = highest;
    let best = _mm256_max_ps(_mm256_max_ps(a, b), _mm256_max_ps(c, d));
    let best = _mm256_max_ps(best, _mm256_permute2f128_ps::<1>(best, best));
    let best = _mm256_max_ps(best, _mm256_permute_ps::<0b01_00_11_10>(best));
    let best = _mm256_max_ps(best, _mm256_permute_ps::<0b10_11_00_01>(best));
    if _mm256_cvtss_f32(best) == f32::MIN {
        return odds::fill_plainly(row, mask, logits);
    }

    let far = _mm256_set1_epi16(odds::RULED_OUT_STEPS);
    let steps = |logits| {
        let steps =
            _mm256_mul_ps(_mm256_sub_ps(best, logits), _mm256_set1_ps(odds::STEPS_PER_LOGIT));
        let steps = _mm256_add_ps(steps, _mm256_set1_ps(odds::ROUNDING));
        _mm256_cvttps_epi32(_mm256_min_ps(steps, _mm256_set1_ps(i16::MAX.into())))
    };
    for at in starts() {
        let [a, b, c, d] = load(at);
        let (low, high) =
            (_mm256_packs_epi32(steps(a), steps(b)), _mm256_packs_epi32(steps(c), steps(d)));
        let is_near =
            _mm256_packs_epi16(_mm256_cmpgt_epi16(far, low), _mm256_cmpgt_epi16(far, high));
        let steps = _mm256_min_epu8(_mm256_packus_epi16(low, high), cast([254_u8; LANE]));
        // Packing interleaves the fours of each vector.
        let bytes = _mm256_andnot_si256(steps, is_near);
        let bytes = _mm256_permutevar8x32_epi32(bytes, cast([0, 4, 1, 5, 2, 6, 3, 7]));
        let bytes = _mm256_sign_epi8(bytes, pod_read_unaligned(&mask[at..at + LANE]));
        store(row, at, bytes);
    }
    _mm256_movemask_ps(unusable) == 0
}
