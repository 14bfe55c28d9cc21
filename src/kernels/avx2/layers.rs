//! [The layers](crate::kernels::layers), sixteen numbers at a time.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::kernels::layers::{
    ACTIVATION_BITS, HEAD, HIDDEN, Head, Hidden, Layer, WEIGHT_BITS, ZERO,
};

#[inline]
#[target_feature(enable = "avx2")]
fn clipped(sums: __m256i) -> __m256i {
    let above_zero = _mm256_max_epi16(sums, _mm256_setzero_si256());
    _mm256_min_epi16(above_zero, _mm256_set1_epi16(1 << ACTIVATION_BITS))
}

/// The totals of four vectors, each in two parts: one in each half of the result.
#[inline]
#[target_feature(enable = "avx2")]
fn folded([a, b, c, d]: [__m256i; 4]) -> __m256i {
    let ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd))
}

#[inline]
#[target_feature(enable = "avx2")]
fn totals(vectors: [__m256i; 4]) -> __m128i {
    let halves = folded(vectors);
    _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves))
}

/// Pairs of bytes are summed as they lie, and their high bytes once more apart, from which the sums
/// of the low bytes follow. That takes fewer instructions than widening each byte.
#[target_feature(enable = "avx2")]
pub fn embed(table: &[[u8; HIDDEN]], rows: &[u16], hidden: &mut Hidden) {
    let mut sums = [[_mm256_setzero_si256(); 2]; HIDDEN / 32];
    for &row in rows {
        for ([pairs, high], &bytes) in
            sums.iter_mut().zip(table[usize::from(row)].as_chunks::<32>().0)
        {
            *pairs = _mm256_add_epi16(*pairs, cast(bytes));
            *high = _mm256_add_epi16(*high, _mm256_srli_epi16::<8>(cast(bytes)));
        }
    }
    let zeros = _mm256_set1_epi16((rows.len() * usize::from(ZERO)) as i16);
    for (outputs, [pairs, high]) in hidden.as_chunks_mut::<32>().0.iter_mut().zip(sums) {
        let low = _mm256_sub_epi16(pairs, _mm256_slli_epi16::<8>(high));
        let (even, odd) =
            (clipped(_mm256_sub_epi16(low, zeros)), clipped(_mm256_sub_epi16(high, zeros)));
        let (a, b) = (_mm256_unpacklo_epi16(even, odd), _mm256_unpackhi_epi16(even, odd));
        *outputs = cast([
            _mm256_permute2x128_si256::<0x20>(a, b),
            _mm256_permute2x128_si256::<0x31>(a, b),
        ]);
    }
}

#[target_feature(enable = "avx2")]
pub fn apply(layer: &Layer, hidden: &Hidden) -> Head {
    let mut head = [0; HEAD];
    let inputs: [__m256i; HIDDEN / 16] = cast(*hidden);
    let fours = layer.weights.as_chunks::<4>().0.iter().zip(layer.biases.as_chunks::<4>().0);
    for (outputs, (rows, &biases)) in head.as_chunks_mut::<4>().0.iter_mut().zip(fours) {
        let mut sums = [_mm256_setzero_si256(); 4];
        for (sum, row) in sums.iter_mut().zip(rows) {
            for (&input, &weights) in inputs.iter().zip(row.as_chunks::<16>().0) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(input, cast(weights)));
            }
        }
        let scaled =
            _mm_srai_epi32::<{ WEIGHT_BITS as i32 }>(_mm_add_epi32(totals(sums), cast(biases)));
        let narrow = clipped(_mm256_castsi128_si256(_mm_packs_epi32(scaled, scaled)));
        *outputs = cast(_mm_cvtsi128_si64(_mm256_castsi256_si128(narrow)));
    }
    head
}

#[target_feature(enable = "avx2")]
pub fn products<const N: usize>(
    table: &[Head],
    sets: &[[u16; N]],
    query: &Head,
    products: &mut Vec<i32>,
) {
    let [first, second]: [__m256i; 2] = cast(*query);
    for four in sets.chunks(4) {
        let mut sums = [_mm256_setzero_si256(); 4];
        for (sum, rows) in sums.iter_mut().zip(four) {
            let (mut low, mut high) = (_mm256_setzero_si256(), _mm256_setzero_si256());
            for &row in rows {
                let [a, b]: [__m256i; 2] = cast(table[usize::from(row)]);
                (low, high) = (_mm256_add_epi16(low, a), _mm256_add_epi16(high, b));
            }
            *sum = _mm256_add_epi32(_mm256_madd_epi16(low, first), _mm256_madd_epi16(high, second));
        }
        products.extend(cast::<_, [i32; 4]>(totals(sums)));
    }
    products.truncate(sets.len());
}
