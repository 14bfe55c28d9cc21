//! The anchor of all ratings. Its play must never change; docs/players.md describes it.

use super::Playout;
use crate::agent::Meaning;
use crate::random::{self, Rng};
use crate::rules::{Direction, Hop, Point, Position, Walk};

/// How many jumps it looks at in one position.
const SIGHT: usize = 256;

pub fn play_turn(game: &mut Playout) {
    let position = game.position;
    let (reach, jump) = farthest_jump(&position, &mut game.rng);
    let gains = reach > Some(position.rules().progress(position.ball(), position.turn()));
    if !gains && let Some(point) = placement(&position, &mut game.rng) {
        game.apply(Meaning::Place(point));
    } else {
        game.jump(&jump);
    }
}

/// The jump in sight that ends farthest up the board, and how far that is. No hops is a stop.
fn farthest_jump(position: &Position, rng: &mut Rng) -> (Option<usize>, Vec<Hop>) {
    let rules = position.rules();
    let height = |ball| Some(rules.progress(ball, position.turn()).min(rules.rows()));
    let (mut reach, mut jump, mut ties) = (None, Vec::new(), 0);
    if position.may_stop() {
        (reach, ties) = (height(position.ball()), 1);
    }
    let (mut walk, mut seen) = (Walk::new(position), 0);
    while seen < SIGHT && reach < Some(rules.rows()) && walk.advance() {
        if !walk.may_stop() {
            continue;
        }
        seen += 1;
        let end = height(walk.ball());
        if end >= reach {
            ties = if end > reach { 1 } else { ties + 1 };
            reach = end;
            if random::index(rng, ties) == 0 {
                walk.path().clone_into(&mut jump);
            }
        }
    }
    (reach, jump)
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
