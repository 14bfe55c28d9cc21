//! What an observation holds.

use super::{Frame, jump_planes};
use crate::rules::Rules;

/// The planes of every observation: the men; the ball; all ones in mid-jump.
pub(super) const PLANES: usize = 3;

/// How positions are shown to a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub features: Features,
    pub frame: Frame,
}

/// What an observation shows after the planes that all have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Features {
    None,
    Jumps,
}

impl Encoding {
    pub const PLAIN: Self = Self { features: Features::None, frame: Frame::Mover };

    /// That of one observation.
    pub const fn shape(self, rules: Rules) -> [usize; 3] {
        let more = if matches!(self.features, Features::Jumps) { jump_planes::PLANES } else { 0 };
        [PLANES + more, rules.rows(), rules.cols()]
    }

    /// The bytes in one observation.
    pub const fn bytes(self, rules: Rules) -> usize {
        self.shape(rules)[0] * rules.area()
    }

    /// Fewer positions than this are encoded before another thread has woken up.
    pub const fn positions_per_task(self) -> usize {
        if matches!(self.features, Features::Jumps) { 256 } else { 2048 }
    }
}
