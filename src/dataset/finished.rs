//! The games of a job that have ended and wait to be stored.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Columns;
use crate::error::Result;
use crate::workers::lock;

/// Threads add games in any order, and they can be taken out while others are still being played.
#[derive(Default)]
pub struct Finished {
    /// Consecutive games, under the number of the first.
    parts: Mutex<BTreeMap<u64, Columns>>,
    count: AtomicUsize,
}

impl Finished {
    pub fn add(&self, first: u64, games: Columns) {
        // In this order, so that whoever has seen the count can take all that it counts.
        let added = games.len();
        lock(&self.parts).insert(first, games);
        self.count.fetch_add(added, Ordering::Release);
    }

    /// How many games were ever added.
    pub fn count(&self) -> usize {
        self.count.load(Ordering::Acquire)
    }

    /// Takes out each run of at least `shortest` consecutive games, with the number of its first.
    pub fn take(&self, shortest: u64) -> Result<Vec<(u64, Columns)>> {
        self.take_if(|run| run.end - run.start >= shortest)
    }

    /// Takes out the consecutive games that begin with game `first`, if it is there.
    pub fn take_from(&self, first: u64) -> Result<Option<(u64, Columns)>> {
        Ok(self.take_if(|run| run.start == first)?.pop())
    }

    fn take_if(&self, wanted: impl Fn(&Range<u64>) -> bool) -> Result<Vec<(u64, Columns)>> {
        let mut parts = lock(&self.parts);
        let mut runs: Vec<Range<u64>> = Vec::new();
        for (&first, part) in parts.iter() {
            let end = first + part.len() as u64;
            match runs.last_mut() {
                Some(run) if run.end == first => run.end = end,
                _ => runs.push(first..end),
            }
        }
        let chosen = runs.into_iter().filter(wanted);
        chosen
            .map(|run| {
                let mut taken = parts.split_off(&run.start);
                parts.append(&mut taken.split_off(&run.end));
                Ok((run.start, Columns::join(taken.into_values().collect())?))
            })
            .collect()
    }
}
