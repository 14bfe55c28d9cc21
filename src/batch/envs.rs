//! A batch of environments.

use super::{Phase, Setup, Slot};
use crate::agent::{Action, Views};
use crate::crew::Crew;
use crate::error::{Error, Result, refuse};
use crate::players::{Player, Playout};
use crate::rules::{Position, Rules};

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
    /// Replies inside `step`. With none, the caller acts for both sides.
    pub opponent: Option<Player>,
    pub plays: Plays,
    pub on_illegal: OnIllegal,
    pub autoreset: Autoreset,
    /// The agent's actions after which an episode is truncated.
    pub max_steps: u32,
}

/// The episodes that one step ended, each with its index and its last state.
pub type Ended = Vec<(usize, Slot)>;

pub struct Envs {
    pub config: Config,
    pub slots: Vec<Slot>,
}

/// Fewer games than this are encoded before another thread has woken up.
const GAMES_PER_TASK: usize = 2048;

impl Envs {
    /// One environment for each seed.
    pub fn new(config: Config, seeds: impl Iterator<Item = u64>) -> Self {
        let slots = seeds.map(|seed| Slot::new(config.setup.starts()[0], seed)).collect();
        Self { config, slots }
    }

    pub fn rules(&self) -> Rules {
        self.config.setup.rules()
    }

    /// Begins a new episode in each `(index, seed)`, from `starts` if they are given.
    pub fn reset(
        &mut self,
        which: &[(usize, Option<u64>)],
        starts: Option<Vec<Position>>,
        crew: &Crew,
    ) -> Result<()> {
        let special = starts.map(|starts| self.config.setup.with_starts(starts)).transpose()?;
        self.all_or_nothing(|config, slots| {
            for &(index, seed) in which {
                if let Some(seed) = seed {
                    slots[index] = Slot::new(slots[index].game.position, seed);
                }
                config.begin(&mut slots[index], special.as_ref().unwrap_or(&config.setup));
            }
            config.open(slots, crew)
        })
    }

    /// Plays one action in every environment, and the opponent's replies.
    pub fn step(&mut self, actions: &[i64], crew: &Crew) -> Result<Ended> {
        self.check(actions)?;
        self.all_or_nothing(|config, slots| {
            let mut ended = Ended::new();
            let replies = config.opponent.is_some();
            for (index, (slot, &action)) in slots.iter_mut().zip(actions).enumerate() {
                if slot.phase == Phase::Playing {
                    config.act(slot, action as Action);
                } else {
                    config.begin(slot, &config.setup);
                }
                if !replies {
                    config.settle(index, slot, &mut ended);
                }
            }
            if replies {
                config.reply(slots, crew)?;
                for (index, slot) in slots.iter_mut().enumerate() {
                    config.settle(index, slot, &mut ended);
                }
            }
            if config.autoreset == Autoreset::SameStep && !ended.is_empty() {
                ended.iter().for_each(|&(index, _)| config.begin(&mut slots[index], &config.setup));
                config.open(slots, crew)?;
            }
            Ok(ended)
        })
    }

    /// Writes the observations and masks of `slots`.
    pub fn observe(slots: &[Slot], views: &mut Views, crew: &Crew) -> Result<()> {
        let actions = views.rules.num_actions();
        let per_task =
            slots.len().div_ceil(crew.threads()).clamp(GAMES_PER_TASK, 64 * GAMES_PER_TASK);
        crew.for_each(views.chunks(per_task).zip(slots.chunks(per_task)), |(mut views, slots)| {
            let mut over = Vec::new();
            views.fill(slots.iter().enumerate().map(|(index, slot)| {
                if slot.offers_only_stop() {
                    over.push(index);
                }
                &slot.game.position
            }));
            for index in over {
                let mask = &mut views.masks[index * actions..][..actions];
                mask.fill(0);
                mask[actions - 1] = 1;
            }
            Ok(())
        })
    }

    /// The ball's row, counted from the line that the agent defends. In self-play the agent is
    /// the side to move, as in the observation.
    pub fn ball_row(&self, slot: &Slot) -> usize {
        let position = &slot.game.position;
        let side = if self.config.opponent.is_some() { slot.agent } else { position.turn() };
        position.rules().progress(position.ball(), side)
    }

    /// For each environment, a uniform draw from the actions that its mask offers.
    pub fn sample_actions(&mut self) -> impl Iterator<Item = Action> {
        self.slots.iter_mut().map(|slot| match slot.offers_only_stop() {
            true => slot.game.position.rules().stop_action(),
            false => slot.game.position.random_action(&mut slot.sampler),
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
        let (config, limit) = (&self.config, self.rules().num_actions() as u64);
        let in_range = actions.iter().fold(true, |all, &action| all & ((action as u64) < limit));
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

    /// Only an opponent can fail half way, by its own error or by Ctrl-C.
    fn all_or_nothing<T>(
        &mut self,
        change: impl FnOnce(&Config, &mut [Slot]) -> Result<T>,
    ) -> Result<T> {
        let before = self.config.opponent.is_some().then(|| self.slots.clone());
        let result = change(&self.config, &mut self.slots);
        if let (Err(_), Some(before)) = (&result, before) {
            self.slots = before;
        }
        result
    }
}

impl Config {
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

    fn begin(&self, slot: &mut Slot, setup: &Setup) {
        let rng = &mut slot.game.rng;
        let position = setup.draw(rng);
        let second = self.opponent.is_some()
            && match self.plays {
                Plays::First => false,
                Plays::Second => true,
                Plays::Either => rng.bool(),
            };
        slot.agent = if second { !position.turn() } else { position.turn() };
        (slot.game.position, slot.game.turns) = (position, 0);
        (slot.phase, slot.steps) = (Phase::Fresh, 0);
    }

    /// Lets the opponent open the fresh games, and hands them to the agent.
    fn open(&self, slots: &mut [Slot], crew: &Crew) -> Result<()> {
        self.reply(slots, crew)?;
        for slot in slots.iter_mut().filter(|slot| slot.phase == Phase::Fresh) {
            slot.phase = Phase::Playing;
        }
        Ok(())
    }

    #[inline]
    fn act(&self, slot: &mut Slot, action: Action) {
        slot.steps = slot.steps.saturating_add(1);
        // The opponent's first move can end a game inside `reset`, which cannot say so.
        // This step reports it, whatever the action.
        if self.setup.has_ended(&slot.game) {
            return;
        }
        let position = &slot.game.position;
        let meaning = position.meaning(action);
        slot.agent = position.turn();
        if position.allows(meaning) {
            slot.game.apply(meaning);
        } else {
            slot.phase = Phase::Forfeited;
        }
    }

    fn reply(&self, slots: &mut [Slot], crew: &Crew) -> Result<()> {
        let Some(opponent) = &self.opponent else { return Ok(()) };
        let waiting = slots.iter_mut().filter(|slot| {
            !slot.is_done()
                && slot.game.position.turn() != slot.agent
                && !self.setup.has_ended(&slot.game)
        });
        opponent
            .finish_turns(waiting.map(|slot| -> &mut Playout { &mut slot.game }).collect(), crew)
    }

    #[inline]
    fn settle(&self, index: usize, slot: &mut Slot, ended: &mut Ended) {
        slot.phase = match slot.phase {
            Phase::Fresh => Phase::Playing,
            Phase::Forfeited => Phase::Forfeited,
            _ if slot.game.position.is_over() => Phase::Scored,
            _ if slot.game.turns >= self.setup.max_turns() || slot.steps >= self.max_steps => {
                Phase::Truncated
            }
            _ => return,
        };
        if slot.is_done() {
            ended.push((index, slot.clone()));
        }
    }
}
