//! Steps, and the means to find those that cover a position.

use super::patterns::Patterns;
use super::step::{Answer, Claim, Step, agree};
use crate::error::Result;
use crate::memory;
use crate::rules::{Move, Point, Position};

#[derive(Default)]
pub struct Book {
    steps: Vec<Step>,
    patterns: Patterns,
    /// What the steps hold on the heap.
    heap_bytes: usize,
}

impl Book {
    pub fn new(steps: Vec<Step>) -> Self {
        let mut book = Self { steps, ..Self::default() };
        (0..book.steps.len()).for_each(|index| book.index(index));
        book
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// About the most memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.steps) + self.heap_bytes + self.patterns.bytes()
    }

    pub fn add(&mut self, step: Step) -> Result<Claim> {
        let index = self.steps.len();
        memory::reserve(&mut self.steps, 1, "the proof")?;
        self.steps.push(step);
        self.index(index);
        Ok(self.claim(Answer::new(index, false)))
    }

    fn index(&mut self, index: usize) {
        let Step { position, answers, .. } = &self.steps[index];
        self.patterns.insert(index, position.ball(), position.men());
        self.heap_bytes += size_of_val(&**answers) + 48;
    }

    pub fn claim(&self, answer: Answer) -> Claim {
        Claim::of(&self.steps, answer)
    }

    /// The winner's move by an answer.
    pub fn move_of(&self, answer: Answer) -> Option<Move> {
        let Step { position, mv, .. } = &self.steps[answer.step()];
        let mirrored = |at: &Point| at.mirrored(position.rules().cols());
        Some(match mv.as_ref()? {
            Move::Place(point) if answer.is_mirrored() => Move::Place(mirrored(point)),
            Move::Jump(path) if answer.is_mirrored() => {
                Move::Jump(path.iter().map(mirrored).collect())
            }
            mv => mv.clone(),
        })
    }

    /// The claims that go with an answer's move.
    pub fn sequels(&self, answer: Answer) -> Vec<Claim> {
        let turned =
            |next: &Answer| Answer::new(next.step(), next.is_mirrored() ^ answer.is_mirrored());
        self.steps[answer.step()].answers.iter().map(|next| self.claim(turned(next))).collect()
    }

    /// The quickest claim that covers a position, and of those the one with the smallest zone.
    pub fn find(&self, position: &Position) -> Option<Claim> {
        let mut best = None;
        for (seen, is_mirrored) in [(position, false), (&position.mirrored(), true)] {
            self.patterns.visit(seen, |index| {
                let step = &self.steps[index];
                if agree(&step.position, seen, &step.zone) {
                    let rank = (step.turns, step.zone.len());
                    if best.is_none_or(|(least, _)| rank < least) {
                        best = Some((rank, Answer::new(index, is_mirrored)));
                    }
                }
            });
        }
        best.map(|(_, answer)| self.claim(answer))
    }

    /// The steps that `first` needs, which come before it, and what it is called among them.
    pub fn needed_by(&self, first: Answer) -> (Vec<Step>, Answer) {
        let mut is_needed = vec![false; first.step() + 1];
        is_needed[first.step()] = true;
        for index in (0..=first.step()).rev() {
            if is_needed[index] {
                self.steps[index].answers.iter().for_each(|next| is_needed[next.step()] = true);
            }
        }
        let needed: Vec<usize> = (0..=first.step()).filter(|&index| is_needed[index]).collect();
        let renamed = |answer: &Answer| {
            let place = needed.partition_point(|&index| index < answer.step());
            Answer::new(place, answer.is_mirrored())
        };
        let steps = needed.iter().map(|&index| &self.steps[index]);
        let copy = |step: &Step| Step {
            answers: step.answers.iter().map(renamed).collect(),
            mv: step.mv.clone(),
            ..*step
        };
        (steps.map(copy).collect(), renamed(&first))
    }
}
