//! How an environment's episodes begin, go on and end.

use super::slot::Ended;
use super::{League, Phase, Setup, Slot};
use crate::agent::{Action, ActionTable, BoardAction, Encoding};
use crate::error::{Result, refuse};
use crate::workers::Workers;

/// The agent's place against an opponent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plays {
    First,
    Second,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnIllegal {
    Forfeit,
    Raise,
    /// Plays stop if that is legal, and otherwise a random legal action.
    Replace,
}

/// Gymnasium's three ways to begin the next episode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Autoreset {
    NextStep,
    SameStep,
    Disabled,
}

#[derive(Clone)]
pub struct Config {
    pub setup: Setup,
    pub encoding: Encoding,
    /// Replies inside `step`. With none, the caller acts for both sides.
    pub league: Option<League>,
    /// Whether the caller is told each episode's opponent.
    pub reports_opponent: bool,
    /// Whether the caller is told each episode's level on the ladder.
    pub reports_level: bool,
    /// How much of the change in the potential is added to each reward.
    pub shaping: f64,
    pub plays: Plays,
    pub on_illegal: OnIllegal,
    pub autoreset: Autoreset,
    /// The agent's actions after which an episode is truncated.
    pub max_steps: u32,
}

impl Config {
    /// Whether an episode was cut off. As under Gymnasium's `TimeLimit`, one that ends in its
    /// last allowed step is both terminated and truncated.
    pub fn truncated(&self, slot: &Slot) -> bool {
        slot.phase == Phase::Truncated || slot.steps >= self.max_steps
    }

    /// Whether there is no opponent that could fail, or take long.
    pub(super) fn is_quick(&self) -> bool {
        self.league.as_ref().is_none_or(League::is_quick)
    }

    pub(super) fn check(&self, slot: &Slot, action: i64) -> Result<()> {
        let action = self.setup.rules().action(action)?;
        if slot.phase == Phase::Unstarted {
            refuse!(Invalid, "call reset before the first step");
        } else if slot.is_done() && self.autoreset == Autoreset::Disabled {
            refuse!(Invalid, "the episode is over; call reset before the next step");
        } else if self.on_illegal == OnIllegal::Raise
            && !slot.is_done()
            && !self.setup.has_ended(&slot.game)
        {
            slot.game.position.check_action_in(self.encoding.frame, action)?;
        }
        Ok(())
    }

    #[cold]
    pub(super) fn begin(&self, slot: &mut Slot, setup: &Setup) {
        let result = slot.result();
        let rng = &mut slot.game.rng;
        let position = setup.draw(rng);
        let second = self.league.is_some()
            && match self.plays {
                Plays::First => false,
                Plays::Second => true,
                Plays::Either => rng.bool(),
            };
        if let Some(league) = &self.league {
            slot.opponent = league.next(slot.opponent, result, rng);
        }
        slot.agent = if second { !position.turn() } else { position.turn() };
        (slot.game.position, slot.game.turns) = (position, 0);
        (slot.phase, slot.illegal, slot.steps) = (Phase::Fresh, false, 0);
    }

    /// Lets the opponent open the fresh games, and hands them to the agent.
    pub(super) fn open(&self, slots: &mut [Slot], workers: &Workers) -> Result<()> {
        self.reply(slots, workers)?;
        slots.iter_mut().for_each(Slot::hand_over);
        Ok(())
    }

    /// A whole step of one game, whose opponent is quick if it has one. True if the action was
    /// legal and the game goes on.
    #[inline(always)]
    pub(super) fn step_quickly(
        &self,
        index: usize,
        slot: &mut Slot,
        action: Action,
        table: &ActionTable,
        ended: &mut Ended,
    ) -> bool {
        self.act(slot, action, table);
        self.reply_quickly(slot);
        if self.check_end(slot) {
            self.end_episode(index, slot, ended);
            self.reply_quickly(slot);
            slot.hand_over();
            return false;
        }
        !slot.game.position.is_over() & !slot.illegal
    }

    /// The same, out of the way of the loop for placements.
    #[inline(never)]
    pub(super) fn step_alone(
        &self,
        index: usize,
        slot: &mut Slot,
        action: Action,
        table: &ActionTable,
        ended: &mut Ended,
    ) -> bool {
        self.step_quickly(index, slot, action, table, ended)
    }

    #[inline(always)]
    pub(super) fn act(&self, slot: &mut Slot, action: Action, table: &ActionTable) {
        if slot.phase != Phase::Playing {
            return self.begin(slot, &self.setup);
        }
        slot.steps = slot.steps.saturating_add(1);
        // The opponent's first move can end a game inside `reset`, which cannot say so.
        // This step reports it, whatever the action.
        if self.setup.has_ended(&slot.game) {
            return;
        }
        let position = &slot.game.position;
        let decoded = self.encoding.frame.meant(position, table.get(action, position.turn()));
        slot.agent = position.turn();
        slot.illegal = !position.allows(decoded);
        if slot.illegal {
            self.act_illegally(slot);
        } else {
            slot.game.apply(decoded);
        }
    }

    #[cold]
    fn act_illegally(&self, slot: &mut Slot) {
        let game = &mut slot.game;
        if self.on_illegal != OnIllegal::Replace {
            slot.phase = Phase::Forfeited;
        } else if game.position.may_stop() {
            game.apply(BoardAction::Stop);
        } else {
            let action = game.position.random_action(&mut game.rng);
            game.apply(game.position.decode(action));
        }
    }

    pub(super) fn reply(&self, slots: &mut [Slot], workers: &Workers) -> Result<()> {
        let Some(league) = &self.league else { return Ok(()) };
        let seats = slots.len();
        let waiting = slots.iter_mut().filter(|slot| self.awaits_reply(slot));
        league.reply(waiting.map(|slot| (slot.opponent, &mut slot.game)), seats, workers)
    }

    #[inline(always)]
    fn reply_quickly(&self, slot: &mut Slot) {
        if let Some(league) = &self.league
            && self.awaits_reply(slot)
        {
            league.reply_quickly(slot.opponent, &mut slot.game);
        }
    }

    #[inline(always)]
    fn awaits_reply(&self, slot: &Slot) -> bool {
        !slot.is_done()
            & (slot.game.position.turn() != slot.agent)
            & !self.setup.has_ended(&slot.game)
    }

    /// Reads the result of a step, and says whether it ended the episode.
    #[inline(always)]
    pub(super) fn check_end(&self, slot: &mut Slot) -> bool {
        let scored = slot.game.position.is_over();
        let cut_off = (slot.game.turns >= self.setup.max_turns()) | (slot.steps >= self.max_steps);
        // One branch for the usual case, since this runs for every game at every step.
        if (slot.phase == Phase::Playing) & !scored & !cut_off {
            return false;
        }
        slot.phase = match slot.phase {
            Phase::Fresh => Phase::Playing,
            Phase::Forfeited => Phase::Forfeited,
            _ if scored => Phase::Scored,
            _ => Phase::Truncated,
        };
        slot.is_done()
    }

    #[cold]
    pub(super) fn end_episode(&self, index: usize, slot: &mut Slot, ended: &mut Ended) {
        ended.push((index, slot.clone()));
        if self.autoreset == Autoreset::SameStep {
            self.begin(slot, &self.setup);
        }
    }
}
