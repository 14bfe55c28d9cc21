//! Many games at once, for players that call the user's code. A finished game gives its seat to
//! the next, whichever shard that belongs to.

use super::{Deliver, Game, Job, Recorder, Supply};
use crate::error::Result;
use crate::mcts::{BatchSizes, Client, Decision, Forest, Mcts};
use crate::players::Player;
use crate::random::Rng;
use crate::rules::Position;
use crate::workers::Workers;

struct Seat<'a, R> {
    job: &'a Job,
    game: Game,
    deliver: Deliver<R>,
}

impl<R> Seat<'_, R> {
    /// The player to move, or None once the game has ended.
    fn mover(&self) -> Option<usize> {
        let goes_on = !self.job.has_ended(&self.game);
        goes_on
            .then(|| self.job.pairing(self.game.number)[self.game.playout.position.turn() as usize])
    }
}

/// A game that stays in a player's forest for as long as that player is to move.
struct Searched<'a, R> {
    player: usize,
    seat: Seat<'a, R>,
}

impl<R> Client for Searched<'_, R> {
    fn next_root(&mut self) -> Option<(Position, Rng)> {
        (self.seat.mover() == Some(self.player)).then(|| self.seat.game.playout.root())
    }

    fn keep(&mut self, decision: Decision) {
        self.seat.game.playout.follow(decision);
        self.seat.game.consider_resigning();
    }
}

pub fn play<R: Recorder>(
    job: &Job,
    supply: Supply<R>,
    batch_size: usize,
    workers: &Workers,
) -> Result<()> {
    let most_seats = job.players.iter().try_fold(batch_size, |seats, player| match player {
        Player::Mcts(search) if player.is_batched() => search.most_trees(job.setup.rules(), seats),
        _ => Ok(seats),
    })?;
    let forests = job.players.iter().map(|player| match player {
        Player::Mcts(Mcts { evaluator: Some(evaluator), settings }) => {
            Some(Forest::new(&**evaluator, *settings, BatchSizes::up_to(most_seats), workers))
        }
        _ => None,
    });
    let mut forests: Vec<Option<Forest<Searched<R>>>> = forests.collect();
    // The games that are in no forest, and how many there are with those.
    let (mut seats, mut taken, mut unplayed) = (Vec::new(), 0, supply()?);
    // Native players go first, so that a batched one finds its opponents' games waiting too.
    let mut order: Vec<usize> = (0..job.players.len()).collect();
    order.sort_by_key(|&player| job.players[player].is_batched());
    for player in order.into_iter().cycle() {
        workers.check()?;
        while taken < most_seats
            && let Some((numbers, deliver)) = &mut unplayed
        {
            if let Some(number) = numbers.next() {
                seats.push(Seat { job, game: job.begin(number), deliver: deliver.clone() });
                taken += 1;
            } else {
                unplayed = supply()?;
            }
        }
        if taken == 0 {
            break;
        }
        let waits = |seat: &mut Seat<R>| seat.mover() == Some(player);
        if let Some(forest) = &mut forests[player] {
            seats
                .extract_if(.., waits)
                .try_for_each(|seat| forest.add(Searched { player, seat }))?;
            // Other players want batches too. Meanwhile, the trees that are left fill the rows.
            let quorum = if job.players.len() > 1 { forest.clients().div_ceil(4) } else { 1 };
            forest.serve(quorum, workers, |searched| seats.push(searched.seat))?;
        } else {
            let waiting =
                seats.iter_mut().filter_map(|seat| waits(seat).then_some(&mut seat.game.playout));
            job.players[player].advance(&mut waiting.collect::<Vec<_>>(), workers)?;
            seats.iter_mut().for_each(|seat| seat.game.consider_resigning());
        }
        for mut seat in seats.extract_if(.., |seat| seat.mover().is_none()) {
            let mut part = R::default();
            part.record(&mut seat.game)?;
            (seat.deliver)(seat.game.number, part);
            taken -= 1;
        }
    }
    Ok(())
}
