//! The AVX2 kernel, and the crate's only `unsafe`: calling it once the processor is known to
//! have the instructions.
//!
//! `cargo bench` times it beside its safe twin, [`Kernel::Portable`], and the tests compare the
//! two on every board size.

use std::arch::x86_64::{
    _mm256_and_si256, _mm256_andnot_si256, _mm256_min_epu8, _mm256_set1_epi8, _mm256_set1_epi32,
    _mm256_set1_epi64x, _mm256_setr_epi64x, _mm256_shuffle_epi8,
};

use super::{Kernel, Views};
use crate::rules::Position;

pub(super) fn fill<'p>(views: &mut Views, positions: impl Iterator<Item = &'p Position>) {
    if is_x86_feature_detected!("avx2") {
        // SAFETY: `expand` is safe code whose one requirement is AVX2, just checked.
        unsafe { expand(views, positions) }
    } else {
        views.fill_with(Kernel::Portable, positions);
    }
}

#[target_feature(enable = "avx2")]
fn expand<'p>(views: &mut Views, positions: impl Iterator<Item = &'p Position>) {
    const EACH: i64 = 0x0101_0101_0101_0101;
    views.expand(positions, |men, placing| {
        // Give every byte the eighth of `men` that holds its bit, and keep that bit alone.
        let eighths = _mm256_setr_epi64x(0, EACH, 2 * EACH, 3 * EACH);
        let copies = _mm256_shuffle_epi8(_mm256_set1_epi32(men as i32), eighths);
        let bits = _mm256_and_si256(copies, _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64));
        let men = _mm256_min_epu8(bits, _mm256_set1_epi8(1));
        let placements = _mm256_andnot_si256(men, _mm256_set1_epi8(placing.into()));
        (bytemuck::cast(men), bytemuck::cast(placements))
    });
}
