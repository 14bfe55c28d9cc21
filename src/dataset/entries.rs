//! The entries of stored policies, straight from the pages of their two Parquet columns.
//!
//! A general reader works out for each entry which list it is in, and that is most of its time.
//! Here the lists' sizes are known, so only the pages' values are read.

use crate::agent::Action;
use crate::error::Result;
use crate::memory;

/// Enough for an index among the actions of the largest board.
const MAX_BITS: usize = 10;

/// Policies one after another: the actions that have weight, and their weights.
#[derive(Default)]
pub struct Entries {
    pub actions: Vec<Action>,
    pub weights: Vec<f32>,
}

impl Entries {
    pub fn with_capacity(entries: usize) -> Result<Self> {
        let mut all = Self::default();
        // A last group of eight may be filled up.
        memory::reserve(&mut all.actions, entries + 8, "a shard's policies")?;
        memory::reserve(&mut all.weights, entries, "a shard's policies")?;
        Ok(all)
    }

    /// Adds plain weights. None if there is no room for them.
    pub fn add_weights(&mut self, bytes: &[u8]) -> Option<()> {
        let weights = bytes.as_chunks::<4>().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        (weights.len() <= self.weights.spare_capacity_mut().len())
            .then(|| self.weights.extend(weights))
    }

    /// Adds `count` indices into a `dictionary` of plain 32-bit actions. They are in Parquet's
    /// mixture of runs and packed groups of eight. None if there is no room, or they are cut short.
    pub fn add_actions(&mut self, bytes: &[u8], count: usize, dictionary: &[u8]) -> Option<()> {
        // What is not in the dictionary is no action either, and fails the replay.
        let mut table = [Action::MAX; 1 << MAX_BITS];
        for (action, &[low, high, ..]) in table.iter_mut().zip(dictionary.as_chunks::<4>().0) {
            *action = Action::from_le_bytes([low, high]);
        }
        let (actions, (bits, mut bytes)) =
            (&mut self.actions, bytes.split_first().unwrap_or((&0, &[])));
        let (bits, end) = (usize::from(*bits), actions.len().checked_add(count)?);
        (bits <= MAX_BITS && end <= actions.capacity() - 8).then_some(())?;
        let action = |index: u64| table[(index as usize & ((1 << bits) - 1)) % table.len()];
        while actions.len() < end {
            let header = bytes.split_off(..=bytes.iter().take(5).position(|&byte| byte < 128)?)?;
            let header =
                header.iter().rev().fold(0, |number, &byte| number << 7 | usize::from(byte & 127));
            if header % 2 == 0 {
                let repeated = action(word(bytes.split_off(..bits.div_ceil(8))?));
                actions.resize(end.min(actions.len() + header / 2), repeated);
                continue;
            }
            let (first, groups) =
                (actions.len(), (header / 2).min((end - actions.len()).div_ceil(8)));
            actions.resize(first + 8 * groups, 0);
            for (group, eight) in actions[first..].chunks_exact_mut(8).enumerate() {
                // The later four begin in the middle of a byte if the width is odd.
                let at = group * bits;
                let words =
                    [word(bytes.get(at..)?), word(bytes.get(at + bits / 2..)?) >> (bits % 2 * 4)];
                for (four, mut word) in eight.chunks_exact_mut(4).zip(words) {
                    for slot in four {
                        (*slot, word) = (action(word), word >> bits);
                    }
                }
            }
            actions.truncate(end);
            bytes = bytes.get(groups * bits..)?;
        }
        Some(())
    }
}

/// The first eight bytes, with zeros past the end.
#[inline(always)]
fn word(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&eight) => u64::from_le_bytes(eight),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}
