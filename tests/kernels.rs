//! The vector kernel, its portable twin and the plain definition must agree on every board.

use phutball::agent::{Action, Buffers, Encoding, Frame};
use phutball::kernels::{Kernel, odds};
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

/// Shows every legal action to `visit`, from the rows' bits and without asking `Position::allows`.
fn for_each_action(position: &Position, mut visit: impl FnMut(Action)) {
    let (rules, ball) = (position.rules(), position.ball());
    let rows = if position.may_place() { rules.rows() } else { 0 };
    let placements = (0..rows).map(|row| {
        let actual = rules.row_seen_by(row + 1, position.turn());
        let ball = u32::from(actual == ball.row()) << ball.col();
        (row * rules.cols(), !(position.men().row(actual) | ball) & ((1 << rules.cols()) - 1))
    });
    let hops = u32::from(position.hops().seen_by(position.turn()).bits());
    for (first, mut legal) in
        placements.chain([(rules.area(), hops | u32::from(position.may_stop()) << 8)])
    {
        while legal != 0 {
            visit((first + legal.trailing_zeros() as usize) as Action);
            legal &= legal - 1;
        }
    }
}

fn by_definition(positions: &[Position], frame: Frame) -> (Vec<u8>, Vec<u8>) {
    let (mut observations, mut masks) = (Vec::new(), Vec::new());
    for position in positions {
        let (rules, ball) = (position.rules(), position.ball());
        let all = rules.points();
        let points = || all.iter().map(|point| rules.seen_by(point, position.turn()));
        let shown = (ball.row().clamp(1, rules.rows()), ball.col());
        let (rows, cols) = (rules.rows(), rules.cols());
        let roll = |plane: &mut [u8]| {
            if frame == Frame::Ball {
                let row = rules.row_seen_by(shown.0, position.turn()) - 1;
                plane.rotate_right(((rows - 1) / 2 + rows - row) % rows * cols);
                plane
                    .chunks_mut(cols)
                    .for_each(|row| row.rotate_right((cols / 2 + cols - shown.1) % cols));
            }
        };
        let mut men: Vec<_> =
            points().map(|point| u8::from(position.men().contains(point))).collect();
        roll(&mut men);
        observations.extend(men);
        observations.extend(points().map(|point| u8::from((point.row(), point.col()) == shown)));
        observations.extend(points().map(|_| u8::from(position.is_jumping())));
        let mut mask = vec![0; rules.num_actions()];
        for_each_action(position, |action| mask[usize::from(action)] = 1);
        for (action, &legal) in (0..).zip(&mask) {
            let decoded = position.decode(action);
            assert_eq!(position.allows(decoded), legal == 1, "{position}");
            let shown = frame.shown(position, action);
            assert_eq!(frame.meant(position, position.decode(shown)), decoded, "{position}");
        }
        roll(&mut mask[..rules.area()]);
        masks.extend(mask);
    }
    (observations, masks)
}

#[test]
fn both_kernels_write_every_byte_rightly_on_every_board() {
    for (rows, cols) in (3..=25).flat_map(|rows| (1..=25).map(move |cols| (rows, cols))) {
        let rules = Rules::new(rows, cols, (rows + cols) % 3 == 0).unwrap();
        let positions = positions(rules);
        let kernels = [Kernel::Fastest, Kernel::Portable];
        for (kernel, frame) in
            kernels.into_iter().flat_map(|k| [(k, Frame::Mover), (k, Frame::Ball)])
        {
            let expected = by_definition(&positions, frame);
            let mut dirty = (vec![0xAA; expected.0.len()], vec![0xAA; expected.1.len()]);
            let mut apart = dirty.clone();
            let fill = |observations: &mut [u8], masks: &mut [u8]| {
                Buffers::new(rules, Encoding { frame, ..Encoding::PLAIN }, observations, masks)
                    .fill_with(kernel, positions.iter())
            };
            fill(&mut dirty.0, &mut dirty.1);
            fill(&mut apart.0, &mut []);
            fill(&mut [], &mut apart.1);
            assert!(dirty == expected && apart == expected, "{kernel:?}, {frame:?}, {rules}");
        }
    }
}

#[test]
fn mirroring_commutes_with_play() {
    for rules in ["19x15", "6x4,must-continue", "9x1", "25x25"] {
        let rules: Rules = rules.parse().unwrap();
        for position in positions(rules) {
            for_each_action(&position, |action| {
                let mirrored = position.mirrored().step(rules.mirror_action(action)).unwrap();
                assert_eq!(mirrored, position.step(action).unwrap().mirrored());
            });
        }
    }
}

#[test]
fn both_kernels_make_the_same_odds_and_they_are_close_to_the_logits() {
    let mut rng = random::stream(1, 0);
    let special = [f32::NEG_INFINITY, f32::MIN, -1e9, -1000.0, -999.9, 0.0, -0.0, 1e30, f32::MAX];
    for (actions, case) in (12..=634).flat_map(|actions| (0..8).map(move |case| (actions, case))) {
        let mut mask: Vec<u8> = (0..actions).map(|_| rng.bool().into()).collect();
        mask[random::index(&mut rng, actions)] = 1;
        let mut draw = |_| match case {
            0..3 => 20.0 * rng.f32() - 5.0,
            3 => 3000.0 * rng.f32(),
            _ => special[random::index(&mut rng, [1, 2, 7, 9][case - 4])],
        };
        let mut logits: Vec<f32> = (0..actions).map(&mut draw).collect();
        let fill = |kernel: Kernel, logits: &[f32]| {
            let mut row = vec![0xAA; odds::row_len(actions)];
            kernel.fill_odds(&mut row, &mask, logits).then_some(row)
        };
        let row = fill(Kernel::Portable, &logits).unwrap();
        assert_eq!(fill(Kernel::Fastest, &logits).unwrap(), row, "{logits:?}");
        if case == 0 {
            let exact = logits.iter().zip(&mask).map(|(x, &legal)| x.exp() * f32::from(legal));
            let (sum, total) = (exact.clone().sum::<f32>(), Kernel::Fastest.total_weight(&row));
            for (exact, &byte) in exact.zip(&row) {
                assert!((odds::weight(byte) / total - exact / sum).abs() <= 0.15 * exact / sum);
            }
        }
        let last_best = (0..).zip(row.iter().copied()).max_by_key(|&(_, byte)| byte).unwrap();
        assert_eq!(Kernel::Fastest.total_weight(&row), Kernel::Portable.total_weight(&row));
        for kernel in [Kernel::Fastest, Kernel::Portable] {
            let mut row = row.clone();
            assert_eq!(kernel.take_likeliest(&mut row), last_best);
            assert_eq!(row[usize::from(last_best.0)], 0);
        }
        logits[random::index(&mut rng, actions)] = [f32::NAN, -f32::NAN, f32::INFINITY][case % 3];
        assert!(fill(Kernel::Fastest, &logits).or(fill(Kernel::Portable, &logits)).is_none());
    }
}
