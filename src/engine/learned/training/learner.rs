//! Steps of gradient descent, on several threads.

use std::collections::VecDeque;

use super::adam::{Slices, Step};
use super::gradient::{Gradient, Losses};
use super::lesson::Lesson;
use super::parameters::{Parameters, to_byte};
use crate::engine::learned::file::Network;
use crate::engine::learned::inputs::POSITION_INPUTS;
use crate::error::{Result, refuse};
use crate::kernels::layers::HIDDEN;
use crate::kernels::{Kernel, prefetch};
use crate::random::{self, Rng};
use crate::workers::Workers;

/// Each thread has a whole gradient to add up, so it must have this many lessons to be worth it.
const LEAST_SHARE: usize = 512;
/// How many weights are one task of a step. Those of positions are a whole number of them.
const CHUNK: usize = Parameters::OF_POSITIONS / 16;

#[derive(Clone, Copy)]
pub struct Course {
    pub steps: u64,
    pub batch_size: usize,
    pub rate: f32,
}

pub struct Learner {
    /// The weights, their averages, and the mean gradients and their squares.
    state: [Box<Parameters>; 4],
    pub steps: u64,
}

impl Learner {
    /// It begins with the weights of `start`, or else with random ones.
    pub fn new(start: Option<&Network>, rng: &mut Rng) -> Self {
        let mut state = [(); 4].map(|()| bytemuck::zeroed_box::<Parameters>());
        state[0] = Parameters::random(rng);
        start.inspect(|network| state[0].adopt(network));
        let [weights, averages, ..] = &mut state;
        averages.flat_mut().copy_from_slice(weights.flat());
        Self { state, steps: 0 }
    }

    /// All that it needs to go on, besides its steps.
    pub fn state(&self) -> Vec<f32> {
        self.state.each_ref().map(|part| part.flat()).concat()
    }

    pub fn restore(&mut self, state: &[f32], steps: u64) -> Result<()> {
        let length = self.state[0].flat().len();
        if state.len() != 4 * length || !state.iter().all(|number| number.is_finite()) {
            refuse!(Invalid, "that is not the state of a learner of this network");
        }
        for (own, part) in self.state.iter_mut().zip(state.chunks(length)) {
            own.flat_mut().copy_from_slice(part);
        }
        self.steps = steps;
        Ok(())
    }

    /// The running average of its weights.
    pub fn network(&self) -> Network {
        self.state[1].rounded()
    }

    /// Learns from random `lessons`, half of them mirrored.
    pub fn learn(
        &mut self,
        lessons: &VecDeque<Lesson>,
        course: Course,
        rng: &mut Rng,
        workers: &Workers,
    ) -> Result<Losses> {
        if lessons.is_empty() {
            refuse!(Invalid, "there are no lessons to learn");
        }
        let threads = (course.batch_size / LEAST_SHARE).clamp(1, workers.threads());
        let mut gradients: Vec<_> = (0..threads).map(|_| Gradient::new()).collect();
        let mut rounded = vec![[0; HIDDEN]; POSITION_INPUTS];
        round(self.state[0].flat(), rounded.as_flattened_mut());
        for _ in 0..course.steps {
            let draw = |_| (&lessons[random::index(rng, lessons.len())], rng.bool());
            let batch: Vec<_> = (0..course.batch_size).map(draw).collect();
            let shares = batch.chunks(batch.len().div_ceil(threads));
            workers.for_each(gradients.iter_mut().zip(shares), |(gradient, share)| {
                add_all(gradient, share, &self.state[0], &rounded);
                Ok(())
            })?;
            self.steps += 1;
            let step = Step::new(self.steps, course.rate);
            self.descend(step, &mut gradients, rounded.as_flattened_mut(), workers)?;
        }
        Ok(gradients.iter().map(|own| own.losses).fold(Losses::default(), |a, b| Losses {
            lessons: a.lessons + b.lessons,
            squared_errors: a.squared_errors + b.squared_errors,
            surprises: a.surprises + b.surprises,
        }))
    }

    /// Takes a step, clears the gradients, and brings `rounded` up to date.
    fn descend(
        &mut self,
        step: Step,
        gradients: &mut [Gradient],
        rounded: &mut [u8],
        workers: &Workers,
    ) -> Result<()> {
        let mut state = self.state.each_mut().map(|part| part.flat_mut().chunks_mut(CHUNK));
        let mut sums: Vec<_> =
            gradients.iter_mut().map(|own| own.sums.flat_mut().chunks_mut(CHUNK)).collect();
        let mut rounded = rounded.chunks_mut(CHUNK);
        let tasks = (0..state[0].len()).map(|_| {
            let own = state.each_mut().map(|part| part.next().unwrap_or_default());
            (own, sums.iter_mut().flat_map(Iterator::next).collect::<Vec<_>>(), rounded.next())
        });
        workers.for_each(tasks, |([weights, averages, means, squares], mut sums, rounded)| {
            let (total, others) = sums.split_first_mut().expect("there is a thread");
            let limit = Parameters::LIMITS[usize::from(rounded.is_none())];
            Kernel::Fastest.run(
                #[inline(always)]
                || {
                    for other in others {
                        total.iter_mut().zip(&**other).for_each(|(sum, term)| *sum += term);
                        other.fill(0.0);
                    }
                    step.take(Slices { weights, averages, means, squares }, total, limit);
                    total.fill(0.0);
                    round(weights, rounded.unwrap_or_default());
                },
            );
            Ok(())
        })
    }
}

#[inline(always)]
fn round(weights: &[f32], bytes: &mut [u8]) {
    bytes.iter_mut().zip(weights).for_each(|(byte, &weight)| *byte = to_byte(weight));
}

/// Each lesson comes with whether to mirror it.
fn add_all(
    gradient: &mut Gradient,
    lessons: &[(&Lesson, bool)],
    parameters: &Parameters,
    rounded: &[[u8; HIDDEN]],
) {
    Kernel::Fastest.run(
        #[inline(always)]
        || {
            for (index, &(lesson, is_mirrored)) in lessons.iter().enumerate() {
                if let Some(&(next, _)) = lessons.get(index + 1) {
                    prefetch(std::slice::from_ref(next));
                }
                let lesson = if is_mirrored { lesson.mirrored() } else { *lesson };
                gradient.add(&lesson, parameters, rounded);
            }
        },
    );
}
