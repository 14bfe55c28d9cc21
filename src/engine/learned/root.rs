//! The moves of the position that is analysed, and what the exact solver knows of them.

use std::sync::OnceLock;

use super::depth::MOST_ROOT_SURPRISE;
use super::judge::Judge;
use super::network::PARTS_OF_A_BIT;
use super::reader::Ranked;
use super::survey::Survey;
use crate::budget::{Budget, unless_spent};
use crate::engine::Score;
use crate::error::Result;
use crate::random::Rng;
use crate::rules::{Move, Position};
use crate::tactics::{self, win};

/// The exact solver's nodes for a whole search, and for one position. They are not the search's
/// own, so that however few of those there are, it overlooks nothing.
pub const EXACT_NODES: u64 = 40_000_000;
const EXACT_NODES_EACH: u64 = EXACT_NODES / 8;
/// How many paths are walked for each side.
const PATHS: usize = 256;

/// A move, and what the engine makes of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The move, then the play that leads to the score.
    pub line: Vec<Move>,
    pub score: Score,
    pub is_proved: bool,
}

pub struct RootMove {
    pub mv: Move,
    pub surprise: i32,
    refutation: OnceLock<Option<Move>>,
}

impl RootMove {
    fn new(mv: Move, surprise: i32) -> Self {
        Self { mv, surprise, refutation: OnceLock::new() }
    }

    /// The jump with which the opponent wins in `after`, to which this move leads.
    pub fn refutation(&self, after: &Position, exact: &mut Budget) -> Result<Option<&Move>> {
        if self.refutation.get().is_none() {
            let found = winning_move(after, exact)?;
            self.refutation.get_or_init(|| found);
        }
        Ok(self.refutation.get().and_then(Option::as_ref))
    }
}

pub struct Root {
    pub position: Position,
    /// In the order in which to search them. The first is safe to play unsearched, if any is.
    pub moves: Vec<RootMove>,
    /// The network's own score.
    score: Score,
    /// Whether every move has been shown to lose at once.
    is_lost: bool,
}

/// The answer of the exact solver, or None if its nodes were too few. The end of the time is an error.
fn solve<T>(
    exact: &mut Budget,
    solver: impl FnOnce(&mut Budget) -> Result<T>,
) -> Result<Option<T>> {
    match EXACT_NODES.saturating_sub(exact.used()).min(EXACT_NODES_EACH) {
        0 => Ok(None),
        nodes => exact.attempt(nodes, solver),
    }
}

/// The mover's winning jump, if the solver finds one.
pub fn winning_move(position: &Position, exact: &mut Budget) -> Result<Option<Move>> {
    let win = solve(exact, |budget| win::winning_jump(position, budget))?;
    Ok(win.flatten().map(|hops| Move::from_hops(&hops)))
}

impl Root {
    /// Lists the moves, with `win` first. `rng` settles near ties.
    pub fn new(
        position: &Position,
        win: Option<Move>,
        judge: &mut Judge,
        exact: &mut Budget,
        rng: &mut Rng,
    ) -> Result<Self> {
        let mut survey = Survey::new();
        survey.look_widely(position, PATHS);
        if !survey.is_complete() && survey.threat().is_none() {
            let threat =
                unless_spent(solve(exact, |budget| tactics::threat(survey.position(), budget)))?;
            survey.include(&threat.flatten().flatten().unwrap_or_default());
        }
        let (score, ranked) = judge.read(&survey);
        let mut others = position.placements();
        let listed = ranked.iter().map(|ranked| {
            let mv = ranked.candidate().to_move(position, || &survey);
            if let Move::Place(point) = mv {
                others.toggle(point);
            }
            let chance = rng.i32(0..PARTS_OF_A_BIT / 2);
            RootMove::new(mv, ranked.surprise() + chance)
        });
        let mut moves: Vec<RootMove> = listed.collect();
        moves.sort_by_key(|own| own.surprise);
        moves.extend(
            others.iter().map(|point| RootMove::new(Move::Place(point), Ranked::MOST_SURPRISE)),
        );
        let mut root = Self { position: *position, moves, score, is_lost: false };
        match win {
            Some(win) => root.put_first(win)?,
            None => unless_spent(root.put_a_safe_move_first(exact)).map(drop)?,
        }
        Ok(root)
    }

    fn put_first(&mut self, mv: Move) -> Result<()> {
        let after = self.position.play(&mv)?;
        self.moves.retain(|own| self.position.play(&own.mv).is_ok_and(|other| other != after));
        self.moves.insert(0, RootMove::new(mv, 0));
        Ok(())
    }

    fn put_a_safe_move_first(&mut self, exact: &mut Budget) -> Result<()> {
        for index in 0..self.moves.len() {
            let after = self.position.play(&self.moves[index].mv)?;
            if after.is_over() {
                continue;
            }
            // If the time ends here, a move that may be safe is better than those that are not.
            let is_refuted = self.moves[index].refutation(&after, exact).map(|win| win.is_some());
            if !matches!(is_refuted, Ok(true)) {
                self.moves[..=index].rotate_right(1);
                return is_refuted.map(drop);
            }
        }
        match solve(exact, |budget| tactics::first_defences(&self.position, 1, budget))? {
            Some(mut defences) if !defences.is_empty() => self.put_first(defences.remove(0))?,
            answer => self.is_lost = answer.is_some(),
        }
        Ok(())
    }

    /// What is known of the first move before any search.
    pub fn unsearched(&self) -> Result<Choice> {
        let RootMove { mv, refutation, .. } = &self.moves[0];
        let refutation = refutation.get().cloned().flatten();
        let (score, is_proved) = match self.position.play(mv)?.winner() {
            Some(winner) if winner == self.position.turn() => (Score::win_in(1), true),
            Some(_) => (-Score::win_in(1), self.is_lost),
            None if refutation.is_some() => (-Score::win_in(2), self.is_lost),
            None => (self.score, false),
        };
        Ok(Choice { line: [mv.clone()].into_iter().chain(refutation).collect(), score, is_proved })
    }

    /// Puts these moves first, in this order, and has them searched as likely ones from now on.
    pub fn promote(&mut self, indices: &[usize]) {
        for (place, &index) in indices.iter().enumerate() {
            // Each move that has come forward from behind it has pushed it back.
            let now = index + indices[..place].iter().filter(|&&other| other > index).count();
            self.moves[place..=now].rotate_right(1);
            self.moves[place].surprise = self.moves[place].surprise.min(MOST_ROOT_SURPRISE);
        }
    }

    /// Whether the exact solver bears out the win or the loss that a move's `score` announces.
    /// The loss of the best move is that of the position, and so of every other move too.
    pub fn proves(
        &self,
        mv: &Move,
        score: Score,
        is_best: bool,
        exact: &mut Budget,
    ) -> Result<bool> {
        Ok(match score.turns_to_end() {
            Some(1 | 2) if score < Score::default() => !is_best || self.is_lost,
            Some(1) => true,
            Some(2 | 3) if score > Score::default() => {
                let after = self.position.play(mv)?;
                let defences = solve(exact, |budget| tactics::first_defences(&after, 1, budget))?;
                defences.is_some_and(|defences| defences.is_empty())
            }
            _ => false,
        })
    }
}
