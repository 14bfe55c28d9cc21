//! The inputs of one position after another, and of its moves.

use super::candidates::{Candidate, Candidates, Group};
use super::inputs::{self, MOST_ON, PER_MOVE};
use super::sketch::Sketch;
use super::survey::Survey;
use crate::kernels::Kernel;

pub struct Features {
    sketch: Sketch,
    is_traced: bool,
    on: [u16; MOST_ON],
    candidates: Candidates,
    moves: Vec<[u16; PER_MOVE]>,
}

/// A group of moves, and the inputs of each.
pub struct Moves<'a> {
    pub candidates: &'a [Candidate],
    pub inputs: &'a [[u16; PER_MOVE]],
    /// Whether the last is the idle placement, which stands for the far group too.
    pub has_idle: bool,
}

impl Features {
    pub fn new() -> Self {
        let (candidates, moves) = Default::default();
        Self { sketch: Sketch::new(), is_traced: false, on: [0; MOST_ON], candidates, moves }
    }

    /// The inputs that are on.
    #[inline(always)]
    pub fn of_position(&mut self, survey: &Survey, kernel: Kernel) -> &[u16] {
        self.sketch.draw(survey, kernel);
        self.is_traced = false;
        inputs::of_position(survey, &self.sketch, &mut self.on)
    }

    /// For the survey that [`Features::of_position`] last had.
    #[inline(always)]
    pub fn of_moves(&mut self, survey: &Survey, group: Group, kernel: Kernel) -> Moves<'_> {
        let has_idle = self.candidates.list(survey, &self.sketch.landings, group);
        if !std::mem::replace(&mut self.is_traced, true) {
            self.sketch.routes.trace(kernel);
        }
        inputs::of_moves(survey, &self.sketch, &self.candidates.all, has_idle, &mut self.moves);
        Moves { candidates: &self.candidates.all, inputs: &self.moves, has_idle }
    }
}
