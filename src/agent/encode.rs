//! Observations and masks, expanded from bitboards.

use crate::rules::{Position, Rules, Side};

/// The bytes in one store. Stores overlap, each overwriting the overshoot of the one before.
const LANE: usize = 32;
pub(super) type Lane = [u8; LANE];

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

/// Room for the observations `(N, 3, rows, cols)` and masks `(N, actions)` of N positions.
/// Every byte is written, so the memory need not be cleared first.
pub struct Views<'a> {
    pub rules: Rules,
    pub observations: &'a mut [u8],
    pub masks: &'a mut [u8],
}

impl<'a> Views<'a> {
    pub fn fill<'p>(&mut self, positions: impl Iterator<Item = &'p Position>) {
        self.fill_with(Kernel::Fastest, positions);
    }

    pub fn fill_with<'p>(&mut self, kernel: Kernel, positions: impl Iterator<Item = &'p Position>) {
        match kernel {
            #[cfg(target_arch = "x86_64")]
            Kernel::Fastest => super::avx2::fill(self, positions),
            _ => self.expand(positions, |men, placing| {
                let bytes = |bits: u32| {
                    bytemuck::cast(bits.to_le_bytes().map(|eight| BYTES[eight as usize]))
                };
                (bytes(men), bytes(if placing { !men } else { 0 }))
            }),
        }
    }

    /// The same memory in parts of `games` positions.
    pub fn chunks(&mut self, games: usize) -> impl ExactSizeIterator<Item = Views<'_>> + Send {
        let rules = self.rules;
        let observations = self.observations.chunks_mut(games * rules.observation_len());
        let masks = self.masks.chunks_mut(games * rules.num_actions());
        observations.zip(masks).map(move |(observations, masks)| Views {
            rules,
            observations,
            masks,
        })
    }

    /// The memory of `games` positions, from the one numbered `first`.
    pub fn part(&mut self, first: usize, games: usize) -> Views<'_> {
        let (planes, actions) = (self.rules.observation_len(), self.rules.num_actions());
        Views {
            rules: self.rules,
            observations: &mut self.observations[first * planes..][..games * planes],
            masks: &mut self.masks[first * actions..][..games * actions],
        }
    }

    /// `spread(men, placing)` gives a byte for each bit: of the men, and of the legal placements.
    #[inline(always)]
    pub(super) fn expand<'p>(
        &mut self,
        positions: impl Iterator<Item = &'p Position>,
        spread: impl Fn(u32, bool) -> (Lane, Lane) + Copy,
    ) {
        // With the size a constant, the loops unroll and their bounds checks go.
        const STANDARD: Rules = Rules::STANDARD;
        if (self.rules.rows(), self.rules.cols()) == (STANDARD.rows(), STANDARD.cols()) {
            self.expand_sized(STANDARD, positions, spread);
        } else {
            self.expand_sized(self.rules, positions, spread);
        }
    }

    #[inline(always)]
    fn expand_sized<'p>(
        &mut self,
        size: Rules,
        positions: impl Iterator<Item = &'p Position>,
        spread: impl Fn(u32, bool) -> (Lane, Lane) + Copy,
    ) {
        const MAX_AREA: usize = Rules::MAX_SIDE * Rules::MAX_SIDE;
        let (planes, actions) = (size.observation_len(), size.num_actions());
        let per_lane = (LANE / size.cols()).min(size.rows());
        for (game, position) in positions.enumerate() {
            let (observation, mask) =
                (&mut self.observations[game * planes..], &mut self.masks[game * actions..]);
            if let (Some(observation), Some(mask)) =
                (observation.get_mut(..planes + LANE), mask.get_mut(..actions + LANE))
            {
                write(size, per_lane, position, observation, mask, spread);
            } else {
                // The last game has no neighbour to overshoot into.
                let mut roomy = ([0; 3 * MAX_AREA + LANE], [0; MAX_AREA + 9 + LANE]);
                write(size, per_lane, position, &mut roomy.0, &mut roomy.1, spread);
                observation[..planes].copy_from_slice(&roomy.0[..planes]);
                mask[..actions].copy_from_slice(&roomy.1[..actions]);
            }
        }
    }
}

/// Writes one position, and up to [`LANE`] bytes of rubbish after each of its two arrays.
#[inline(always)]
fn write(
    size: Rules,
    per_lane: usize,
    position: &Position,
    observation: &mut [u8],
    mask: &mut [u8],
    spread: impl Fn(u32, bool) -> (Lane, Lane),
) {
    let (rows, cols, area) = (size.rows(), size.cols(), size.area());
    let (mover, placing) = (position.turn(), position.may_place());
    // Blue's row r is `!r + rows + 1`. Sides alternate at random, so a branch would cost more.
    let flip = usize::from(mover == Side::Blue).wrapping_neg();
    let first = 1 + (flip & rows);
    let mut row = 0;
    while row < rows {
        let mut men = 0;
        for next in 0..per_lane {
            men |= position.men().row(((row + next) ^ flip).wrapping_add(first)) << (next * cols);
        }
        let (men, placements) = spread(men, placing);
        observation[row * cols..][..LANE].copy_from_slice(&men);
        mask[row * cols..][..LANE].copy_from_slice(&placements);
        row += per_lane;
    }
    for (plane, value) in [(1, 0), (2, u8::from(position.is_jumping()))] {
        for lane in 0..area.div_ceil(LANE) {
            observation[plane * area + lane * LANE..][..LANE].copy_from_slice(&[value; LANE]);
        }
    }
    let ball = position.ball();
    let ball = size.placement(size.progress(ball, mover).clamp(1, rows), ball.col());
    observation[area + ball] = 1;
    mask[ball] = 0;
    mask[area..][..8].copy_from_slice(&BYTES[position.hops().seen_by(mover).bits() as usize]);
    mask[area + 8] = position.may_stop().into();
}
