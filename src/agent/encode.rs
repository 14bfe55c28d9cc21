//! Observations and masks, expanded from bitboards.

use crate::rules::{Position, Rules};

/// An observation's planes: the men; the ball; all ones in mid-jump.
const PLANES: usize = 3;

impl Rules {
    pub const fn observation_shape(self) -> [usize; 3] {
        [PLANES, self.rows(), self.cols()]
    }

    /// The bytes in one observation.
    pub const fn observation_len(self) -> usize {
        PLANES * self.area()
    }
}

/// The most bytes in one store. Stores overlap, each overwriting the overshoot of the one before.
pub(super) const LANE: usize = 32;

/// Byte `i` of entry `bits` is bit `i`.
static BYTES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut i = 0;
    while i < 256 * 8 {
        table[i / 8][i % 8] = ((i / 8) >> (i % 8) & 1) as u8;
        i += 1;
    }
    table
};

/// How bits become bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Vector instructions if this processor has them, and otherwise the portable code.
    Fastest,
    /// Table look-ups, on any processor.
    Portable,
}

/// Room for the observations `(N, planes, rows, cols)` and masks `(N, actions)` of N positions.
/// Every byte is written, so the memory need not be cleared first.
pub struct Buffers<'a> {
    pub rules: Rules,
    pub observations: &'a mut [u8],
    pub masks: &'a mut [u8],
}

impl Buffers<'_> {
    #[inline]
    pub fn fill<'p>(&mut self, positions: impl Iterator<Item = &'p Position>) {
        self.fill_with(Kernel::Fastest, positions);
    }

    #[inline]
    pub fn fill_with<'p>(&mut self, kernel: Kernel, positions: impl Iterator<Item = &'p Position>) {
        match kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Fastest => super::avx2::fill(self, positions),
            _ => self.expand(positions, spread),
        }
    }

    /// Writes one position again, and leaves the others as they are.
    #[cold]
    pub fn replace(&mut self, index: usize, position: &Position) {
        let (rules, len, actions) =
            (self.rules, self.rules.observation_len(), self.rules.num_actions());
        let observations = &mut self.observations[index * len..][..len];
        let masks = &mut self.masks[index * actions..][..actions];
        Buffers { rules, observations, masks }.fill(std::iter::once(position));
    }

    /// The same memory in parts of `games` positions.
    pub fn chunks(&mut self, games: usize) -> impl ExactSizeIterator<Item = Buffers<'_>> + Send {
        let rules = self.rules;
        let observations = self.observations.chunks_mut(games * rules.observation_len());
        let masks = self.masks.chunks_mut(games * rules.num_actions());
        observations.zip(masks).map(move |(observations, masks)| Buffers {
            rules,
            observations,
            masks,
        })
    }

    /// Fills the buffers, with a kernel's own version of [`spread`].
    #[inline(always)]
    pub(super) fn expand<'p>(
        &mut self,
        positions: impl Iterator<Item = &'p Position>,
        spread: impl Fn(Rules, &Position, &mut [u8], &mut [u8]),
    ) {
        const LARGEST: Rules = Rules::LARGEST;
        const STANDARD: Rules = Rules::STANDARD;
        let rules = self.rules;
        let (planes, actions) = (rules.observation_len(), rules.num_actions());
        let is_standard = (rules.rows(), rules.cols()) == (STANDARD.rows(), STANDARD.cols());
        for (game, position) in positions.enumerate() {
            let observation = &mut self.observations[game * planes..];
            let mask = &mut self.masks[game * actions..];
            if mask.len() < actions + LANE || observation.len() < planes + LANE {
                // The last games have no neighbour to overshoot into.
                let mut roomy =
                    ([0; LARGEST.observation_len() + LANE], [0; LARGEST.num_actions() + LANE]);
                write(rules, position, &mut roomy.0, &mut roomy.1, &spread);
                observation[..planes].copy_from_slice(&roomy.0[..planes]);
                mask[..actions].copy_from_slice(&roomy.1[..actions]);
            } else if is_standard {
                // With the size a constant, the loops unroll and their bounds checks go.
                write(STANDARD, position, observation, mask, &spread);
            } else {
                write(rules, position, observation, mask, &spread);
            }
        }
    }
}

/// Writes a byte for each point: in `men` whether it has one, and in `placements` the opposite,
/// or 0 if the mover may not place. Either may overshoot by up to [`LANE`] bytes.
#[inline(always)]
fn spread(size: Rules, position: &Position, men: &mut [u8], placements: &mut [u8]) {
    let open = u64::from_ne_bytes([position.may_place().into(); 8]);
    for row in 0..size.rows() {
        let bits = position.men().row(size.row_seen_by(row + 1, position.turn()));
        for eighth in 0..size.cols().div_ceil(8) {
            let (at, bytes) =
                (row * size.cols() + 8 * eighth, BYTES[(bits >> (8 * eighth)) as u8 as usize]);
            men[at..at + 8].copy_from_slice(&bytes);
            placements[at..at + 8]
                .copy_from_slice(&(!u64::from_ne_bytes(bytes) & open).to_ne_bytes());
        }
    }
}

/// Writes one position, and up to [`LANE`] bytes of rubbish after each of its two arrays.
#[inline(always)]
fn write(
    size: Rules,
    position: &Position,
    observation: &mut [u8],
    mask: &mut [u8],
    spread: &impl Fn(Rules, &Position, &mut [u8], &mut [u8]),
) {
    let (area, mover, ball) = (size.area(), position.turn(), position.ball());
    let (observation, mask) =
        (&mut observation[..size.observation_len() + LANE], &mut mask[..size.num_actions() + LANE]);
    spread(size, position, observation, mask);

    // The planes after the men are nearly all zeros, and aligned stores are twice as fast.
    let (planes, len) = (&mut observation[area..], size.observation_len() - area);
    planes[..LANE].fill(0);
    let aligned = LANE - planes.as_ptr().addr() % LANE;
    for lane in 0..len / LANE {
        planes[aligned + lane * LANE..][..LANE].fill(0);
    }
    planes[len.saturating_sub(LANE)..][..LANE].fill(0);
    if position.is_jumping() {
        planes[area..2 * area].fill(1);
    }

    let ball = size.placement(size.progress(ball, mover).clamp(1, size.rows()), ball.col());
    planes[ball] = 1;
    mask[ball] = 0;
    mask[area..][..8].copy_from_slice(&BYTES[position.hops().seen_by(mover).bits() as usize]);
    mask[area + 8] = position.may_stop().into();
}
