//! Whether the attacker wins in so many turns.
//!
//! Each answer comes with the points that it rests on, and holds on any board that has the same
//! ball and the same men there. So a man on any other point is as good as a pass, and one search of
//! a pass answers for all such placements.

use rustc_hash::FxHashMap;

use crate::board::{Board, Point, Points};

/// Whether the attacker wins, and the points that this rests on.
type Answer = (bool, Points);

const MOST_KNOWN: usize = 3_000_000;

#[derive(Default)]
pub struct Search {
    known: FxHashMap<(Board, u8), Answer>,
    /// How often a placement has worked, by side, turns left and point. It only orders the moves.
    successes: FxHashMap<(bool, u8, Point), u32>,
}

impl Search {
    /// The attacker is to move.
    pub fn attack(&mut self, board: &Board, turns: u8) -> Answer {
        if let Some(result) = board.result() {
            return (result, Points::default());
        } else if let Some(rows) = barriers(board, turns) {
            return (false, rows);
        } else if turns == 1 {
            return winning_jump(board);
        } else if let Some(answer) = self.known.get(&(*board, turns)) {
            return *answer;
        }
        let sooner = self.attack(board, turns - 1);
        let answer = if sooner.0 { sooner } else { self.choose(board, true, turns - 1) };
        if self.known.len() == MOST_KNOWN {
            self.known.clear();
        }
        self.known.insert((*board, turns), answer);
        answer
    }

    /// The defender is to move, and then the attacker has `turns`.
    pub fn defend(&mut self, board: &Board, turns: u8) -> Answer {
        board
            .result()
            .map_or_else(|| self.choose(board, false, turns), |won| (won, Points::default()))
    }

    /// Looks for a move that gives the mover their way.
    fn choose(&mut self, board: &Board, attacks: bool, turns: u8) -> Answer {
        let reply = if attacks { Self::defend } else { Self::attack };
        let (after_pass, mut points) = reply(self, board, turns);
        let mut untried = board.free() & points;
        if after_pass == attacks {
            if let Some(idle) = (board.free() & !points).iter().next() {
                points.add(idle);
                return (attacks, points);
            }
            points = !Points::default();
        }
        let mut jumps = board.jumps(&mut points);
        if attacks {
            jumps.reverse();
        }
        for (after, path) in jumps {
            let (wins, mut more) = reply(self, &after, turns);
            if wins == attacks {
                more |= path;
                return (wins, more);
            }
            points |= more;
        }
        let mut order: Vec<Point> = untried.iter().collect();
        order.sort_by_cached_key(|&at| !self.successes.get(&(attacks, turns, at)).unwrap_or(&0));
        for point in order {
            if !untried.has(point) {
                continue;
            }
            let (wins, mut more) = reply(self, &board.with(point), turns);
            if wins == attacks {
                *self.successes.entry((attacks, turns, point)).or_default() += 1;
                more.add(point);
                return (wins, more);
            } else if !more.has(point) {
                untried = untried & more; // That man was as good as a pass too.
            }
            points |= more;
        }
        (!attacks, points)
    }
}

fn winning_jump(board: &Board) -> Answer {
    let (mut seen, mut winning) = (Points::default(), None);
    board.any_jump(Points::default(), &mut seen, &mut |after, path| {
        winning = (after.result() == Some(true)).then_some(path);
        winning.is_some()
    });
    (winning.is_some(), winning.unwrap_or(seen))
}

/// Two empty rows stop the ball until a man is put on one, which takes the attacker a turn. This
/// gives as many such pairs as there are `turns`, and free points for both sides to fill meanwhile.
fn barriers(board: &Board, turns: u8) -> Option<Points> {
    let (mut points, mut row) = (Points::default(), 19);
    for _ in 0..turns {
        let is_empty =
            |&top: &usize| board.men.is_row_empty(top) && board.men.is_row_empty(top - 1);
        let top = (board.row() + 2..=row).rev().find(is_empty)?;
        points |= Points::rows(top - 1..=top);
        row = top - 2;
    }
    let mut spare = (board.free() & !points).iter();
    for _ in 1..2 * turns - 1 {
        points.add(spare.next()?);
    }
    Some(points)
}
