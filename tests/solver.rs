//! The exact solver against a plain search, on boards where its later stages do the work.

use phutball::budget::Budget;
use phutball::random;
use phutball::rules::{Jumps, Move, Point, Position, Rules, Side};
use phutball::tactics::{spoiling_points, win};
use phutball::workers::Workers;

/// Whether a jump wins, and how many were seen before that was known. None if too many were.
fn by_listing(position: &Position) -> Option<(bool, usize)> {
    let mut jumps = Jumps::distinct(position);
    for seen in 0..20_000 {
        match jumps.advance().unwrap() {
            None => return Some((false, seen)),
            Some(walk) if walk.outcome().winner() == Some(position.turn()) => {
                return Some((true, seen));
            }
            Some(_) => {}
        }
    }
    None
}

#[test]
fn the_solver_agrees_with_listing_every_outcome() {
    let (mut rng, workers) = (random::stream(5, 0), Workers::alone());
    let mut hard = [[0; 2]; 2];
    for _ in 0..20_000 {
        let rules = Rules::new(rng.u8(12..20).into(), rng.u8(6..12).into(), rng.bool()).unwrap();
        let ball = Point::new(rng.u8(2..8).into(), random::index(&mut rng, rules.cols()));
        let men =
            rules.points().iter().filter(|&point| point != ball && rng.f64() < 0.32).collect();
        let mut position =
            Position::new_unchecked(rules, ball, men, Side::BOTH[usize::from(rng.bool())]);
        if let Some(dir) = position.hops().iter().next().filter(|_| rng.bool()) {
            position.hop_toward_unchecked(dir);
        }
        let Some((wins, seen)) = by_listing(&position) else { continue };
        let found =
            win::winning_jump(&position, &mut Budget::new(20_000_000, None, &workers)).unwrap();
        assert_eq!(found.is_some(), wins, "{position}");
        if let Some(hops) = found {
            assert_eq!(
                position.play(&Move::from_hops(&hops)).unwrap().winner(),
                Some(position.turn())
            );
            assert!(win::is_within_reach(&position), "{position}");
            for point in (position.placements() - spoiling_points(&hops)).iter() {
                let mut after = position;
                after.add_man_unchecked(point);
                assert!(win::still_wins(&after, &hops), "{point} in {position}");
            }
        }
        hard[usize::from(rules.must_continue())][usize::from(wins)] += usize::from(seen > 100);
    }
    assert!(hard.iter().flatten().all(|&count| count > 50), "{hard:?}");
}
