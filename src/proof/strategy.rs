//! A proof, and play by it.

use std::cmp::Reverse;

use super::book::Book;
use super::step::{Answer, Claim, Step};
use super::zone::ZonedJumps;
use crate::budget::Budget;
use crate::error::{Result, refuse};
use crate::rules::{Move, Position, Side};

/// A strategy that wins a position against every defence. Only [`Proof::check`] says that it does.
pub struct Proof {
    position: Position,
    winner: Side,
    book: Book,
    /// The step that covers the position.
    first: Answer,
}

impl Proof {
    /// Each answer must name one of the steps, and each of those must fit the position's board.
    pub fn new(position: Position, winner: Side, steps: Vec<Step>, first: Answer) -> Self {
        Self { position, winner, book: Book::new(steps), first }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn winner(&self) -> Side {
        self.winner
    }

    pub fn steps(&self) -> &[Step] {
        self.book.steps()
    }

    pub fn first(&self) -> Answer {
        self.first
    }

    /// The most turns of their own that the winner needs.
    pub fn turns(&self) -> u16 {
        self.steps()[self.first.step()].turns
    }

    /// The winner's move. It takes the quickest step that applies, so each turn leaves fewer.
    pub fn choose(&self, position: &Position) -> Result<Move> {
        position.require_ongoing()?;
        let (rules, winner) = (self.position.rules(), self.winner.name());
        if position.rules() != rules {
            refuse!(Invalid, "the proof is for {rules}, and the position for {}", position.rules());
        } else if position.turn() != self.winner {
            refuse!(
                Invalid,
                "the proof has moves for {winner}, and {} is to move",
                position.turn().name()
            );
        }
        let known = self.book.find(position).and_then(|claim| self.book.move_of(claim.answer));
        match known.or_else(|| self.rest_of_jump(position)) {
            Some(mv) => Ok(mv),
            None => {
                refuse!(Invalid, "{position} is outside the proof, which is of {}", self.position)
            }
        }
    }

    /// What is left of a step's jump, part of which has been played as actions.
    fn rest_of_jump(&self, position: &Position) -> Option<Move> {
        let all = (0..self.steps().len()).filter(|_| position.is_jumping());
        let answers =
            all.flat_map(|step| [false, true].map(|is_mirrored| Answer::new(step, is_mirrored)));
        let rests = answers.filter_map(|answer| {
            let mv =
                self.book.move_of(answer).filter(|mv| mv.points().contains(&position.ball()))?;
            let (Claim { position: mut now, zone, turns, .. }, mut hops) =
                (self.book.claim(answer), Vec::new());
            now.follow(&mv, |hop| hops.push(hop)).ok()?;
            let last = hops.iter().position(|&hop| {
                now.hop_unchecked(hop);
                // Men outside the zone can allow a further hop where the step has none.
                now.ball() == position.ball() && *position.men() & zone == *now.men()
            })?;
            Some((turns, Move::from_hops(&hops[last + 1..])))
        });
        rests.min_by_key(|(turns, _)| *turns).map(|(_, rest)| rest)
    }

    /// The game in which the loser always plays the defence that the proof needs longest for.
    pub fn line(&self, budget: &mut Budget) -> Result<Vec<Move>> {
        let (mut position, mut line) = (self.position, Vec::new());
        while !position.is_over() {
            if line.len() > 2 * usize::from(self.turns()) {
                refuse!(Invalid, "the proof is wrong: it does not win in {} turns", self.turns());
            }
            let mv = match position.turn() == self.winner {
                true => self.choose(&position)?,
                false => self.longest_defence(&position, budget)?,
            };
            position = position.play(&mv)?;
            line.push(mv);
        }
        Ok(line)
    }

    fn longest_defence(&self, position: &Position, budget: &mut Budget) -> Result<Move> {
        let mut best = None;
        let mut consider = |mv: Move, after: &Position| {
            let turns = self.book.find(after).map(|claim| claim.turns);
            // Of equal ones, that nearest to the ball looks most like a defence.
            let (ball, at) =
                (position.ball(), mv.points().first().copied().unwrap_or(after.ball()));
            let distance = at.row().abs_diff(ball.row()) + at.col().abs_diff(ball.col());
            let rank = (turns, Reverse(distance));
            if best.as_ref().is_none_or(|(most, _)| rank > *most) {
                best = Some((rank, mv));
            }
        };
        for mv in position.placements().iter().map(Move::Place) {
            let after = position.play(&mv)?;
            consider(mv, &after);
        }
        let mut outcomes = ZonedJumps::new(position);
        while let Some(walk) = outcomes.advance(budget)? {
            consider(Move::from_hops(walk.path()), &walk.outcome());
        }
        Ok(best.expect("a game that is not over has a move").1)
    }
}
