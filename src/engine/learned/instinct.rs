//! What a network says of a game that is not over, with no search.

use super::candidates::{Candidate, Group};
use super::file::Network;
use super::reader::Reader;
use super::survey::Survey;
use crate::engine::Score;
use crate::kernels::Kernel;
use crate::random::Rng;
use crate::rules::{Move, Position};

impl Network {
    /// Its score, and its near moves, likeliest first. A win that it sees is the only move.
    pub fn instinct(&self, position: &Position) -> (Score, Vec<Move>) {
        self.instinct_in(Group::Near, position)
    }

    fn instinct_in(&self, group: Group, position: &Position) -> (Score, Vec<Move>) {
        let mut survey = Survey::new();
        survey.look(position);
        let to_move = |candidate: Candidate| candidate.to_move(position, || &survey);
        if let Some(path) = survey.win() {
            return (Score::win_in(1), vec![to_move(Candidate::jump(path))]);
        }
        let (mut reader, mut ranked) = (Reader::new(), Vec::new());
        let score = reader.score(&self.weights, &survey, Kernel::Fastest);
        reader.rank(&self.weights, &survey, group, Kernel::Fastest, &mut ranked);
        ranked.sort_unstable();
        (score, ranked.into_iter().map(|ranked| to_move(ranked.candidate())).collect())
    }

    /// A move that is usually a mistake, and seldom an absurd one. Going down the ranking, each near
    /// move is passed over five times in six. One in four is a far one, from much further down.
    pub fn plausible_move(&self, position: &Position, rng: &mut Rng) -> Move {
        let far = (rng.u32(..4) == 0).then(|| self.instinct_in(Group::Far, position).1);
        let (mut moves, odds) = match far.filter(|far| !far.is_empty()) {
            Some(far) => (far, 24),
            None => (self.instinct(position).1, 6),
        };
        let draws = std::iter::repeat_with(|| rng.u32(..odds));
        moves.swap_remove(draws.take_while(|&draw| draw > 0).count() % moves.len())
    }
}
