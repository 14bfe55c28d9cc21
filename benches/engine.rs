//! The engine at 30 ms a move against the kind of two-ply player that people write by hand.

use std::time::Duration;

use phutball::engine::Limits;
use phutball::envs::Setup;
use phutball::players::Player;
use phutball::random::{self, Rng};
use phutball::rules::{Jumps, Position, Rules, Side};
use phutball::workers::Workers;

const GAMES: u64 = 200;

/// The positions after each jump. The cap is far above what these games reach.
fn outcomes(position: &Position) -> impl Iterator<Item = Position> + use<> {
    let mut jumps = Jumps::distinct(position);
    std::iter::from_fn(move || jumps.advance().unwrap().map(|walk| walk.outcome())).take(500)
}

/// For `side`, who is to move: the ball's row, and the row of its best next jump.
fn value(position: &Position, side: Side) -> i32 {
    if let Some(winner) = position.winner() {
        return if winner == side { 1000 } else { -1000 };
    }
    let row = |position: &Position| position.rules().progress(position.ball(), side) as i32;
    let next = outcomes(position)
        .map(|after| if after.winner() == Some(side) { 100 } else { row(&after) });
    row(position) + next.max().unwrap_or(0).max(row(position))
}

/// Tries each jump, and each placement within two points of the ball or of where a jump ends,
/// against every jump of the opponent's and against none.
fn two_ply(position: &Position, rng: &mut Rng) -> Position {
    let side = position.turn();
    let mut options: Vec<Position> = outcomes(position).collect();
    let centres: Vec<_> = options.iter().chain([position]).map(Position::ball).collect();
    for point in position.placements().iter() {
        if centres
            .iter()
            .any(|at| at.row().abs_diff(point.row()) <= 2 && at.col().abs_diff(point.col()) <= 2)
        {
            let mut after = *position;
            after.place_unchecked(point);
            options.push(after);
        }
    }
    random::shuffle(rng, &mut options);
    let worst =
        |after: &Position| outcomes(after).chain([*after]).map(|reply| value(&reply, side)).min();
    options.into_iter().max_by_key(worst).expect("there is always a move")
}

fn main() {
    let limits = Limits { depth: None, nodes: None, time: Some(Duration::from_millis(30)) };
    let engine = Player::AlphaBeta { limits, noise: 0.0 };
    let setup = Setup::new(vec![Position::start(Rules::STANDARD)], 4..=4, 1000).unwrap();
    let mut wins = 0;
    for game in 0..GAMES {
        let (mut position, mut rng) =
            (setup.draw(&mut random::stream(0, game / 2)), random::stream(1, game));
        let side = Side::BOTH[game as usize % 2];
        for _ in 0..setup.max_turns() {
            position = match position.turn() == side {
                _ if position.is_over() => break,
                true => position
                    .play(&engine.choose(&position, &[], rng.fork(), &Workers::alone()).unwrap())
                    .unwrap(),
                false => two_ply(&position, &mut rng),
            };
        }
        wins += u64::from(position.winner() == Some(side));
    }
    let verdict = if 10 * wins >= 9 * GAMES { "met" } else { "MISSED" };
    println!(
        "  the engine at 30 ms against a two-ply player: won {wins} of {GAMES} (at least 90%: {verdict})"
    );
}
