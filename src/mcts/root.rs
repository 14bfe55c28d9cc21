//! Which of the root's actions are searched.

use std::hint::select_unpredictable;

use super::evaluator::Answer;
use super::exact;
use super::node::{ROOT, Verdict};
use super::tree::{Stage, Tree};
use crate::agent::{Action, BoardAction};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::kernels::odds::{self, RULED_OUT};
use crate::math::{higher, ln, reduce};
use crate::rules::Rules;
use crate::workers::Workers;

const MAX_ACTIONS: usize = Rules::LARGEST.num_actions();
const OUT: f32 = f32::NEG_INFINITY;
const NO_DRAW: i64 = i64::MIN;

impl Tree {
    /// Samples the contenders.
    ///
    /// An action that loses at once takes no place among them. Otherwise a network that has never
    /// seen the one defence to a threat would never be shown it. Actions that the logits rule out
    /// come in only if all the others lose, and those that lose only if everything does.
    pub(super) fn expand_root(&mut self, answer: Answer, workers: &Workers) -> Result<()> {
        let legal = &mut [OUT; MAX_ACTIONS][..self.logits.len()];
        for ((legal, &logit), &mask) in legal.iter_mut().zip(answer.logits).zip(answer.mask) {
            *legal = select_unpredictable(mask != 0, higher(logit, f32::MIN), OUT);
        }
        let best = reduce(legal, OUT, higher);
        if let Some(action) = self.ruled_out_win(legal, best, workers)? {
            self.stage = Stage::Won(action);
            return Ok(());
        }
        self.stage = Stage::Halving;
        self.logits.copy_from_slice(legal);
        if self.settings.exact {
            for point in exact::failed_defences(&self.root, workers)?.iter() {
                self.logits[usize::from(self.root.encode(BoardAction::Place(point)))] = OUT;
            }
        }
        for least in [Verdict::Open, Verdict::Loses, Verdict::OwnGoal] {
            if self.sample(least, workers)? {
                break;
            }
            self.logits.copy_from_slice(legal);
            self.root_value = -1.0;
        }
        Ok(())
    }

    /// A hop or a stop that wins at once, though its logit would keep it from being tried.
    fn ruled_out_win(&self, legal: &[f32], best: f32, workers: &Workers) -> Result<Option<Action>> {
        let area = self.root.rules().area();
        for (action, &logit) in (area as Action..).zip(&legal[area..]) {
            if logit != OUT
                && logit - best <= -RULED_OUT
                && exact::play(&mut { self.root }, action, 0, false, workers)?.verdict
                    == Verdict::Goal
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
                    self.nodes[ROOT].untried_weight = 0.0;
                }
                self.halving.begin_round();
                return Ok(true);
            }
        }
    }

    /// The Gumbel top-k trick: a sample without replacement, from the actions that the logit
    /// `best` does not rule out.
    fn sample_near(&mut self, best: f32, least: Verdict, workers: &Workers) -> Result<()> {
        let noise = &mut [0.0; MAX_ACTIONS][..self.logits.len()];
        let mut rng = self.rng.clone();
        noise.fill_with(|| f32::from_bits(rng.u32(..)));
        self.rng = rng;
        // Even with no exploration a trace of noise stays, to break ties fairly.
        let scale = f64::from(self.settings.exploration.max(1e-6));
        let draws = &mut [0; MAX_ACTIONS][..noise.len()];
        Kernel::Fastest.run(
            #[inline(always)]
            || {
                for noise in &mut *noise {
                    let uniform = ((noise.to_bits() >> 9) as i32 as f32 + 0.5) / (1 << 23) as f32;
                    *noise = -ln(-ln(uniform));
                }
                for (action, (draw, &logit)) in draws.iter_mut().zip(&self.logits).enumerate() {
                    let noisy = f64::from(logit - best) + scale * f64::from(noise[action]);
                    *draw = if logit - best > -RULED_OUT { pack(noisy, action) } else { NO_DRAW };
                }
            },
        );
        // As a rule the best few are enough, and finding those is far quicker than ranking all.
        let bar = Kernel::Fastest.run(|| bar_for_best(draws));
        self.enter_best(best, least, draws, |draw| draw > bar, workers)?;
        if self.halving.room() > 0 {
            self.enter_best(best, least, draws, |draw| draw > NO_DRAW && draw <= bar, workers)?;
        }
        Ok(())
    }

    /// Fills the places that are left with the best of the `chosen` draws.
    fn enter_best(
        &mut self,
        best: f32,
        least: Verdict,
        draws: &[i64],
        chosen: impl Fn(i64) -> bool,
        workers: &Workers,
    ) -> Result<()> {
        let (mut kept, mut count) = ([0; MAX_ACTIONS], 0);
        for &draw in draws {
            kept[count] = draw;
            count += usize::from(chosen(draw));
        }
        let mut waiting = &mut kept[..count];
        while self.halving.room() > 0 && !waiting.is_empty() {
            let rest = waiting.len().saturating_sub(self.halving.room());
            waiting.select_nth_unstable(rest);
            let drawn;
            (waiting, drawn) = waiting.split_at_mut(rest);
            drawn.sort_unstable();
            for (draw, action) in drawn.iter().rev().copied().map(unpack) {
                let logit = &mut self.logits[usize::from(action)];
                let (odds, exact) = (odds::byte(best - *logit).max(1), self.settings.exact);
                let child = exact::play(&mut { self.root }, action, odds, exact, workers)?;
                if child.verdict < least {
                    *logit = OUT;
                    continue;
                }
                let child = self.attach(ROOT, child);
                self.halving.enter(child, draw);
            }
        }
        Ok(())
    }
}

/// A draw that is beaten by some dozens, and by at least 16 unless there are few.
#[inline(always)]
fn bar_for_best(draws: &[i64]) -> i64 {
    let mut highest = [NO_DRAW; 16];
    for part in draws.as_chunks::<16>().0 {
        highest.iter_mut().zip(part).for_each(|(highest, &draw)| *highest = draw.max(*highest));
    }
    highest.into_iter().fold(i64::MAX, i64::min).saturating_sub(1)
}

/// A draw and its action as one integer, in the order of the draws, since integers sort fastest.
#[inline(always)]
fn pack(draw: f64, action: usize) -> i64 {
    flip_negative(draw.to_bits() as i64) & !1023 | action as i64
}

fn unpack(packed: i64) -> (f64, Action) {
    (f64::from_bits(flip_negative(packed) as u64), packed as Action & 1023)
}

fn flip_negative(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}
