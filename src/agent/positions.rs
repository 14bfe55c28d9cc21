//! What is done to many positions at once, all of one board.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::Frame;
use crate::error::Result;
use crate::memory;
use crate::rules::{Jumps, Move, Outcomes, Position};
use crate::workers::{Workers, lock};

/// Fewer than this are done before another thread has woken up.
pub const STEPS_PER_TASK: usize = 8192;
pub const LISTINGS_PER_TASK: usize = 512;

/// The positions after one action each. A finished game stays as it is, whatever its action.
pub fn step_all(
    positions: &[Position],
    actions: &[i64],
    frame: Frame,
    workers: &Workers,
) -> Result<Vec<Position>> {
    let mut after = memory::copied(positions, "so many positions")?;
    let tasks = after.chunks_mut(STEPS_PER_TASK).zip(actions.chunks(STEPS_PER_TASK)).enumerate();
    workers.for_each(tasks, |(task, (positions, actions))| {
        let rows = (task * STEPS_PER_TASK..).zip(positions.iter_mut().zip(actions));
        for (row, (position, &number)) in rows.filter(|(_, (position, _))| !position.is_over()) {
            let action = position.rules().action(number);
            match action.and_then(|action| position.check_action_in(frame, action)) {
                Ok(decoded) => position.apply_unchecked(decoded),
                Err(why) => return Err(why.at(format_args!("row {row}"))),
            }
        }
        Ok(())
    })?;
    Ok(after)
}

/// The distinct outcomes of the jumps of many positions.
#[derive(Default)]
pub struct JumpList {
    /// Those of the first position, then those of the second, and so on.
    pub after: Vec<Position>,
    /// For each position, how many of them are its own.
    pub counts: Vec<u32>,
    /// For each position, false if it may have more.
    pub complete: Vec<bool>,
}

impl JumpList {
    /// Lists up to `max_jumps` for each position.
    pub fn of(positions: &[Position], max_jumps: u32, workers: &Workers) -> Result<Self> {
        if workers.threads() == 1 {
            return Self::of_part(positions, max_jumps, workers);
        }
        // Each part is appended as soon as those before it are, while it is still in the cache.
        let joined = Mutex::new((Self::with_room(positions.len(), max_jumps)?, BTreeMap::new()));
        workers.for_each(
            positions.chunks(LISTINGS_PER_TASK).enumerate(),
            |(task, positions)| {
                let part = Self::of_part(positions, max_jumps, workers)?;
                let (all, waiting) = &mut *lock(&joined);
                waiting.insert(task * LISTINGS_PER_TASK, part);
                while let Some(part) = waiting.remove(&all.counts.len()) {
                    memory::reserve(&mut all.after, part.after.len(), Outcomes::WHAT)?;
                    all.after.extend(part.after);
                    all.counts.extend(part.counts);
                    all.complete.extend(part.complete);
                }
                Ok(())
            },
        )?;
        Ok(std::mem::take(&mut lock(&joined).0))
    }

    /// Fills `owners` with the index of each jump's position. No branch depends on a count.
    pub fn write_owners(&self, owners: &mut [i64]) {
        owners.fill(0);
        let mut end = 0;
        for &count in &self.counts {
            end += count as usize;
            if let Some(next) = owners.get_mut(end) {
                *next += 1;
            }
        }
        let mut row = 0;
        for owner in owners {
            row += *owner;
            *owner = row;
        }
    }

    fn with_room(positions: usize, max_jumps: u32) -> Result<Self> {
        // Engines' games have about four jumps a position, and growing the list takes time.
        let jumps = positions.min(1 << 16) * max_jumps.min(5) as usize;
        let mut list = Self::default();
        memory::reserve(&mut list.after, jumps, Outcomes::WHAT)?;
        memory::reserve(&mut list.counts, positions, Outcomes::WHAT)?;
        memory::reserve(&mut list.complete, positions, Outcomes::WHAT)?;
        Ok(list)
    }

    fn of_part(positions: &[Position], max_jumps: u32, workers: &Workers) -> Result<Self> {
        let mut list = Self::with_room(positions.len(), max_jumps)?;
        // Under must-continue, endless ways through the same men can lie between two outcomes.
        let max_boards = (1024 + 16 * max_jumps as usize).min(Jumps::MAX_BOARDS);
        let (mut outcomes, mut unchecked) =
            (Outcomes::new(list.after, max_jumps as usize, max_boards), 0);
        for position in positions {
            let before = outcomes.found.len();
            list.complete.push(outcomes.add(position)?);
            list.counts.push((outcomes.found.len() - before) as u32);
            unchecked += 1 + outcomes.boards_met();
            if unchecked > 10_000 {
                unchecked = 0;
                workers.check()?;
            }
        }
        Ok(Self { after: outcomes.found, ..list })
    }
}

/// The moves of a [`JumpList`] with these `counts`, found by a walk in the same order.
pub fn listed_moves<'a>(
    positions: &'a [Position],
    counts: &'a [u32],
) -> impl Iterator<Item = Result<Move>> + 'a {
    let listed =
        |(position, &count): (&Position, &u32)| Jumps::distinct(position).take(count as usize);
    positions.iter().zip(counts).flat_map(listed)
}
