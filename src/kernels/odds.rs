//! A policy in a byte for each action: its odds against the likeliest action.
//!
//! A byte is a small float, with five bits of exponent and three of fraction. Such a number's bits
//! are close to its logarithm, so a logit becomes one by a multiplication. The odds are right to
//! about a tenth, down to 22 logits below the best. 0 stands for an action that is not to be played.

use super::spread::LANE;

/// A logit this far below the best rules its action out, as `-inf` does. Masks often use -1e9.
pub const RULED_OUT: f32 = 1000.0;
pub(super) const STEPS_PER_LOGIT: f32 = 8.0 * std::f32::consts::LOG2_E;
pub(super) const RULED_OUT_STEPS: i16 = (RULED_OUT * STEPS_PER_LOGIT) as i16;
/// Rounds steps up, so that the best action is ahead of all that are not as good as equal.
pub(super) const ROUNDING: f32 = 0.999;
/// What a byte lacks of the highest bits of an `f32`.
pub(super) const BIAS: u32 = 96 << 3;

/// The bytes in a row of so many actions, with the zeros that fill its last lane.
pub const fn row_len(actions: usize) -> usize {
    actions.next_multiple_of(LANE)
}

/// The byte of a logit that is `gap` below the best.
#[inline(always)]
pub fn byte(gap: f32) -> u8 {
    // Floats and bits alone, since casts and choices would keep a loop from being vectorised.
    const WHOLE: f32 = (1 << 23) as f32;
    let steps = gap * STEPS_PER_LOGIT + ROUNDING;
    let capped = if steps < 254.0 { steps } else { 254.0 };
    let rounded = capped + WHOLE;
    let floor = rounded.to_bits().wrapping_sub(u32::from(rounded - WHOLE > capped));
    (!floor & u32::from(steps < RULED_OUT_STEPS.into()).wrapping_neg()) as u8
}

/// In proportion to the action's probability.
#[inline(always)]
pub fn weight(byte: u8) -> f32 {
    f32::from_bits((u32::from(byte) + BIAS) << 20 & u32::from(byte != 0).wrapping_neg())
}

pub(super) fn fill(row: &mut [u8], mask: &[u8], logits: &[f32]) -> bool {
    let finite = |logit: f32| if logit > f32::MIN { logit } else { f32::MIN };
    // An illegal action's logit becomes NaN, which is never the higher.
    let higher = |best: f32, (logit, &legal): (&f32, &u8)| {
        let logit = f32::from_bits(logit.to_bits() | u32::from(legal).wrapping_sub(1));
        if logit > best { logit } else { best }
    };
    let ((masks, last_mask), (parts, last)) = (mask.as_chunks::<16>(), logits.as_chunks::<16>());
    let mut lanes = [f32::MIN; 16];
    for (part, mask) in parts.iter().zip(masks) {
        let each = lanes.iter_mut().zip(part.iter().zip(mask));
        each.for_each(|(lane, pair)| *lane = higher(*lane, pair));
    }
    let best = lanes.iter().zip(&[1; 16]).chain(last.iter().zip(last_mask)).fold(f32::MIN, higher);
    for (odds, (&logit, legal)) in row.iter_mut().zip(logits.iter().zip(mask)) {
        *odds = byte(best - finite(logit)) & legal.wrapping_neg();
    }
    logits.iter().fold(true, |all, &logit| all & (logit < f32::INFINITY))
}

pub(super) fn take_likeliest(row: &mut [u8]) -> (u16, u8) {
    let best = row.iter().fold(0, |best, &byte| byte.max(best));
    let action = memchr::memrchr(best, row).expect("a row is never empty");
    row[action] = 0;
    (action as u16, best)
}

pub(super) fn total_weight(row: &[u8]) -> f32 {
    let mut sums = [0.0; LANE];
    for lane in row.as_chunks::<LANE>().0 {
        sums.iter_mut().zip(lane).for_each(|(sum, &byte)| *sum += weight(byte));
    }
    for half in [16, 8, 4, 2, 1] {
        (0..half).for_each(|at| sums[at] += sums[at + half]);
    }
    sums[0]
}
