//! The anchor of all ratings. Its play must never change; `Greedy`'s docstring describes it.

use std::cell::RefCell;

use super::Playout;
use crate::agent::BoardAction;
use crate::random::{self, Rng};
use crate::rules::{Direction, Directions, Hop, Point, Position, Rules, Walk};

/// How many jumps it looks at in one position.
const MAX_JUMPS: usize = 256;

thread_local! {
    /// Kept between turns, because allocating them took a fifth of the time.
    static SCRATCH: RefCell<(Walk, Vec<Hop>)> = RefCell::new((Walk::new(&Position::start(Rules::STANDARD)), Vec::new()));
}

pub fn play_turn(game: &mut Playout) {
    let (position, rules) = (&game.position, game.position.rules());
    // Most turns have no jump or just one, and then need no walk.
    if position.hops().is_empty() {
        return jump_or_place(game, None, &[]);
    } else if let Some(hop) = only_jump(position) {
        random::index(&mut game.rng, 1); // As the walk would draw.
        return jump_or_place(game, Some(rules.progress(hop.to, position.turn())), &[hop]);
    }
    SCRATCH.with_borrow_mut(|(walk, jump)| {
        let reach = farthest_jump(&game.position, &mut game.rng, walk, jump);
        jump_or_place(game, reach, jump);
    });
}

/// Plays `jump` if its `reach` gains ground, or if there is no placement.
#[inline(always)]
fn jump_or_place(game: &mut Playout, reach: Option<usize>, jump: &[Hop]) {
    let position = &game.position;
    let gains = reach > Some(position.rules().progress(position.ball(), position.turn()));
    if !gains && let Some(point) = placement(position, &mut game.rng) {
        game.apply(BoardAction::Place(point));
    } else {
        game.jump(jump);
    }
}

/// The hop of a turn that has one legal hop, with no other man next to its landing.
#[inline(always)]
fn only_jump(position: &Position) -> Option<Hop> {
    let is_one = |directions: Directions| directions.bits().is_power_of_two();
    let dir = position
        .hops()
        .iter()
        .next()
        .filter(|_| is_one(position.hops()) & !position.is_jumping())?;
    let hop = position.hop(dir)?;
    is_one(position.rules().adjacent_men(position.men(), hop.to)).then_some(hop)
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
#[inline(always)]
fn placement(position: &Position, rng: &mut Rng) -> Option<Point> {
    if !position.may_place() {
        return None;
    }
    let (mut ahead, mut count) = ([position.ball(); 3], 0);
    for dir in Direction::forward(position.turn()) {
        ahead[count] = position.ball().ray(dir).find(|&point| !position.men().contains(point))?;
        count += usize::from(position.rules().contains(ahead[count]));
    }
    ahead[..count].get(random::index(rng, count.max(1))).copied().or_else(|| {
        let free = position.placements();
        free.iter().nth(random::index(rng, free.len().max(1)))
    })
}
