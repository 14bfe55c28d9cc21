//! A network as a file: a signature; the version; the weights in the order of [`Weights`]; and the
//! CRC-32 of all that. Numbers are little-endian.

use bytemuck::{Pod, bytes_of, bytes_of_mut, cast_slice_mut};

use super::network::{MOVE_BITS, Weights};
use crate::error::{Result, refuse};
use crate::kernels::layers::{ACTIVATION_BITS, Layer, WEIGHT_BITS, ZERO};
use crate::random::mix;

const SIGNATURE: &[u8; 12] = b"phutball net";
const VERSION: u32 = 1;
const _: () = assert!(cfg!(target_endian = "little"), "weights are read as they lie in the file");

pub struct Network {
    pub(super) weights: Box<Weights>,
    /// Tells what one network has said from what another has.
    pub(super) salt: u64,
}

/// A copy that never passes through the stack, for which the weights are too large.
fn boxed(bytes: &[u8]) -> Box<Weights> {
    let mut weights: Box<Weights> = bytemuck::zeroed_box();
    bytes_of_mut(&mut *weights).copy_from_slice(bytes);
    weights
}

impl Network {
    /// The length of a file.
    pub const BYTES: usize = SIGNATURE.len() + 4 + size_of::<Weights>() + 4;

    fn new(weights: Box<Weights>) -> Self {
        let words: &[u64] = bytemuck::cast_slice(bytes_of(&*weights));
        Self { salt: words.iter().fold(0, |salt, word| mix(salt ^ word)), weights }
    }

    /// An error is worded to follow the name of the file.
    pub fn read(file: &[u8]) -> Result<Self> {
        if !(file.starts_with(SIGNATURE) || SIGNATURE.starts_with(file)) {
            refuse!(Invalid, "is not a network of the engine");
        }
        let version = file.get(SIGNATURE.len()..).and_then(<[u8]>::first_chunk);
        match version.copied().map(u32::from_le_bytes) {
            Some(version) if version > VERSION => refuse!(
                Invalid,
                "is a network of version {version}, and this phutball reads up to {VERSION}; upgrade to read it"
            ),
            _ if file.len() < Self::BYTES => {
                refuse!(
                    Invalid,
                    "is cut short: it has {} of a network's {} bytes",
                    file.len(),
                    Self::BYTES
                )
            }
            _ => {}
        }
        let (body, checksum) = file.split_at(Self::BYTES - 4);
        if checksum != crc32fast::hash(body).to_le_bytes() {
            refuse!(Invalid, "is damaged: its checksum does not match");
        } else if version != Some(&VERSION.to_le_bytes()) {
            refuse!(Invalid, "is damaged: it has no version");
        }
        Ok(Self::new(boxed(&body[SIGNATURE.len() + 4..])))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = [SIGNATURE, &VERSION.to_le_bytes()[..], bytes_of(&*self.weights)].concat();
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }

    /// The same network with its scores multiplied by `factor`, as far as the weights hold that.
    pub fn scaled(&self, factor: f32) -> Self {
        let mut weights = boxed(bytes_of(&*self.weights));
        weights.output = weights.output.map(|weight| (f32::from(weight) * factor).round() as i16);
        Self::new(weights)
    }

    /// Rounds trained weights, which come in the order of [`Weights`]. Logits of moves are in bits.
    pub fn from_floats(floats: &[f32]) -> Result<Self> {
        fn round<T: Pod>(
            to: &mut [T],
            from: &mut &[f32],
            bits: u32,
            cast: fn(f32) -> T,
        ) -> Result<()> {
            let Some(own) = from.split_off(..to.len()) else {
                refuse!(Invalid, "there are too few weights for a network");
            };
            for (slot, float) in to.iter_mut().zip(own) {
                *slot = cast((float * (1 << bits) as f32).round_ties_even());
            }
            Ok(())
        }
        fn layer(layer: &mut Layer, from: &mut &[f32]) -> Result<()> {
            round(cast_slice_mut(&mut layer.weights), from, WEIGHT_BITS, |x| x as i16)?;
            // The half makes the shift that follows round to the nearest.
            const HALF: f32 = (1 << (WEIGHT_BITS - 1)) as f32;
            round(&mut layer.biases, from, WEIGHT_BITS + ACTIVATION_BITS, |x| (x + HALF) as i32)
        }
        if !floats.iter().all(|float| float.is_finite()) {
            refuse!(Invalid, "a network's weights must be finite");
        }
        let (mut weights, mut from) = (bytemuck::zeroed_box::<Weights>(), floats);
        round(cast_slice_mut(&mut weights.positions), &mut from, ACTIVATION_BITS, |x| {
            (x + f32::from(ZERO)) as u8
        })?;
        layer(&mut weights.value, &mut from)?;
        round(&mut weights.output, &mut from, WEIGHT_BITS, |x| x as i16)?;
        layer(&mut weights.policy, &mut from)?;
        round(cast_slice_mut(&mut weights.moves), &mut from, MOVE_BITS, |x| x as i16)?;
        if !from.is_empty() {
            refuse!(Invalid, "there are too many weights for a network");
        }
        Ok(Self::new(weights))
    }
}
