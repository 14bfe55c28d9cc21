//! A game's latest answers, so that the evaluator is not asked again what it has just said.
//!
//! They are kept exactly as they were given, since any of them may come to be that of a root.

use super::evaluator::Answer;
use crate::agent::{Buffers, Encoding};
use crate::error::Result;
use crate::kernels::{Kernel, prefetch};
use crate::memory;
use crate::random::mix;
use crate::rules::{Position, Rules};

/// The most memory that the memos of one player's games take together.
const MAX_BYTES: usize = 256 << 20;
const MAX_ANSWERS: usize = 2048;

/// A ring, in which an answer that is used again counts as new.
pub struct Memo {
    capacity: usize,
    keys: Vec<u64>,
    /// For each slot, a value and the logits, in the mover's frame.
    numbers: Vec<f32>,
    /// The slot that is written next.
    next: usize,
}

impl Memo {
    /// Room for the answers of two searches, if that of so many `games` fits the limit.
    pub fn new(rules: Rules, simulations: usize, games: usize) -> Self {
        let capacity = (2 * (simulations + 1)).min(MAX_BYTES / games / Self::slot_bytes(rules));
        let (keys, numbers) = Default::default();
        Self { capacity: capacity.clamp(1, MAX_ANSWERS), keys, numbers, next: 0 }
    }

    /// The memory that it takes once it is full.
    pub(super) fn bytes(&self, rules: Rules) -> usize {
        self.capacity * Self::slot_bytes(rules)
    }

    fn slot_bytes(rules: Rules) -> usize {
        4 * rules.num_actions() + 12
    }

    /// Lends `take` the answer for the `position` with this `key`. False if there is none.
    #[inline]
    pub(super) fn recall(
        &mut self,
        key: u64,
        position: &Position,
        take: impl FnOnce(Answer) -> Result<()>,
    ) -> Result<bool> {
        const MOST: usize = Rules::LARGEST.num_actions();
        let Some(slot) = self.find(key) else { return Ok(false) };
        let rules = position.rules();
        let len = rules.num_actions();
        let (mask, logits) = (&mut [0; MOST][..len], &mut [0.0; MOST][..len]);
        Buffers::new(rules, Encoding::PLAIN, &mut [], mask).fill([position].into_iter());
        let kept = &self.numbers[slot * (len + 1)..][..len + 1];
        logits.copy_from_slice(&kept[1..]);
        let answer = Answer { row: 0, mask, logits, value: kept[0] };
        take(answer)?;
        self.keep(key, answer)?;
        Ok(true)
    }

    #[inline]
    pub(super) fn keep(&mut self, key: u64, answer: Answer) -> Result<()> {
        let (slot, width) = (self.next, answer.logits.len() + 1);
        if self.keys.is_empty() {
            memory::reserve(&mut self.numbers, self.capacity * width, "the search's trees")?;
        }
        if slot == self.keys.len() {
            self.keys.push(key);
            self.numbers.push(answer.value);
            self.numbers.extend_from_slice(answer.logits);
        } else {
            (self.keys[slot], self.numbers[slot * width]) = (key, answer.value);
            self.numbers[slot * width + 1..][..width - 1].copy_from_slice(answer.logits);
        }
        self.next = if slot + 1 == self.capacity { 0 } else { slot + 1 };
        Ok(())
    }

    /// Has the cache fetch the keys, and the slot that is written next.
    #[inline]
    pub(super) fn prefetch(&self, rules: Rules) {
        prefetch(&self.keys[..self.keys.len().min(160)]);
        self.prefetch_slot(rules);
    }

    #[inline]
    pub(super) fn prefetch_slot(&self, rules: Rules) {
        let width = rules.num_actions() + 1;
        prefetch(self.numbers.get(self.next * width..(self.next + 1) * width).unwrap_or_default());
    }

    /// Reading all the keys in order is quicker than the cache misses of a hash table.
    #[inline]
    fn find(&self, key: u64) -> Option<usize> {
        let is_there = Kernel::Fastest.run(
            #[inline(always)]
            || self.keys.iter().fold(false, |any, &other| any | (other == key)),
        );
        is_there.then(|| self.keys.iter().position(|&other| other == key))?
    }
}

/// Stands for a position. Unlike [`Position::key`], it takes no longer on a crowded board.
#[inline]
pub(super) fn key(position: &Position) -> u64 {
    let state = position.turn() as u64 | u64::from(position.is_jumping()) << 1;
    let men = position.men();
    (0..position.rules().rows().div_ceil(2)).fold(
        mix((position.ball().index() as u64) << 2 | state | 1 << 63),
        |key, pair| {
            let (low, high) = (men.row(2 * pair + 1), men.row(2 * pair + 2));
            key ^ mix((pair as u64) << 58 | u64::from(high) << 29 | u64::from(low))
        },
    )
}
