//! A network as a file: a signature; the version; the weights in the order of [`Weights`]; and the
//! CRC-32 of all that. Numbers are little-endian.

use bytemuck::{bytes_of, bytes_of_mut};

use super::calibration::Calibration;
use super::network::Weights;
use super::version_1;
use crate::error::{Result, refuse};
use crate::random::mix;

const SIGNATURE: &[u8; 12] = b"phutball net";
const VERSION: u32 = 2;
/// The signature, the version and the checksum.
const FRAME_BYTES: usize = SIGNATURE.len() + 4 + 4;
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
    /// The length of a file. Those of earlier versions are shorter.
    pub const BYTES: usize = FRAME_BYTES + size_of::<Weights>();

    pub(super) fn new(weights: Box<Weights>) -> Self {
        let words: &[u64] = bytemuck::cast_slice(bytes_of(&*weights));
        Self { salt: words.iter().fold(0, |salt, word| mix(salt ^ word)), weights }
    }

    /// An error is worded to follow the name of the file.
    pub fn read(file: &[u8]) -> Result<Self> {
        if !(file.starts_with(SIGNATURE) || SIGNATURE.starts_with(file)) {
            refuse!(Invalid, "is not a network of the engine");
        }
        let version = file.get(SIGNATURE.len()..).and_then(<[u8]>::first_chunk);
        let (length, read): (_, fn(&[u8]) -> _) = match version.copied().map(u32::from_le_bytes) {
            Some(0) => refuse!(Invalid, "is damaged: it has no version"),
            Some(1) => (FRAME_BYTES + version_1::BYTES, version_1::widened),
            Some(VERSION) | None => (Self::BYTES, boxed),
            Some(version) => refuse!(
                Invalid,
                "is a network of version {version}, and this phutball reads up to {VERSION}; upgrade to read it"
            ),
        };
        if file.len() < length {
            refuse!(Invalid, "is cut short: it has {} of a network's {length} bytes", file.len());
        }
        let (body, checksum) = file.split_at(length - 4);
        if checksum != crc32fast::hash(body).to_le_bytes() {
            refuse!(Invalid, "is damaged: its checksum does not match");
        }
        Ok(Self::new(read(&body[SIGNATURE.len() + 4..])))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = [SIGNATURE, &VERSION.to_le_bytes()[..], bytes_of(&*self.weights)].concat();
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }

    /// The same network with another calibration.
    pub fn calibrated(&self, calibration: Calibration) -> Self {
        let mut weights = boxed(bytes_of(&*self.weights));
        weights.calibration = calibration;
        Self::new(weights)
    }
}
