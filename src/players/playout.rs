//! A game in progress.

use crate::agent::{Action, BoardAction};
use crate::error::Result;
use crate::random::Rng;
use crate::rules::{Hop, Move, Position};

/// A position, with the random state and the turn count of its game.
#[derive(Clone, Debug)]
#[repr(C)] // As in `Position`: what every step touches comes first.
pub struct Playout {
    pub rng: Rng,
    pub log: Option<Box<Log>>,
    /// The turns that have ended, both sides' counted.
    pub turns: u32,
    pub position: Position,
}

/// What was played, and what a search thought of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    pub actions: Vec<Action>,
    /// For each action, how many entries of the next two lists are its policy. Actions after
    /// the last searched one have no size.
    pub policy_sizes: Vec<u8>,
    pub policy_actions: Vec<Action>,
    pub policy_weights: Vec<f32>,
    /// For each action up to the last searched one, its position's value for the mover, or NaN.
    pub values: Vec<f32>,
    /// The short keys of the game's latest positions, if the learned engine has played in it.
    pub seen: Vec<u64>,
}

impl Log {
    /// Logs the policy of the next action, scaled so that its weights sum to 1.
    pub fn add_policy(&mut self, policy: &[(Action, f32)]) {
        let total: f32 = policy.iter().map(|(_, weight)| weight).sum();
        self.policy_sizes.resize(self.actions.len(), 0);
        self.policy_sizes.push(policy.len() as u8);
        self.policy_actions.extend(policy.iter().map(|(action, _)| action));
        self.policy_weights.extend(policy.iter().map(|(_, weight)| weight / total));
    }
}

impl Playout {
    pub fn new(position: Position, rng: Rng) -> Self {
        Self { position, rng, turns: 0, log: None }
    }

    pub fn logged(position: Position, rng: Rng) -> Self {
        Self { log: Some(Box::default()), ..Self::new(position, rng) }
    }

    /// Plays a legal action.
    #[inline(always)]
    pub fn apply(&mut self, decoded: BoardAction) {
        self.act(
            decoded,
            #[inline(always)]
            |position| position.apply_unchecked(decoded),
        );
    }

    /// Logs and counts an action that `play` makes.
    #[inline(always)]
    fn act(&mut self, decoded: BoardAction, play: impl FnOnce(&mut Position)) {
        if let Some(log) = &mut self.log {
            log.actions.push(self.position.encode(decoded));
        }
        play(&mut self.position);
        self.turns += u32::from(!self.position.is_jumping());
    }

    /// Plays a whole turn, or changes nothing if it is illegal.
    pub fn play(&mut self, mv: &Move) -> Result<()> {
        for action in self.position.actions(mv)? {
            self.apply(self.position.decode(action));
        }
        Ok(())
    }

    /// Logs a search's `value` with each action that `play` makes.
    pub fn with_value<T>(&mut self, value: f32, play: impl FnOnce(&mut Self) -> T) -> T {
        let fill = |game: &mut Self, value| {
            if let Some(log) = &mut game.log {
                log.values.resize(log.actions.len(), value);
            }
        };
        fill(self, f32::NAN);
        let result = play(self);
        fill(self, value);
        result
    }

    /// Plays a legal jump to the end of the turn.
    #[inline]
    pub fn jump(&mut self, hops: &[Hop]) {
        for &hop in hops {
            self.act(BoardAction::Hop(hop.dir), |position| position.hop_unchecked(hop));
        }
        if self.position.is_jumping() {
            self.apply(BoardAction::Stop);
        }
    }

    #[inline]
    pub fn play_random_turn(&mut self) {
        loop {
            let action = self.position.random_action(&mut self.rng);
            self.apply(self.position.decode(action));
            if !self.position.is_jumping() {
                return;
            }
        }
    }

    /// True with the given probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        probability > 0.0 && self.rng.f64() < probability
    }
}
