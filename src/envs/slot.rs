//! One environment's state.

use super::Opponent;
use crate::agent::{Action, ActionTable, BoardAction, Frame};
use crate::players::Playout;
use crate::random::{self, Rng};
use crate::rules::{Position, Side};

/// Episodes that have ended, each with its index and its last state.
pub type Ended = Vec<(usize, Slot)>;

/// Where an episode stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Never reset.
    Unstarted,
    Playing,
    /// Just reset, in the step under way.
    Fresh,
    /// A goal was scored.
    Scored,
    /// The agent played an illegal action, and lost.
    Forfeited,
    Truncated,
}

#[derive(Clone, Debug)]
#[repr(C)] // As in `Position`: what every step touches comes first.
pub struct Slot {
    pub phase: Phase,
    /// The side that the reward goes to: against an opponent the agent's own, and in self-play
    /// the one that acted last.
    pub agent: Side,
    /// Whether the agent's last action was illegal.
    pub illegal: bool,
    /// The agent's actions in this episode.
    pub steps: u32,
    /// For `sample_actions` alone, so that sampling does not change the games.
    pub sampler: Rng,
    pub game: Playout,
    /// It means nothing without a league.
    pub opponent: Opponent,
}

impl Slot {
    pub fn new(position: Position, seed: u64) -> Self {
        Self {
            phase: Phase::Unstarted,
            agent: position.turn(),
            illegal: false,
            steps: 0,
            sampler: random::stream(seed, 1),
            game: Playout::new(position, random::stream(seed, 0)),
            opponent: Opponent::default(),
        }
    }

    /// Plays `action` if it is a legal placement in an episode under way, as nearly all are.
    #[inline(always)]
    pub fn try_placement(&mut self, action: Action, table: &ActionTable, frame: Frame) -> bool {
        let position = &self.game.position;
        let decoded @ BoardAction::Place(_) =
            frame.meant(position, table.get(action, position.turn()))
        else {
            return false;
        };
        if !(self.phase == Phase::Playing && position.allows(decoded)) {
            return false;
        }
        (self.agent, self.illegal, self.steps) = (position.turn(), false, self.steps + 1);
        self.game.apply(decoded);
        true
    }

    /// Lets the agent act in a game that was just reset.
    pub fn hand_over(&mut self) {
        if self.phase == Phase::Fresh {
            self.phase = Phase::Playing;
        }
    }

    pub fn terminated(&self) -> bool {
        matches!(self.phase, Phase::Scored | Phase::Forfeited)
    }

    pub fn is_done(&self) -> bool {
        self.terminated() || self.phase == Phase::Truncated
    }

    /// Whether stop is the only action offered, so that a masked softmax stays finite.
    #[inline]
    pub fn offers_only_stop(&self) -> bool {
        (self.phase == Phase::Forfeited) | self.game.position.is_over()
    }
}
