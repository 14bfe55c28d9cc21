//! The checker. It uses the rules and the definition of a step, and nothing of the solver.
//!
//! It plays each step out on the step's own position, which has no men outside the zone. If all
//! that the move and the defender's jumps look at lies in the zone, and so does the zone of each
//! answer, then more men outside it change nothing: they only leave the defender fewer placements.
//! Each answer claims fewer turns than its step, so every claim follows by induction on those.
//! The rules treat left and right alike, so a claim holds for its mirror image too.

use rustc_hash::FxHashSet;

use super::step::{Claim, Step};
use super::strategy::Proof;
use crate::budget::Budget;
use crate::error::{Result, refuse};
use crate::rules::{Bitboard, Direction, Key, Move, Point, Position, Visit, Walk};

/// The most boards that the jumps of one position may pass through, in 40 MB.
const MOST_BOARDS: usize = 1_000_000;

impl Proof {
    /// Fails, and says where, unless the winner wins as claimed.
    pub fn check(&self, budget: &mut Budget) -> Result<()> {
        if !Claim::of(self.steps(), self.first()).covers(self.position()) {
            refuse!(Invalid, "the proof is wrong: it does not begin at {}", self.position());
        }
        self.steps().iter().try_for_each(|step| {
            let place = format_args!("the proof is wrong at {}", step.position);
            self.check_step(step, budget).map_err(|error| error.at(place))
        })
    }

    fn check_step(&self, step: &Step, budget: &mut Budget) -> Result<()> {
        budget.spend(16)?;
        let Step { position, zone, mv, turns, answers } = step;
        position.require_ongoing()?;
        require_inside(zone, *position.men(), position)?;
        if mv.is_some() != (position.turn() == self.winner()) {
            refuse!(Invalid, "it must have a move for the winner, and none for the loser");
        }
        let Some(left) = turns.checked_sub(mv.is_some().into()) else {
            refuse!(Invalid, "it counts no turn for its move");
        };
        let claims: Vec<Claim> =
            answers.iter().map(|&next| Claim::of(self.steps(), next)).collect();
        for claim in &claims {
            require_inside(zone, claim.zone, position)?;
            if claim.turns > left {
                refuse!(Invalid, "an answer is no nearer to the win, so play could go in a cycle");
            }
        }
        let after = mv.as_ref().map_or(Ok(*position), |mv| play_inside(zone, position, mv))?;
        match after.winner() {
            Some(winner) if winner == self.winner() => Ok(()),
            Some(_) => refuse!(Invalid, "its move is an own goal"),
            None => visit_defences(zone, &after, budget, |defence, next| match next.winner() {
                Some(winner) if winner == self.winner() => Ok(()),
                None if claims.iter().any(|claim| claim.covers(next)) => Ok(()),
                _ => refuse!(Invalid, "it has no answer to {}", defence()),
            }),
        }
    }
}

/// Plays a move, whose legality must depend only on the zone.
fn play_inside(zone: &Bitboard, position: &Position, mv: &Move) -> Result<Position> {
    let mut seen: Bitboard =
        mv.points().iter().copied().filter(|&at| at != position.ball()).collect();
    let after = position.follow(mv, |hop| hop.over().for_each(|man| seen.insert(man)))?;
    if position.rules().must_continue() && !matches!(mv, Move::Place(_)) {
        seen = seen | in_sight(position, after.men(), after.ball());
    }
    require_inside(zone, seen, position).map(|()| after)
}

/// Shows `visit` every move and the position after it. Which jumps there are must depend only on
/// the zone.
fn visit_defences(
    zone: &Bitboard,
    position: &Position,
    budget: &mut Budget,
    visit: impl Fn(&dyn Fn() -> Move, &Position) -> Result<()>,
) -> Result<()> {
    position.visit_placements(|next| {
        visit(&|| next.to_move(), &next.position()).map(|()| Visit::Continue)
    })?;
    require_inside(zone, in_sight(position, position.men(), position.ball()), position)?;
    if position.may_stop() {
        visit(&|| Move::Stop, &position.play(&Move::Stop)?)?;
    }
    let (mut walk, mut boards) = (Walk::new(position), FxHashSet::default());
    while walk.advance() {
        budget.spend(1)?;
        if !boards.insert(Key::of_board(walk.men(), walk.ball())) {
            walk.prune();
            continue;
        } else if boards.len() > MOST_BOARDS {
            refuse!(Invalid, "the defender has too many jumps to check");
        }
        require_inside(zone, in_sight(position, walk.men(), walk.ball()), position)?;
        if walk.may_stop() {
            visit(&|| Move::from_hops(walk.path()), &walk.outcome())?;
        }
    }
    Ok(())
}

/// The points that decide a ball's hops: each line of men beside it, and the point after that.
fn in_sight(position: &Position, men: &Bitboard, ball: Point) -> Bitboard {
    let directions = Direction::ALL.into_iter().filter(|_| position.rules().contains(ball));
    let line = |dir| {
        let length = ball.ray(dir).take_while(|&point| men.contains(point)).count();
        ball.ray(dir).take(length + 1)
    };
    directions.flat_map(line).collect()
}

fn require_inside(zone: &Bitboard, points: Bitboard, position: &Position) -> Result<()> {
    let outside = (points & position.rules().points()) - *zone;
    match outside.iter().next() {
        Some(point) => refuse!(Invalid, "it depends on {point}, which is outside its zone"),
        None => Ok(()),
    }
}
