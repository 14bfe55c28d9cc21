//! Adam with decoupled weight decay (Loshchilov and Hutter, 2019), and a running average of the
//! weights, which plays better than the latest do.

use crate::math::{exp, higher, ln, lower};

const MOMENTUM: f32 = 0.9;
const SQUARES_MOMENTUM: f32 = 0.999;
const WEIGHT_DECAY: f32 = 0.2;
/// The rate rises over so many steps, and the average is over about so many.
const WARM_UP_STEPS: f32 = 30.0;
const AVERAGE_STEPS: f32 = 400.0;
/// Keeps the moments of an input that is never on from becoming subnormal, which is slow.
const TINY: f32 = 1e-20;

/// What is the same for all weights in one step.
#[derive(Clone, Copy)]
pub struct Step {
    rate: f32,
    /// Undoes the pull of the first squares, which are zero.
    correction: f32,
    /// That of the new weights in the average.
    share: f32,
}

/// Some weights, and what is kept for each.
pub struct Slices<'a> {
    pub weights: &'a mut [f32],
    pub averages: &'a mut [f32],
    pub means: &'a mut [f32],
    pub squares: &'a mut [f32],
}

impl Step {
    /// The first `number` is 1.
    pub fn new(number: u64, rate: f32) -> Self {
        let number = number as f32;
        Self {
            rate: rate * (number / WARM_UP_STEPS).min(1.0),
            correction: 1.0 / (1.0 - exp(number * ln(SQUARES_MOMENTUM))),
            share: (10.0 / number).clamp(1.0 / AVERAGE_STEPS, 1.0),
        }
    }

    /// Keeps each weight within `limit` of 0.
    #[inline(always)]
    pub fn take(self, own: Slices, gradient: &[f32], limit: f32) {
        let kept = own.weights.iter_mut().zip(own.averages).zip(own.means).zip(own.squares);
        for ((((weight, average), mean), square), &slope) in kept.zip(gradient) {
            *mean += (1.0 - MOMENTUM) * (slope - *mean) + TINY;
            *square += (1.0 - SQUARES_MOMENTUM) * (slope * slope - *square) + TINY;
            let change = *mean / ((*square * self.correction).sqrt() + 1e-5);
            let moved = *weight - self.rate * (change + WEIGHT_DECAY * *weight) + TINY;
            *weight = lower(higher(moved, -limit), limit);
            *average += self.share * (*weight - *average);
        }
    }
}
