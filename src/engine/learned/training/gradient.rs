//! The gradient of the loss, one lesson at a time.
//!
//! The loss is the cross-entropy of the value, plus a share of the surprise at the best move. Few
//! inputs and hidden units are on, and only those take any time.

use super::lesson::Lesson;
use super::parameters::{ACTIVATION, Heads, Parameters};
use crate::engine::learned::candidates::{Candidate, Group};
use crate::engine::learned::features::Features;
use crate::engine::learned::inputs::PER_MOVE;
use crate::engine::learned::survey::Survey;
use crate::kernels::Kernel;
use crate::kernels::layers::{HEAD, HIDDEN};
use crate::math::{exp, higher, ln, lower, reduce, tanh};

const POLICY_WEIGHT: f32 = 0.1;
/// A clipped unit of a head gets this share of a gradient that leads it back, so that none dies.
const LEAK: f32 = 0.01;
/// A move that is less likely than this is left as it is.
const NEGLIGIBLE: f32 = 3e-4;

/// Sums over some lessons.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    pub lessons: f64,
    pub squared_errors: f64,
    /// Minus the logarithm of the best move's probability, where that move is known.
    pub surprises: f64,
}

/// One thread's sums, and its working memory.
pub struct Gradient {
    pub sums: Box<Parameters>,
    pub losses: Losses,
    survey: Survey,
    features: Features,
    on: Vec<u16>,
    softmax: Softmax,
}

#[inline(always)]
fn add_scaled<const N: usize>(sums: &mut [f32; N], factor: f32, terms: &[f32; N]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

#[inline(always)]
fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut lanes = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    let [a, b, c, d, e, f, g, h] = lanes;
    (a + e + (c + g)) + (b + f + (d + h))
}

impl Gradient {
    pub fn new() -> Self {
        let (losses, on, softmax) = Default::default();
        let (survey, features) = (Survey::new(), Features::new());
        Self { sums: bytemuck::zeroed_box(), losses, survey, features, on, softmax }
    }

    /// `rounded` has the embeddings of positions as a file would. They learn as if they were not.
    #[inline(always)]
    pub fn add(&mut self, lesson: &Lesson, parameters: &Parameters, rounded: &[[u8; HIDDEN]]) {
        self.survey.look(&lesson.position);
        if self.survey.win().is_some() {
            return; // The network is never asked about such a position.
        }
        self.on.clear();
        self.on.extend(self.features.of_position(&self.survey, Kernel::Fastest));
        let mut hidden = [0; HIDDEN];
        Kernel::Fastest.embed(rounded, &self.on, &mut hidden);
        let (mut live, mut count) = ([0_u16; HIDDEN + 1], 0);
        for (unit, &activation) in (0..).zip(&hidden) {
            live[count] = unit;
            count += usize::from(activation != 0);
        }
        let live = live[..count].iter().map(|&unit| usize::from(unit));
        let live = live.map(|unit| (unit, f32::from(hidden[unit]) / ACTIVATION));
        let mut heads = parameters.biases;
        for (unit, activation) in live.clone() {
            add_scaled(&mut heads, activation, &parameters.layers[unit]);
        }

        let head_slopes = self.of_heads(lesson, parameters, &heads);
        add_scaled(&mut self.sums.biases, 1.0, &head_slopes);
        let mut slopes = [0.0; HIDDEN];
        for (unit, activation) in live {
            add_scaled(&mut self.sums.layers[unit], activation, &head_slopes);
            let slope = dot(&parameters.layers[unit], &head_slopes);
            slopes[unit] = if activation < 1.0 { slope } else { 0.0 };
        }
        for &input in &self.on {
            add_scaled(&mut self.sums.positions[usize::from(input)], 1.0, &slopes);
        }
    }

    /// Adds the gradient of all that follows the heads. Returns theirs, before they are clipped.
    #[inline(always)]
    fn of_heads(&mut self, lesson: &Lesson, parameters: &Parameters, heads: &Heads) -> Heads {
        let mut clipped = *heads;
        clipped.iter_mut().for_each(|unit| *unit = lower(higher(*unit, 0.0), 1.0));
        let [value, query]: [[f32; HEAD]; 2] = bytemuck::cast(clipped);
        let error = tanh(dot(&value, &parameters.output) / 2.0) - lesson.value;
        self.losses.lessons += 1.0;
        self.losses.squared_errors += f64::from(error * error);
        add_scaled(&mut self.sums.output, error / 2.0, &value);
        let mut slopes = [[0.0; HEAD]; 2];
        add_scaled(&mut slopes[0], error / 2.0, &parameters.output);
        if let Some(change) = lesson.change() {
            slopes[1] = self.of_policy(lesson, change, parameters, &query);
        }
        let mut slopes: Heads = bytemuck::cast(slopes);
        for (slope, &unit) in slopes.iter_mut().zip(heads) {
            let share = if (unit <= 0.0) == (*slope < 0.0) { LEAK } else { 0.0 };
            *slope *= if unit > 0.0 && unit < 1.0 { 1.0 } else { share };
        }
        slopes
    }

    /// Adds the gradient of the moves' embeddings, and returns that of the query.
    #[inline(always)]
    fn of_policy(
        &mut self,
        lesson: &Lesson,
        change: u64,
        parameters: &Parameters,
        query: &[f32; HEAD],
    ) -> [f32; HEAD] {
        let Self { sums, losses, survey, features, softmax, .. } = self;
        let is_best = |candidate: &Candidate| {
            candidate.play(&mut { lesson.position }, || survey).short() == change
        };
        let mut slopes = [0.0; HEAD];
        for group in [Group::Near, Group::Far] {
            let moves = features.of_moves(survey, group, Kernel::Fastest);
            let found = moves.candidates.iter().position(is_best);
            let idle = moves.has_idle.then(|| moves.candidates.len() - 1);
            let Some(best) = found.or(idle) else { break };
            losses.surprises += f64::from(softmax.of(moves.inputs, parameters, query, best));
            let each = moves.inputs.iter().zip(&softmax.embeddings).zip(&softmax.slopes);
            for ((inputs, embedding), slope) in each.filter(|each| each.1.abs() > NEGLIGIBLE) {
                add_scaled(&mut slopes, POLICY_WEIGHT * slope, embedding);
                for &input in inputs {
                    add_scaled(&mut sums.moves[usize::from(input)], POLICY_WEIGHT * slope, query);
                }
            }
            if found.is_some() {
                break;
            }
        }
        slopes
    }
}

/// For each move of a group, the sum of its embeddings, and the gradient of its logit.
#[derive(Default)]
struct Softmax {
    embeddings: Vec<[f32; HEAD]>,
    slopes: Vec<f32>,
}

impl Softmax {
    /// Returns the surprise at the `best`.
    #[inline(always)]
    fn of(
        &mut self,
        moves: &[[u16; PER_MOVE]],
        parameters: &Parameters,
        query: &[f32; HEAD],
        best: usize,
    ) -> f32 {
        self.embeddings.clear();
        self.slopes.clear();
        for inputs in moves {
            let mut sum = [0.0; HEAD];
            for &input in inputs {
                add_scaled(&mut sum, 1.0, &parameters.moves[usize::from(input)]);
            }
            self.slopes.push(dot(&sum, query));
            self.embeddings.push(sum);
        }
        let highest = reduce(&self.slopes, f32::MIN, higher);
        let gap = highest - self.slopes[best];
        self.slopes.iter_mut().for_each(|logit| *logit = exp(*logit - highest));
        let total = reduce(&self.slopes, 0.0, |a, b| a + b);
        self.slopes.iter_mut().for_each(|odds| *odds /= total);
        self.slopes[best] -= 1.0;
        gap + ln(total)
    }
}
