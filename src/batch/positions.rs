//! What is done to many positions at once, all of one board.

use crate::error::{Error, Result};
use crate::memory;
use crate::rules::{Jumps, Move, Position};
use crate::workers::Workers;

/// Fewer than this are done before another thread has woken up.
pub const STEPS_PER_TASK: usize = 8192;
pub const LISTINGS_PER_TASK: usize = 512;

/// The positions after one action each. A finished game stays as it is, whatever its action.
pub fn step_all(
    positions: &[Position],
    actions: &[i64],
    workers: &Workers,
) -> Result<Vec<Position>> {
    let mut after = memory::copied(positions, "so many positions")?;
    let tasks = after.chunks_mut(STEPS_PER_TASK).zip(actions.chunks(STEPS_PER_TASK)).enumerate();
    workers.for_each(tasks, |(task, (positions, actions))| {
        let rows = (task * STEPS_PER_TASK..).zip(positions.iter_mut().zip(actions));
        for (row, (position, &number)) in rows.filter(|(_, (position, _))| !position.is_over()) {
            match position.rules().action(number).and_then(|action| position.check_action(action)) {
                Ok(decoded) => position.apply_unchecked(decoded),
                Err(why) => return Err(why.at(format_args!("row {row}"))),
            }
        }
        Ok(())
    })?;
    Ok(after)
}

/// The distinct outcomes of the jumps of many positions.
#[derive(Clone, Default)]
pub struct JumpList {
    /// Those of the first position, then those of the second, and so on.
    pub after: Vec<Position>,
    /// For each position, how many of them are its own.
    pub counts: Vec<u32>,
    /// For each position, false if it may have more.
    pub complete: Vec<bool>,
}

impl JumpList {
    const WHAT: &str = "so many jumps";

    /// Lists up to `max_jumps` for each position.
    pub fn of(positions: &[Position], max_jumps: u32, workers: &Workers) -> Result<Self> {
        if workers.threads() == 1 {
            return Self::of_part(positions, max_jumps, workers);
        }
        let mut parts = vec![Self::default(); positions.len().div_ceil(LISTINGS_PER_TASK)];
        workers.for_each(
            positions.chunks(LISTINGS_PER_TASK).zip(&mut parts),
            |(positions, part)| {
                *part = Self::of_part(positions, max_jumps, workers)?;
                Ok(())
            },
        )?;
        let mut all =
            Self::with_room(positions.len(), parts.iter().map(|part| part.after.len()).sum())?;
        for part in parts {
            workers.check()?;
            all.after.extend(part.after);
            all.counts.extend(part.counts);
            all.complete.extend(part.complete);
        }
        Ok(all)
    }

    fn with_room(positions: usize, jumps: usize) -> Result<Self> {
        let mut list = Self::default();
        memory::reserve(&mut list.after, jumps, Self::WHAT)?;
        memory::reserve(&mut list.counts, positions, Self::WHAT)?;
        memory::reserve(&mut list.complete, positions, Self::WHAT)?;
        Ok(list)
    }

    fn of_part(positions: &[Position], max_jumps: u32, workers: &Workers) -> Result<Self> {
        let mut list = Self::with_room(positions.len(), 0)?;
        let Some(first) = positions.first() else { return Ok(list) };
        // Under must-continue, endless ways through the same men can lie between two outcomes.
        let mut jumps = Jumps::distinct_within(first, 1024 + 16 * max_jumps as usize);
        let mut unchecked = 0;
        for position in positions {
            jumps.restart(position);
            let mut count = 0;
            let complete = loop {
                match jumps.advance() {
                    Ok(None) => break true,
                    Ok(Some(walk)) if count < max_jumps => {
                        memory::reserve(&mut list.after, 1, Self::WHAT)?;
                        list.after.push(walk.outcome());
                        count += 1;
                    }
                    Ok(Some(_)) | Err(Error::Budget(_)) => break false,
                    Err(other) => return Err(other),
                }
            };
            list.counts.push(count);
            list.complete.push(complete);
            unchecked += 1 + jumps.boards_met();
            if unchecked > 10_000 {
                unchecked = 0;
                workers.check()?;
            }
        }
        Ok(list)
    }
}

/// The moves of a [`JumpList`] with these `counts`, found again by the same walk.
pub fn listed_moves<'a>(
    positions: &'a [Position],
    counts: &'a [u32],
) -> impl Iterator<Item = Result<Move>> + 'a {
    let listed =
        |(position, &count): (&Position, &u32)| Jumps::distinct(position).take(count as usize);
    positions.iter().zip(counts).flat_map(listed)
}
