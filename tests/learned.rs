//! The learned engine must give the same results with vector instructions and without.

use std::sync::Arc;

use phutball::engine::Limits;
use phutball::engine::learned::{Engine, Network};
use phutball::kernels::Kernel;
use phutball::kernels::layers::{HEAD, HIDDEN, Head, Layer};
use phutball::kernels::sweep::{Ground, Sweep};
use phutball::random::{self, Rng};
use phutball::rules::{Bitboard, Position, Rules, Side};
use phutball::workers::Workers;

const KERNELS: [Kernel; 2] = [Kernel::Fastest, Kernel::Portable];

/// Any bits at all, or small numbers, with which the sums neither wrap nor are all clipped.
fn weight(rng: &mut Rng, is_wild: bool) -> i16 {
    if is_wild { rng.i16(..) } else { rng.i16(-20..=20) }
}

#[test]
fn each_layer_agrees_with_its_twin() {
    for seed in 0..200 {
        let (mut rng, is_wild) = (random::stream(seed, 0), seed % 2 == 0);
        let rows: Vec<u16> = (0..rng.u32(..500)).map(|_| rng.u16(..50)).collect();
        let mut draw = || weight(&mut rng, is_wild);
        let table: Vec<[u8; HIDDEN]> =
            (0..50).map(|_| [(); HIDDEN].map(|()| draw() as u8 ^ 128)).collect();
        let layer = Layer {
            weights: [(); HEAD].map(|()| [(); HIDDEN].map(|()| draw())),
            biases: [(); HEAD].map(|()| i32::from(draw()) << if is_wild { 16 } else { 12 }),
        };
        let moves: Vec<Head> = (0..50).map(|_| [(); HEAD].map(|()| draw())).collect();
        let [fast, plain] = KERNELS.map(|kernel| {
            let (mut hidden, mut products) = ([-1; HIDDEN], vec![1]);
            kernel.embed(&table, &rows, &mut hidden);
            let head = kernel.apply(&layer, &hidden);
            kernel.products(&moves, rows.as_chunks::<7>().0, &head, &mut products);
            (hidden, head, products)
        });
        assert_eq!(fast, plain, "seed {seed}");
        assert_eq!(fast.2.len(), rows.len() / 7);
    }
}

#[test]
fn the_sweep_agrees_with_its_twin() {
    let (mut rng, mut sweeps) = (random::stream(0, 0), KERNELS.map(|_| Sweep::default()));
    for _ in 0..2000 {
        let rules = Rules::new(rng.u8(3..=25).into(), rng.u8(1..=25).into(), false).unwrap();
        let mut some = |most: f64| -> Bitboard {
            let density = most * rng.f64();
            rules
                .points()
                .iter()
                .filter(|&at| at == rules.centre() || rng.f64() < density)
                .collect()
        };
        let (men, starts) = ([&some(0.4), &some(0.4)], [&some(0.02), &some(0.02)]);
        for (kernel, sweep) in KERNELS.into_iter().zip(&mut sweeps) {
            kernel.follow_routes(sweep, Ground { rules, men, starts });
            kernel.trace_routes(sweep);
        }
        let [fast, plain] = &sweeps;
        assert_eq!((fast.reach, fast.roles), (plain.reach, plain.roles));
    }
}

#[test]
fn whole_searches_agree() {
    let network = Network::read(include_bytes!("../python/phutball/engine.network"));
    let network = Arc::new(network.unwrap());
    let limits = Limits { depth: None, nodes: Some(1500), time: None };
    let mut rng = random::stream(0, 0);
    let positions: Vec<Position> = (0..300)
        .map(|_| {
            let rules =
                Rules::new(rng.u8(3..=25).into(), rng.u8(1..=25).into(), rng.bool()).unwrap();
            let (ball, density) = (rules.centre(), rng.f64() * rng.f64() * 0.5);
            let men =
                rules.points().iter().filter(|&at| at != ball && rng.f64() < density).collect();
            Position::new_unchecked(rules, ball, men, Side::BOTH[usize::from(rng.bool())])
        })
        .collect();
    let [fast, plain] = KERNELS.map(|kernel| {
        let engine = Engine { network: network.clone(), limits, threads: 1, kernel, owner: 0 };
        let analyse = |position| {
            engine.analyse(position, &[], 2, &mut random::stream(1, 0), &Workers::alone()).unwrap()
        };
        // A thread remembers what the network has said, so each kernel needs its own.
        std::thread::scope(|scope| {
            scope.spawn(|| positions.iter().map(analyse).collect::<Vec<_>>()).join().unwrap()
        })
    });
    assert_eq!(fast, plain);
}
