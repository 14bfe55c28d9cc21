//! What environments show and tell.

use std::hint::select_unpredictable;

use super::slot::Ended;
use super::{Config, Phase, Slot};
use crate::agent::Buffers;
use crate::error::Result;
use crate::memory;
use crate::rules::Position;
use crate::workers::Workers;

/// So many games are played and then encoded at a time, with a bit for each that may have ended.
const BLOCK: usize = u64::BITS as usize;
/// An opponent makes fewer games worth a thread.
const REPLIES_PER_TASK: usize = 512;

/// What the caller is told beside the observations and the masks. It keeps its memory.
#[derive(Debug, Default)]
pub struct Report {
    /// For each environment, 0 for Red and 1 for Blue.
    pub to_move: Vec<i64>,
    /// Counted from the line that the agent defends. In self-play the agent is the side to
    /// move, as in the observation.
    pub ball_row: Vec<i64>,
    pub illegal: Vec<bool>,
    /// For whoever acted. Only a step fills them.
    pub rewards: Vec<f64>,
    pub ended: Ended,
}

impl Report {
    fn clear(&mut self, len: usize) -> Result<()> {
        self.ended.clear();
        memory::resize(&mut self.to_move, len, "so many environments")?;
        memory::resize(&mut self.ball_row, len, "so many environments")?;
        memory::resize(&mut self.rewards, len, "so many environments")?;
        memory::resize(&mut self.illegal, len, "so many environments")
    }
}

/// One thread's slots, and where they are shown.
struct Task<'a> {
    first: usize,
    slots: &'a mut [Slot],
    buffers: Buffers<'a>,
    to_move: &'a mut [i64],
    ball_row: &'a mut [i64],
    illegal: &'a mut [bool],
}

impl Config {
    /// Fills `buffers` and `report` with what `slots` show.
    pub fn observe(
        &self,
        slots: &mut [Slot],
        buffers: &mut Buffers,
        report: &mut Report,
        threads: usize,
    ) -> Result<()> {
        self.show(slots, buffers, report, threads, |_, _, _| false)
    }

    /// Makes a `change` to each slot, given its index, and shows it. `change` may return true if it
    /// knows that the action was legal and the game goes on. Ctrl-C waits: this is brief, and
    /// cannot be undone.
    #[inline]
    pub(super) fn show(
        &self,
        slots: &mut [Slot],
        buffers: &mut Buffers,
        report: &mut Report,
        threads: usize,
        change: impl Fn(usize, &mut Slot, &mut Ended) -> bool + Copy + Sync,
    ) -> Result<()> {
        report.clear(slots.len())?;
        let Report { to_move, ball_row, illegal, ended, .. } = report;
        let least = self.encoding.positions_per_task();
        let least = if self.league.is_some() { least.min(REPLIES_PER_TASK) } else { least };
        let per_task = slots.len().div_ceil(threads).max(least);
        let infos = to_move.chunks_mut(per_task).zip(ball_row.chunks_mut(per_task));
        let infos = infos.zip(illegal.chunks_mut(per_task));
        let tasks = slots.chunks_mut(per_task).zip(buffers.chunks(per_task)).zip(infos).enumerate();
        let tasks = tasks.map(|(task, ((slots, buffers), ((to_move, ball_row), illegal)))| Task {
            first: task * per_task,
            slots,
            buffers,
            to_move,
            ball_row,
            illegal,
        });
        // A small batch would feel even the setting up of workers.
        if tasks.len() == 1 {
            tasks.for_each(|task| self.run(task, change, ended));
            return Ok(());
        }
        let mut parts = vec![Ended::new(); tasks.len()];
        Workers::new(threads, &|| Ok(())).for_each(tasks.zip(&mut parts), |(task, ended)| {
            self.run(task, change, ended);
            Ok(())
        })?;
        ended.extend(parts.into_iter().flatten());
        Ok(())
    }

    #[inline(never)]
    fn run(
        &self,
        task: Task,
        change: impl Fn(usize, &mut Slot, &mut Ended) -> bool,
        ended: &mut Ended,
    ) {
        let Task { first, slots, mut buffers, to_move, ball_row, illegal } = task;
        let (rules, has_league) = (self.setup.rules(), self.league.is_some());
        illegal.fill(false);
        let infos = to_move.chunks_mut(BLOCK).zip(ball_row.chunks_mut(BLOCK));
        for (block, (slots, (to_move, ball_row))) in slots.chunks_mut(BLOCK).zip(infos).enumerate()
        {
            let (start, mut doubtful) = (block * BLOCK, 0_u64);
            let each = slots.iter_mut().zip(to_move).zip(ball_row);
            for (at, ((slot, to_move), ball_row)) in each.enumerate() {
                if !change(first + start + at, slot, ended) {
                    doubtful |= 1 << at;
                }
                let position = &slot.game.position;
                let side = select_unpredictable(has_league, slot.agent, position.turn());
                (*to_move, *ball_row) =
                    (position.turn() as i64, rules.progress(position.ball(), side) as i64);
            }
            buffers.skip(start).fill(slots.iter().map(|slot| &slot.game.position));
            while doubtful != 0 {
                let at = doubtful.trailing_zeros() as usize;
                illegal[start + at] = slots[at].illegal;
                self.encode_end(&slots[at], start + at, &mut buffers);
                doubtful &= doubtful - 1;
            }
        }
    }

    /// Corrects what is shown of an episode, if it has ended.
    fn encode_end(&self, slot: &Slot, index: usize, buffers: &mut Buffers) {
        if slot.offers_only_stop() {
            let actions = buffers.rules.num_actions();
            let mask = &mut buffers.masks[index * actions..][..actions];
            mask.fill(0);
            mask[actions - 1] = 1;
        } else if let Some(view) = self.agents_view(slot) {
            buffers.replace(index, &view);
        }
    }

    /// What to show in place of a game that was cut off with the opponent to move. Learners take
    /// the value of that observation, so it must be in their own frame.
    #[inline]
    pub(super) fn agents_view(&self, slot: &Slot) -> Option<Position> {
        let is_needed = slot.phase == Phase::Truncated && self.league.is_some();
        is_needed.then(|| slot.game.position.with_turn(slot.agent))
    }
}
