//! What a network says of a game that is not over, with no search.

use super::candidates::Candidate;
use super::file::Network;
use super::reader::{Ranked, Reader};
use super::survey::Survey;
use crate::engine::Score;
use crate::kernels::Kernel;
use crate::random::Rng;
use crate::rules::{Move, Position};

impl Network {
    /// Its score, and its moves, likeliest first. A win that it sees is the only move.
    pub fn instinct(&self, position: &Position) -> (Score, Vec<Move>) {
        let mut survey = Survey::new();
        survey.look(position);
        let to_move = |candidate: Candidate| candidate.to_move(position, || &survey);
        if let Some(path) = survey.win() {
            return (Score::win_in(1), vec![to_move(Candidate::jump(path))]);
        }
        let (score, ranked) = Reader::new().read(&self.weights, &survey, Kernel::Fastest);
        (score, ranked.into_iter().map(Ranked::candidate).map(to_move).collect())
    }

    /// A move that is usually a mistake, and seldom an absurd one: going down the ranking, each is
    /// passed over five times in six.
    pub fn plausible_move(&self, position: &Position, rng: &mut Rng) -> Move {
        let (_, mut moves) = self.instinct(position);
        let place = std::iter::repeat_with(|| rng.u32(..6)).take_while(|&draw| draw > 0).count();
        moves.swap_remove(place % moves.len())
    }
}
