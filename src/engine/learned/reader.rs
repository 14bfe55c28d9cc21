//! The network at work on one position after another.

use super::candidates::{Candidate, Group};
use super::features::Features;
use super::network::{self, PARTS_OF_A_BIT, Weights};
use super::survey::Survey;
use crate::engine::Score;
use crate::kernels::Kernel;
use crate::kernels::layers::{HIDDEN, Hidden};

/// A move, and how surprising it would be: minus the logarithm of its probability, in parts of a
/// bit. The likelier of two is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ranked(i32);

impl Ranked {
    /// It fits a byte.
    pub const MOST_SURPRISE: i32 = 255;

    pub fn new(candidate: Candidate, surprise: i32) -> Self {
        Self(surprise.min(Self::MOST_SURPRISE) << 16 | i32::from(candidate.0))
    }

    /// With the surprise of its group added.
    pub fn after(self, surprise: i32) -> Self {
        Self::new(self.candidate(), surprise + self.surprise())
    }

    pub fn candidate(self) -> Candidate {
        Candidate(self.0 as u16)
    }

    pub fn surprise(self) -> i32 {
        self.0 >> 16
    }
}

pub struct Reader {
    features: Features,
    hidden: Hidden,
    logits: Vec<i32>,
}

impl Reader {
    pub fn new() -> Self {
        Self { features: Features::new(), hidden: [0; HIDDEN], logits: Vec::new() }
    }

    /// Takes a position in, as far as the hidden layer.
    pub fn look(&mut self, weights: &Weights, survey: &Survey, kernel: Kernel) {
        kernel.run(
            #[inline(always)]
            || {
                kernel.embed(
                    &weights.positions,
                    self.features.of_position(survey, kernel),
                    &mut self.hidden,
                )
            },
        );
    }

    /// Looks at a position, and says what it is worth to its mover, short of a win.
    pub fn score(&mut self, weights: &Weights, survey: &Survey, kernel: Kernel) -> Score {
        self.look(weights, survey, kernel);
        kernel.run(
            #[inline(always)]
            || weights.score(&kernel.apply(&weights.value, &self.hidden)),
        )
    }

    /// Fills `ranked` with a group of moves of the position that was last looked at, in no order.
    /// Their probabilities sum to 1. Returns the surprise of the idle placement, if it is one.
    pub fn rank(
        &mut self,
        weights: &Weights,
        survey: &Survey,
        group: Group,
        kernel: Kernel,
        ranked: &mut Vec<Ranked>,
    ) -> Option<i32> {
        kernel.run(
            #[inline(always)]
            || {
                let moves = self.features.of_moves(survey, group, kernel);
                let query = kernel.apply(&weights.policy, &self.hidden);
                kernel.products(&weights.moves, moves.inputs, &query, &mut self.logits);
                self.logits.iter_mut().for_each(|logit| *logit = network::logit(*logit));
                let total = log_sum_exp(&self.logits);
                ranked.clear();
                let each = moves.candidates.iter().zip(&self.logits);
                ranked
                    .extend(each.map(|(&candidate, &logit)| Ranked::new(candidate, total - logit)));
                ranked.last().filter(|_| moves.has_idle).map(|idle| idle.surprise())
            },
        )
    }

    /// The score of a position, and all its moves, likeliest first.
    pub fn read(
        &mut self,
        weights: &Weights,
        survey: &Survey,
        kernel: Kernel,
    ) -> (Score, Vec<Ranked>) {
        let (score, mut near, mut far) = (self.score(weights, survey, kernel), vec![], vec![]);
        if let Some(idle) = self.rank(weights, survey, Group::Near, kernel, &mut near) {
            self.rank(weights, survey, Group::Far, kernel, &mut far);
            near.extend(far.iter().map(|far| far.after(idle)));
        }
        near.sort_unstable();
        (score, near)
    }
}

/// The likeliest of `ranked`, in order, as far as there are enough.
#[inline(always)]
pub fn likeliest<const N: usize>(mut ranked: &mut [Ranked]) -> [Ranked; N] {
    if ranked.len() > 4 * N {
        ranked = ranked.select_nth_unstable(N).0;
    }
    let ranked = &*ranked;
    // Counting the likelier moves needs no branch, and is vectorised.
    let mut kept = [Ranked(0); N];
    for eight in ranked.chunks(8) {
        let (mut own, mut places) = ([i32::MAX; 8], [0_u32; 8]);
        own.iter_mut().zip(eight).for_each(|(own, ranked)| *own = ranked.0);
        for &Ranked(other) in ranked {
            for lane in 0..8 {
                places[lane] += u32::from(other < own[lane]);
            }
        }
        let mut spare = Ranked(0);
        for (&ranked, place) in eight.iter().zip(places) {
            let is_kept = (place as usize) < N;
            *std::hint::select_unpredictable(is_kept, &mut kept[place as usize % N], &mut spare) =
                ranked;
        }
    }
    kept
}

/// In parts of a bit, by integers alone.
#[inline(always)]
fn log_sum_exp(logits: &[i32]) -> i32 {
    /// For each gap below the highest logit, the odds against that one, out of 2^16.
    static ODDS: [u32; 256] = {
        const PART: f64 = 0.957_603_280_698_573_7;
        assert!(PARTS_OF_A_BIT == 16, "PART is the 16th root of a half");
        let (mut table, mut odds, mut gap) = ([0; 256], 65_536.0, 0);
        while gap < 256 {
            (table[gap], odds, gap) = (odds as u32, odds * PART, gap + 1);
        }
        table
    };
    let highest = logits.iter().copied().max().unwrap_or(0);
    let total: u64 =
        logits.iter().map(|logit| u64::from(ODDS[(highest - logit).min(255) as usize])).sum();
    let share = ((1 << 32) / total.max(1 << 16)) as u32;
    highest + ODDS.partition_point(|&odds| odds > share) as i32
}
