//! The anchor of all ratings. Its play must never change; docs/players.md describes it.

use std::cell::RefCell;

use super::Playout;
use crate::agent::BoardAction;
use crate::random::{self, Rng};
use crate::rules::{Direction, Hop, Point, Position, Rules, Walk};

/// How many jumps it looks at in one position.
const MAX_JUMPS: usize = 256;

thread_local! {
    /// Kept between turns, because allocating them took a fifth of the time.
    static SCRATCH: RefCell<(Walk, Vec<Hop>)> = RefCell::new((Walk::new(&Position::start(Rules::STANDARD)), Vec::new()));
}

pub fn play_turn(game: &mut Playout) {
    SCRATCH.with_borrow_mut(|(walk, jump)| {
        let position = &game.position;
        let reach = farthest_jump(position, &mut game.rng, walk, jump);
        let gains = reach > Some(position.rules().progress(position.ball(), position.turn()));
        if !gains && let Some(point) = placement(position, &mut game.rng) {
            game.apply(BoardAction::Place(point));
        } else {
            game.jump(jump);
        }
    });
}

/// Puts in `jump` the one, of those that it looks at, that ends farthest up the board, and says
/// how far that is. No hops is a stop.
fn farthest_jump(
    position: &Position,
    rng: &mut Rng,
    walk: &mut Walk,
    jump: &mut Vec<Hop>,
) -> Option<usize> {
    let rules = position.rules();
    let progress = |ball| Some(rules.progress(ball, position.turn()).min(rules.rows()));
    let (mut reach, mut ties, mut seen) = (None, 0, 0);
    jump.clear();
    if position.may_stop() {
        (reach, ties) = (progress(position.ball()), 1);
    }
    walk.restart(position);
    while seen < MAX_JUMPS && !reach.is_some_and(|row| rules.is_goal_row(row)) && walk.advance() {
        if !walk.may_stop() {
            continue;
        }
        seen += 1;
        let end = progress(walk.ball());
        if end >= reach {
            ties = if end > reach { 1 } else { ties + 1 };
            reach = end;
            if random::index(rng, ties) == 0 {
                walk.path().clone_into(jump);
            }
        }
    }
    reach
}

/// The first free point in one of the three forward directions, or failing that, any.
fn placement(position: &Position, rng: &mut Rng) -> Option<Point> {
    if !position.may_place() {
        return None;
    }
    let ends = Direction::forward(position.turn())
        .map(|dir| position.ball().ray(dir).find(|&point| !position.men().contains(point)));
    let ahead = || ends.into_iter().flatten().filter(|&point| position.is_free(point));
    ahead().nth(random::index(rng, ahead().count().max(1))).or_else(|| {
        let free = position.placements();
        free.iter().nth(random::index(rng, free.len().max(1)))
    })
}
