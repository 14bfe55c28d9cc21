//! Seeded random numbers.
//!
//! Draw `u32` or `u64` ranges, never `usize` ones, so that a seed gives the same games on every platform.

pub use fastrand::Rng;

/// Scrambles a word: one step of SplitMix64 (Steele, Lea and Flood, 2014).
pub const fn mix(word: u64) -> u64 {
    let mut z = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// The generator numbered `index` among those of `seed`.
pub fn stream(seed: u64, index: u64) -> Rng {
    Rng::with_seed(mix(mix(seed) ^ index))
}

/// A uniform index below `len`.
pub fn index(rng: &mut Rng, len: usize) -> usize {
    rng.u32(..len as u32) as usize
}

/// Puts `items` in a uniformly random order.
pub fn shuffle<T>(rng: &mut Rng, items: &mut [T]) {
    for last in 1..items.len() {
        items.swap(last, index(rng, last + 1));
    }
}

/// For each of `len` items in turn, whether it is in a uniform sample of `count` of them.
pub fn choose(mut rng: Rng, len: usize, mut count: usize) -> impl Iterator<Item = bool> {
    (1..=len as u64).rev().map(move |left| {
        let is_chosen = rng.u64(..left) < count as u64;
        count -= usize::from(is_chosen);
        is_chosen
    })
}
