//! What the solver proves is true, and its strategy wins.

use std::collections::HashMap;

use phutball::proof::Proof;
use phutball::random;
use phutball::rules::{Position, Rules};

use crate::plain::{TABLES, Table, successors};
use crate::{check, random_position, solve};

/// The most turns that the winner takes by `choose`, against every defence.
fn longest_play(proof: &Proof, position: &Position, known: &mut HashMap<Position, u16>) -> u16 {
    if let Some(winner) = position.winner() {
        assert_eq!(winner, proof.winner(), "{}", proof.position());
        return 0;
    } else if position.turn() != proof.winner() {
        let defences = successors(position).into_iter();
        return defences.map(|(_, next)| longest_play(proof, &next, known)).max().unwrap();
    } else if let Some(&turns) = known.get(position) {
        return turns;
    }
    let after = position.play(&proof.choose(position).unwrap()).unwrap();
    let turns = 1 + longest_play(proof, &after, known);
    known.insert(*position, turns);
    turns
}

/// Each step holds in every position of the board that it covers.
pub fn assert_true(proof: &Proof, table: &Table) {
    for step in proof.steps() {
        let (pattern, outside) = (step.position, table.rules.points() - step.zone);
        let outside: Vec<_> = outside.iter().filter(|&point| point != pattern.ball()).collect();
        for bits in 0..1 << outside.len() {
            let mut position = pattern;
            let more = (0..outside.len()).filter(|at| bits >> at & 1 == 1);
            more.for_each(|at| position.add_man_unchecked(outside[at]));
            let is_true = |(winner, turns)| winner == proof.winner() && turns <= step.turns;
            assert!(table.outcome(&position).is_some_and(is_true), "{position} by {step:?}");
        }
    }
}

#[test]
fn it_solves_any_position_of_a_tiny_board() {
    let (mut rng, mut for_the_other) = (random::stream(3, 0), 0);
    for table in TABLES.iter() {
        for round in 0..150 {
            let position = random_position(table.rules, &mut rng);
            let proof = solve(&position, 20_000_000, 1 + round % 2).unwrap();
            check(&proof).unwrap();
            assert_true(&proof, table);
            assert!(longest_play(&proof, &position, &mut HashMap::new()) <= proof.turns());
            for_the_other += usize::from(proof.winner() != position.turn());
        }
    }
    assert!(for_the_other > 50, "{for_the_other}");
}

#[test]
fn its_strategy_beats_every_defence_on_wider_boards() {
    for text in ["7x5", "7x5,must-continue", "7x7 blue d3", "6x4 red b2 men a1 c3"] {
        let position: Position = text.parse().unwrap();
        let proof = solve(&position, 10_000_000, 1).unwrap();
        assert!(longest_play(&proof, &position, &mut HashMap::new()) <= proof.turns());
    }
}

#[test]
fn what_it_finds_on_any_board_passes_the_check() {
    let (mut rng, mut proved) = (random::stream(4, 0), 0);
    for round in 0..300 {
        let rules = Rules::new(rng.u8(5..11).into(), rng.u8(2..9).into(), rng.bool()).unwrap();
        if let Ok(proof) = solve(&random_position(rules, &mut rng), 100_000, 1 + round % 3) {
            check(&proof).unwrap();
            proved += usize::from(proof.turns() > 1);
        }
    }
    assert!(proved > 100, "{proved}");
}
