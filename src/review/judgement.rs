//! What is known of one position of a game under review.

use crate::budget::unless_spent;
use crate::engine::learned::{self, Engine};
use crate::error::Result;
use crate::proof::{self, Proof, Solver};
use crate::random;
use crate::rules::{Move, Position, Side};
use crate::workers::Workers;

/// The solver has so many times the nodes that the engine had, and so many in any case.
const EFFORT: u64 = 4;
const LEAST_NODES: u64 = 2000;
const SOLVER_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Judgement {
    pub position: Position,
    /// From -1 to 1, for the side to move.
    pub value: f32,
    /// A finished game has none.
    pub best: Option<Move>,
    /// The side that is proved to win.
    pub winner: Option<Side>,
    /// Whether `best` is proved to win, which is more than that some move does.
    pub is_best_proved: bool,
    nodes: u64,
    /// Whether `value` comes from the positions that its moves lead to.
    is_deepened: bool,
}

impl Judgement {
    /// It knows only whether the game is over.
    pub fn of_rules(position: &Position) -> Self {
        let mut judgement = Self {
            position: *position,
            value: 0.0,
            best: None,
            winner: None,
            is_best_proved: false,
            nodes: 0,
            is_deepened: false,
        };
        if let Some(winner) = position.winner() {
            judgement.settle(winner);
        }
        judgement
    }

    pub fn ask_engine(&mut self, engine: &Engine, workers: &Workers) -> Result<()> {
        if self.position.is_over() {
            return Ok(());
        }
        let found = proof::analyse(engine, &self.position, 1, &mut random::stream(0, 0), workers)?;
        let (choice, mover) = (&found.choices[0], self.position.turn());
        (self.value, self.nodes) = (learned::value(choice.score), found.nodes);
        self.best = Some(choice.line[0].clone());
        if choice.is_proved {
            self.settle(if self.value > 0.0 { mover } else { !mover });
            self.is_best_proved = self.value > 0.0;
        }
        Ok(())
    }

    /// Takes its value from the position after its best move.
    pub fn look_past_best(&mut self, engine: &Engine, workers: &Workers) -> Result<()> {
        let Some(best) = self.best.clone() else { return Ok(()) };
        let mut after = Self::of_rules(&self.position.play(&best)?);
        after.ask_engine(engine, workers)?;
        self.prefer(&best, &after);
        Ok(())
    }

    /// Takes `mv`, which leads to `after`, as its best move.
    pub fn prefer(&mut self, mv: &Move, after: &Self) {
        (self.best, self.value, self.is_deepened) = (Some(mv.clone()), -after.value, true);
        if after.winner == Some(self.position.turn()) {
            (self.winner, self.is_best_proved) = (after.winner, true);
        }
    }

    pub fn ask_solver(&self, engine: &Engine, workers: &Workers) -> Result<Option<Proof>> {
        let solver = Solver {
            network: engine.network.clone(),
            max_nodes: self.nodes.saturating_mul(EFFORT).max(LEAST_NODES),
            time: engine.limits.time.map(|time| time * EFFORT as u32),
            max_bytes: SOLVER_BYTES,
        };
        unless_spent(solver.solve_alone(&self.position, workers))
    }

    pub fn accept(&mut self, proof: &Proof) -> Result<()> {
        self.settle(proof.winner());
        if proof.winner() == self.position.turn() {
            (self.best, self.is_best_proved) = (Some(proof.choose(&self.position)?), true);
        }
        Ok(())
    }

    pub fn settle(&mut self, winner: Side) {
        self.winner = Some(winner);
        self.value = if winner == self.position.turn() { 1.0 } else { -1.0 };
    }

    /// Becomes `other`, which is of the same position, if that knows more.
    pub fn update(&mut self, other: Self) {
        let knowledge = |of: &Self| (of.is_best_proved, of.winner.is_some(), of.is_deepened);
        if knowledge(&other) > knowledge(self) {
            *self = other;
        }
    }

    /// Two paths can have one outcome, so it compares positions.
    pub fn best_leads_to(&self, after: &Self) -> bool {
        self.best
            .as_ref()
            .is_some_and(|best| self.position.play(best).is_ok_and(|own| own == after.position))
    }
}
