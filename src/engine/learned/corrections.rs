//! How far the network has been wrong, in one search, about positions with the same jumps.
//!
//! A search meets the same fight again and again, among other far men. What it has found out about
//! that fight then mends the scores of its leaves (after the correction history of chess engines).

use crate::engine::Score;
use crate::engine::table::Bound;

const SLOTS: usize = 1 << 12;
/// In hundredths. A greater error is mostly the position's own.
const MOST_ERROR: i32 = 120;
/// So many sixteenths of the mean error are believed.
const TRUST: i32 = 10;
/// The mean moves toward an error by the depth that it was found at, between these, in 512ths.
const LEAST_WEIGHT: i32 = 16;
const MOST_WEIGHT: i32 = 128;

/// Each slot has a [key of some jumps](super::survey::Survey::key), and their mean error.
pub struct Corrections(Box<[(u16, i16); SLOTS]>);

impl Corrections {
    pub fn new() -> Self {
        Self(Box::new([(0, 0); SLOTS]))
    }

    #[inline]
    fn mean(&self, jumps: u16) -> i32 {
        let (key, mean) = self.0[usize::from(jumps) % SLOTS];
        if key == jumps { mean.into() } else { 0 }
    }

    #[inline]
    pub fn correct(&self, jumps: u16, guess: Score) -> Score {
        guess + self.mean(jumps) * TRUST / 16
    }

    /// Notes what a search `found` of a position for which the network had made this `guess`.
    #[inline]
    pub fn learn(&mut self, jumps: u16, guess: Score, found: Score, bound: Bound, depth: i32) {
        let mean = self.mean(jumps);
        let change = (found - guess).clamp(-MOST_ERROR, MOST_ERROR) - mean;
        let is_telling = match bound {
            Bound::AtLeast => change > 0,
            Bound::AtMost => change < 0,
            Bound::Exact => true,
        };
        if is_telling && found.turns_to_end().is_none() {
            let weight = (LEAST_WEIGHT + depth).clamp(0, MOST_WEIGHT);
            self.0[usize::from(jumps) % SLOTS] = (jumps, (mean + change * weight / 512) as i16);
        }
    }
}
