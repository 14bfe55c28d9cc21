//! Which move the attacker tries in a position, and for how long.
//!
//! A short search by the engine picks a move. If its proof then takes many times as long as that
//! search, or fails, a longer search picks again. So the engine thinks hardest where most is at
//! stake, and what has been proved in the meantime is kept.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::plans::{Plan, Plans, Task};
use crate::budget::Budget;
use crate::engine::learned::{Choice, Engine, Network};
use crate::engine::{Limits, Score};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::random;
use crate::rules::{Move, Position};
use crate::workers::lock;

/// The nodes of a search at level 0. Each level has four times those of the one before.
const FIRST_NODES: u64 = 50;
const TOP_LEVEL: u32 = 13;
/// How many times the nodes of its search a move gets for its proof.
const PATIENCE: u64 = 30;
/// Past this level, a longer search seldom finds a better move, so each doubles the patience.
const SETTLED_LEVEL: u32 = 4;
/// What it costs to begin a search, and how many nodes of its exact solver are like one of its own.
const SEARCH_COST: u64 = 20;
const EXACT_NODES_EACH: u64 = 16;

impl Plan {
    fn nodes(&self) -> u64 {
        FIRST_NODES << (2 * self.level.min(TOP_LEVEL))
    }

    fn left(&self) -> u64 {
        let doublings = self.level.min(TOP_LEVEL).saturating_sub(SETTLED_LEVEL);
        ((PATIENCE * self.nodes()) << doublings).saturating_sub(self.spent)
    }
}

pub struct Guide<'a> {
    network: Arc<Network>,
    /// Those of all the threads.
    plans: &'a Mutex<Plans>,
}

impl<'a> Guide<'a> {
    pub fn new(network: Arc<Network>, plans: &'a Mutex<Plans>) -> Self {
        Self { network, plans }
    }

    /// How often the whole search has failed. Each round is slower to give a position up.
    pub fn round(&self) -> u32 {
        lock(self.plans).round
    }

    /// Begins the round after `round`, unless another thread has.
    pub fn end_round(&self, round: u32) {
        let mut plans = lock(self.plans);
        if plans.round == round {
            *plans = Plans { all: FxHashMap::default(), round: round + 1 };
        }
    }

    pub fn has_begun(&self, task: Task) -> bool {
        lock(self.plans).all.contains_key(&task)
    }

    /// The move to try and the nodes that it may have, or None to give the position up.
    /// `trail` has the short keys of the positions that led to this one.
    pub fn advise(
        &self,
        task: Task,
        position: &Position,
        trail: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<(Move, u64)>> {
        let (mut plan, round) = {
            let Plans { all, round } = &mut *lock(self.plans);
            let plan = all.entry(task).or_default();
            match &plan.mv {
                _ if plan.is_given_up => return Ok(None),
                Some(mv) if plan.left() > 0 => return Ok(Some((mv.clone(), plan.left()))),
                // Other threads go on with the old move while this one thinks.
                Some(_) => (plan.level, plan.spent) = (plan.level + 1, 0),
                None => {}
            }
            (plan.clone(), *round)
        };
        plan.mv = loop {
            let best = self.search(position, &plan, trail, budget)?;
            let least = match task.turns {
                Some(turns) => Score::win_in(2 * i32::from(turns)),
                None => Score::default(),
            };
            match best {
                Some(mut best) if best.score > least => break Some(best.line.swap_remove(0)),
                Some(best) if !best.is_proved && plan.level <= round => plan.level += 1,
                _ => break None,
            }
        };
        plan.is_given_up = plan.mv.is_none();
        let advice = plan.mv.clone().map(|mv| (mv, plan.left().max(1)));
        lock(self.plans).all.insert(task, plan);
        Ok(advice)
    }

    /// The engine's best move that has not been refuted.
    fn search(
        &self,
        position: &Position,
        plan: &Plan,
        trail: &[u64],
        budget: &mut Budget,
    ) -> Result<Option<Choice>> {
        budget.spend(SEARCH_COST)?;
        let (nodes, time) = (Some(plan.nodes().min(budget.left()).max(1)), budget.time_left());
        let (network, limits) = (self.network.clone(), Limits { depth: None, nodes, time });
        // As a player it would get new notes for each search, since the time left keeps changing.
        let engine = Engine { network, limits, threads: 1, kernel: Kernel::Fastest, owner: 0 };
        let (top, rng) = (plan.refuted.len() + 1, &mut random::stream(0, 0));
        let found = engine.analyse(position, trail, top, rng, budget.workers())?;
        budget.spend(found.nodes)?;
        budget.spend(found.exact_nodes / EXACT_NODES_EACH)?;
        Ok(found.choices.into_iter().find(|choice| !plan.refuted.contains(&choice.line[0])))
    }

    /// Notes that a move has had `nodes` more, and is still open.
    pub fn charge(&self, task: Task, mv: &Move, nodes: u64) {
        let mut plans = lock(self.plans);
        if let Some(plan) = plans.all.get_mut(&task).filter(|plan| plan.mv.as_ref() == Some(mv)) {
            plan.spent += nodes;
        }
    }

    /// Notes that a move has met a defence to which no answer was found.
    pub fn refute(&self, task: Task, mv: Move) {
        let Plans { all, round } = &mut *lock(self.plans);
        if let Some(plan) = all.get_mut(&task).filter(|plan| plan.mv.as_ref() == Some(&mv)) {
            plan.refuted.push(mv);
            (plan.mv, plan.level, plan.spent) = (None, plan.level.max(1), 0);
            plan.is_given_up = plan.refuted.len() > 2 + *round as usize;
        }
    }

    pub fn forget(&self, task: Task) {
        lock(self.plans).all.remove(&task);
    }
}
