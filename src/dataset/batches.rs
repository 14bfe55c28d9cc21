//! Stored games replayed into rows for training.

use std::sync::Arc;

use super::policies::{Policies, Span};
use super::stored::{Step, Stored};
use super::{Pick, Source};
use crate::agent::{Action, Frame};
use crate::error::Result;
use crate::kernels::{Kernel, prefetch};
use crate::memory;
use crate::random::{self, Rng};
use crate::rules::{Position, Rules};
use crate::workers::Workers;

/// A shuffled stream draws its games from this many shards at once...
const OPEN_SHARDS: usize = 4;
/// ...and mixes the rows of as many as fill this pool, which takes 5.5 MB.
const POOL_ROWS: usize = 1 << 15;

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
    /// For the rows from each pool in turn.
    policies: Vec<Policies>,
}

struct Row {
    position: Position,
    action: Action,
    value: i8,
    policy: Span,
    search_value: f32,
    turns_left: u32,
    game: i64,
}

/// Yields each action of each game once.
pub struct Batches {
    rules: Rules,
    shuffle: bool,
    mirror: bool,
    frame: Frame,
    rng: Rng,
    /// Each with its games still to replay, the next one last.
    open: Vec<(Arc<Source>, Vec<u32>)>,
    pool: Vec<Row>,
    /// For each game of the pool, where it came from.
    sources: Arc<Vec<Arc<Source>>>,
    /// The pool's rows still to yield, the next one last.
    order: Vec<u32>,
    /// Each action as it is, and mirrored.
    seen: [Vec<Action>; 2],
}

impl Batches {
    /// With `mirror`, each row has its left and right exchanged with probability one half.
    /// Actions and policies are given in `frame`.
    pub fn new(rules: Rules, shuffle: bool, mirror: bool, frame: Frame, rng: Rng) -> Self {
        let all = 0..=rules.stop_action();
        let seen = [all.clone().collect(), all.map(|action| rules.mirror_action(action)).collect()];
        Self {
            rules,
            shuffle,
            mirror,
            frame,
            rng,
            open: Vec::new(),
            pool: Vec::new(),
            sources: Arc::default(),
            order: Vec::new(),
            seen,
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
                memory::require(
                    2 * (batch.positions.len() + POOL_ROWS) * size_of::<Row>(),
                    "a batch of that size",
                )?;
            }
            Kernel::Fastest.run(
                #[inline(always)]
                || self.gather(&picks, &mut batch),
            );
        }
        Ok(batch)
    }

    /// Fills `(rows, num_actions)` with a batch's policies.
    pub fn write_policies(&self, batch: &Examples, dense: &mut [f32]) {
        let rolls = batch.positions.iter().map(|position| self.frame.roll(position));
        let rows = dense.chunks_exact_mut(self.rules.num_actions()).zip(&batch.actions);
        let mut rows = rows.zip(rolls);
        batch.policies.iter().for_each(|policies| policies.write(&self.seen, &mut rows));
    }

    #[inline(always)]
    fn gather(&mut self, picks: &[u32], batch: &mut Examples) {
        /// The pool is larger than the cache, so its rows are fetched this many ahead.
        const AHEAD: usize = 12;
        let rows = || picks.iter().rev().map(|&pick| &self.pool[pick as usize]);
        let mut policies = Vec::with_capacity(picks.len());
        batch.positions.reserve(picks.len());
        for (at, row) in (0..picks.len()).rev().zip(rows()) {
            prefetch(std::slice::from_ref(&self.pool[picks[at.saturating_sub(AHEAD)] as usize]));
            let is_mirrored = self.mirror && self.rng.bool();
            batch.positions.push(if is_mirrored { row.position.mirrored() } else { row.position });
            policies.push((row.policy, is_mirrored));
        }
        let seen = |(row, &(_, is_mirrored)): (&Row, &(Span, bool))| {
            self.seen[usize::from(is_mirrored)][usize::from(row.action)]
        };
        let actions = rows().zip(&policies).map(seen).zip(&batch.positions[batch.actions.len()..]);
        batch.actions.extend(actions.map(|(action, at)| i64::from(self.frame.shown(at, action))));
        batch.values.extend(rows().map(|row| f32::from(row.value)));
        batch.search_values.extend(rows().map(|row| row.search_value));
        batch.games.extend(rows().map(|row| row.game));
        batch.turns_left.extend(rows().map(|row| i64::from(row.turns_left)));
        batch.policies.push(Policies { sources: Arc::clone(&self.sources), rows: policies });
    }

    fn refill(
        &mut self,
        supply: &mut dyn FnMut() -> Result<Option<Source>>,
        workers: &Workers,
    ) -> Result<()> {
        workers.check()?;
        self.pool.clear();
        let mut sources = Vec::new();
        self.sources = Arc::default();
        // Unshuffled, a small pool stays in the cache.
        let (shards, rows) = if self.shuffle { (OPEN_SHARDS, POOL_ROWS) } else { (1, 1024) };
        let mut exhausted = false;
        while self.pool.len() < rows {
            self.open.retain(|(_, games)| !games.is_empty());
            if self.open.len() < shards && !exhausted {
                match supply()? {
                    Some(source) => {
                        let games = self.order(source.picks.len());
                        self.open.push((Arc::new(source.without_bulk()), games));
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
            let span = Span::before_game(source, pick.row, sources.len());
            source.read(self.rules, pick, |game| add_rows(game, pick, span, &mut self.pool))?;
            sources.push(Arc::clone(source));
        }
        self.sources = Arc::new(sources);
        self.order = self.order(self.pool.len());
        Ok(())
    }
}

/// Adds a row for each action of one game.
fn add_rows(game: &Stored, pick: Pick, mut policy: Span, pool: &mut Vec<Row>) -> Result<()> {
    let winner = game.winner;
    game.verify(|Step { index, turns, before, .. }| {
        policy = policy.next(game.policy_size(index));
        pool.push(Row {
            position: *before,
            action: game.actions[index],
            value: i8::from(winner >= 0) * (2 * i8::from(winner == before.turn() as i8) - 1),
            policy,
            search_value: game.search_value(index),
            turns_left: game.turns.wrapping_sub(turns), // The replay fails if `turns` is wrong.
            game: pick.index,
        });
        Ok(())
    })
}
