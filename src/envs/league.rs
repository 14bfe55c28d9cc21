//! The opponents of a vector of environments.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::error::{Result, refuse};
use crate::players::{Player, Playout};
use crate::random::Rng;
use crate::workers::Workers;

/// Whom one episode is played against.
#[derive(Clone, Copy, Debug, Default)]
pub struct Opponent {
    /// Which of the league's players. It stays the same from one league to the next.
    pub id: u32,
    /// Its place in the list that it was drawn from.
    pub index: u16,
    /// Its level on the ladder, or 0 if it was not met there.
    pub level: u16,
}

/// A list to draw opponents from, and those of earlier lists whose games are still under way.
#[derive(Clone)]
pub struct League {
    /// In the order of their ids.
    players: Vec<(u32, Player)>,
    /// For each place in the list, an id, and the chance of drawing it or an earlier one.
    members: Vec<(u32, f64)>,
    /// Whether the list is climbed by results, and not drawn from.
    is_ladder: bool,
    is_quick: bool,
}

impl League {
    /// `members` are ids of `players`, and `weights` has one entry for each.
    pub fn new(players: BTreeMap<u32, Player>, members: &[u32], weights: &[f32]) -> Result<Self> {
        let mut sums = Vec::new();
        for (index, &weight) in weights.iter().enumerate() {
            if !(weight >= 0.0 && weight.is_finite()) {
                refuse!(
                    Invalid,
                    "weight {index} is {weight}; each must be finite and not negative"
                );
            }
            sums.push(sums.last().unwrap_or(&0.0) + f64::from(weight));
        }
        let Some(&total) = sums.last().filter(|&&total| total > 0.0) else {
            refuse!(Invalid, "at least one opponent needs a weight above 0");
        };
        let members = members.iter().zip(sums).map(|(&id, sum)| (id, sum / total)).collect();
        Ok(Self {
            is_quick: players.values().all(Player::is_quick),
            players: players.into_iter().collect(),
            members,
            is_ladder: false,
        })
    }

    /// The same list as a ladder, from the weakest up.
    pub fn into_ladder(self) -> Self {
        Self { is_ladder: true, ..self }
    }

    /// Whom to play after an episode against `last`, which had this `result` for the agent.
    pub(super) fn next(&self, last: Opponent, result: i8, rng: &mut Rng) -> Opponent {
        if self.is_ladder {
            let level = last.level.saturating_add_signed(result.into());
            let level = level.clamp(1, self.members.len() as u16);
            return Opponent { id: self.members[usize::from(level) - 1].0, index: 0, level };
        }
        // A league of one draws no random number, so its games are those against that one player.
        let draw = if self.members.len() > 1 { rng.f64() } else { 0.0 };
        let index = self.members.partition_point(|&(_, chance)| chance <= draw);
        Opponent { id: self.members[index].0, index: index as u16, level: 0 }
    }

    /// Whether every player [is quick](Player::is_quick).
    pub(super) fn is_quick(&self) -> bool {
        self.is_quick
    }

    #[inline]
    fn player(&self, id: u32) -> &Player {
        match &self.players[..] {
            [(_, only)] => only,
            all => &all[all.partition_point(|&(other, _)| other < id)].1,
        }
    }

    /// Has a quick opponent play its turn.
    #[inline]
    pub(super) fn reply_quickly(&self, opponent: Opponent, game: &mut Playout) {
        self.player(opponent.id).play_quick_turn(game);
    }

    /// Has each player finish the turn in its games, which are among `seats`. A user's function is
    /// asked about all of its own together.
    pub(super) fn reply<'a>(
        &self,
        games: impl Iterator<Item = (Opponent, &'a mut Playout)>,
        seats: usize,
        workers: &Workers,
    ) -> Result<()> {
        if let [(_, only)] = &self.players[..] {
            return only.finish_turns(games.map(|(_, game)| game).collect(), seats, workers);
        }
        let (mut searches, mut waiting) = (Vec::new(), BTreeMap::<u32, Vec<_>>::new());
        for (opponent, game) in games {
            match self.player(opponent.id) {
                player if player.is_quick() => player.play_quick_turn(game),
                player if player.calls_user() => waiting.entry(opponent.id).or_default().push(game),
                player => searches.push((player, game)),
            }
        }
        // All in one round and the longest first, so that the threads end together.
        searches.sort_by_cached_key(|(player, _)| Reverse(player.seconds_per_turn().to_bits()));
        workers.for_each(searches.into_iter(), |(player, game)| player.play_turn(game, workers))?;
        waiting
            .into_iter()
            .try_for_each(|(id, games)| self.player(id).finish_turns(games, seats, workers))
    }
}
