//! What the network has said of positions, for all the threads of a search.
//!
//! A search comes to most positions again and again, so the answers are kept, from one search to
//! the next too. They depend only on the position and the network, so that changes no result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};

use crate::error::Result;
use crate::memory;

/// From 1 MB to 32 MB. With 4 MB, a search of 400,000 nodes takes 1.6 times as long.
const LEAST_SLOTS: usize = 1 << 14;
const MOST_SLOTS: usize = 1 << 19;
/// How many of a position's moves are kept.
pub const KEPT: usize = 16;

/// About a position and its near moves. Its far moves have a note of their own.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Note {
    pub key: u64,
    pub score: i16,
    /// The key of its survey.
    pub jumps: u16,
    pub is_threatened: u8,
    /// That of the idle placement, or the most if there is none.
    pub idle_surprise: u8,
    /// How many moves it has, or 0 if they have not been ranked.
    pub count: u16,
    pub candidates: [u16; KEPT],
    pub surprises: [u8; KEPT],
}

/// A note in one cache line, with the sum of its other words added to its key. As in the table,
/// a slot that two threads used at once then matches no key.
#[derive(Default)]
#[repr(align(64))]
struct Slot([AtomicU64; 8]);

fn checksum(words: &[u64; 8]) -> u64 {
    words[1..].iter().fold(0, |sum, &word| sum.wrapping_add(word))
}

#[derive(Default)]
pub struct Notes(Vec<Slot>);

impl Notes {
    /// Makes room for the next iteration of a search that has had `nodes` nodes.
    pub fn grow(&mut self, nodes: u64) -> Result<()> {
        let wanted = (4 * nodes).clamp(LEAST_SLOTS as u64, MOST_SLOTS as u64) as usize;
        let copy = |slot: &Slot| Slot(slot.0.each_ref().map(|word| word.load(Relaxed).into()));
        memory::grow_table(&mut self.0, wanted, copy, "the engine's notes")
    }

    #[inline]
    fn slot(&self, key: u64) -> &Slot {
        &self.0[key as usize & (self.0.len() - 1)]
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Note> {
        let mut words = self.slot(key).0.each_ref().map(|word| word.load(Relaxed));
        words[0] = words[0].wrapping_sub(checksum(&words));
        (words[0] == key).then(|| bytemuck::cast(words))
    }

    #[inline]
    pub fn put(&self, note: Note) {
        let mut words: [u64; 8] = bytemuck::cast(note);
        words[0] = words[0].wrapping_add(checksum(&words));
        self.slot(note.key).0.iter().zip(words).for_each(|(slot, word)| slot.store(word, Relaxed));
    }

    /// Has the cache fetch a position's slot.
    #[inline]
    pub fn expect(&self, key: u64) {
        crate::kernels::prefetch(std::slice::from_ref(self.slot(key)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_that_is_half_written_is_not_found() {
        let (mut notes, key) = (Notes::default(), 0x1234_5678_9abc_def0);
        notes.grow(0).unwrap();
        let ranked =
            Note { key, count: 16, candidates: [7; KEPT], surprises: [9; KEPT], ..Note::zeroed() };
        for lagging in 0..8 {
            notes.put(Note { key, ..Note::zeroed() });
            let old = notes.slot(key).0[lagging].load(Relaxed);
            notes.put(ranked);
            assert_eq!(notes.get(key).map(|note| note.candidates), Some([7; KEPT]));
            notes.slot(key).0[lagging].store(old, Relaxed);
            assert!(notes.get(key).is_none());
        }
    }
}
