//! The exponential and the logarithm, made of additions, multiplications and divisions.
//!
//! The system's own differ from one library to the next in their last bits, and so would the
//! stored games. These are the same everywhere, and having no branches, they are vectorised.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding this to a number rounds it, and leaves the integer in the lowest bits of the sum.
pub const ROUNDER: f32 = 12_582_912.0;

/// For `x` up to 80, to about one part in a million. Below -87 it is 0.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // ln 2 in two parts, the first so short that its multiples are exact.
    const HIGH: f32 = 355.0 / 512.0;
    const LOW: f32 = (std::f64::consts::LN_2 - HIGH as f64) as f32;
    let rounded = x * LOG2_E + ROUNDER;
    let twos = rounded - ROUNDER;
    let r = x - twos * HIGH - twos * LOW;
    let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * tail));
    let power = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    if x >= -87.0 { series * power } else { 0.0 }
}

/// For a positive number that is not subnormal, to about one part in a million.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let twos = (x.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits((x.to_bits() as i32 - (twos << 23)) as u32);
    let s = (near_one - 1.0) / (near_one + 1.0);
    let square = s * s;
    twos as f32 * LN_2 + s * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
}

/// To within a millionth.
pub fn tanh(x: f32) -> f32 {
    let small = exp(-2.0 * x.abs());
    ((1.0 - small) / (1.0 + small)).copysign(x)
}

/// The higher of two numbers. Unlike `f32::max`, it is one instruction.
#[inline(always)]
pub fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Combines `values` in eight running results, which lets it be vectorised, in a fixed order.
#[inline(always)]
pub fn reduce(values: &[f32], empty: f32, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let ((eights, rest), mut lanes) = (values.as_chunks::<8>(), [empty; 8]);
    for eight in eights {
        lanes.iter_mut().zip(eight).for_each(|(lane, &value)| *lane = combine(*lane, value));
    }
    lanes.iter().chain(rest).copied().fold(empty, combine)
}

#[cfg(test)]
mod tests {
    use super::{exp, ln, tanh};

    #[test]
    fn each_is_close_to_the_systems() {
        for x in (-87_000..80_000).map(|step| step as f32 / 1000.0) {
            let (wide, power) = (f64::from(x), x.exp());
            assert!((f64::from(exp(x)) / wide.exp() - 1.0).abs() < 1e-6, "exp({x})");
            let log = f64::from(power).ln();
            assert!((f64::from(ln(power)) - log).abs() <= 1e-6 * log.abs(), "ln({power})");
            assert!((f64::from(tanh(x)) - wide.tanh()).abs() < 1e-6, "tanh({x})");
        }
        assert_eq!([0.0, -88.0, f32::MIN, f32::NEG_INFINITY].map(exp), [1.0, 0.0, 0.0, 0.0]);
    }
}
