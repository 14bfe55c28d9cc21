//! Positions as the network sees them, for training it.

use super::candidates::Candidates;
use super::inputs::{self, MOST_ON, PER_MOVE};
use super::sketch::Sketch;
use super::survey::Survey;
use crate::error::Result;
use crate::rules::Position;
use crate::workers::Workers;

/// A position, and the position after its best move if that is known.
#[derive(Clone, Copy)]
pub struct Lesson {
    pub position: Position,
    pub after: Option<Position>,
}

impl Lesson {
    pub fn mirrored(&self) -> Self {
        Self {
            position: self.position.mirrored(),
            after: self.after.as_ref().map(Position::mirrored),
        }
    }
}

/// The inputs of some lessons, one after another.
#[derive(Default)]
pub struct Inputs {
    pub on: Vec<i16>,
    /// For each lesson, how many inputs are its own, and how many moves.
    pub on_counts: Vec<i32>,
    pub move_counts: Vec<i32>,
    /// For each move, its inputs.
    pub moves: Vec<[u16; PER_MOVE]>,
    /// For each lesson, which of its moves is the best. If none is, it has no moves.
    pub labels: Vec<i32>,
}

impl Inputs {
    /// Those of `lesson(0)` to `lesson(count - 1)`, which are games that are not over.
    pub fn of(
        count: usize,
        lesson: impl Fn(usize) -> Lesson + Sync,
        workers: &Workers,
    ) -> Result<Self> {
        const PER_TASK: usize = 256;
        let mut parts: Vec<Self> = (0..count.div_ceil(PER_TASK)).map(|_| Self::default()).collect();
        workers.for_each(parts.iter_mut().enumerate(), |(task, part)| {
            part.add((task * PER_TASK..count).take(PER_TASK).map(&lesson));
            Ok(())
        })?;
        fn joined<T: Copy>(parts: &[Inputs], list: fn(&Inputs) -> &[T]) -> Vec<T> {
            parts.iter().map(list).collect::<Vec<_>>().concat()
        }
        Ok(Self {
            on: joined(&parts, |part| &part.on),
            on_counts: joined(&parts, |part| &part.on_counts),
            move_counts: joined(&parts, |part| &part.move_counts),
            moves: joined(&parts, |part| &part.moves),
            labels: joined(&parts, |part| &part.labels),
        })
    }

    fn add(&mut self, lessons: impl Iterator<Item = Lesson>) {
        let (mut survey, mut sketch, mut candidates) =
            (Survey::new(), Sketch::new(), Candidates::default());
        let mut on = [0; MOST_ON];
        for Lesson { position, after } in lessons {
            survey.look(&position);
            sketch.draw(&survey);
            let on = inputs::of_position(&survey, &sketch, &mut on);
            self.on_counts.push(on.len() as i32);
            self.on.extend(on.iter().map(|&input| input as i16));
            candidates.list(&survey, &sketch.landings);
            let label = after.and_then(|after| {
                let change = position.key() ^ after.key();
                candidates
                    .all
                    .iter()
                    .position(|candidate| candidate.play(&mut { position }, || &survey) == change)
            });
            let moves = if label.is_some() { &candidates.all[..] } else { &[] };
            self.move_counts.push(moves.len() as i32);
            self.labels.push(label.map_or(-1, |label| label as i32));
            inputs::of_moves(&survey, &sketch, moves, &mut self.moves);
        }
    }
}
