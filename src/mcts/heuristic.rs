//! The engine's judgement in the form of a network's, for a tree search that has none.

use super::evaluator::Answer;
use super::tree::Progress;
use super::{Client, Settings, spare};
use crate::agent::{BoardAction, Buffers, Encoding};
use crate::engine::Score;
use crate::engine::classic::survey::{MAX_JUMPS, Survey};
use crate::error::Result;
use crate::math::tanh;
use crate::rules::Position;
use crate::workers::Workers;

/// How much priority makes one unit of logit.
const TEMPERATURE: f32 = 40.0;
/// The logit of the actions that the engine would not look at.
const OVERLOOKED: f32 = -12.0;

/// Runs all of a client's searches on this thread.
pub fn serve(mut client: impl Client, settings: Settings, workers: &Workers) -> Result<()> {
    let mut tree = spare::take();
    while let Some((mut position, rng)) = client.next_root() {
        tree.restart(settings, &position, rng)?;
        let mut evaluator = HeuristicEvaluator::new(&position);
        while let Progress::Leaf(leaf) = tree.next_leaf(&mut position, workers)? {
            tree.expand(leaf, evaluator.evaluate(&position), workers)?;
        }
        client.keep(tree.decide());
    }
    spare::keep(tree);
    Ok(())
}

struct HeuristicEvaluator {
    survey: Survey,
    logits: Vec<f32>,
    mask: Vec<u8>,
}

impl HeuristicEvaluator {
    fn new(position: &Position) -> Self {
        let actions = position.rules().num_actions();
        Self { survey: Survey::new(position), logits: vec![0.0; actions], mask: vec![0; actions] }
    }

    /// The logits and the value of a game that is not over.
    fn evaluate(&mut self, position: &Position) -> Answer<'_> {
        let survey = &mut self.survey;
        survey.look(position, MAX_JUMPS);
        survey.list(MAX_JUMPS, false);
        self.logits.fill(OVERLOOKED);
        for candidate in &survey.candidates {
            let hop = BoardAction::first_of(survey.hops(candidate));
            let action = position.encode(candidate.placement().map_or(hop, BoardAction::Place));
            let logit = &mut self.logits[usize::from(action)];
            *logit = logit.max(candidate.priority as f32 / TEMPERATURE);
        }
        // In mid-jump the turn is all but spent, so it is the position after it that counts.
        let best = survey.candidates.iter().max_by_key(|candidate| candidate.priority);
        let value = match best
            .filter(|_| position.is_jumping() && survey.win().is_none())
            .map(|best| survey.after(best))
        {
            None => value(survey, position),
            Some(after) if after.is_over() => {
                if after.winner() == Some(position.turn()) {
                    1.0
                } else {
                    -1.0
                }
            }
            Some(after) => {
                survey.look(&after, MAX_JUMPS);
                -value(survey, &after)
            }
        };
        let (rules, masks) = (position.rules(), &mut self.mask);
        Buffers::new(rules, Encoding::PLAIN, &mut [], masks).fill([position].into_iter());
        Answer { row: 0, mask: &self.mask, logits: &self.logits, value }
    }
}

fn value(survey: &Survey, position: &Position) -> f32 {
    let half_board = Score::ROW as f32 * position.rules().rows() as f32 / 2.0;
    if survey.win().is_some() {
        1.0
    } else {
        0.9 * tanh(survey.score().hundredths() as f32 / half_board)
    }
}
