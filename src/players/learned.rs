//! The learned engine as a player.

use super::Playout;
use crate::agent::Action;
use crate::engine::learned::{self, Analysis, Engine};
use crate::error::Result;
use crate::rules::Position;
use crate::workers::Workers;

/// How many of the last iterations have a say in the stored policy.
const VOTERS: usize = 5;

/// The turns that are played otherwise than the search would.
#[derive(Clone, Copy)]
pub struct Noise {
    /// The share that is played as `Random`.
    pub random: f64,
    /// The share that is drawn from the network's likelier moves. Training needs those, since they
    /// are the mistakes that a search must judge.
    pub plausible: f64,
}

pub fn play_turn(
    engine: &Engine,
    noise: Noise,
    game: &mut Playout,
    workers: &Workers,
) -> Result<()> {
    let before = game.position;
    if game.chance(noise.random) {
        game.play_random_turn();
    } else if game.chance(noise.plausible) {
        let mv = engine.network.plausible_move(&before, &mut game.rng);
        game.play(&mv)?;
    } else {
        let earlier = game.log.as_ref().map_or(&[][..], |log| &log.seen);
        let analysis = engine.analyse(&before, earlier, 1, &mut game.rng, workers)?;
        let value = learned::value(analysis.choices[0].score);
        game.with_value(value, |game| follow(&analysis, game))?;
    }
    game.remember([&before, &{ game.position }]);
    Ok(())
}

/// Plays the best move, and logs a policy with each of its actions.
fn follow(analysis: &Analysis, game: &mut Playout) -> Result<()> {
    let votes = Votes::new(&game.position, analysis)?;
    for (done, &played) in votes.best().iter().enumerate() {
        if let Some(log) = &mut game.log {
            log.add_policy(&votes.weights(done));
        }
        game.apply(game.position.decode(played));
    }
    Ok(())
}

/// What makes the engine's policy. Each of a search's last iterations votes for the actions of its
/// best move, with twice the weight of the one before.
pub struct Votes(Vec<Vec<Action>>);

impl Votes {
    pub fn new(position: &Position, analysis: &Analysis) -> Result<Self> {
        let latest = analysis.favourites.iter().rev().take(VOTERS);
        latest.map(|mv| position.actions(mv)).collect::<Result<_>>().map(Self)
    }

    /// The actions of the move to play.
    pub fn best(&self) -> &[Action] {
        &self.0[0]
    }

    /// For the action after the first `done` of the best move. They do not sum to 1.
    pub fn weights(&self, done: usize) -> Vec<(Action, f32)> {
        let mut policy: Vec<(Action, f32)> = Vec::new();
        for (age, vote) in self.0.iter().enumerate() {
            let Some(&[action, ..]) = vote.strip_prefix(&self.best()[..done]) else { continue };
            let weight = 1.0 / (1 << age) as f32;
            match policy.iter_mut().find(|(other, _)| *other == action) {
                Some((_, total)) => *total += weight,
                None => policy.push((action, weight)),
            }
        }
        policy
    }
}

impl Playout {
    /// Logs positions that the game has been through, so that the engine sees a repetition of them.
    pub fn remember<'a>(&mut self, positions: impl IntoIterator<Item = &'a Position>) {
        let Some(log) = &mut self.log else { return };
        for key in positions.into_iter().map(|position| position.key().short()) {
            if log.seen.last() != Some(&key) {
                log.seen.push(key);
            }
        }
        log.seen.drain(..log.seen.len().saturating_sub(learned::REMEMBERED));
    }
}
