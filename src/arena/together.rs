//! Many games at once, for players that call the user's code. A finished game gives its seat to
//! the next.

use std::collections::VecDeque;

use super::{Game, Job};
use crate::error::Result;
use crate::mcts::{BatchSizes, Client, Decision, Forest, Mcts, Memo, Queue};
use crate::players::Player;
use crate::random::Rng;
use crate::rules::Position;
use crate::workers::Workers;

/// Where games come from, and where they go.
pub trait Schedule: Send {
    fn next(&mut self, job: &Job) -> Result<Option<Game>>;

    fn finish(&mut self, game: Game) -> Result<()>;

    /// Whether to stop, though games are under way.
    fn has_enough(&self) -> bool {
        false
    }

    /// Takes a game that was under way when the play stopped, or failed.
    fn pause(&mut self, _: Game) {}
}

/// A game, which stays in a player's forest for as long as that player is to move.
struct Seat<'a> {
    job: &'a Job,
    player: usize,
    game: Game,
    /// Red's and Blue's, if they search. A player of both sides has the first.
    memos: [Option<Memo>; 2],
}

impl Client for Seat<'_> {
    fn next_root(&mut self) -> Option<(Position, Rng)> {
        (self.job.mover(&self.game) == Some(self.player)).then(|| self.game.playout.root())
    }

    fn keep(&mut self, decision: Decision) {
        self.game.playout.follow(decision);
        self.game.consider_resigning();
    }

    fn memo(&mut self) -> Option<&mut Memo> {
        let [red, _] = self.job.pairing(self.game.number);
        self.memos[usize::from(self.player != red)].as_mut()
    }
}

/// The seats that are in no forest.
struct Hall<'a, S> {
    job: &'a Job,
    schedule: &'a mut S,
    /// For each player, those in which it is to move.
    waiting: Vec<VecDeque<Seat<'a>>>,
    seats: usize,
    free_seats: usize,
    /// The one that is being served.
    player: usize,
    workers: &'a Workers<'a>,
}

impl<'a, S: Schedule> Hall<'a, S> {
    /// Gives the next game a seat, if there are both.
    fn admit(&mut self) -> Result<bool> {
        if self.free_seats == 0 || self.schedule.has_enough() {
            return Ok(false);
        }
        self.workers.check()?;
        let Some(game) = self.schedule.next(self.job)? else { return Ok(false) };
        self.free_seats -= 1;
        let memos = self.job.pairing(game.number).map(|player| match &self.job.players[player] {
            Player::Mcts(Mcts { settings, .. }) => {
                Some(Memo::new(game.start.rules(), settings.simulations, self.seats))
            }
            _ => None,
        });
        self.release(Seat { job: self.job, player: 0, game, memos })?;
        Ok(true)
    }

    fn take_turns(
        &mut self,
        forests: &mut [Option<Forest<Seat<'a>>>],
        batch_size: usize,
    ) -> Result<()> {
        let (players, workers) = (&self.job.players, self.workers);
        // Native players go first, so that a batched one finds its opponents' games waiting too.
        let mut order: Vec<usize> = (0..players.len()).collect();
        order.sort_by_key(|&player| players[player].is_batched());
        for player in order.into_iter().cycle() {
            workers.check()?;
            while self.admit()? {}
            if self.free_seats == self.seats || self.schedule.has_enough() {
                break;
            }
            self.player = player;
            if let Some(forest) = &mut forests[player] {
                // Other players want batches too. Meanwhile, the trees that are left fill the rows.
                let games = forest.clients() + self.waiting();
                forest.serve(
                    if players.len() > 1 { games.div_ceil(4) } else { 1 },
                    self,
                    workers,
                )?;
                continue;
            }
            let waiting = self.waiting[player].iter_mut().take(batch_size);
            let mut games: Vec<_> = waiting.map(|seat| &mut seat.game.playout).collect();
            players[player].advance(&mut games, workers)?;
            for _ in 0..games.len() {
                let seat = self.waiting[player].pop_front().expect("it has just played");
                self.release(seat)?;
            }
        }
        Ok(())
    }
}

impl<'a, S: Schedule> Queue<Seat<'a>> for Hall<'a, S> {
    fn waiting(&self) -> usize {
        self.waiting[self.player].len()
    }

    fn pull(&mut self) -> Result<Option<Seat<'a>>> {
        while self.waiting() == 0 && self.admit()? {}
        Ok(self.waiting[self.player].pop_front())
    }

    fn release(&mut self, mut seat: Seat<'a>) -> Result<()> {
        seat.game.consider_resigning();
        let Some(player) = self.job.mover(&seat.game) else {
            self.free_seats += 1;
            return self.schedule.finish(seat.game);
        };
        self.waiting[player].push_back(Seat { player, ..seat });
        Ok(())
    }
}

/// Plays up to `seats` games at once, and shows a player up to `batch_size` of them.
pub fn play(
    job: &Job,
    schedule: &mut impl Schedule,
    seats: usize,
    batch_size: usize,
    workers: &Workers,
) -> Result<()> {
    let rules = job.setup.rules();
    let seats = job.players.iter().try_fold(seats, |seats, player| match player {
        Player::Mcts(search) if player.is_batched() => search.most_trees(rules, seats),
        _ => Ok(seats),
    })?;
    let forests = job.players.iter().map(|player| match player {
        Player::Mcts(Mcts { evaluator: Some(evaluator), settings }) => {
            let sizes = BatchSizes::up_to(batch_size.min(seats));
            Some(Forest::new(&**evaluator, rules, *settings, sizes, workers))
        }
        _ => None,
    });
    let mut forests: Vec<_> = forests.collect();
    let waiting = job.players.iter().map(|_| VecDeque::new()).collect();
    let mut hall = Hall { job, schedule, waiting, seats, free_seats: seats, player: 0, workers };
    let result = hall.take_turns(&mut forests, batch_size);

    let searched = forests.into_iter().flatten().flat_map(Forest::into_clients);
    for Seat { mut game, .. } in searched.chain(hall.waiting.into_iter().flatten()) {
        game.consider_resigning();
        if job.has_ended(&game) {
            hall.schedule.finish(game)?;
        } else {
            hall.schedule.pause(game);
        }
    }
    result
}
