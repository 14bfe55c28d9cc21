//! A batch of environments.

use super::report::Ended;
use super::{League, Phase, Report, Setup, Slot};
use crate::agent::{Action, ActionTable, Buffers, Features};
use crate::error::{Error, Result, refuse};
use crate::memory;
use crate::rules::{Position, Rules};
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
    pub features: Features,
    /// Replies inside `step`. With none, the caller acts for both sides.
    pub league: Option<League>,
    /// Whether the caller is told each episode's opponent.
    pub reports_opponent: bool,
    pub plays: Plays,
    pub on_illegal: OnIllegal,
    pub autoreset: Autoreset,
    /// The agent's actions after which an episode is truncated.
    pub max_steps: u32,
}

pub struct Envs {
    pub config: Config,
    pub slots: Vec<Slot>,
    /// What the last step or observation told.
    pub report: Report,
    table: ActionTable,
    /// The slots as they were before a change that may fail.
    backup: Vec<Slot>,
}

impl Envs {
    /// One environment for each seed.
    pub fn new(config: Config, seeds: impl ExactSizeIterator<Item = u64>) -> Result<Self> {
        let mut slots = Vec::new();
        memory::reserve(&mut slots, seeds.len(), "so many environments")?;
        slots.extend(seeds.map(|seed| Slot::new(config.setup.starts()[0], seed)));
        Ok(Self {
            table: ActionTable::new(config.setup.rules()),
            config,
            slots,
            report: Report::default(),
            backup: Vec::new(),
        })
    }

    pub fn rules(&self) -> Rules {
        self.config.setup.rules()
    }

    /// The ids of the opponents whose episodes are under way.
    pub fn opponents_in_play(&self) -> impl Iterator<Item = u32> {
        let playing = self.slots.iter().filter(|slot| slot.phase == Phase::Playing);
        playing.map(|slot| slot.opponent.id)
    }

    /// Begins a new episode in each `(index, seed)`, from `starts` if they are given.
    pub fn reset(
        &mut self,
        which: &[(usize, Option<u64>)],
        starts: Option<Vec<Position>>,
        workers: &Workers,
    ) -> Result<()> {
        let special = starts.map(|starts| self.config.setup.with_starts(starts)).transpose()?;
        let Self { config, slots, backup, .. } = self;
        all_or_nothing(slots, backup, |slots| {
            for &(index, seed) in which {
                if let Some(seed) = seed {
                    slots[index] = Slot::new(slots[index].game.position, seed);
                }
                config.begin(&mut slots[index], special.as_ref().unwrap_or(&config.setup));
            }
            config.open(slots, workers)
        })
    }

    /// Whether a step takes a few microseconds at most, and runs nobody else's code.
    pub fn is_brief(&self) -> bool {
        self.slots.len() * 8 <= self.config.features.positions_per_task() && self.config.is_quick()
    }

    /// Plays one action in every environment, and the opponent's replies. It fills `buffers` and
    /// the report.
    pub fn step(
        &mut self,
        actions: &[i64],
        buffers: &mut Buffers,
        workers: &Workers,
    ) -> Result<()> {
        self.check(actions)?;
        let Self { config, slots, report, table, backup } = self;
        let (config, threads) = (&*config, workers.threads());
        // Where nothing can fail, each game is played and shown while it is in the cache.
        let (table, max_turns, max_steps) = (&*table, config.setup.max_turns(), config.max_steps);
        if config.league.is_none() {
            return config.show(
                slots,
                buffers,
                report,
                threads,
                #[inline(always)]
                move |index, slot, ended| {
                    let action = actions[index] as Action;
                    let is_far_from_end =
                        (slot.game.turns < max_turns - 1) & (slot.steps < max_steps - 1);
                    (is_far_from_end && slot.try_placement(action, table))
                        || config.step_alone(index, slot, action, table, ended)
                },
            );
        } else if config.is_quick() {
            return config.show(
                slots,
                buffers,
                report,
                threads,
                #[inline(always)]
                move |index, slot, ended| {
                    config.step_quickly(index, slot, actions[index] as Action, table, ended)
                },
            );
        }
        all_or_nothing(slots, backup, |slots| {
            for (slot, &action) in slots.iter_mut().zip(actions) {
                config.act(slot, action as Action, table);
            }
            config.reply(slots, workers)?;
            let mut ended = Vec::new();
            for (index, slot) in slots.iter_mut().enumerate() {
                if config.check_end(slot) {
                    config.end_episode(index, slot, &mut ended);
                }
            }
            if config.autoreset == Autoreset::SameStep && !ended.is_empty() {
                config.open(slots, workers)?;
            }
            config.observe(slots, buffers, report, threads)?;
            report.ended = ended;
            Ok(())
        })
    }

    /// For each environment, a uniform draw from the actions that its mask offers.
    pub fn sample_actions(&mut self) -> impl Iterator<Item = Action> {
        let config = &self.config;
        self.slots.iter_mut().map(move |slot| {
            let position = &slot.game.position;
            if slot.offers_only_stop() {
                return position.rules().stop_action();
            }
            let action = position.random_action(&mut slot.sampler);
            config.agents_view(slot).map_or(action, |view| view.encode(position.decode(action)))
        })
    }

    /// Refuses a batch before any game changes.
    fn check(&self, actions: &[i64]) -> Result<()> {
        if actions.len() != self.slots.len() {
            refuse!(
                Invalid,
                "expected {} actions, one for each environment, not {}",
                self.slots.len(),
                actions.len()
            );
        }
        let (config, last) = (&self.config, i64::from(self.rules().stop_action()));
        // Only signs are looked at, which any processor does for many numbers at once.
        let in_range =
            actions.iter().fold(0, |signs, &action| signs | action | last.wrapping_sub(action))
                >= 0;
        // Environments are first reset all together, so the first speaks for the others.
        let started = self.slots.first().is_some_and(|slot| slot.phase != Phase::Unstarted);
        if in_range
            && started
            && config.on_illegal == OnIllegal::Forfeit
            && config.autoreset != Autoreset::Disabled
        {
            return Ok(());
        }
        for (index, (slot, &action)) in self.slots.iter().zip(actions).enumerate() {
            let locate = |error: Error| match self.slots.len() {
                1 => error,
                _ => error.at(format_args!("environment {index}")),
            };
            config.check(slot, action).map_err(locate)?;
        }
        Ok(())
    }
}

/// Undoes `change` if it fails half way, as an opponent can: by its own error, or by Ctrl-C.
fn all_or_nothing<T>(
    slots: &mut Vec<Slot>,
    backup: &mut Vec<Slot>,
    change: impl FnOnce(&mut [Slot]) -> Result<T>,
) -> Result<T> {
    backup.clear();
    memory::reserve(backup, slots.len(), "so many environments")?;
    backup.extend_from_slice(slots);
    change(slots).inspect_err(|_| std::mem::swap(slots, backup))
}

impl Config {
    /// Whether an episode was cut off. As under Gymnasium's `TimeLimit`, one that ends in its
    /// last allowed step is both terminated and truncated.
    pub fn truncated(&self, slot: &Slot) -> bool {
        slot.phase == Phase::Truncated || slot.steps >= self.max_steps
    }

    /// Whether there is no opponent that could fail, or take long.
    fn is_quick(&self) -> bool {
        self.league.as_ref().is_none_or(League::is_quick)
    }

    fn check(&self, slot: &Slot, action: i64) -> Result<()> {
        let action = self.setup.rules().action(action)?;
        if slot.phase == Phase::Unstarted {
            refuse!(Invalid, "call reset before the first step");
        } else if slot.is_done() && self.autoreset == Autoreset::Disabled {
            refuse!(Invalid, "the episode is over; call reset before the next step");
        } else if self.on_illegal == OnIllegal::Raise
            && !slot.is_done()
            && !self.setup.has_ended(&slot.game)
        {
            slot.game.position.check_action(action)?;
        }
        Ok(())
    }

    #[cold]
    fn begin(&self, slot: &mut Slot, setup: &Setup) {
        let rng = &mut slot.game.rng;
        let position = setup.draw(rng);
        let second = self.league.is_some()
            && match self.plays {
                Plays::First => false,
                Plays::Second => true,
                Plays::Either => rng.bool(),
            };
        if let Some(league) = &self.league {
            slot.opponent = league.draw(rng);
        }
        slot.agent = if second { !position.turn() } else { position.turn() };
        (slot.game.position, slot.game.turns) = (position, 0);
        (slot.phase, slot.steps) = (Phase::Fresh, 0);
    }

    /// Lets the opponent open the fresh games, and hands them to the agent.
    fn open(&self, slots: &mut [Slot], workers: &Workers) -> Result<()> {
        self.reply(slots, workers)?;
        slots.iter_mut().for_each(Slot::hand_over);
        Ok(())
    }

    /// A whole step of one game, whose opponent is quick if it has one. True if the game goes on.
    #[inline(always)]
    fn step_quickly(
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
        !slot.game.position.is_over()
    }

    /// The same, out of the way of the loop for placements.
    #[inline(never)]
    fn step_alone(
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
    fn act(&self, slot: &mut Slot, action: Action, table: &ActionTable) {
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
        let decoded = table.get(action, position.turn());
        slot.agent = position.turn();
        if position.allows(decoded) {
            slot.game.apply(decoded);
        } else {
            slot.phase = Phase::Forfeited;
        }
    }

    fn reply(&self, slots: &mut [Slot], workers: &Workers) -> Result<()> {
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
    fn check_end(&self, slot: &mut Slot) -> bool {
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
    fn end_episode(&self, index: usize, slot: &mut Slot, ended: &mut Ended) {
        ended.push((index, slot.clone()));
        if self.autoreset == Autoreset::SameStep {
            self.begin(slot, &self.setup);
        }
    }
}
