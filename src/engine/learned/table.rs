//! The transposition table that the threads of one search share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::candidates::Candidate;
use crate::engine::Score;
use crate::engine::table::Bound;
use crate::error::Result;
use crate::memory;
use crate::rules::Key;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub score: Score,
    pub depth: i32,
    pub bound: Bound,
    pub best: Option<Candidate>,
}

impl Entry {
    fn pack(self) -> u64 {
        let fields = [
            self.score.to_bits() as u16,
            self.depth as u16,
            self.bound as u16,
            self.best.map_or(0, |best| best.0),
        ];
        bytemuck::cast(fields)
    }

    fn unpack(word: u64) -> Self {
        let [score, depth, bound, best]: [u16; 4] = bytemuck::cast(word);
        Self {
            score: Score::from_bits(score as i16),
            depth: (depth as i16).into(),
            bound: [Bound::Exact, Bound::AtLeast, Bound::AtMost][usize::from(bound % 3)],
            best: (best != 0).then_some(Candidate(best)),
        }
    }
}

/// An entry, and its key with that entry's bits flipped. A slot that two threads wrote at once then
/// matches no key, so it needs no lock (Hyatt and Mann, 2002).
#[derive(Default)]
struct Slot([AtomicU64; 2]);

/// It grows with the search. So a short one stays in the cache, and no limit changes a result
/// before it is reached.
#[derive(Default)]
pub struct Table {
    slots: Vec<Slot>,
    /// The keys of positions that some thread is searching.
    busy: Vec<AtomicU64>,
}

impl Table {
    const LEAST_SLOTS: usize = 1 << 10;
    /// 32 MB.
    const MOST_SLOTS: usize = 1 << 21;
    const BUSY_SLOTS: usize = 1 << 12;

    pub fn clear(&mut self) {
        self.slots.clear();
    }

    /// Makes room for the next iteration of a search that has had `nodes` nodes.
    pub fn grow(&mut self, nodes: u64) -> Result<()> {
        let wanted = (2 * nodes).clamp(Self::LEAST_SLOTS as u64, Self::MOST_SLOTS as u64) as usize;
        let copy = |slot: &Slot| Slot(slot.0.each_ref().map(|word| word.load(Relaxed).into()));
        memory::grow_table(&mut self.slots, wanted, copy, "the engine's table")
    }

    #[inline]
    fn slot(&self, key: Key) -> &Slot {
        &self.slots[key.short() as usize & (self.slots.len() - 1)]
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Entry> {
        let [entry, check] = self.slot(key).0.each_ref().map(|word| word.load(Relaxed));
        (entry ^ check == key.short()).then(|| Entry::unpack(entry))
    }

    #[inline]
    pub fn put(&self, key: Key, entry: Entry) {
        let (Slot([word, check]), entry) = (self.slot(key), entry.pack());
        word.store(entry, Relaxed);
        check.store(entry ^ key.short(), Relaxed);
    }

    /// Has the cache fetch a position's slot.
    #[inline]
    pub fn expect(&self, key: Key) {
        crate::kernels::prefetch(std::slice::from_ref(self.slot(key)));
    }

    /// Prepares for threads to say what they are searching.
    pub fn share(&mut self) {
        self.busy.clear();
        self.busy.resize_with(Self::BUSY_SLOTS, AtomicU64::default);
    }

    pub fn is_busy(&self, key: Key) -> bool {
        self.busy[key.short() as usize % Self::BUSY_SLOTS].load(Relaxed) == key.short()
    }

    pub fn set_busy(&self, key: Key, is_busy: bool) {
        let word = if is_busy { key.short() } else { 0 };
        self.busy[key.short() as usize % Self::BUSY_SLOTS].store(word, Relaxed);
    }
}
