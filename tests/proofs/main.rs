//! Forced wins and proofs, against searches that try every move.

mod checker;
mod forced;
mod plain;
mod solver;

use std::sync::{Arc, LazyLock};

use phutball::budget::Budget;
use phutball::engine::learned::Network;
use phutball::proof::{Proof, Solver, Work};
use phutball::random::{self, Rng};
use phutball::rules::{Point, Position, Rules, Side};
use phutball::workers::Workers;

static NETWORK: LazyLock<Arc<Network>> = LazyLock::new(|| {
    Arc::new(Network::read(include_bytes!("../../python/phutball/engine.network")).unwrap())
});

fn solve(position: &Position, max_nodes: u64, threads: usize) -> phutball::Result<Proof> {
    let solver = Solver { network: NETWORK.clone(), max_nodes, time: None, max_bytes: 1 << 30 };
    solver.solve(&Work::new(position), &Workers::new(threads, &|| Ok(())))
}

fn check(proof: &Proof) -> phutball::Result<()> {
    proof.check(&mut Budget::new(u64::MAX, None, &Workers::alone()))
}

/// A game that is not over, on a board that may be nearly full, and now and then in mid-jump.
fn random_position(rules: Rules, rng: &mut Rng) -> Position {
    loop {
        let ball =
            Point::new(2 + random::index(rng, rules.rows() - 2), random::index(rng, rules.cols()));
        let density = rng.choice([0.0, 0.1, 0.2, 0.3, 0.5, 0.9]).unwrap();
        let men = rules.points().iter().filter(|&at| at != ball && rng.f64() < density).collect();
        let mut position =
            Position::new_unchecked(rules, ball, men, Side::BOTH[usize::from(rng.bool())]);
        if let Some(dir) = position.hops().iter().next().filter(|_| rng.u8(..4) == 0) {
            position.hop_toward_unchecked(dir);
        }
        if !position.is_over() {
            return position;
        }
    }
}
