//! The policies of a batch. They are most of a shard, so they stay in it until they are written.

use std::sync::Arc;

use super::Source;
use crate::agent::{Action, Roll};
use crate::kernels::prefetch;

/// Where one policy is.
#[derive(Clone, Copy)]
pub(super) struct Span {
    source: u32,
    first_action: u32,
    first_weight: u32,
    len: u8,
}

impl Span {
    /// An empty one, just before the policies of a game. It is checked when the game is read.
    pub fn before_game(source: &Source, row: usize, index: usize) -> Self {
        let start = |offsets: &[i32]| offsets.get(row).map_or(0, |&start| start as u32);
        let first_action = start(&source.games.policy_actions.offsets);
        let first_weight = start(&source.games.policy_weights.offsets);
        Self { source: index as u32, first_action, first_weight, len: 0 }
    }

    /// The one that follows it.
    #[inline]
    pub fn next(self, len: u8) -> Self {
        let (first_action, first_weight) =
            (self.first_action + u32::from(self.len), self.first_weight + u32::from(self.len));
        Self { first_action, first_weight, len, ..self }
    }
}

pub(super) struct Policies {
    pub sources: Arc<Vec<Arc<Source>>>,
    /// Each with whether it is to be mirrored.
    pub rows: Vec<(Span, bool)>,
}

impl Policies {
    /// Fills as many of `rows` as it has policies. Each comes with the action that was played,
    /// which has all the weight if nothing was stored, and with the roll into its frame. `seen`
    /// maps actions as they are, and mirrored.
    pub fn write<'a>(
        &self,
        seen: &[Vec<Action>; 2],
        rows: &mut impl Iterator<Item = ((&'a mut [f32], &'a i64), Roll)>,
    ) {
        const AHEAD: usize = 4;
        for ((at, &(span, is_mirrored)), ((row, &played), roll)) in
            self.rows.iter().enumerate().zip(rows)
        {
            if let Some(&(later, _)) = self.rows.get(at + AHEAD).filter(|(later, _)| later.len > 0)
            {
                let (actions, weights) = self.entries(later);
                prefetch(actions);
                prefetch(weights);
            }
            bytemuck::fill_zeroes(row); // A memset, which makes batches 4% faster than `fill` does.
            if span.len == 0 {
                row[played as usize] = 1.0;
                continue;
            }
            let ((actions, weights), seen) =
                (self.entries(span), &seen[usize::from(is_mirrored)][..]);
            for (&action, &weight) in actions.iter().zip(weights) {
                row[usize::from(roll.action(seen[usize::from(action)]))] = weight;
            }
        }
    }

    #[inline]
    fn entries(&self, span: Span) -> (&[Action], &[f32]) {
        let (games, len) = (&self.sources[span.source as usize].games, usize::from(span.len));
        let actions = &games.policy_actions.values[span.first_action as usize..][..len];
        (actions, &games.policy_weights.values[span.first_weight as usize..][..len])
    }
}
