//! A network's weights as floats, while it learns.

use std::f32::consts::LN_2;

use bytemuck::{Pod, Zeroable};

use crate::engine::learned::file::Network;
use crate::engine::learned::inputs::{MOVE_INPUTS, POSITION_INPUTS};
use crate::engine::learned::network::{MOVE_BITS, Weights};
use crate::kernels::layers::{ACTIVATION_BITS, HEAD, HIDDEN, WEIGHT_BITS, ZERO};
use crate::math::ROUNDER;
use crate::random::Rng;

/// The units of the value layer, and then those of the policy layer.
pub type Heads = [f32; 2 * HEAD];

/// The integers that stand for 1 in the file. Its moves' logits are in bits.
pub const ACTIVATION: f32 = (1 << ACTIVATION_BITS) as f32;
const WEIGHT: f32 = (1 << WEIGHT_BITS) as f32;
const MOVE: f32 = (1 << MOVE_BITS) as f32 / LN_2;

/// As [`Weights`]. A gradient has the same shape.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Parameters {
    pub positions: [[f32; HIDDEN]; POSITION_INPUTS],
    /// For each hidden unit.
    pub layers: [Heads; HIDDEN],
    pub biases: Heads,
    pub output: [f32; HEAD],
    pub moves: [[f32; HEAD]; MOVE_INPUTS],
}

/// An embedding of a position's input, as the file has it.
#[inline(always)]
pub fn to_byte(weight: f32) -> u8 {
    // A cast would saturate, which is not vectorised. The weights are within their limit.
    (weight * ACTIVATION + (f32::from(ZERO) + ROUNDER)).to_bits() as u8
}

impl Parameters {
    /// How many of the first are those of positions.
    pub const OF_POSITIONS: usize = HIDDEN * POSITION_INPUTS;
    /// What the file's integers hold: for those, and for the others even when they are summed.
    pub const LIMITS: [f32; 2] = [1.0 - 1.0 / ACTIVATION, 9.0];

    pub fn flat(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    pub fn flat_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }

    pub fn random(rng: &mut Rng) -> Box<Self> {
        let mut own: Box<Self> = bytemuck::zeroed_box();
        let mut draw = |part: &mut [f32], spread: f32| {
            part.fill_with(|| spread * (2.0 * rng.f32() - 1.0));
        };
        draw(own.positions.as_flattened_mut(), 0.03);
        draw(own.layers.as_flattened_mut(), 0.09);
        draw(&mut own.output, 0.5);
        draw(own.moves.as_flattened_mut(), 0.03);
        own.biases.fill(0.4); // No unit begins clipped.
        own
    }

    /// Takes a network's weights, but for the hidden units that it does not use.
    pub fn adopt(&mut self, network: &Network) {
        let Weights { positions, value, output, policy, moves, .. } = &*network.weights;
        let outgoing =
            |unit: usize| value.weights.iter().chain(&policy.weights).map(move |row| row[unit]);
        for unit in 0..HIDDEN {
            for (own, weight) in self.layers[unit].iter_mut().zip(outgoing(unit)) {
                *own = f32::from(weight) / WEIGHT;
            }
            if outgoing(unit).any(|weight| weight != 0) {
                for (own, row) in self.positions.iter_mut().zip(positions) {
                    own[unit] = (f32::from(row[unit]) - f32::from(ZERO)) / ACTIVATION;
                }
            }
        }
        for (own, &bias) in self.biases.iter_mut().zip(value.biases.iter().chain(&policy.biases)) {
            *own = (bias as f32 / WEIGHT - 0.5) / ACTIVATION;
        }
        self.output = output.map(|weight| f32::from(weight) / WEIGHT);
        for (own, row) in self.moves.iter_mut().zip(moves) {
            *own = row.map(|weight| f32::from(weight) / MOVE);
        }
    }

    /// It has no calibration.
    pub fn rounded(&self) -> Network {
        let mut weights: Box<Weights> = bytemuck::zeroed_box();
        let round = |weight: f32, one: f32| (weight * one).round() as i16;
        for (row, own) in weights.positions.iter_mut().zip(&self.positions) {
            *row = own.map(to_byte);
        }
        for (layer, first) in [(&mut weights.value, 0), (&mut weights.policy, HEAD)] {
            for unit in 0..HEAD {
                layer.weights[unit] = self.layers.map(|own| round(own[first + unit], WEIGHT));
                // The half makes the shift that follows round to the nearest.
                let bias = (self.biases[first + unit] * ACTIVATION + 0.5) * WEIGHT;
                layer.biases[unit] = bias.round() as i32;
            }
        }
        weights.output = self.output.map(|own| round(own, WEIGHT));
        for (row, own) in weights.moves.iter_mut().zip(&self.moves) {
            *row = own.map(|own| round(own, MOVE));
        }
        Network::new(weights)
    }
}
