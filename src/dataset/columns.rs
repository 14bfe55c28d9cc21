//! Games laid out as Arrow lays them out, so that they reach a file without being copied.

use std::io::Write;

use crate::agent::Action;
use crate::arena::{Game, Recorder};
use crate::error::{Error, Result, refuse};
use crate::memory;

/// A list of lists: list `i` is `values[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct List<T> {
    pub offsets: Vec<i32>,
    pub values: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { offsets: vec![0], values: Vec::new() }
    }
}

impl<T: Copy> List<T> {
    /// List `index`, if the offsets are sound.
    pub fn get(&self, index: usize) -> Option<&[T]> {
        let offset = |index: usize| usize::try_from(*self.offsets.get(index)?).ok();
        self.values.get(offset(index)?..offset(index + 1)?)
    }

    fn push(&mut self, values: &[T]) -> Result<()> {
        self.values.extend_from_slice(values);
        self.close()
    }

    /// Ends the list that the latest values belong to.
    #[inline]
    pub(super) fn close(&mut self) -> Result<()> {
        self.offsets.push(Self::offset(self.values.len())?);
        Ok(())
    }

    /// Adds the lists that `offsets` mark out in `values`. The first need not begin at 0.
    pub fn extend(&mut self, offsets: &[i32], values: &[T]) -> Result<()> {
        let (Some(&first), Some(&end)) = (offsets.first(), offsets.last()) else { return Ok(()) };
        let Some(values) = values.get(first as usize..end as usize) else {
            refuse!(Invalid, "a column's lists lie outside it");
        };
        let shift = self.values.len() as i32 - first;
        Self::offset(self.values.len() + values.len())?;
        memory::reserve(&mut self.values, values.len(), "a shard's games")?;
        self.offsets.extend(offsets[1..].iter().map(|offset| offset.wrapping_add(shift)));
        self.values.extend_from_slice(values);
        Ok(())
    }

    fn append(&mut self, other: &Self) -> Result<()> {
        self.extend(&other.offsets, &other.values)
    }

    fn offset(len: usize) -> Result<i32> {
        i32::try_from(len)
            .map_err(|_| Error::Invalid("the games are too long to store; lower max_turns".into()))
    }
}

/// One entry in each column for each game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// The first position, as text.
    pub start: List<u8>,
    pub actions: List<Action>,
    pub turns: Vec<u32>,
    /// 0 for Red, 1 for Blue, and -1 for a truncated game.
    pub winner: Vec<i8>,
    /// Whether the loser gave up, so that the actions lead to no goal.
    pub resigned: Vec<bool>,
    /// Empty for a game without a search, and otherwise one size for each action.
    pub policy_sizes: List<u8>,
    pub policy_actions: List<Action>,
    pub policy_weights: List<f32>,
    /// Empty for a game without a search, and otherwise a value or NaN for each action.
    pub search_values: List<f32>,
}

impl Columns {
    pub fn len(&self) -> usize {
        self.turns.len()
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// The games of `parts`, in order.
    pub fn join(parts: Vec<Self>) -> Result<Self> {
        let mut all = Self::default();
        all.actions.values.reserve_exact(parts.iter().map(|part| part.actions.values.len()).sum());
        for part in parts {
            all.start.append(&part.start)?;
            all.actions.append(&part.actions)?;
            all.turns.extend(part.turns);
            all.winner.extend(part.winner);
            all.resigned.extend(part.resigned);
            all.policy_sizes.append(&part.policy_sizes)?;
            all.policy_actions.append(&part.policy_actions)?;
            all.policy_weights.append(&part.policy_weights)?;
            all.search_values.append(&part.search_values)?;
        }
        Ok(all)
    }
}

impl Recorder for Columns {
    fn record(&mut self, game: &mut Game) -> Result<()> {
        write!(self.start.values, "{}", game.start).expect("a Vec takes any write");
        self.start.close()?;
        self.turns.push(game.playout.turns);
        self.winner.push(game.winner_code());
        self.resigned.push(game.is_resigned);
        let log = game.playout.log.get_or_insert_default();
        if !log.policy_sizes.is_empty() {
            log.policy_sizes.resize(log.actions.len(), 0);
        }
        if !log.values.is_empty() {
            log.values.resize(log.actions.len(), f32::NAN);
        }
        self.actions.push(&log.actions)?;
        self.policy_sizes.push(&log.policy_sizes)?;
        self.policy_actions.push(&log.policy_actions)?;
        self.policy_weights.push(&log.policy_weights)?;
        self.search_values.push(&log.values)?;
        log.seen.clear();
        log.values.clear();
        log.actions.clear();
        log.policy_sizes.clear();
        log.policy_actions.clear();
        log.policy_weights.clear();
        Ok(())
    }
}
