//! Jump generation and the kernels, timed in Rust. docs/benchmarks.md has the method.

use std::fmt::Debug;
use std::hint::black_box;
use std::time::Instant;

use phutball::agent::{Buffers, Encoding};
use phutball::kernels::sweep::{Ground, Sweep};
use phutball::kernels::{Kernel, odds};
use phutball::random::{self, Rng};
use phutball::rules::{Jumps, Position, Rules, Side};

const RULES: Rules = Rules::STANDARD;

fn board(rng: &mut Rng, density: f64) -> Position {
    let ball = RULES.centre();
    let men = RULES.points().iter().filter(|&point| point != ball && rng.f64() < density).collect();
    Position::new_unchecked(RULES, ball, men, if rng.bool() { Side::Red } else { Side::Blue })
}

/// The median seconds of each work, taken in turns.
fn side_by_side<const N: usize>(mut works: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [[0.0; 7]; N];
    for round in 0..7 {
        for (work, times) in works.iter_mut().zip(&mut times) {
            let began = Instant::now();
            work();
            times[round] = began.elapsed().as_secs_f64();
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[3]
    })
}

/// The yardstick: a plain recursion over an array with a margin. Counts down `left`.
fn plain(men: &mut [bool; 21 * 17], ball: isize, left: &mut u64) {
    for step in [17, 18, 16, 1, -1, -17, -16, -18] {
        let mut end = ball + step;
        while men[end as usize] {
            end += step;
        }
        let behind = !(1..20).contains(&(end / 17));
        if *left == 0 || end == ball + step || !behind && !(1..16).contains(&(end % 17)) {
            continue;
        }
        *left -= 1;
        if !behind {
            let over = (1..).map(|far| ball + far * step).take_while(|&point| point != end);
            over.clone().for_each(|point| men[point as usize] = false);
            plain(men, end, left);
            over.for_each(|point| men[point as usize] = true);
        }
    }
}

fn jumps(rng: &mut Rng) {
    const CAP: u64 = 100_000;
    let boards: Vec<_> = (0..100).map(|i| board(rng, 0.3 + 0.004 * f64::from(i))).collect();
    let (mut ours, mut theirs) = (0, 0);
    let [walk, recursion] = side_by_side([
        &mut || {
            let count = |position| {
                let mut jumps = Jumps::paths(position);
                (0..CAP).take_while(|_| black_box(jumps.advance().unwrap()).is_some()).count()
                    as u64
            };
            ours = boards.iter().map(count).sum();
        },
        &mut || {
            let count = |position: &Position| {
                let (mut men, mut left) = ([false; 21 * 17], CAP);
                position.men().iter().for_each(|man| men[man.row() * 17 + man.col() + 1] = true);
                plain(&mut men, 10 * 17 + 8, &mut left);
                CAP - left
            };
            theirs = boards.iter().map(count).sum();
        },
    ]);
    assert_eq!(ours, theirs);
    let millions = |seconds: f64| ours as f64 / seconds / 1e6;
    println!(
        "  jump paths a second: {:.1} million; a plain recursion: {:.1}",
        millions(walk),
        millions(recursion)
    );
}

/// The times of the fastest kernel and of the portable one, which must leave the same `output`.
fn race<T: Clone + PartialEq + Debug>(output: T, run: impl Fn(Kernel, &mut T)) -> [f64; 2] {
    let (mut first, mut second) = (output.clone(), output);
    let times = side_by_side([&mut || run(Kernel::Fastest, &mut first), &mut || {
        run(Kernel::Portable, &mut second)
    }]);
    assert_eq!(first, second);
    times
}

fn kernels(rng: &mut Rng) {
    let boards: Vec<_> = (0..1024).map(|_| board(rng, 0.3)).collect();
    let run = |kernel, (observations, masks): &mut (Vec<u8>, Vec<u8>)| {
        for _ in 0..500 {
            Buffers::new(RULES, Encoding::PLAIN, observations, masks)
                .fill_with(kernel, black_box(&boards).iter());
        }
    };
    let output =
        (vec![0; 1024 * Encoding::PLAIN.bytes(RULES)], vec![0; 1024 * RULES.num_actions()]);
    let [fastest, portable] = race(output, run);
    println!(
        "  encoding 1,024 games: {:.0} us; the portable kernel: {:.0} us",
        fastest * 2e3,
        portable * 2e3
    );
}

fn odds_kernels(rng: &mut Rng) {
    const ACTIONS: usize = RULES.num_actions();
    let logits: Vec<f32> = (0..64 * ACTIONS).map(|_| 8.0 * rng.f32()).collect();
    let mask: Vec<u8> = (0..ACTIONS).map(|_| (rng.f32() < 0.9).into()).collect();
    let run = |kernel: Kernel, row: &mut [u8; odds::row_len(ACTIONS)]| {
        for logits in logits.chunks(ACTIONS).cycle().take(100_000) {
            assert!(kernel.fill_odds(row, black_box(&mask), logits));
        }
    };
    let [fastest, portable] = race([0; odds::row_len(ACTIONS)], run);
    println!(
        "  a row of logits as bytes: {:.0} ns; the portable kernel: {:.0} ns",
        fastest * 1e4,
        portable * 1e4
    );
}

fn route_kernels(rng: &mut Rng) {
    let boards: Vec<_> = (0..100).map(|_| board(rng, 0.1)).collect();
    let centre = [RULES.centre()].into_iter().collect();
    let run = |kernel: Kernel, roles: &mut _| {
        let mut sweep = Sweep::default();
        for position in boards.iter().cycle().take(100_000) {
            let ground = Ground { rules: RULES, men: [position.men(); 2], starts: [&centre; 2] };
            kernel.follow_routes(&mut sweep, black_box(ground));
            kernel.trace_routes(black_box(&mut sweep));
        }
        *roles = sweep.roles;
    };
    let [fastest, portable] = race(Sweep::default().roles, run);
    println!(
        "  following and tracing a position's routes: {:.0} ns; the portable kernel: {:.0} ns",
        fastest * 1e4,
        portable * 1e4
    );
}

fn main() {
    let mut rng = random::stream(0, 0);
    jumps(&mut rng);
    kernels(&mut rng);
    odds_kernels(&mut rng);
    route_kernels(&mut rng);
}
