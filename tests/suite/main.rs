//! The frozen suite's answers, found again by a search that shares no code with the library's.
//!
//! The longest wins take many minutes: `cargo test --release --test suite -- --ignored`.

mod board;
mod search;

use std::collections::HashSet;

use board::{Board, Point, Points};
use rayon::prelude::*;
use search::Search;

const SUITE: &str = include_str!("../../python/phutball/tactics/19x15-v1.tsv");

#[derive(Clone)]
struct Puzzle {
    kind: &'static str,
    turns: u8,
    board: Board,
    /// The boards that the solutions lead to.
    answers: HashSet<Board>,
}

fn read(line: &'static str) -> Puzzle {
    let [kind, turns, _, position, solutions] = line.split('\t').collect::<Vec<_>>()[..] else {
        panic!("{line}")
    };
    let ["19x15", side, "ball", ball, rest @ ..] = &position.split(' ').collect::<Vec<_>>()[..]
    else {
        panic!("{line}")
    };
    // To defend is to stop the other side's attack.
    let is_turned = (*side == "blue") != (kind == "defend");
    let point = |name: &str| -> Point {
        let row: usize = name[1..].parse().unwrap();
        16 * if is_turned { 20 - row } else { row } + "abcdefghjklmnop".find(&name[..1]).unwrap()
    };
    let start = Board { men: Points::default(), ball: point(ball) };
    let board = rest.iter().skip(1).fold(start, |board, man| board.with(point(man)));
    let hop = |from: Board, to| {
        let mut seen = Points::default();
        from.hops(&mut seen).map(|hop| hop.0).find(|after| after.ball == point(to)).unwrap()
    };
    let play = |mv: &'static str| match mv.split_once('-') {
        Some((_, landings)) => landings.split('-').fold(board, hop),
        None => board.with(point(mv)),
    };
    Puzzle {
        kind,
        turns: turns.parse().unwrap(),
        board,
        answers: solutions.split(' ').map(play).collect(),
    }
}

fn is_right(puzzle: &Puzzle) -> bool {
    let (Puzzle { board, turns, .. }, mut search) = (puzzle, Search::default());
    let jumps = board.jumps(&mut Points::default()).into_iter().map(|jump| jump.0);
    let moves: Vec<Board> = jumps.chain(board.free().iter().map(|at| board.with(at))).collect();
    let (is_as_posed, right): (bool, HashSet<&Board>) = match puzzle.kind {
        "win" => (true, moves.iter().filter(|after| after.result() == Some(true)).collect()),
        "defend" => (
            search.attack(board, 1).0 && moves.iter().all(|after| after.result() != Some(false)),
            moves.iter().filter(|after| !search.attack(after, 1).0).collect(),
        ),
        _ => {
            let is_quickest = !search.attack(board, turns - 1).0;
            let (after_pass, points) = search.defend(board, turns - 1);
            let wins = |after: &&Board| {
                let is_pass = after.ball == board.ball && after.men & points == board.men & points;
                if is_pass { after_pass } else { search.defend(after, turns - 1).0 }
            };
            (is_quickest, moves.iter().filter(wins).collect())
        }
    };
    is_as_posed && right == puzzle.answers.iter().collect()
}

fn check(turns: std::ops::RangeInclusive<u8>) {
    let lines = SUITE.lines().skip(1).filter(|line| turns.contains(&read(line).turns));
    let lines: Vec<_> = lines.collect();
    let wrong: Vec<_> = lines.iter().par_bridge().filter(|line| !is_right(&read(line))).collect();
    assert!(lines.len() >= 100 && wrong.is_empty(), "of {}: {wrong:#?}", lines.len());
}

#[test]
fn the_short_puzzles_have_exactly_their_solutions() {
    check(1..=3);
}

#[test]
#[ignore = "it takes many minutes"]
fn the_long_puzzles_have_exactly_their_solutions() {
    check(4..=5);
}

#[test]
fn a_wrong_puzzle_is_noticed() {
    let puzzles = SUITE.lines().skip(1).map(read).filter(|puzzle| puzzle.turns <= 2);
    for puzzle in puzzles.step_by(10) {
        let idle = puzzle.board.free().iter().map(|at| puzzle.board.with(at));
        let wrong = idle.filter(|after| !puzzle.answers.contains(after)).take(1);
        let one_more = puzzle.answers.iter().copied().chain(wrong).collect();
        for answers in [one_more, puzzle.answers.iter().copied().skip(1).collect()] {
            assert!(!is_right(&Puzzle { answers, ..puzzle.clone() }));
        }
        assert!(puzzle.turns == 1 || !is_right(&Puzzle { turns: 3, ..puzzle }));
    }
}
