//! A vector of environments.

use super::{Autoreset, Config, OnIllegal, Phase, Report, Slot};
use crate::agent::{Action, ActionTable, Buffers};
use crate::error::{Error, Result, refuse};
use crate::memory;
use crate::rules::{Position, Rules};
use crate::workers::Workers;

pub struct Envs {
    pub config: Config,
    pub slots: Vec<Slot>,
    /// What the last step or observation told.
    pub report: Report,
    table: ActionTable,
    /// The slots as they were before a change that may fail.
    backup: Vec<Slot>,
    /// With shaping, their potentials before the step.
    potentials: Vec<f64>,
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
            potentials: Vec::new(),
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
        self.slots.len() * 8 <= self.config.encoding.positions_per_task() && self.config.is_quick()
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
        self.config.note_potentials(&self.slots, &mut self.potentials)?;
        self.play(actions, buffers, workers)?;
        self.config.reward(&self.slots, &self.potentials, &mut self.report);
        Ok(())
    }

    fn play(&mut self, actions: &[i64], buffers: &mut Buffers, workers: &Workers) -> Result<()> {
        let Self { config, slots, report, table, backup, .. } = self;
        let (config, threads) = (&*config, workers.threads());
        // Where nothing can fail, each game is played and shown while it is in the cache.
        let (table, max_turns, max_steps) = (&*table, config.setup.max_turns(), config.max_steps);
        let frame = config.encoding.frame;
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
                    (is_far_from_end && slot.try_placement(action, table, frame))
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
            let (action, frame) =
                (position.random_action(&mut slot.sampler), config.encoding.frame);
            match config.agents_view(slot) {
                Some(view) => frame.shown(&view, view.encode(position.decode(action))),
                None => frame.shown(position, action),
            }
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
            && config.on_illegal != OnIllegal::Raise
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
