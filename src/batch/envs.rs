//! A batch of environments.

use super::{League, Phase, Setup, Slot};
use crate::agent::{Action, ActionTable, Buffers, Features};
use crate::error::{Error, Result, refuse};
use crate::memory;
use crate::rules::{Position, Rules, Side};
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

/// What an environment tells its caller beside the observation and the mask.
#[derive(Clone, Copy, Debug)]
pub struct Info {
    pub to_move: Side,
    /// Counted from the line that the agent defends. In self-play the agent is the side to
    /// move, as in the observation.
    pub ball_row: u8,
    pub illegal: bool,
}

#[derive(Debug, Default)]
pub struct Report {
    /// One for each environment.
    pub infos: Vec<Info>,
    /// The episodes that a step ended, each with its index and its last state.
    pub ended: Vec<(usize, Slot)>,
}

pub struct Envs {
    pub config: Config,
    pub slots: Vec<Slot>,
    table: ActionTable,
}

impl Envs {
    /// One environment for each seed.
    pub fn new(config: Config, seeds: impl ExactSizeIterator<Item = u64>) -> Result<Self> {
        let mut slots = Vec::new();
        memory::reserve(&mut slots, seeds.len(), "so many environments")?;
        slots.extend(seeds.map(|seed| Slot::new(config.setup.starts()[0], seed)));
        Ok(Self { table: ActionTable::new(config.setup.rules()), config, slots })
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
        let Self { config, slots, .. } = self;
        all_or_nothing(slots, |slots| {
            for &(index, seed) in which {
                if let Some(seed) = seed {
                    slots[index] = Slot::new(slots[index].game.position, seed);
                }
                config.begin(&mut slots[index], special.as_ref().unwrap_or(&config.setup));
            }
            config.open(slots, workers)
        })
    }

    /// Plays one action in every environment, and the opponent's replies, and fills `buffers`.
    pub fn step(
        &mut self,
        actions: &[i64],
        buffers: &mut Buffers,
        workers: &Workers,
    ) -> Result<Report> {
        self.check(actions)?;
        let restarts = self.config.autoreset == Autoreset::SameStep;
        let Self { config, slots, table } = self;
        if config.league.is_none() {
            return config.update_and_encode(
                slots,
                buffers,
                workers.threads(),
                |first, block, ended| {
                    for (index, (slot, &action)) in
                        block.iter_mut().zip(&actions[first..]).enumerate()
                    {
                        config.act(slot, action as Action, table);
                        if config.check_end(slot) {
                            config.end_episode(first + index, slot, restarts, ended);
                            slot.hand_over();
                        }
                    }
                },
            );
        }
        all_or_nothing(slots, |slots| {
            for (slot, &action) in slots.iter_mut().zip(actions) {
                config.act(slot, action as Action, table);
            }
            config.reply(slots, workers)?;
            let mut ended = Vec::new();
            for (index, slot) in slots.iter_mut().enumerate() {
                if config.check_end(slot) {
                    config.end_episode(index, slot, restarts, &mut ended);
                }
            }
            if restarts && !ended.is_empty() {
                config.open(slots, workers)?;
            }
            Ok(Report { ended, ..config.observe(slots, buffers, workers.threads())? })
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
}

/// Undoes `change` if it fails half way, as an opponent can: by its own error, or by Ctrl-C.
fn all_or_nothing<T>(
    slots: &mut Vec<Slot>,
    change: impl FnOnce(&mut [Slot]) -> Result<T>,
) -> Result<T> {
    let before = memory::copied(slots, "so many environments")?;
    change(slots).inspect_err(|_| *slots = before)
}

impl Config {
    /// Whether an episode was cut off. As under Gymnasium's `TimeLimit`, one that ends in its
    /// last allowed step is both terminated and truncated.
    pub fn truncated(&self, slot: &Slot) -> bool {
        slot.phase == Phase::Truncated || slot.steps >= self.max_steps
    }

    /// Fills `buffers` with what `slots` show.
    pub fn observe(
        &self,
        slots: &mut [Slot],
        buffers: &mut Buffers,
        threads: usize,
    ) -> Result<Report> {
        self.update_and_encode(slots, buffers, threads, |_, _, _| {})
    }

    /// On each thread, makes a `change` to a block of slots, given the index of its first, and
    /// encodes it. Ctrl-C waits: this is brief, and cannot be undone.
    #[inline]
    fn update_and_encode(
        &self,
        slots: &mut [Slot],
        buffers: &mut Buffers,
        threads: usize,
        change: impl Fn(usize, &mut [Slot], &mut Vec<(usize, Slot)>) + Sync,
    ) -> Result<Report> {
        let per_task = slots.len().div_ceil(threads).max(self.features.positions_per_task());
        let mut infos = vec![Info { to_move: Side::Red, ball_row: 0, illegal: false }; slots.len()];
        let mut ended = vec![Vec::new(); slots.len().div_ceil(per_task)];
        let tasks = buffers.chunks(per_task).zip(slots.chunks_mut(per_task));
        let tasks = tasks.zip(infos.chunks_mut(per_task)).zip(&mut ended).enumerate();
        Workers::new(threads, &|| Ok(())).for_each(
            tasks,
            |(task, (((buffers, slots), infos), ended))| {
                change(task * per_task, slots, ended);
                self.encode(slots, buffers, infos);
                Ok(())
            },
        )?;
        Ok(Report { infos, ended: ended.into_iter().flatten().collect() })
    }

    #[inline]
    fn encode(&self, slots: &[Slot], mut buffers: Buffers, infos: &mut [Info]) {
        buffers.fill(slots.iter().map(|slot| &slot.game.position));
        for (index, (slot, info)) in slots.iter().zip(infos).enumerate() {
            *info = self.info(slot);
            // One branch for the usual case, since this runs for every game at every step.
            if (slot.phase != Phase::Playing) | slot.game.position.is_over() {
                self.encode_end(slot, index, &mut buffers);
            }
        }
    }

    /// Corrects what is shown of an episode that has ended.
    #[cold]
    fn encode_end(&self, slot: &Slot, index: usize, buffers: &mut Buffers) {
        if slot.offers_only_stop() {
            let actions = buffers.rules.num_actions();
            let mask = &mut buffers.masks[index * actions..][..actions];
            mask.fill(0);
            mask[actions - 1] = 1;
        } else if let Some(view) = self.agents_view(slot) {
            buffers.replace(index, &view);
        }
    }

    /// What to show in place of a game that was cut off with the opponent to move. Learners take
    /// the value of that observation, so it must be in their own frame.
    #[inline]
    fn agents_view(&self, slot: &Slot) -> Option<Position> {
        let is_needed = slot.phase == Phase::Truncated && self.league.is_some();
        is_needed.then(|| slot.game.position.with_turn(slot.agent))
    }

    #[inline]
    fn info(&self, slot: &Slot) -> Info {
        let position = &slot.game.position;
        let side = if self.league.is_some() { slot.agent } else { position.turn() };
        let ball_row = position.rules().progress(position.ball(), side) as u8;
        Info { to_move: position.turn(), ball_row, illegal: slot.phase == Phase::Forfeited }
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
        let waiting = slots.iter_mut().filter(|slot| {
            !slot.is_done()
                && slot.game.position.turn() != slot.agent
                && !self.setup.has_ended(&slot.game)
        });
        league.reply(waiting.map(|slot| (slot.opponent, &mut slot.game)), seats, workers)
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
    fn end_episode(
        &self,
        index: usize,
        slot: &mut Slot,
        restart: bool,
        ended: &mut Vec<(usize, Slot)>,
    ) {
        ended.push((index, slot.clone()));
        if restart {
            self.begin(slot, &self.setup);
        }
    }
}
