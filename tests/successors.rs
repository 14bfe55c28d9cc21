//! The visitor of successors against playing each move, and keys against fresh ones.

use std::collections::HashMap;

use phutball::random;
use phutball::rules::{Key, Position, Rules, Successor, Visit};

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
