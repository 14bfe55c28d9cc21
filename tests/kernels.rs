//! The vector kernel, its portable twin and the plain definition must agree on every board.

use phutball::agent::{Buffers, Features, Kernel};
use phutball::random;
use phutball::rules::{Position, Rules};

/// Positions from random games, finished ones and those in mid-jump among them.
fn positions(rules: Rules) -> Vec<Position> {
    let mut rng = random::stream(7, rules.area() as u64);
    let (mut position, mut found) = (Position::start(rules), Vec::new());
    for step in 0..600 {
        position = match position.is_over() {
            true => Position::start(rules),
            false => position.step(position.random_action(&mut rng)).unwrap(),
        };
        if step % 16 == 0 || position.is_over() || position.is_jumping() {
            found.push(position);
        }
    }
    found
}

fn by_definition(positions: &[Position]) -> (Vec<u8>, Vec<u8>) {
    let (mut observations, mut masks) = (Vec::new(), Vec::new());
    for position in positions {
        let (rules, ball) = (position.rules(), position.ball());
        let all = rules.points();
        let points = || all.iter().map(|point| rules.seen_by(point, position.turn()));
        let shown = (ball.row().clamp(1, rules.rows()), ball.col());
        observations.extend(points().map(|point| u8::from(position.men().contains(point))));
        observations.extend(points().map(|point| u8::from((point.row(), point.col()) == shown)));
        observations.extend(points().map(|_| u8::from(position.is_jumping())));
        let mut mask = vec![0; rules.num_actions()];
        position.for_each_action(|action| mask[usize::from(action)] = 1);
        for (action, &legal) in (0..).zip(&mask) {
            assert_eq!(position.allows(position.decode(action)), legal == 1, "{position}");
        }
        masks.extend(mask);
    }
    (observations, masks)
}

#[test]
fn both_kernels_write_every_byte_rightly_on_every_board() {
    for (rows, cols) in (3..=25).flat_map(|rows| (1..=25).map(move |cols| (rows, cols))) {
        let rules = Rules::new(rows, cols, (rows + cols) % 3 == 0).unwrap();
        let positions = positions(rules);
        let expected = by_definition(&positions);
        let mut one_by_one = Vec::new();
        positions.iter().for_each(|position| position.append_mask(&mut one_by_one));
        assert!(one_by_one == expected.1, "single masks differ on {rules}");
        for kernel in [Kernel::Fastest, Kernel::Portable] {
            let mut dirty = (vec![0xAA; expected.0.len()], vec![0xAA; expected.1.len()]);
            let mut apart = dirty.clone();
            let fill = |observations: &mut [u8], masks: &mut [u8]| {
                Buffers { rules, features: Features::None, observations, masks }
                    .fill_with(kernel, positions.iter())
            };
            fill(&mut dirty.0, &mut dirty.1);
            fill(&mut apart.0, &mut []);
            fill(&mut [], &mut apart.1);
            assert!(dirty == expected && apart == expected, "{kernel:?} differs on {rules}");
        }
    }
}

#[test]
fn mirroring_commutes_with_play() {
    for rules in ["19x15", "6x4,must-continue", "9x1", "25x25"] {
        let rules: Rules = rules.parse().unwrap();
        for position in positions(rules) {
            position.for_each_action(|action| {
                let mirrored = position.mirrored().step(rules.mirror_action(action)).unwrap();
                assert_eq!(mirrored, position.step(action).unwrap().mirrored());
            });
        }
    }
}
