//! How a record's game ended: by a goal, by resignation, or not yet.

use crate::error::{Result, refuse};
use crate::rules::{Position, Side};

/// What a record says of its end. Each statement has its line.
#[derive(Default)]
pub struct Statements {
    pub winners: Vec<(usize, Side)>,
    /// Words among the moves, with the side if they name one.
    pub resignations: Vec<(usize, Option<Side>)>,
    /// The side that a comment on the last move says has resigned.
    pub in_comment: Option<Side>,
    /// The version in its `Format` tag. With one, a program wrote the record.
    pub format: Option<u32>,
}

impl Statements {
    /// The side that resigned in a game whose moves lead to `end`, if the statements all fit.
    pub fn resigned(&self, end: &Position) -> Result<Option<Side>> {
        let resigned = match (end.winner(), self.resignations.first()) {
            (Some(winner), Some((line, _))) => {
                refuse!(Notation, "line {line}: nobody can resign, since {} has won", winner.name())
            }
            (Some(_), None) => None,
            (None, _) => self.who_gave_up(end),
        };
        let winner = end.winner().or(resigned.map(|side| !side));
        let by_resignation =
            self.resignations.iter().filter_map(|&(line, side)| Some((line, !side?)));
        // Moves added by hand to a saved game may finish it, so only a stated winner binds.
        for (line, stated) in self.winners.iter().copied().chain(by_resignation) {
            match winner {
                Some(actual) if actual == stated => {}
                Some(actual) => refuse!(
                    Notation,
                    "line {line}: the result says that {} won, but {} did",
                    stated.name(),
                    actual.name()
                ),
                None => refuse!(
                    Notation,
                    "line {line}: the result says that {} won, but the moves end with no goal. Is the record cut off? If not, end it with '{} resigns'",
                    stated.name(),
                    (!stated).name()
                ),
            }
        }
        Ok(resigned)
    }

    fn who_gave_up(&self, end: &Position) -> Option<Side> {
        let named = self.resignations.iter().find_map(|&(_, side)| side);
        let in_comment = self.in_comment.filter(|_| self.format.is_none_or(|version| version < 2));
        let is_said = !self.resignations.is_empty();
        // A person may give just the result. A saved record with no more than that has lost its end.
        let loser = self.winners.first().filter(|_| is_said || self.format.is_none());
        named.or(in_comment).or(loser.map(|&(_, winner)| !winner)).or(is_said.then(|| end.turn()))
    }
}
