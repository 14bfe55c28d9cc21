//! The weights in a file of version 1, which has the first of the inputs and of the hidden units,
//! and no calibration.

use bytemuck::bytes_of_mut;

use super::network::Weights;
use crate::kernels::layers::{HEAD, Head, ZERO};

const POSITION_INPUTS: usize = 5284;
const MOVE_INPUTS: usize = 3534;
const HIDDEN: usize = 128;
const LAYER_BYTES: usize = HEAD * (2 * HIDDEN + 4);
pub const BYTES: usize =
    POSITION_INPUTS * HIDDEN + 2 * LAYER_BYTES + (1 + MOVE_INPUTS) * size_of::<Head>();

/// All that it lacks is zero, so it gives the same scores and logits as it did.
pub fn widened(mut bytes: &[u8]) -> Box<Weights> {
    let mut weights: Box<Weights> = bytemuck::zeroed_box();
    let mut fill = |part: &mut [u8]| {
        part.copy_from_slice(bytes.split_off(..part.len()).expect("its length was checked"));
    };
    weights.positions.as_flattened_mut().fill(ZERO);
    let Weights { positions, value, output, policy, moves, .. } = &mut *weights;
    positions[..POSITION_INPUTS].iter_mut().for_each(|row| fill(&mut row[..HIDDEN]));
    for (layer, after) in
        [(value, &mut output[..]), (policy, moves[..MOVE_INPUTS].as_flattened_mut())]
    {
        for row in &mut layer.weights {
            fill(bytemuck::cast_slice_mut(&mut row[..HIDDEN]));
        }
        fill(bytes_of_mut(&mut layer.biases));
        fill(bytemuck::cast_slice_mut(after));
    }
    weights
}
