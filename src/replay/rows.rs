//! Stored games replayed into rows for training.

use super::stored::{Step, Stored};
use super::{Pick, Source};
use crate::agent::Action;
use crate::error::Result;
use crate::memory;
use crate::random::{self, Rng};
use crate::rules::{Position, Rules};
use crate::workers::Workers;

/// A shuffled stream draws its games from this many shards at once...
const OPEN_SHARDS: usize = 4;
/// ...and mixes the rows of as many as fill this pool: 5 MB, and 8 more with full policies.
const POOL_ROWS: usize = 1 << 15;
const POOL_BYTES: usize = 13 << 20;

/// Rows for one batch: a position for each, and what to learn from it.
#[derive(Default)]
pub struct Examples {
    pub positions: Vec<Position>,
    pub actions: Vec<i64>,
    /// The result for the side to move: 1 or -1, and 0 in a truncated game.
    pub values: Vec<f32>,
    /// NaN where no search ran.
    pub search_values: Vec<f32>,
    /// The game's index in the caller's dataset.
    pub games: Vec<i64>,
    /// The turns until the game's end, with the one under way.
    pub turns_left: Vec<i64>,
    /// The entries of all the policies that are not 0, and where each row's end.
    entries: Vec<(Action, f32)>,
    ends: Vec<usize>,
}

impl Examples {
    fn bytes(&self) -> usize {
        size_of_val(&self.positions[..])
            + size_of_val(&self.entries[..])
            + size_of_val(&self.ends[..])
            + 4 * size_of_val(&self.actions[..])
    }

    /// Fills `(rows, num_actions)` with the policies.
    pub fn write_policies(&self, dense: &mut [f32]) {
        let mut start = 0;
        for (row, &end) in dense.chunks_exact_mut(dense.len() / self.ends.len()).zip(&self.ends) {
            bytemuck::fill_zeroes(row); // A memset, which makes batches 4% faster than `fill` does.
            self.entries[start..end]
                .iter()
                .for_each(|&(action, weight)| row[usize::from(action)] = weight);
            start = end;
        }
    }
}

struct Row {
    position: Position,
    action: Action,
    value: i8,
    policy_len: u8,
    policy_start: u32,
    search_value: f32,
    turns_left: u32,
    game: i64,
}

/// Yields each action of each game once.
pub struct Rows {
    rules: Rules,
    shuffle: bool,
    mirror: bool,
    rng: Rng,
    /// Each with its games still to replay, the next one last.
    open: Vec<(Source, Vec<u32>)>,
    pool: Vec<Row>,
    policies: Vec<(Action, f32)>,
    /// The pool's rows still to yield, the next one last.
    order: Vec<u32>,
    mirrored_actions: Vec<Action>,
}

impl Rows {
    /// With `mirror`, each row has its left and right exchanged with probability one half.
    pub fn new(rules: Rules, shuffle: bool, mirror: bool, rng: Rng) -> Self {
        let mirrored_actions =
            (0..=rules.stop_action()).map(|action| rules.mirror_action(action)).collect();
        Self {
            rules,
            shuffle,
            mirror,
            rng,
            open: Vec::new(),
            pool: Vec::new(),
            policies: Vec::new(),
            order: Vec::new(),
            mirrored_actions,
        }
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The order in which to take `count` shards, games or rows: the first one last.
    pub fn order(&mut self, count: usize) -> Vec<u32> {
        let mut order: Vec<u32> = (0..count as u32).rev().collect();
        if self.shuffle {
            random::shuffle(&mut self.rng, &mut order);
        }
        order
    }

    /// The next `count` rows, or as many as are left. `supply` gives the next shard.
    pub fn take(
        &mut self,
        count: usize,
        supply: &mut dyn FnMut() -> Result<Option<Source>>,
        workers: &Workers,
    ) -> Result<Examples> {
        let mut batch = Examples::default();
        batch.positions.reserve(count.min(POOL_ROWS));
        while batch.positions.len() < count {
            if self.order.is_empty() {
                self.refill(supply, workers)?;
            }
            let wanted = count - batch.positions.len();
            let picks = self.order.split_off(self.order.len().saturating_sub(wanted));
            if picks.is_empty() {
                break;
            }
            if count > POOL_ROWS {
                memory::require(2 * (batch.bytes() + POOL_BYTES), "a batch of that size")?;
            }
            self.gather(&picks, &mut batch);
        }
        Ok(batch)
    }

    fn gather(&mut self, picks: &[u32], batch: &mut Examples) {
        let (first, rows) =
            (batch.positions.len(), || picks.iter().rev().map(|&pick| &self.pool[pick as usize]));
        // Short loops of their own, so that the cache misses of many rows overlap.
        batch.values.extend(rows().map(|row| f32::from(row.value)));
        batch.search_values.extend(rows().map(|row| row.search_value));
        batch.games.extend(rows().map(|row| row.game));
        batch.turns_left.extend(rows().map(|row| i64::from(row.turns_left)));
        batch.positions.extend(rows().map(|row| row.position));
        let mut start = batch.entries.len();
        for row in rows() {
            let stored = &self.policies[row.policy_start as usize..][..row.policy_len.into()];
            let played = [(row.action, 1.0)];
            batch.entries.extend_from_slice(if stored.is_empty() { &played } else { stored });
            batch.ends.push(batch.entries.len());
        }
        for (index, row) in (first..).zip(rows()) {
            let (mut action, end) = (row.action, batch.ends[index]);
            if self.mirror && self.rng.bool() {
                let turn =
                    |action: &mut Action| *action = self.mirrored_actions[usize::from(*action)];
                batch.positions[index] = batch.positions[index].mirrored();
                batch.entries[start..end].iter_mut().for_each(|(action, _)| turn(action));
                turn(&mut action);
            }
            batch.actions.push(action.into());
            start = end;
        }
    }

    fn refill(
        &mut self,
        supply: &mut dyn FnMut() -> Result<Option<Source>>,
        workers: &Workers,
    ) -> Result<()> {
        workers.check()?;
        self.pool.clear();
        self.policies.clear();
        // Unshuffled, a small pool stays in the cache.
        let (shards, rows) = if self.shuffle { (OPEN_SHARDS, POOL_ROWS) } else { (1, 1024) };
        let mut exhausted = false;
        while self.pool.len() < rows {
            self.open.retain(|(_, games)| !games.is_empty());
            if self.open.len() < shards && !exhausted {
                match supply()? {
                    Some(source) => {
                        let games = self.order(source.picks.len());
                        self.open.push((source, games));
                    }
                    None => exhausted = true,
                }
                continue;
            }
            // In proportion to the games left, so that a short shard is spread like the others.
            let left: usize = self.open.iter().map(|(_, games)| games.len()).sum();
            let mut draw = random::index(&mut self.rng, left.max(1));
            let chosen = self
                .open
                .iter_mut()
                .find(|(_, games)| draw.checked_sub(games.len()).map(|rest| draw = rest).is_none());
            let Some((source, game)) =
                chosen.and_then(|(source, games)| Some((source, games.pop()?)))
            else {
                break;
            };
            let pick = source.picks[game as usize];
            source.read(self.rules, pick, |game| {
                add_rows(game, pick, &mut self.pool, &mut self.policies)
            })?;
        }
        self.order = self.order(self.pool.len());
        Ok(())
    }
}

/// Adds a row for each action of one game.
fn add_rows(
    game: &Stored,
    pick: Pick,
    pool: &mut Vec<Row>,
    policies: &mut Vec<(Action, f32)>,
) -> Result<()> {
    let (winner, mut policy_start) = (game.winner, policies.len() as u32);
    policies.extend(game.policy_actions.iter().copied().zip(game.policy_weights.iter().copied()));
    game.replay(|Step { index, turns, before, .. }| {
        let policy_len = game.policy_size(index);
        pool.push(Row {
            position: *before,
            action: game.actions[index],
            value: i8::from(winner >= 0) * (2 * i8::from(winner == before.turn() as i8) - 1),
            policy_len,
            policy_start,
            search_value: game.search_value(index),
            turns_left: game.turns.wrapping_sub(turns), // The replay fails if `turns` is wrong.
            game: pick.index,
        });
        policy_start += u32::from(policy_len);
        Ok(())
    })
}
