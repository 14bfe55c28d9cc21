//! Observations and masks, expanded from bitboards.

use super::encoding::{Encoding, Features, PLANES};
use super::frame::{Frame, centring};
use super::jump_planes::JumpPlanes;
use crate::error::Result;
use crate::kernels::Kernel;
use crate::kernels::spread::{BYTES, LANE, Spread, Writer};
use crate::rules::{Position, Rules};
use crate::workers::Workers;

/// Room for the observations `(N, planes, rows, cols)` and masks `(N, actions)` of N positions.
/// Every byte is written, so the memory need not be cleared first. Leave one of the two empty if
/// it is not wanted.
pub struct Buffers<'a> {
    pub rules: Rules,
    pub encoding: Encoding,
    pub observations: &'a mut [u8],
    pub masks: &'a mut [u8],
}

/// Room for one position's usual planes, or for its mask, and for the overshoot.
type Spare = [u8; PLANES * Rules::LARGEST.area() + LANE];
const SPARE: Spare = [0; size_of::<Spare>()];

impl<'a> Buffers<'a> {
    pub fn new(
        rules: Rules,
        encoding: Encoding,
        observations: &'a mut [u8],
        masks: &'a mut [u8],
    ) -> Self {
        Self { rules, encoding, observations, masks }
    }

    #[inline]
    pub fn fill<'p>(&mut self, positions: impl Iterator<Item = &'p Position> + Clone) {
        self.fill_with(Kernel::Fastest, positions);
    }

    #[inline]
    pub fn fill_with<'p>(
        &mut self,
        kernel: Kernel,
        positions: impl Iterator<Item = &'p Position> + Clone,
    ) {
        let (rules, all) = (self.rules, positions.clone());
        match self.encoding.frame {
            Frame::Mover => kernel.spread(rules, Expansion::<_, false>(self, all)),
            Frame::Ball => kernel.spread(rules, Expansion::<_, true>(self, all)),
        }
        if self.encoding.features == Features::Jumps {
            let (mut planes, usual) = (JumpPlanes::default(), PLANES * self.rules.area());
            let observations = self.observations.chunks_mut(self.observation_len());
            for (observation, position) in observations.zip(positions) {
                planes.write(position, self.encoding.frame, &mut observation[usual..]);
            }
        }
    }

    /// As [`Buffers::fill`], on several threads and open to Ctrl-C.
    pub fn fill_in_parallel(&mut self, positions: &[Position], workers: &Workers) -> Result<()> {
        let per_task = self.encoding.positions_per_task();
        workers.for_each(
            self.chunks(per_task).zip(positions.chunks(per_task)),
            |(mut part, positions)| {
                part.fill(positions.iter());
                Ok(())
            },
        )
    }

    /// Writes one position again, and leaves the others as they are.
    #[cold]
    pub fn replace(&mut self, index: usize, position: &Position) {
        self.skip(index)
            .chunks(1)
            .next()
            .expect("there is such a position")
            .fill(std::iter::once(position));
    }

    /// The same memory from the position `first` on.
    #[inline]
    pub fn skip(&mut self, first: usize) -> Buffers<'_> {
        let (len, actions) = (self.observation_len(), self.rules.num_actions());
        Buffers {
            observations: &mut self.observations[first * len..],
            masks: &mut self.masks[first * actions..],
            ..*self
        }
    }

    /// The same memory in parts of `games` positions.
    pub fn chunks(&mut self, games: usize) -> impl ExactSizeIterator<Item = Buffers<'_>> + Send {
        let (rules, encoding) = (self.rules, self.encoding);
        let mut observations = self.observations.chunks_mut(games * encoding.bytes(rules));
        let mut masks = self.masks.chunks_mut(games * rules.num_actions());
        (0..observations.len().max(masks.len())).map(move |_| Buffers {
            rules,
            encoding,
            observations: observations.next().unwrap_or_default(),
            masks: masks.next().unwrap_or_default(),
        })
    }

    fn observation_len(&self) -> usize {
        self.encoding.bytes(self.rules)
    }

    /// Writes the usual planes and the masks, with a kernel's way to `spread` the men.
    #[inline(always)]
    fn expand<'p, const ROLLED: bool>(
        &mut self,
        positions: impl Iterator<Item = &'p Position>,
        spread: impl Spread,
    ) {
        const STANDARD: Rules = Rules::STANDARD;
        let (rules, len) = (self.rules, self.observation_len());
        let (planes, actions) = (PLANES * rules.area(), rules.num_actions());
        let is_standard = rules.has_standard_size();
        if is_standard && !self.observations.is_empty() && !self.masks.is_empty() {
            // With the size a constant, the loops unroll and their bounds checks go. And on this
            // board nothing overshoots a position's own arrays.
            let observations = self.observations.chunks_exact_mut(len);
            let masks = self.masks.as_chunks_mut::<{ STANDARD.num_actions() }>().0;
            for ((position, observation), mask) in positions.zip(observations).zip(masks) {
                write::<ROLLED>(STANDARD, position, observation, mask, &spread);
            }
            return;
        }
        let mut spares = (None, None);
        let (observations, observation_step) = or_spare(self.observations, len, &mut spares.0);
        let (masks, mask_step) = or_spare(self.masks, actions, &mut spares.1);
        for (game, position) in positions.enumerate() {
            let observation = &mut observations[game * observation_step..];
            let mask = &mut masks[game * mask_step..];
            if mask.len() < actions + LANE || observation.len() < planes + LANE {
                // The last games have no neighbour to overshoot into.
                let mut roomy = (SPARE, [0; Rules::LARGEST.num_actions() + LANE]);
                write::<ROLLED>(rules, position, &mut roomy.0, &mut roomy.1, &spread);
                observation[..planes].copy_from_slice(&roomy.0[..planes]);
                mask[..actions].copy_from_slice(&roomy.1[..actions]);
            } else if is_standard {
                write::<ROLLED>(STANDARD, position, observation, mask, &spread);
            } else {
                write::<ROLLED>(rules, position, observation, mask, &spread);
            }
        }
    }
}

/// Positions to write. Each frame gets a loop of its own, so that neither pays for the other.
struct Expansion<'a, 'b, P, const ROLLED: bool>(&'a mut Buffers<'b>, P);

impl<'p, P: Iterator<Item = &'p Position>, const ROLLED: bool> Writer
    for Expansion<'_, '_, P, ROLLED>
{
    #[inline(always)]
    fn write(self, spread: impl Spread) {
        self.0.expand::<ROLLED>(self.1, spread);
    }
}

/// Where to write an array, and the step from one position to the next. If it is not wanted, they
/// all go to one spare place, which stays in the cache.
#[inline(always)]
fn or_spare<'a>(
    array: &'a mut [u8],
    step: usize,
    spare: &'a mut Option<Spare>,
) -> (&'a mut [u8], usize) {
    if array.is_empty() { (spare.insert(SPARE), 0) } else { (array, step) }
}

/// Writes one position, and up to [`LANE`] bytes of rubbish after each of its two arrays.
#[inline(always)]
fn write<const ROLLED: bool>(
    size: Rules,
    position: &Position,
    observation: &mut [u8],
    mask: &mut [u8],
    spread: &impl Spread,
) {
    let (area, mover) = (size.area(), position.turn());
    let ball = size.placement(size.drawn_row(position.ball(), mover), position.ball().col());
    let is_jumping = position.is_jumping();
    let hops = BYTES[position.hops().seen_by(mover).bits() as usize];
    // These look at the last bytes, so that with a constant size no later store needs a check.
    let _ = (observation[PLANES * area - 1], mask[area + 8]);
    spread(size, position, ROLLED.then(|| centring(size, position)), observation, mask);
    let taken =
        if ROLLED { size.placement(size.centre().row(), size.centre().col()) } else { ball };

    let (planes, len) = (&mut observation[area..], (PLANES - 1) * area);
    // These planes are nearly all zeros, and aligned stores are twice as fast.
    planes[..LANE].fill(0);
    let aligned = LANE - planes.as_ptr().addr() % LANE;
    for lane in 1..len / LANE {
        planes[aligned + (lane - 1) * LANE..][..LANE].fill(0);
    }
    planes[len.saturating_sub(2 * LANE)..][..LANE].fill(0);
    planes[len.saturating_sub(LANE)..][..LANE].fill(0);
    if is_jumping {
        planes[area..len].fill(1);
    }
    (planes[ball], mask[taken]) = (1, 0);
    mask[area..][..8].copy_from_slice(&hops);
    mask[area + 8] = position.may_stop().into();
}
