//! One thread's part of a batch: which of its trees gets which of its rows.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Mutex;

use super::Client;
use super::evaluator::Answer;
use super::plot::Plot;
use crate::error::Result;
use crate::kernels::prefetch;
use crate::rules::Position;
use crate::workers::{Workers, lock};

/// The rows that no tree has taken, and the plots whose clients want nothing more.
#[derive(Default)]
pub(super) struct Gaps {
    pub rows: Vec<Range<usize>>,
    pub served: Vec<usize>,
}

/// How the trees share the rows. It changes no search's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    /// Each has its own row.
    InOrder,
    /// Each has one before any has another, so that they end together.
    Evenly,
    /// A few take all that they can use while the others rest, so that the few stay in the cache.
    /// The oldest search goes first, so that no game falls behind.
    InTurns,
}

/// Some of the trees, and some of the next batch's rows.
pub(super) struct Task<'a, C> {
    pub plots: &'a mut [Plot<C>],
    pub first_plot: usize,
    pub leaves: &'a mut [Position],
    pub first_row: usize,
    /// How many of the rows it has written.
    pub written: usize,
    pub workers: &'a Workers<'a>,
}

impl<C: Client> Task<'_, C> {
    /// Gives the trees their answers, and then the rows.
    pub fn run<'a>(
        &mut self,
        sharing: Sharing,
        answer: impl Fn(usize) -> Answer<'a>,
    ) -> Result<()> {
        match sharing {
            Sharing::InTurns => self.in_turns(answer),
            _ => self.all_round(sharing == Sharing::InOrder, answer),
        }
    }

    fn in_turns<'a>(&mut self, answer: impl Fn(usize) -> Answer<'a>) -> Result<()> {
        let len = self.plots.len();
        let ages = self.plots.iter_mut().map(Plot::grow_older).enumerate();
        let first = ages.min_by_key(|&(_, age)| Reverse(age)).map_or(0, |(index, _)| index);
        for index in (first..len).chain(0..first) {
            let next = &mut self.plots[(index + 1) % len];
            if next.is_asking() {
                next.prefetch_early();
                next.prefetch();
            }
            self.plots[index].take_answers(&answer, self.workers)?;
            while self.written < self.leaves.len() && self.offer_row(index)? {}
        }
        Ok(())
    }

    fn all_round<'a>(
        &mut self,
        keeps_order: bool,
        answer: impl Fn(usize) -> Answer<'a>,
    ) -> Result<()> {
        (0..3).for_each(|index| self.prefetch(index));
        for index in 0..self.plots.len() {
            self.prefetch(index + 3);
            self.plots[index].take_answers(&answer, self.workers)?;
            if !self.offer_row(index)? && keeps_order {
                self.leaves[self.written] = *self.plots[index].root();
                self.written += 1;
            }
        }
        let mut before = 0;
        while before < self.written {
            before = self.written;
            for index in 0..self.plots.len() {
                if self.written == self.leaves.len() {
                    return Ok(());
                }
                self.offer_row(index)?;
            }
        }
        Ok(())
    }

    /// Each plot has three stages, since each stage reads the addresses that the next one fetches.
    #[inline(always)]
    fn prefetch(&mut self, index: usize) {
        if let Some(plot) = self.plots.get(index) {
            prefetch(std::slice::from_ref(plot));
        }
        if let Some(plot) = self.plots.get(index.wrapping_sub(1)) {
            plot.prefetch_early();
        }
        if let Some(plot) = self.plots.get_mut(index.wrapping_sub(2)) {
            plot.prefetch();
        }
    }

    /// Whether the tree takes the next row.
    #[inline]
    fn offer_row(&mut self, index: usize) -> Result<bool> {
        let (plot, leaf) = (&mut self.plots[index], &mut self.leaves[self.written]);
        let is_taken = plot.ask(leaf, self.first_row + self.written, self.workers)?;
        self.written += usize::from(is_taken);
        Ok(is_taken)
    }

    pub fn report(&self, gaps: &Mutex<Gaps>) {
        if self.written < self.leaves.len() {
            lock(gaps).rows.push(self.first_row + self.written..self.first_row + self.leaves.len());
        }
        for (index, _) in (self.first_plot..).zip(&*self.plots).filter(|(_, p)| p.is_served()) {
            lock(gaps).served.push(index);
        }
    }
}
