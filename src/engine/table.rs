//! The transposition table.

/// What a stored score says about the true one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub score: i16,
    pub depth: i8,
    pub bound: Bound,
    /// The `id` of the best move.
    pub best: u16,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    check: u32,
    search: u32,
    entry: Entry,
}

/// Keeps its memory between searches, but never lets one see another's entries: a move must
/// not depend on what its thread played before.
#[derive(Default)]
pub struct Table {
    slots: Vec<Slot>,
    mask: usize,
    search: u32,
}

impl Table {
    /// 16 MB.
    const MAX_SLOTS: u64 = 1 << 20;

    /// Empties the table, and sizes it for a search of about `nodes` nodes.
    pub fn begin(&mut self, nodes: u64) {
        let size = (nodes / 2).clamp(256, Self::MAX_SLOTS).next_power_of_two() as usize;
        if size > self.slots.len() || self.search == u32::MAX {
            (self.slots, self.search) = (vec![Slot::default(); size], 0);
        }
        (self.mask, self.search) = (size - 1, self.search + 1);
    }

    pub fn get(&self, key: u64) -> Option<Entry> {
        let slot = &self.slots[key as usize & self.mask];
        (slot.search == self.search && slot.check == (key >> 32) as u32).then_some(slot.entry)
    }

    pub fn put(&mut self, key: u64, entry: Entry) {
        self.slots[key as usize & self.mask] =
            Slot { check: (key >> 32) as u32, search: self.search, entry };
    }
}
