//! What picks a move.

mod function;
mod greedy;
mod learned;
mod playout;
mod policy;
mod tree_search;

use std::sync::Arc;

pub use function::Function;
pub use learned::{Noise, Votes};
pub use playout::{Log, Playout};
pub use policy::Policy;

use crate::engine::learned::Engine;
use crate::engine::{Limits, classic};
use crate::error::{Error, Result};
use crate::mcts::Mcts;
use crate::random::Rng;
use crate::rules::{Move, Position};
use crate::workers::Workers;

/// A way of playing. It holds settings alone: all that varies is in the [`Playout`], so a game
/// is the same whichever thread plays it, and whatever was played before.
#[derive(Clone)]
pub enum Player {
    /// Each action uniform over the legal ones.
    Random,
    /// `noise` is the share of turns played as [`Player::Random`].
    Greedy {
        noise: f64,
    },
    AlphaBeta {
        limits: Limits,
        noise: f64,
    },
    Engine {
        engine: Engine,
        noise: Noise,
    },
    Mcts(Mcts),
    Policy(Arc<dyn Policy>),
    Function(Arc<dyn Function>),
}

impl Player {
    /// About how long one turn takes, to size tasks and shards. It never affects a game.
    pub fn seconds_per_turn(&self) -> f64 {
        match self {
            Self::Random => 3e-8,
            Self::Greedy { .. } => 2e-7,
            Self::AlphaBeta { limits, .. } => {
                let by_nodes = (classic::planned_nodes(limits) as f64 + 30.0) / 1.5e6;
                limits.time.map_or(by_nodes, |time| by_nodes.min(time.as_secs_f64()))
            }
            Self::Engine { engine: Engine { limits, .. }, .. } => {
                let by_depth = limits.depth.map(|depth| 2e-5 * 2_f64.powi(depth.into()));
                let by_nodes = limits.nodes.map(|nodes| 2e-5 + nodes as f64 / 2e6);
                let by_time = limits.time.map(|time| time.as_secs_f64());
                [by_depth, by_nodes, by_time].into_iter().flatten().fold(1e6, f64::min)
            }
            Self::Mcts(search) => 2e-5 + 4e-6 * search.settings.simulations as f64,
            Self::Policy(_) => 1e-5,
            Self::Function(_) => 1e-4,
        }
    }

    /// Whether its turns cannot fail, and are too brief to interrupt.
    pub fn is_quick(&self) -> bool {
        matches!(self, Self::Random | Self::Greedy { .. })
    }

    /// Whether it logs a value with its actions.
    pub fn searches(&self) -> bool {
        matches!(self, Self::AlphaBeta { .. } | Self::Engine { .. } | Self::Mcts(_))
    }

    /// Whether it calls the user's code, which runs on the calling thread alone.
    pub fn calls_user(&self) -> bool {
        self.is_batched() || matches!(self, Self::Function(_))
    }

    /// Whether it calls code that wants many games at once.
    pub fn is_batched(&self) -> bool {
        matches!(self, Self::Policy(_) | Self::Mcts(Mcts { evaluator: Some(_), .. }))
    }

    /// Its move in `position`, which a game has come to through the `earlier` ones.
    pub fn choose(
        &self,
        position: &Position,
        earlier: &[Position],
        rng: Rng,
        workers: &Workers,
    ) -> Result<Move> {
        position.require_ongoing()?;
        let mut game = Playout::logged(*position, rng);
        game.remember(earlier);
        self.play_turn(&mut game, workers)?;
        move_of(position, game)
    }

    /// Its move in each of many positions of one board, which share their batches.
    pub fn choose_each(
        &self,
        positions: &[Position],
        rngs: impl Iterator<Item = Rng>,
        workers: &Workers,
    ) -> Result<Vec<Move>> {
        positions.iter().try_for_each(Position::require_ongoing)?;
        let games = positions.iter().zip(rngs).map(|(at, rng)| Playout::logged(*at, rng));
        let mut games: Vec<Playout> = games.collect();
        self.finish_turns(games.iter_mut().collect(), positions.len(), workers)?;
        positions.iter().zip(games).map(|(position, game)| move_of(position, game)).collect()
    }

    /// Plays to the end of the turn in one game, which is not over.
    #[inline]
    pub fn play_turn(&self, game: &mut Playout, workers: &Workers) -> Result<()> {
        match self {
            Self::Random | Self::Greedy { .. } => self.play_quick_turn(game),
            Self::AlphaBeta { noise, .. } if game.chance(*noise) => game.play_random_turn(),
            Self::AlphaBeta { limits, .. } => {
                let analysis = classic::analyse(&game.position, limits, &mut game.rng, workers)?;
                let value = analysis.score.to_value(game.position.rules());
                game.with_value(value, |game| game.play(&analysis.line[0]))?;
            }
            Self::Engine { engine, noise } => learned::play_turn(engine, *noise, game, workers)?,
            Self::Function(function) => function::play_turn(&**function, game)?,
            Self::Mcts(_) | Self::Policy(_) => self.finish_turns(vec![game], 1, workers)?,
        }
        Ok(())
    }

    /// As [`Player::play_turn`], for a player that [is quick](Player::is_quick).
    #[inline]
    pub fn play_quick_turn(&self, game: &mut Playout) {
        debug_assert!(self.is_quick());
        match self {
            Self::Greedy { noise } if !game.chance(*noise) => greedy::play_turn(game),
            _ => game.play_random_turn(),
        }
    }

    /// Plays at least one action in each game, and at most the rest of the turn.
    pub fn advance(&self, games: &mut [&mut Playout], workers: &Workers) -> Result<()> {
        match self {
            Self::Policy(policy) => return policy::advance(&**policy, games, workers),
            Self::Mcts(search) => {
                return tree_search::finish_turns(search, games, games.len(), workers);
            }
            Self::Function(_) => {
                return games.iter_mut().try_for_each(|game| self.play_turn(game, workers));
            }
            _ => {}
        }
        let per_task = ((TASK_SECONDS / self.seconds_per_turn()) as usize).max(1);
        workers.for_each(games.chunks_mut(per_task), |games| {
            games.iter_mut().try_for_each(|game| self.play_turn(game, workers))
        })
    }

    /// Plays to the end of the turn in each game. The caller never has more than `seats` of them.
    pub fn finish_turns(
        &self,
        mut games: Vec<&mut Playout>,
        seats: usize,
        workers: &Workers,
    ) -> Result<()> {
        if let Self::Mcts(search) = self {
            return tree_search::finish_turns(search, &mut games, seats, workers);
        }
        while !games.is_empty() {
            self.advance(&mut games, workers)?;
            games.retain(|game| game.position.is_jumping());
        }
        Ok(())
    }
}

/// The one turn that a logged game has played from `start`.
fn move_of(start: &Position, game: Playout) -> Result<Move> {
    let actions = game.log.map(|log| log.actions).unwrap_or_default();
    start.moves_from(&actions)?.pop().ok_or(Error::Stopped)
}

/// The least work that is worth handing to another thread.
const TASK_SECONDS: f64 = 5e-5;
