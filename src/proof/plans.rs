//! What the guide remembers of the positions that have been begun and not proved.

use rustc_hash::FxHashMap;

use crate::rules::{Key, Move};

/// A position with the attacker to move, and the turns that they have, if those are limited.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Task {
    pub key: Key,
    pub turns: Option<u16>,
}

#[derive(Clone, Default)]
pub struct Plan {
    pub mv: Option<Move>,
    /// How long a search it took to choose.
    pub level: u32,
    /// The nodes that the move has had at this level.
    pub spent: u64,
    pub refuted: Vec<Move>,
    pub is_given_up: bool,
}

#[derive(Default)]
pub struct Plans {
    pub all: FxHashMap<Task, Plan>,
    /// How often the whole search has failed.
    pub round: u32,
}

impl Plans {
    /// About the most memory that they take.
    pub fn bytes(&self) -> usize {
        self.all.len() * 4 * size_of::<(Task, Plan)>()
    }
}
