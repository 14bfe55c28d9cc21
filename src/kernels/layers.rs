//! Embeddings and dense layers of fixed widths, in integers. Their sums wrap and so are exact in
//! any order, which gives every kernel the same results.

use bytemuck::{Pod, Zeroable};

pub const HIDDEN: usize = 192;
pub const HEAD: usize = 32;
/// The integers that stand for 1, as powers of two: in activations, which are clipped to between 0
/// and 1, and in the weights of a [`Layer`].
pub const ACTIVATION_BITS: u32 = 7;
pub const WEIGHT_BITS: u32 = 10;
/// The byte that stands for 0 in an embedding.
pub const ZERO: u8 = 128;

pub type Hidden = [i16; HIDDEN];
pub type Head = [i16; HEAD];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Layer {
    pub weights: [Hidden; HEAD],
    /// On the scale of the weights times the activations.
    pub biases: [i32; HEAD],
}

#[inline]
pub(super) fn embed(table: &[[u8; HIDDEN]], rows: &[u16], hidden: &mut Hidden) {
    hidden.fill(0);
    for &row in rows {
        let each = hidden.iter_mut().zip(&table[usize::from(row)]);
        each.for_each(|(sum, &weight)| {
            *sum = sum.wrapping_add(i16::from(weight) - i16::from(ZERO))
        });
    }
    hidden.iter_mut().for_each(|sum| *sum = (*sum).clamp(0, 1 << ACTIVATION_BITS));
}

#[inline]
pub(super) fn apply(layer: &Layer, hidden: &Hidden) -> Head {
    let mut head = [0; HEAD];
    for ((output, weights), bias) in head.iter_mut().zip(&layer.weights).zip(layer.biases) {
        let sum = dot(hidden, weights).wrapping_add(bias);
        *output = (sum >> WEIGHT_BITS).clamp(0, 1 << ACTIVATION_BITS) as i16;
    }
    head
}

#[inline]
pub(super) fn products<const N: usize>(
    table: &[Head],
    sets: &[[u16; N]],
    query: &Head,
    products: &mut Vec<i32>,
) {
    products.extend(sets.iter().map(|rows| {
        let mut sums: Head = [0; HEAD];
        for &row in rows {
            let each = sums.iter_mut().zip(&table[usize::from(row)]);
            each.for_each(|(sum, &weight)| *sum = sum.wrapping_add(weight));
        }
        dot(query, &sums)
    }));
}

/// With activations on one side, it cannot overflow.
#[inline(always)]
pub fn dot<const N: usize>(activations: &[i16; N], weights: &[i16; N]) -> i32 {
    activations.iter().zip(weights).map(|(&a, &weight)| i32::from(a) * i32::from(weight)).sum()
}
