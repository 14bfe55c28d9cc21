//! The visitor of successors against playing each move, and keys against fresh ones.

use std::collections::{HashMap, HashSet};

use phutball::random;
use phutball::rules::{Jumps, Key, Outcomes, Position, Rules, Successor, Visit};

#[test]
fn successors_are_their_moves_played_and_keys_follow_them() {
    let (mut rng, mut stops) = (random::stream(3, 0), 0);
    for rules in ["9x7", "6x4,must-continue", "9x1", "13x11"] {
        let rules: Rules = rules.parse().unwrap();
        let (mut position, mut owners) = (Position::start(rules), HashMap::new());
        for _ in 0..1500 {
            let mut count = 0;
            let visit = |next: Successor| {
                let after = next.position();
                assert_eq!(position.play(&next.to_move())?, after);
                let change = match next {
                    Successor::Placement(_, point) => Key::of_placement(point),
                    Successor::Jump(_) => Key::of_jump(&position, next.hops()),
                };
                assert_eq!(position.key() ^ change, after.key(), "{position}");
                assert_eq!(*owners.entry(after.key()).or_insert(after), after);
                stops += usize::from(next.to_move().points().is_empty());
                count += 1;
                Ok(Visit::stop_if(count == 120))
            };
            let end = position.visit_successors(visit).unwrap();
            assert!(count <= 120 && (end == Visit::Stop) == (count == 120));
            position = position.step(position.random_action(&mut rng)).unwrap();
            assert_eq!(*owners.entry(position.key()).or_insert(position), position);
            if position.is_over() {
                position = Position::start(rules);
            }
        }
    }
    assert!(stops > 20, "{stops}");
}

#[test]
fn outcomes_are_those_of_the_distinct_jumps_until_a_limit_says_otherwise() {
    let (mut rng, mut ends) = (random::stream(4, 0), HashSet::new());
    for rules in ["9x7", "9x7,must-continue", "7x3", "5x25,must-continue"] {
        let start = Position::start(rules.parse().unwrap());
        let mut position = start;
        for _ in 0..3000 {
            let jumps = Jumps::distinct(&position).take(21);
            let expected: Vec<_> = jumps.map(|mv| position.play(&mv.unwrap()).unwrap()).collect();
            for max_boards in [5, usize::MAX] {
                let mut outcomes = Outcomes::new(Vec::new(), 20, max_boards);
                let complete = outcomes.add(&position).unwrap();
                let is_within = outcomes.boards_met() <= max_boards;
                assert!(expected.starts_with(&outcomes.found), "{position}");
                assert_eq!(complete, is_within && expected.len() <= 20, "{position}");
                assert!(!is_within || outcomes.found.len() == expected.len().min(20));
                assert!(is_within || outcomes.boards_met() == max_boards + 1);
                ends.insert((complete, is_within));
            }
            position = position.step(position.random_action(&mut rng)).unwrap();
            if position.is_over() {
                position = start;
            }
        }
    }
    assert_eq!(ends.len(), 3);
}
