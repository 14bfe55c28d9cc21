//! Which of the root's actions are searched.

use super::judge;
use super::math::{exp, higher, ln, reduce};
use super::node::{Node, ROOT, Untried, Verdict};
use super::priors::{RULED_OUT, mask_logits};
use super::tree::{Stage, Tree};
use crate::agent::{Action, BoardAction};
use crate::error::Result;
use crate::rules::Rules;
use crate::workers::Workers;

const MAX_ACTIONS: usize = Rules::LARGEST.num_actions();
const OUT: f32 = f32::NEG_INFINITY;

impl Tree {
    /// Samples the contenders.
    ///
    /// An action that loses at once takes no place among them. Otherwise a network that has never
    /// seen the one defence to a threat would never be shown it. Actions that the logits rule out
    /// come in only if all the others lose, and those that lose only if everything does.
    pub(super) fn expand_root(&mut self, logits: &[f32], workers: &Workers) -> Result<()> {
        let legal = &mut [OUT; MAX_ACTIONS][..logits.len()];
        let best = mask_logits(self.row(ROOT), logits, legal);
        if let Some(action) = self.ruled_out_win(legal, best, workers)? {
            self.stage = Stage::Won(action);
            return Ok(());
        }
        self.stage = Stage::Halving;
        self.logits.copy_from_slice(legal);
        if self.settings.exact {
            for point in judge::failed_defences(&self.root, workers)?.iter() {
                self.logits[usize::from(self.root.encode(BoardAction::Place(point)))] = OUT;
            }
        }
        for least in [Verdict::Open, Verdict::Loses, Verdict::OwnGoal] {
            if self.sample(least, workers)? {
                break;
            }
            self.logits.copy_from_slice(legal);
            self.nodes[ROOT].value = -1.0;
        }
        Ok(())
    }

    /// A hop or a stop that wins at once, though its logit would keep it from being tried.
    fn ruled_out_win(&self, legal: &[f32], best: f32, workers: &Workers) -> Result<Option<Action>> {
        for (action, &logit) in (0..).zip(legal).skip(self.root.rules().area()) {
            if logit != OUT
                && logit - best <= -RULED_OUT
                && judge::play(&mut { self.root }, action, false, workers)? == Verdict::Goal
            {
                return Ok(Some(action));
            }
        }
        Ok(None)
    }

    /// Samples among the actions whose verdict is at least `least`. False if there are none.
    fn sample(&mut self, least: Verdict, workers: &Workers) -> Result<bool> {
        loop {
            let best = reduce(&self.logits, OUT, higher);
            if best == OUT {
                return Ok(false);
            }
            self.sample_near(best, least, workers)?;
            if self.nodes.len() > 1 {
                let mut left = 0;
                for logit in &mut self.logits {
                    *logit = if *logit - best > -RULED_OUT { *logit - best } else { OUT };
                    left += u32::from(*logit != OUT);
                }
                if left as usize == self.nodes.len() - 1 {
                    self.nodes[ROOT].untried = Untried::None;
                }
                return Ok(true);
            }
        }
    }

    /// The Gumbel top-k trick: a sample without replacement, from the actions that the logit
    /// `best` does not rule out.
    fn sample_near(&mut self, best: f32, least: Verdict, workers: &Workers) -> Result<()> {
        let noise = &mut [0.0; MAX_ACTIONS][..self.logits.len()];
        noise.fill_with(|| ((self.rng.u32(..) >> 9) as f32 + 0.5) / (1 << 23) as f32);
        noise.iter_mut().for_each(|noise| *noise = -ln(-ln(*noise)));
        // Even with no exploration a trace of noise stays, to break ties fairly.
        let scale = f64::from(self.settings.exploration.max(1e-6));
        let (mut draws, mut count) = ([0; MAX_ACTIONS], 0);
        for (action, (&logit, &noise)) in (0..).zip(self.logits.iter().zip(&*noise)) {
            draws[count] = pack(f64::from(logit - best) + scale * f64::from(noise), action);
            count += usize::from(logit - best > -RULED_OUT);
        }
        let mut waiting = &mut draws[..count];
        while self.halving.room() > 0 && !waiting.is_empty() {
            let rest = waiting.len().saturating_sub(self.halving.room());
            waiting.select_nth_unstable(rest);
            let drawn;
            (waiting, drawn) = waiting.split_at_mut(rest);
            drawn.sort_unstable();
            for (draw, action) in drawn.iter().rev().copied().map(unpack) {
                let mut after = self.root;
                let verdict = judge::play(&mut after, action, self.settings.exact, workers)?;
                let logit = &mut self.logits[usize::from(action)];
                if verdict < least {
                    *logit = OUT;
                    continue;
                }
                let prior = exp(higher(*logit - best, -60.0));
                let ends_turn = after.turn() != self.root.turn();
                self.attach(
                    ROOT,
                    Node { action, prior, verdict, ends_turn, ..Node::default() },
                    &after,
                );
                self.halving.enter(draw);
            }
        }
        Ok(())
    }
}

/// A draw and its action as one integer, in the order of the draws, since integers sort fastest.
fn pack(draw: f64, action: Action) -> i64 {
    flip_negative(draw.to_bits() as i64) & !1023 | i64::from(action)
}

fn unpack(packed: i64) -> (f64, Action) {
    (f64::from_bits(flip_negative(packed) as u64), packed as Action & 1023)
}

fn flip_negative(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}
