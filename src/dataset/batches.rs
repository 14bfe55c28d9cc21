//! Rows for training, drawn from one pool of them after another.

use super::rows::{self, Rows};
use crate::agent::{Action, Frame};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::memory;
use crate::random::{self, Rng};
use crate::rules::{Position, Rules};
use crate::workers::Workers;

/// Rows for one batch: a position for each, and what to learn from it.
#[derive(Default)]
pub struct Examples {
    pub positions: Vec<Position>,
    pub actions: Vec<i64>,
    /// Whether a policy was stored.
    pub searched: Vec<bool>,
    /// The result for the side to move: 1 or -1, and 0 in a truncated game.
    pub values: Vec<f32>,
    /// NaN where no search ran.
    pub search_values: Vec<f32>,
    /// The game's index in the caller's dataset.
    pub games: Vec<i64>,
    /// The turns until the game's end, with the one under way.
    pub turns_left: Vec<i64>,
    /// The policies as they were stored, and for each its length and whether to mirror it.
    policy_bytes: Vec<u8>,
    policies: Vec<(u16, bool)>,
}

/// Where a row is in a pool.
#[derive(Clone, Copy)]
struct Place {
    part: u32,
    start: u32,
}

/// Yields each row of each pool once.
pub struct Batches {
    rules: Rules,
    shuffle: bool,
    mirror: bool,
    frame: Frame,
    rng: Rng,
    pool: Vec<Rows>,
    /// The pool's rows in the order in which to yield them, and how many it has yielded.
    order: Vec<Place>,
    taken: usize,
    /// Each action as it is, and mirrored.
    seen: [Vec<Action>; 2],
}

impl Batches {
    /// With `mirror`, each row has its left and right exchanged with probability one half.
    /// Actions and policies are given in `frame`.
    pub fn new(rules: Rules, shuffle: bool, mirror: bool, frame: Frame, rng: Rng) -> Self {
        let all = 0..=rules.stop_action();
        let seen = [all.clone().collect(), all.map(|action| rules.mirror_action(action)).collect()];
        let (pool, order) = Default::default();
        Self { rules, shuffle, mirror, frame, rng, pool, order, taken: 0, seen }
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The numbers below `count`, in a random order.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut numbers: Vec<usize> = (0..count).collect();
        random::shuffle(&mut self.rng, &mut numbers);
        numbers
    }

    /// The next `count` rows, or as many as are left. `supply` gives the next pool.
    pub fn take(
        &mut self,
        count: usize,
        supply: &mut dyn FnMut() -> Result<Option<Vec<Rows>>>,
        workers: &Workers,
    ) -> Result<Examples> {
        const MOST_AT_ONCE: usize = 1 << 15;
        let mut batch = Examples::default();
        while batch.positions.len() < count {
            workers.check()?;
            if self.taken == self.order.len() {
                self.pool.clear(); // Before the next one takes its memory.
                let Some(pool) = supply()? else { break };
                self.open(pool)?;
            }
            let wanted = (count - batch.positions.len()).min(MOST_AT_ONCE);
            let rows = wanted.min(self.order.len() - self.taken);
            if count > MOST_AT_ONCE {
                // The lists grow by doubling.
                let bytes = 2 * (batch.positions.len() + rows) * (size_of::<Position>() + 64);
                memory::require(bytes + 2 * batch.policy_bytes.len(), "a batch of that size")?;
            }
            Kernel::Fastest.run(
                #[inline(always)]
                || self.gather(rows, &mut batch),
            );
        }
        Ok(batch)
    }

    /// Fills `(rows, num_actions)` with a batch's policies. Where none was stored, the action that
    /// was played has all the weight.
    pub fn write_policies(&self, batch: &Examples, dense: &mut [f32]) {
        let mut stored = &batch.policy_bytes[..];
        for (index, row) in dense.chunks_exact_mut(self.rules.num_actions()).enumerate() {
            bytemuck::fill_zeroes(row); // A memset, which makes batches 4% faster than `fill` does.
            let (len, is_mirrored) = batch.policies[index];
            if len == 0 {
                row[batch.actions[index] as usize] = 1.0;
                continue;
            }
            let policy = stored.split_off(..usize::from(len)).expect("the lengths add up");
            let roll = self.frame.roll(&batch.positions[index]);
            let seen = &self.seen[usize::from(is_mirrored)][..];
            for (action, weight) in rows::entries(policy) {
                row[usize::from(roll.action(seen[usize::from(action)]))] = weight;
            }
        }
    }

    fn open(&mut self, mut pool: Vec<Rows>) -> Result<()> {
        self.order.clear();
        self.taken = 0;
        let count = pool.iter().map(|rows| rows.starts.len()).sum();
        memory::reserve(&mut self.order, count, "so many rows")?;
        for (part, rows) in (0..).zip(&mut pool) {
            let starts = std::mem::take(&mut rows.starts);
            self.order.extend(starts.into_iter().map(|start| Place { part, start }));
        }
        if self.shuffle {
            random::shuffle(&mut self.rng, &mut self.order);
        }
        self.pool = pool;
        Ok(())
    }

    #[inline(always)]
    fn gather(&mut self, count: usize, batch: &mut Examples) {
        /// The pool is larger than the cache, so its rows are fetched this many ahead.
        const AHEAD: usize = 12;
        let (places, first) = (&self.order[self.taken..], batch.positions.len());
        let mut labels = Vec::with_capacity(count);
        batch.positions.reserve(count);
        batch.policies.reserve(count);
        for (index, place) in places[..count].iter().enumerate() {
            if let Some(later) = places.get(index + AHEAD) {
                self.pool[later.part as usize].prefetch(later.start);
            }
            let (position, label, policy) =
                self.pool[place.part as usize].get(self.rules, place.start);
            let is_mirrored = self.mirror && self.rng.bool();
            batch.positions.push(if is_mirrored { position.mirrored() } else { position });
            batch.policy_bytes.extend_from_slice(policy);
            batch.policies.push((policy.len() as u16, is_mirrored));
            labels.push(label);
        }
        self.taken += count;
        let rows = labels.iter().zip(&batch.policies[first..]).zip(&batch.positions[first..]);
        batch.actions.extend(rows.map(|((label, &(_, is_mirrored)), position)| {
            let action = self.seen[usize::from(is_mirrored)][usize::from(label.action)];
            i64::from(self.frame.shown(position, action))
        }));
        batch.searched.extend(labels.iter().map(|label| label.policy_size > 0));
        batch.values.extend(labels.iter().map(|label| f32::from(label.value)));
        batch.search_values.extend(labels.iter().map(|label| label.search_value));
        batch.games.extend(labels.iter().map(|label| label.game));
        batch.turns_left.extend(labels.iter().map(|label| i64::from(label.turns_left)));
    }
}
