//! The policies of the nodes below the root, in a byte for each action.
//!
//! A row begins as the node's mask. Its evaluation turns each legal action's byte into 255 less
//! the distance of its logit from the best, in eighths and rounded up, but never into less than 1.
//! The byte is 0 for an action that is illegal, ruled out, or already taken from the row.

use super::math::{ROUNDER, exp, higher, reduce};
use crate::agent::Action;
use crate::rules::Rules;

/// A logit this far below the best rules its action out, as `-inf` does. Masks often use -1e9.
pub const RULED_OUT: f32 = 1000.0;
const STEPS_PER_LOGIT: f32 = 8.0;

/// For each byte, its action's probability over that of the likeliest.
static WEIGHTS: [f32; 256] = {
    let (mut weights, mut byte) = ([0.0; 256], 1);
    while byte < 256 {
        weights[byte] = exp((byte as f32 - 255.0) / STEPS_PER_LOGIT);
        byte += 1;
    }
    weights
};

/// The logits of the legal actions, made finite, and `-inf` for the others. Returns the best.
#[inline(always)]
pub fn mask_logits(mask: &[u8], logits: &[f32], masked: &mut [f32]) -> f32 {
    for ((masked, &logit), &legal) in masked.iter_mut().zip(logits).zip(mask) {
        *masked = if legal != 0 { higher(logit, f32::MIN) } else { f32::NEG_INFINITY };
    }
    reduce(masked, f32::NEG_INFINITY, higher)
}

/// Turns a mask into a policy.
pub fn fill(row: &mut [u8], logits: &[f32]) {
    let masked = &mut [0.0; Rules::LARGEST.num_actions()][..row.len()];
    let best = mask_logits(row, logits, masked);
    for (byte, &logit) in row.iter_mut().zip(&*masked) {
        let steps = higher((logit - best) * STEPS_PER_LOGIT - 0.499, -254.0);
        let rounded = (steps + (ROUNDER + 255.0)).to_bits() as u8;
        *byte = if logit - best > -RULED_OUT { rounded } else { 0 };
    }
}

/// Takes out the likeliest action, with its weight. Of equals the last comes first, so that a flat
/// policy tries hops before placements.
pub fn take_likeliest(row: &mut [u8]) -> Option<(Action, f32)> {
    let best = row.iter().copied().max().filter(|&best| best > 0)?;
    // A maximum has no early exit, so it is vectorised.
    let places = (0..row.len() as i16).zip(&*row);
    let action = places.map(|(at, &byte)| if byte == best { at } else { 0 }).max()?;
    row[action as usize] = 0;
    Some((action as Action, WEIGHTS[usize::from(best)]))
}

/// The sum of the weights that are left.
pub fn weight(row: &[u8]) -> f32 {
    let ((fours, rest), mut sums) = (row.as_chunks::<4>(), [0.0; 4]);
    let of = |&byte: &u8| WEIGHTS[usize::from(byte)];
    for four in fours {
        sums.iter_mut().zip(four).for_each(|(sum, byte)| *sum += of(byte));
    }
    sums.into_iter().chain(rest.iter().map(of)).sum()
}
