//! [Logits as odds](odds), a lane at a time.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_slice, pod_read_unaligned};

use super::spread::store;
use crate::kernels::odds;
use crate::kernels::spread::LANE;

/// The last lane overlaps the one before.
#[target_feature(enable = "avx2")]
pub fn fill(row: &mut [u8], mask: &[u8], logits: &[f32]) -> bool {
    if logits.len() < LANE {
        return odds::fill(row, mask, logits);
    }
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
        return odds::fill(row, mask, logits);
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
