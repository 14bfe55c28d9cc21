//! A forced win is exact both ways.

use phutball::budget::Budget;
use phutball::proof::Forced;
use phutball::random;
use phutball::rules::{Move, Position, Rules};
use phutball::workers::Workers;

use crate::plain::{TABLES, successors, wins};
use crate::{NETWORK, random_position};

/// Compares the quickest win within `most` turns, and returns how many it takes.
fn compare(position: &Position, most: u8, wins: impl Fn(&Position, u8) -> bool) -> Option<u8> {
    let (mut forced, workers) = (Forced::new(&NETWORK, position), Workers::alone());
    let budget = &mut Budget::new(u64::MAX, None, &workers);
    let found = forced.quickest(most, budget).unwrap();
    let turns = (1..=most).find(|&turns| wins(position, turns));
    assert_eq!(found.as_ref().map(|found| found.1), turns, "{position}");
    let (first, turns) = found?;
    assert!(wins(&position.play(&first).unwrap(), turns - 1), "{first} in {position}");
    if turns > 1 {
        let good = successors(position).into_iter().filter(|(_, next)| wins(next, turns - 1));
        let good: Vec<Move> = good.map(|(mv, _)| mv).collect();
        assert_eq!(forced.winning_moves(turns, budget).unwrap(), good, "{position}");
    }
    Some(turns)
}

#[test]
fn it_agrees_with_whole_boards_solved_backward() {
    let (mut rng, mut lengths) = (random::stream(1, 0), [0; 8]);
    for table in TABLES.iter() {
        for _ in 0..1500 {
            let position = random_position(table.rules, &mut rng);
            let turns = compare(&position, 7, |now, most| {
                let outcome = table.outcome(now);
                outcome.is_some_and(|(side, turns)| side == position.turn() && turns <= most.into())
            });
            lengths[usize::from(turns.unwrap_or(0))] += 1;
        }
    }
    assert!(lengths.iter().all(|&count| count > 0), "{lengths:?}");
}

#[test]
fn it_agrees_with_a_plain_search_on_wider_boards() {
    let (mut rng, mut lengths) = (random::stream(2, 0), [0; 4]);
    for _ in 0..400 {
        let rules = Rules::new(rng.u8(5..9).into(), rng.u8(2..5).into(), rng.bool()).unwrap();
        let position = random_position(rules, &mut rng);
        let most = if rules.area() <= 21 { 3 } else { 2 };
        let turns = compare(&position, most, |now, turns| wins(now, position.turn(), turns));
        lengths[usize::from(turns.unwrap_or(0))] += 1;
    }
    assert!(lengths.iter().all(|&count| count > 5), "{lengths:?}");
}
