//! [Logits as odds](odds), a lane at a time.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::kernels::odds;
use crate::kernels::spread::LANE;

/// The last lane overlaps the one before.
#[target_feature(enable = "avx2")]
pub fn fill(row: &mut [u8], mask: &[u8], logits: &[f32]) -> bool {
    let (Some(last_mask), Some(last_logits)) = (mask.last_chunk(), logits.last_chunk()) else {
        return odds::fill(row, mask, logits);
    };
    let lanes = || mask.as_chunks::<LANE>().0.iter().zip(logits.as_chunks::<LANE>().0);

    // A sum is the cheapest way to notice NaN and `inf`. Huge logits only raise a false alarm.
    let (mut highest, mut sums) = ([_mm256_set1_ps(f32::MIN); 4], _mm256_setzero_ps());
    let mut survey = |(mask, logits): (&[u8; LANE], &[f32; LANE])| {
        let (masks, logits @ [a, b, c, d]): ([i64; 4], [__m256; 4]) = (cast(*mask), cast(*logits));
        for ((highest, logits), mask) in highest.iter_mut().zip(logits).zip(masks) {
            // An illegal action's logit becomes NaN, and a maximum then gives its second operand.
            let illegal = _mm256_add_epi32(_mm256_cvtepu8_epi32(cast([mask, 0])), cast([-1; 8]));
            *highest = _mm256_max_ps(_mm256_or_ps(logits, cast(illegal)), *highest);
        }
        sums = _mm256_add_ps(sums, _mm256_add_ps(_mm256_add_ps(a, b), _mm256_add_ps(c, d)));
    };
    lanes().for_each(&mut survey);
    survey((last_mask, last_logits));
    let [a, b, c, d] = highest;
    let best = _mm256_max_ps(_mm256_max_ps(a, b), _mm256_max_ps(c, d));
    let best = _mm256_max_ps(best, _mm256_permute2f128_ps::<1>(best, best));
    let best = _mm256_max_ps(best, _mm256_permute_ps::<0b01_00_11_10>(best));
    let best = _mm256_max_ps(best, _mm256_permute_ps::<0b10_11_00_01>(best));
    let unusable = _mm256_cmp_ps::<_CMP_NLT_UQ>(sums, _mm256_set1_ps(f32::INFINITY));
    if _mm256_cvtss_f32(best) == f32::MIN || _mm256_movemask_ps(unusable) != 0 {
        return odds::fill(row, mask, logits);
    }

    let steps = |logits| {
        let steps =
            _mm256_mul_ps(_mm256_sub_ps(best, logits), _mm256_set1_ps(odds::STEPS_PER_LOGIT));
        _mm256_cvttps_epi32(_mm256_add_ps(steps, _mm256_set1_ps(odds::ROUNDING)))
    };
    // Too many steps for an integer have become negative, so this compares without signs.
    let is_near = |steps| {
        _mm256_cmpeq_epi16(_mm256_min_epu16(steps, cast([odds::RULED_OUT_STEPS - 1; 16])), steps)
    };
    let bytes = |(mask, logits): (&[u8; LANE], &[f32; LANE])| -> [u8; LANE] {
        let [a, b, c, d] = cast(*logits);
        let (low, high) =
            (_mm256_packs_epi32(steps(a), steps(b)), _mm256_packs_epi32(steps(c), steps(d)));
        let steps = _mm256_min_epu8(_mm256_packus_epi16(low, high), cast([254_u8; LANE]));
        // Packing interleaves the fours of each vector.
        let bytes = _mm256_andnot_si256(steps, _mm256_packs_epi16(is_near(low), is_near(high)));
        let bytes = _mm256_permutevar8x32_epi32(bytes, cast([0, 4, 1, 5, 2, 6, 3, 7]));
        cast(_mm256_sign_epi8(bytes, cast(*mask)))
    };
    row.as_chunks_mut().0.iter_mut().zip(lanes()).for_each(|(odds, lane)| *odds = bytes(lane));
    row[logits.len() - LANE..][..LANE].copy_from_slice(&bytes((last_mask, last_logits)));
    true
}

#[target_feature(enable = "avx2")]
pub fn take_likeliest(row: &mut [u8]) -> (u16, u8) {
    let lanes = row.as_chunks::<LANE>().0;
    let best = lanes.iter().fold(cast([0; 8]), |best, &lane| _mm256_max_epu8(best, cast(lane)));
    let best = _mm_max_epu8(_mm256_castsi256_si128(best), _mm256_extracti128_si256::<1>(best));
    let best = _mm_max_epu8(best, _mm_slli_epi16::<8>(best));
    let best =
        !(_mm_cvtsi128_si32(_mm_minpos_epu16(_mm_xor_si128(best, cast([-1; 4])))) >> 8) as u8;
    // It looks at every lane, since a branch that ended the loop could not be foreseen.
    let mut last = 0;
    for (first, &lane) in (0_u64..).step_by(LANE).zip(lanes) {
        let found = _mm256_movemask_epi8(_mm256_cmpeq_epi8(cast(lane), cast([best; LANE]))) as u32;
        last = std::hint::select_unpredictable(found != 0, first << 32 | u64::from(found), last);
    }
    let action = (last >> 32) as usize + (last as u32 | 1).ilog2() as usize;
    row[action] = 0;
    (action as u16, best)
}

#[target_feature(enable = "avx2")]
pub fn total_weight(row: &[u8]) -> f32 {
    let mut sums = [_mm256_setzero_ps(); 4];
    for &lane in row.as_chunks::<LANE>().0 {
        for (sum, eight) in sums.iter_mut().zip(cast::<_, [i64; 4]>(lane)) {
            let bytes = _mm256_cvtepu8_epi32(cast([eight, 0]));
            let bits = _mm256_slli_epi32::<20>(_mm256_add_epi32(bytes, cast([odds::BIAS; 8])));
            *sum = _mm256_add_ps(*sum, cast(_mm256_sign_epi32(bits, bytes)));
        }
    }
    let [a, b, c, d] = sums;
    let sum = _mm256_add_ps(_mm256_add_ps(a, c), _mm256_add_ps(b, d));
    let sum = _mm256_add_ps(sum, _mm256_permute2f128_ps::<1>(sum, sum));
    let sum = _mm256_add_ps(sum, _mm256_permute_ps::<0b01_00_11_10>(sum));
    _mm256_cvtss_f32(_mm256_add_ps(sum, _mm256_permute_ps::<0b10_11_00_01>(sum)))
}
